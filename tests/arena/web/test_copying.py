import re

import pytest
from django.utils import timezone

from arena.accounts.models import Assistant
from arena.course import extensions, sources, teams
from arena.course.models import Student
from benchmarks.copying import independent_bots
from benchmarks.disguises import USUAL, disguised
from bots.site.models import Bot, CodePolicy, Version
from tests.played import in_hours
from tournaments.job_kinds import JobKind
from tournaments.site import queue
from tournaments.site.contests import copying
from tournaments.site.models import Entrant, Job, Tournament
from tournaments.site.workers import worker

BOTS = independent_bots("run")
ORIGINAL = BOTS["run_minimax"]
COPY = disguised(ORIGINAL, USUAL)["bot.py"].replace("My own idea", "<script>My own idea")


def submit_for(world, tournament, author, source, name="Entry"):
    """It is not checked: comparing does not wait for that."""
    version = world.submit(author, name, source)
    Job.objects.filter(version=version).delete()
    Entrant.objects.get_or_create(tournament=tournament, bot=version.bot)
    return version


def ask(tournament):
    copying.ask(tournament, sources.groups_of(sources.to_compare(tournament)))


def status_of(tournament):
    return copying.status_of(tournament, sources.to_compare(tournament))


def compared(world, tournament):
    ask(tournament)
    world.worker.drain()
    return [(str(pair.first), str(pair.second)) for pair in status_of(tournament).pairs if pair.is_flagged]


@pytest.fixture
def cup(world):
    """Before its deadline. Bob has copied ada."""
    cup = world.tournament("house:greedy", deadline=in_hours(24))
    for author, source in (("ada", ORIGINAL), ("bob", COPY), ("cy", BOTS["run_uct"])):
        submit_for(world, cup, author, source)
    return cup


def test_an_assistant_has_a_worker_compare_the_entries_and_reads_a_pair_side_by_side(world, browse, cup):
    Assistant.objects.create(user=world.user("helper"))
    helper, page = browse("helper"), f"/tournaments/{cup.pk}/copying"
    assert "not been compared" in helper.get(page).text

    helper.post(page)
    assert "being compared" in helper.post(page, follow=True).text
    assert list(Job.objects.values_list("kind", flat=True)) == [JobKind.COPYING]
    world.worker.drain()

    report = helper.get(page)
    assert "data-refresh" not in report.text
    pair = report.context["page"].rows[0]
    assert (str(pair.first), str(pair.second), pair.is_flagged) == ("ada/Entry v1", "bob/Entry v1", True)
    assert "does not prove copying" in report.text
    address = f"{page}/{pair.first_id}/{pair.second_id}"
    text = helper.get(address).text
    assert "<mark>            return self.evaluate(state)</mark>" in re.sub("</?i\\b.*?>", "", text)
    assert '<i class="keyword">return</i>' in text
    assert "&lt;script&gt;My own idea" in text
    assert browse("ada").get(address).status_code == 403


def test_the_pages_give_the_full_names_of_those_who_were_behind_each_entry(world, browse, cup):
    for name in ("ada", "di", "ed"):
        Student.objects.create(user=world.user(name), student_id=name, full_name=f"{name.title()} Smith")
    teams.assign(world.user("di"), "Owls")
    shared = submit_for(world, cup, "di", ORIGINAL)
    Tournament.objects.filter(pk=cup.pk).update(deadline=timezone.now())
    cup.refresh_from_db()
    teams.assign(world.user("ed"), "Owls")
    compared(world, cup)
    page, first = f"/tournaments/{cup.pk}/copying", Version.objects.get(bot__author__name="ada")

    for address in (page, f"{page}/{first.pk}/{shared.pk}"):
        text = browse("teacher", True).get(address).text
        assert [f"{name} Smith" in text for name in ("Ada", "Di", "Ed")] == [True, True, False]
    assert re.search(r"Uploaded .*, \d\d:\d\d:\d\d UTC", text)
    grades = browse("teacher").get(f"/tournaments/{cup.pk}/marks").text
    assert ("3 submissions are flagged" in grades, grades.count(">flagged</a>")) == (True, 3)


