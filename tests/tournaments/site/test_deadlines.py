"""Which upload plays. tests/arena/test_deadlines.py has the same against a real server."""

import io
import zipfile

import pytest
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from arena.course import eligibility
from arena.course.grades import grades_csv
from arena.course.sources import write_zip
from arena.operations.receipts import Receipts
from arena.services import uploading
from bots.errors import UserError
from tests.played import in_hours
from tests.sources import bot_source
from tournaments.site.contests import controls, entries
from tournaments.site.contests.progress import note_on
from tournaments.site.models import Tournament

now = timezone.now


@pytest.fixture
def cup(world):
    return world.tournament("house:random", deadline=in_hours(1))


def pass_the_deadline(tournament):
    Tournament.objects.update(deadline=now(), starts_at=now())
    tournament.refresh_from_db()


def eligibility_of(version):
    return eligibility.eligibility_of(version, AnonymousUser())


def reasons(version):
    version.refresh_from_db()
    return [prospect.reason for prospect in eligibility_of(version)]


def test_the_last_upload_in_time_that_passes_plays_and_each_is_told_its_fate(world, cup):
    first = world.upload("ada", "bot")
    assert reasons(first) == ["not_entered"]
    entries.enter(cup, first.bot, now())
    entries.enter(cup, world.upload("bob", "bot", "x = 1").bot, now())
    in_time, broken = world.submit("ada", "bot"), world.submit("ada", "bot", bot_source("1 / 0"))
    assert reasons(broken) == ["plays"] and "check" in eligibility_of(broken)[0].text
    pass_the_deadline(cup)
    late, mended_late, stranger = (world.submit(name, "bot") for name in ("ada", "bob", "cy"))

    world.tick()
    cup.refresh_from_db()
    assert (cup.status, cup.secret) == ("scheduled", "")
    assert "ada/bot v3" in note_on(cup) and "in line" in note_on(cup)

    world.finish(cup)
    assert cup.entrants.get(bot=first.bot).version == in_time
    assert (cup.games_total, len(cup.secret), note_on(cup)) == (2, 32, "")
    assert list(map(reasons, (first, in_time, broken))) == [["replaced"], ["plays"], ["rejected"]]
    assert list(map(reasons, (late, mended_late, stranger))) == [["too_late"]] * 3
    assert "no working version came" in "".join(grades_csv(cup))
    with pytest.raises(UserError, match="deadline has passed"):
        entries.enter(cup, first.bot, now())

    write_zip(cup, sources := io.BytesIO())
    assert zipfile.ZipFile(sources).namelist() == [
        f"ada/bot-v2-{in_time.pk}/bot.py",
        f"bob/bot-v1-{first.pk + 1}-REJECTED/bot.py",
    ]


def test_an_upload_under_another_name_is_told_which_bot_is_entered(world, cup):
    entries.enter(cup, world.upload("ada", "mine").bot, now())

    (other_name,), (stranger,) = map(
        eligibility_of, (world.submit("ada", "final"), world.submit("bob", "new"))
    )

    assert other_name.reason == stranger.reason == "not_entered"
    assert ("mine" in other_name.text, "mine" in stranger.text, "Run" in stranger.text) == (True, False, True)


def test_the_start_waits_for_requests_that_came_in_time_and_still_queue(world, cup):
    server, bot = Receipts("test"), world.upload("ada", "bot").bot
    entered_at, sent_at = server.open("entry", now()), server.open("upload", now())
    pass_the_deadline(cup)
    server.read_before = now()
    server.publish()

    world.tick()
    cup.refresh_from_db()
    assert (cup.status, cup.takes_entries, "has stored" in note_on(cup)) == ("open", False, True)

    entries.enter(cup, bot, entered_at)
    version = uploading.store(world.author("ada"), "bot", "bot.py", bot_source().encode(), sent_at)
    server.close("entry")
    server.close("upload")
    server.publish()
    assert version.pk in world.finish(cup).matches.first().seat_ids
    assert server.open("found only now", sent_at) > cup.deadline


def test_a_large_upload_that_is_stored_after_a_later_one_does_not_replace_it(world, cup):
    sent_at = now()
    later = world.upload("ada", "bot")
    entries.enter(cup, later.bot, now())
    uploading.store(world.author("ada"), "bot", "bot.py", bot_source().encode(), sent_at)
    pass_the_deadline(cup)

    entry = world.finish(cup).entrants.get(bot=later.bot)

    assert entry.version == entry.bot.active == later


@pytest.mark.parametrize("withdraws_first", [False, True])
def test_named_versions_stay_pinned_whatever_their_author_does(world, withdraws_first):
    named = [world.upload("ada", "bot") for _ in range(2)]
    cup = world.tournament(*named, deadline=in_hours(1))
    newer = world.upload("ada", "bot")

    if withdraws_first:
        entries.withdraw(cup, newer.bot, now())
    entries.enter(cup, newer.bot, now())
    controls.start_now(cup, now())

    assert [entry.version for entry in world.finish(cup).entrants.order_by("version")] == named
    assert cup.games_done == 2
    assert reasons(newer) == ["pinned"] and "v1 and v2" in eligibility_of(newer)[0].text


def test_a_bot_that_an_earlier_release_entered_both_ways_plays_once(world, cup):
    version = world.upload("ada", "bot")
    for entered in (None, version):
        cup.entrants.create(bot=version.bot, version=entered)

    controls.start_now(cup, now())

    assert (world.finish(cup).games_done, cup.entrants.count()) == (2, 2)


def test_ticking_enters_the_bot_unless_a_version_is_pinned(world, client):
    ticked, pinned = world.upload("ada", "bot"), world.upload("bob", "bot")
    client.force_login(world.user("teacher", organiser=True))
    settings = {"name": "Cup", "rounds": 1, "entries_per_author": 1, "deadline": "2999-01-01T00:00"}
    client.post(
        "/tournaments/new/run", settings | {"entrants": [ticked.pk, pinned.pk], "pinned": [pinned.pk]}
    )
    cup = Tournament.objects.get()
    newer = {name: world.upload(name, "bot") for name in ("ada", "bob")}

    for name, is_pinned in (("ada", False), ("bob", True)):
        client.force_login(world.user(name))
        for page in (cup, newer[name]):
            assert ("organiser has locked" in client.get(page.get_absolute_url()).text) is is_pinned
    controls.start_now(cup, now())
    assert {entry.version for entry in cup.entrants.all()} == {newer["ada"], pinned}
