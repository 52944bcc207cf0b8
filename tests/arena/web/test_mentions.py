"""Erasing a person lists the staff's texts that still name them, and the staff can reword those."""

import re

import pytest

from arena.accounts import people
from arena.course import teams
from arena.services import erasing, moderation
from tests.course import import_list
from tests.open_form import OpenForm
from tournaments.site.contests import entries, references


@pytest.fixture
def cup(world):
    cup = world.finish(world.tournament(world.upload("bob", "Mine"), "house:random", "house:greedy"))
    entries.disqualify(cup.entrants.first(), "He copied from JOSE's bot.", world.user("teacher"))
    return cup


@pytest.fixture
def jose(world):
    return import_list("Name,Student number\nJosé Núñez,0099001")[0].user


def test_erasing_leads_to_each_text_that_holds_a_name(world, browse, cup, jose):
    teacher, visitor = browse("teacher", organiser=True), browse()
    named = world.tournament("house:random", "house:greedy", description="With thanks to <b>0099001</b>")
    world.tournament("house:random", "house:greedy", name="San Xjose Cup", description="Room 10099001")
    team = teams.assign(world.user("bob"), "Nunez and friends")
    reference = world.submit("teacher", f"Like {jose.username}").bot
    assert "JOSE" in visitor.get(cup.get_absolute_url()).text

    page = teacher.post(f"/organise/users/{jose.pk}/erase", {"confirmation": jose.username}, follow=True)

    reason = f"/tournaments/{cup.pk}/disqualify/{cup.entrants.first().pk}"
    assert re.findall(r'<a href="([^"]+)" target', page.text) == [
        f"/tournaments/{named.pk}/edit",
        reason,
        f"/organise/teams/{team.pk}",
        reference.get_absolute_url(),
    ]
    people.set_assistant(world.user("helper"), True)
    assert reason in browse("helper").get(cup.get_absolute_url()).text
    assert OpenForm(browse("helper"), reason, "reason").send(reason="He copied.").status_code == 302
    shown = visitor.get(cup.get_absolute_url()).text
    assert ("He copied." in shown, "JOSE" in shown) == (True, False)
    assert cup.changes.last().made_by.username == "helper"


@pytest.mark.parametrize(
    ("text", "is_found"),
    [
        ("Copied from Wu.", True),
        ("Ask brisk_ada's team", True),
        ("Wuthering Heights", False),
        ("A list", False),
    ],
)
def test_short_and_former_names_are_found_and_hidden_bots_are_not_told_of(world, text, is_found):
    person = import_list("Name,Student number\nLi Wu,0099002")[0].user
    moderation.rename_person(person, "brisk_ada")
    moderation.rename_person(person, "zoe")
    world.tournament("house:random", "house:greedy", description=text)
    references.hide(world.submit("teacher", "Zoe's rival").bot)

    assert len(erasing.erase_person(person)) == is_found


def test_hiding_a_name_lists_them_too(world, browse, cup):
    page = browse("teacher").post(
        f"/organise/users/{world.user('Jose').pk}", {"hide_name": "yes"}, follow=True
    )

    assert f"/tournaments/{cup.pk}/disqualify/" in page.text


def test_the_api_lists_them_and_rewords_a_reason(world, cup, jose):
    client = world.api("teacher")
    out, other = (f"/api/v1/tournaments/{cup.pk}/entrants/{entrant.pk}" for entrant in cup.entrants.all()[:2])

    (mention,) = client.delete(f"/api/v1/users/{jose.pk}").json()["mentions"]

    assert mention["url"].endswith(f"/disqualify/{cup.entrants.first().pk}")
    assert "JOSE" in client.post(f"{out}/disqualify", {}, "application/json").json()["entrants"][0]["reason"]
    assert client.patch(out, {"reason": ""}, "application/json").json()["entrants"][0]["reason"] == ""
    assert client.patch(other, {"reason": "No."}, "application/json").status_code == 400


def test_an_old_page_does_not_overwrite_the_reason(browse, cup):
    sent = {"entrant": cup.entrants.first().pk, "reason": ""}

    answer = browse("teacher", organiser=True).post(f"/tournaments/{cup.pk}/disqualify", sent)

    assert (answer.status_code, "JOSE" in cup.entrants.first().reason) == (400, True)
