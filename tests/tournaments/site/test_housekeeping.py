from datetime import timedelta

from django.utils import timezone

from arena.accounts.models import Session
from arena.services import actions
from bots.site.models import StoredBundle, Version
from engines.run import GAME
from tests.sources import bot_source
from tournaments.site.models import Match, SeatLog
from tournaments.site.workers.housekeeping import tidy_up


def long_ago(settings):
    return timezone.now() - timedelta(days=settings.ARENA_LOG_DAYS + 1)


def test_old_logs_expire_and_replays_stay(world, settings):
    chatty = world.upload("ada", "bot", bot_source(top="print(1)"))
    tournament = world.finish(world.tournament(chatty, "house:random"))
    SeatLog.objects.filter(seat=0).update(created_at=long_ago(settings))

    tidy_up()

    assert list(SeatLog.objects.values_list("seat", flat=True)) == [1]
    assert all(match.recording.replay.actions for match in tournament.matches.all())


def test_old_drafts_expire_with_their_tests_and_uploads_stay(world, settings):
    uploaded = world.upload("ada", "bot")
    own_test = actions.test_version(world.user("ada"), uploaded)
    same, other, recent = (
        actions.test_source(world.user("ada"), GAME, bot_source(top=top)) for top in ("", "print(1)", "# new")
    )
    world.worker.drain()
    Version.objects.exclude(pk=recent.seat_ids[0]).update(created_at=long_ago(settings))
    unused = other.cast[0].bundle_id
    same.cast[0].refresh_from_db()
    actions.sit_down(world.user("ada"), GAME, [None, same.cast[0]], "")

    tidy_up()

    assert not world.user("ada").human_games.exists()
    assert set(Match.objects.all()) == {own_test, recent}
    assert not Version.objects.filter(pk__in=[same.cast[0].pk, other.cast[0].pk]).exists()
    assert not StoredBundle.objects.filter(pk=unused).exists()
    assert Version.objects.get(pk=uploaded.pk).bundle.unpack().files


def test_dead_log_ins_expire(db):
    for key, days in (("dead", -1), ("alive", 1)):
        Session.objects.create(pk=key, expire_date=timezone.now() + timedelta(days=days))

    tidy_up()

    assert [session.pk for session in Session.objects.all()] == ["alive"]