def test_a_later_upload_makes_the_report_out_of_date(world, cup):
    api, route = world.api("teacher"), f"/api/v1/tournaments/{cup.pk}/copying"
    assert api.post(route).json()["status"] == "waiting"
    world.worker.drain()
    found = api.get(route).json()
    assert (found["status"], found["out_of_date"], found["compared"], found["flagged"]) == (
        "done",
        False,
        3,
        1,
    )
    assert found["pairs"][0]["second"] == "bob/Entry v1"
    assert found["pairs"][0]["passages"][0]["first"]["path"] == "bot.py"
    assert [entry["name"] for entry in found["entries"]].count("cy/Entry v1") == 1

    submit_for(world, cup, "bob", BOTS["run_negamax"])

    assert api.get(route).json()["out_of_date"]
    assert compared(world, cup) == []
    assert not api.get(route).json()["out_of_date"]


def test_an_extension_replaces_what_came_in_time_and_no_author_is_paired_with_themselves(world, cup):
    submit_for(world, cup, "ada", ORIGINAL, name="Twin")
    Tournament.objects.filter(pk=cup.pk).update(deadline=timezone.now())
    cup.refresh_from_db()
    later = in_hours(168)
    extension = extensions.grant(cup, world.author("bob"), later, world.user("teacher"))
    submit_for(world, extension, "bob", BOTS["run_uct"])

    assert compared(world, cup) == [("cy/Entry v1", "bob/Entry v2")]


def test_two_who_copied_are_still_paired_when_they_form_a_team_after_the_deadline(world, cup):
    Tournament.objects.filter(pk=cup.pk).update(deadline=timezone.now())
    cup.refresh_from_db()
    for name in ("ada", "bob"):
        teams.assign(world.user(name), "Owls")

    assert compared(world, cup) == [("ada/Entry v1", "bob/Entry v1")]


def test_a_file_that_cannot_be_split_into_tokens_is_named(world, browse, cup):
    submit_for(world, cup, "bob", f"'''Notes\n{ORIGINAL}")
    compared(world, cup)

    assert "bob/Entry v2</a> (bot.py)" in browse("teacher").get(f"/tournaments/{cup.pk}/copying").text


def test_a_bot_that_an_organiser_published_is_a_handout(world, cup):
    assert compared(world, cup) == [("ada/Entry v1", "bob/Entry v1")]
    handout = world.submit("teacher", "Skeleton", ORIGINAL)
    Job.objects.all().delete()
    Bot.objects.filter(pk=handout.bot_id).update(game="run", is_published=True)

    assert status_of(cup).is_out_of_date
    assert compared(world, cup) == []


def test_the_only_worker_pauses_a_comparison_for_a_check(world, cup, monkeypatch):
    monkeypatch.setattr(worker, "STINT_SECONDS", 0)
    ask(cup)
    world.do(world.worker._claim())
    world.submit("dee", "late")

    world.do(world.worker._claim())

    assert Job.objects.values_list("kind", "state").get() == ("copying", "leased")
    assert compared(world, cup) == [("ada/Entry v1", "bob/Entry v1")]


def test_a_comparison_that_was_set_aside_can_be_asked_for_again(world, browse, cup):
    ask(cup)
    Job.objects.update(state=Job.State.ASIDE, failures=queue.MOST_FAILURES)

    assert "could not compare" in browse("teacher").get(f"/tournaments/{cup.pk}/copying").text
    assert "on copying" in browse("teacher").get("/organise/status").text
    assert len(compared(world, cup)) == 1


def test_while_publishing_is_forbidden_only_the_house_and_organisers_are_open(world, browse):
    teacher = browse("teacher", organiser=True)
    own, handout = world.submit("ada", "Mine"), world.submit("teacher", "Skeleton")
    house = Version.objects.filter(bot__name="greedy").first()
    Bot.objects.update(is_published=True)

    def readable():
        return [browse("bob").get(f"/versions/{v.pk}/source.zip").status_code for v in (own, handout, house)]

    teacher.post("/organise", {"sign_up": "open", "publishing": "no"})
    assert readable() == [403, 200, 200]
    assert not browse().get(f"/api/v1/bots/{own.bot_id}").json()["published"]
    refusal = browse("ada").post(f"/bots/{own.bot_id}/change", {"is_published": "yes"})
    assert (refusal.status_code, "forbidden publishing" in refusal.text) == (400, True)

    teacher.post("/organise", {"sign_up": "open", "native_code": "yes"})
    assert not CodePolicy.current().publishing
    teacher.post("/organise", {"sign_up": "open", "publishing": "yes"})
    assert readable() == [200, 200, 200]
