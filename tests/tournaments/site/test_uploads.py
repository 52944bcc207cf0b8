import pytest
from django.db import OperationalError
from django.utils import timezone

from arena.services import uploading
from bots.errors import UserError
from bots.site import uploads
from bots.site.models import Bot, StoredBundle, Version
from tests.sources import bot_source
from tournaments.site import queue
from tournaments.site.ladder import membership
from tournaments.site.models import Job


def test_a_name_one_owns_gets_a_new_version_and_others_get_their_own_bot(world):
    first, second, theirs = (
        world.upload("ada", "Über"),
        world.upload("ada", " über "),
        world.upload("bob", "Über"),
    )

    assert (first.bot, second.number, second.bot.active) == (second.bot, 2, second)
    assert (theirs.number, theirs.bundle_id) == (1, first.bundle_id)
    assert theirs.bot != first.bot


@pytest.mark.parametrize(
    ("source", "message"),
    [(bot_source("1 / 0"), "Crashed."), (bot_source(game="multistacks"), "under another name")],
)
def test_a_rejected_upload_leaves_the_active_version_playing_and_says_so(world, source, message):
    good, bad = world.upload("ada", "bot"), world.upload("ada", "bot", source)

    assert (bad.status, bad.bot.active) == ("rejected", good)
    assert message in bad.message
    assert "Version 1 keeps playing" in bad.message
    with pytest.raises(UserError, match=r"RAR.*Version 1 keeps playing"):
        uploading.store(world.author("ada"), "bot", "bot.rar", b"Rar!\x1a", timezone.now())
    with pytest.raises(UserError, match="rejected"):
        membership.activate(bad, world.user("ada"), timezone.now())


def test_the_check_deals_what_no_one_could_know_beforehand(world):
    source = bot_source("raise ValueError(state)", "multistacks")

    first, second = (world.upload("ada", "bot", source).detail for _ in range(2))

    assert "ValueError" in first
    assert first != second


def test_the_latest_upload_wins_even_if_it_is_checked_first(world):
    early, late = world.submit("ada", "bot"), world.submit("ada", "bot")
    Job.objects.filter(version=early).update(priority=Job.Priority.SPARE)

    world.worker.drain()

    assert Bot.objects.get(name="bot").active == late


@pytest.mark.parametrize(
    "name", ["", " ", "house:greedy", "\u200bHouse:greedy", "a\0b", "a\x1b[2J", "a\u202eb", "x" * 61]
)
def test_bad_names_are_refused(world, name):
    with pytest.raises(UserError, match=r"name|Names"):
        world.submit("ada", name)


def test_an_upload_that_cannot_be_stored_leaves_nothing_behind(world, monkeypatch):
    def full(*_):
        raise OperationalError("disk is full")

    bundles = StoredBundle.objects.count()
    monkeypatch.setattr(queue, "enqueue", full)

    with pytest.raises(uploads.StoreUnavailable, match="Send it again"):
        world.submit("ada", "bot")
    assert not Version.objects.filter(bot__name="bot").exists()
    assert StoredBundle.objects.count() == bundles


def test_an_author_has_a_limited_number_of_ladder_places(world, settings):
    settings.ARENA_LADDER_PLACES = 1
    first, second = world.upload("ada", "first").bot, world.upload("ada", "second").bot

    assert (first.has_ladder_place, second.has_ladder_place) == (True, False)
    with pytest.raises(UserError, match="another bot"):
        membership.change_bot(second, has_ladder_place=True)
    membership.change_bot(first, is_retired=True)
    membership.change_bot(second, has_ladder_place=True)
    assert list(Bot.objects.on_ladder().owned_by(world.user("ada"))) == [second]


def test_the_verdict_says_how_a_legacy_encoding_was_read(world):
    source = bot_source(top="GREETING = 'Grüße aus Köln'").encode("cp1252")
    version = uploading.store(world.author("ada"), "bot", "old.py", source, timezone.now())

    world.worker.drain()

    version.refresh_from_db()
    assert version.status == "ready"
    assert "Mine" in version.detail and "Windows-1252" in version.detail
