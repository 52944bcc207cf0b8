"""Every page leaves its reader a way on."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from arena.accounts import people
from bots.site.searching import holding
from tests.course import import_list
from tournaments.site.organising import entries

PASSWORD = "a-long-way-round"


@pytest.fixture
def entry(world):
    cup = world.tournament(deadline=timezone.now() + timedelta(days=1))
    return entries.enter(cup, world.submit("ada", "Mine").bot, timezone.now())


def test_a_retired_bot_that_is_entered_says_so_and_can_be_withdrawn(browse, entry):
    ada, page = browse("ada"), entry.tournament.get_absolute_url()

    retired = ada.post(f"/bots/{entry.bot_id}/change", {"is_retired": "yes"}, follow=True)
    assert f'<a href="{page}">Withdraw' in retired.text
    assert f'value="{entry.bot_id}">Withdraw</button>' in ada.get(page).text
    withdrawn = ada.post(f"{page}/withdraw", {"bot": entry.bot_id}, follow=True)

    assert "Mine is withdrawn." in withdrawn.text
    assert not entry.tournament.entrants.exists()


def test_a_disqualified_entry_has_no_button_and_an_older_page_is_told_why(world, browse, entry):
    ada, page = browse("ada"), entry.tournament.get_absolute_url()
    entries.disqualify(entry, "Copied")

    def told(verb, bot):
        return ada.post(f"{page}/{verb}", {"bot": bot}, follow=True).text

    assert ">Withdraw<" not in ada.get(page).text
    assert "disqualified, so" in told("withdraw", entry.bot_id)
    assert "disqualified from" in told("enter", entry.bot_id)
    assert "disqualified entry" in told("enter", world.submit("ada", "Other").bot_id)


def test_the_log_in_form_says_why_and_signing_up_goes_on_to_that_page(db, client):
    form = client.get("/play/run?with=3&players=2", follow=True).text
    way_on = "/sign-up?next=/play/run%3Fwith%3D3%26players%3D2"

    assert "Playing against" in form
    assert f'href="{way_on}"' in form
    assert "Playing against" in client.post(way_on, {"name": "ada"}).text
    assert (
        client.post(way_on, {"name": "ada", "password": PASSWORD})["Location"] == "/play/run?with=3&players=2"
    )


def test_a_private_site_says_that_it_is_and_how_to_get_in(db, client):
    people.set_policy("invitation", private=True)

    form = client.get("/", follow=True).text

    assert "is private" in form
    assert "invitation" in form
    assert client.get("/login?next=http://elsewhere.example/%00").status_code == 200


def test_the_address_for_logging_out_asks_first(browse):
    ada = browse("ada")

    assert "as ada" in ada.get("/logout").text
    assert ada.get("/account").status_code == 200
    ada.post("/logout")
    assert ada.get("/account").status_code == 302


def test_a_search_minds_neither_case_nor_accents_and_takes_signs_as_they_are(db):
    names = ["Zoë", "Zoe\u0308y", "Straße", "ΣΟΦΊΑΣ", "Дарья", "İpek", "李明", "a.b (c)+[d]\\", "axb"]
    User.objects.bulk_create(User(username=name) for name in names)

    for wanted, found in {
        "ZOË": names[:2],
        "zoey": ["Zoe\u0308y"],
        "STRASSE": ["Straße"],
        "σοφίας": ["ΣΟΦΊΑΣ"],
        "дАРЬ": ["Дарья"],
        "ipek": ["İpek"],
        "明": ["李明"],
        "A.B": [names[7]],
        " (C)+[D]\\": [names[7]],
        "ss" * 100: [],
        "": names,
    }.items():
        assert [
            user.username for user in User.objects.filter(holding(wanted, "username")).order_by("pk")
        ] == found


def test_every_search_box_finds_zoe(world, browse):
    import_list("Name,Student number,Team\nZoë Ball,é-1,Zoë's owls")
    world.submit("Zoë", "Mine")
    cup, teacher = world.tournament(deadline=timezone.now() + timedelta(days=1)), browse("teacher")

    for page in ("/organise/users", "/organise/class", "/organise/teams", "/bots"):
        assert "Zoë" in teacher.get(page, {"q": "ZOË"}).text, page
        assert "Zoë" not in teacher.get(page, {"q": "ZOLA"}).text, page
    assert "Zoë" in teacher.get(f"/tournaments/{cup.pk}/extensions", {"author": "É-1"}).text


@pytest.mark.parametrize("method", ["PUT", "DELETE", "OPTIONS"])
def test_a_method_that_no_page_takes_is_explained(browse, method):
    refusal = browse("ada").generic(method, "/logout")

    assert (refusal.status_code, refusal["Allow"]) == (405, "GET, HEAD, POST")
    assert "was changed" in refusal.text
    assert 'class="button" href="/"' in refusal.text
