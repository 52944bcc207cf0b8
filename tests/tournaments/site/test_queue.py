from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from arena.operations.receipts import Receipts
from bots.limits import MIB
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.process import SandboxError
from bots.sandbox.selftest import SelfTest
from bots.site.models import Author
from tournaments.play import referee
from tournaments.site import queue
from tournaments.site.models import Job, Lane, Match, Participation, SiteGame, Worker
from tournaments.site.queue.waiting import queue_status_of
from tournaments.site.workers import health, host, worker
from tournaments.site.workers.scheduler import Scheduler

DUEL = ("house:random", "house:greedy")


def let_time_pass():
    Job.objects.exclude(due_at=None).update(due_at=timezone.now() - timedelta(seconds=1))
    queue.sweep()


def test_a_worker_that_lost_its_lease_stores_nothing(world):
    tournament = world.tournament(*DUEL)
    (job,) = queue.claim(queue.waiting_jobs(), 1)
    handler = world.worker._handlers[job.kind]
    late = {job: handler.do(world.worker._host, job)}
    let_time_pass()
    let_time_pass()

    assert world.worker._store(late, handler) == []
    world.finish(tournament)
    assert world.worker._store(late, handler) == []
    assert (
        tournament.games_done,
        Participation.objects.count(),
        SiteGame.objects.get(game="run").games_played,
    ) == (
        2,
        4,
        2,
    )


def test_a_renewed_lease_is_not_swept(world):
    world.tournament(*DUEL)
    (job,) = queue.claim(queue.waiting_jobs(), 1)
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))

    queue.renew(job.lease)
    queue.sweep()

    assert Job.objects.get(pk=job.pk).state == "leased"


def test_a_match_that_keeps_breaking_workers_is_set_aside_and_can_be_retried(world, monkeypatch):
    tournament = world.tournament(*DUEL)

    def broken(*_, **__):
        raise SandboxError("No seats today.")

    with monkeypatch.context() as patch:
        patch.setattr(referee, "play", broken)
        for _ in range(queue.MOST_FAILURES):
            world.worker.drain()
            let_time_pass()
    world.tick()
    tournament.refresh_from_db()

    assert tournament.status == "running"
    assert set(Match.objects.values_list("status", "fault_seat", "seats__points")) == {("error", None, None)}
    errors = health.status().errors
    assert [(error.is_set_aside, error.error.partition(" (site/test_queue.py:")[0]) for error in errors] == [
        (True, "SandboxError: No seats today.")
    ] * 2
    assert queue.retry([error.pk for error in errors]) == 2
    assert world.finish(tournament).games_done == 2


def test_a_worker_that_trips_over_anything_can_be_woken_again(world, monkeypatch):
    world.tournament(*DUEL)
    monkeypatch.setattr(queue, "watch", lambda *_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        world.worker.drain()
    world.worker.beat()

    assert not Worker.objects.get().is_busy


def test_an_upload_is_checked_as_soon_as_the_running_game_ends(world):
    tournament = world.tournament(*DUEL, rounds=10)
    Lane.objects.create(
        priority=Job.Priority.TOURNAMENT, name=f"tournament {tournament.pk}", job_seconds=0.01
    )
    playing, checking = world.worker._handlers["match"], world.worker._handlers["check"]
    play, check, done_at_check = playing.do, checking.do, []

    def play_while_someone_uploads(host, job):
        if not Job.objects.filter(version__isnull=False).exists() and not done_at_check:
            world.submit("ada", "late")
        return play(host, job)

    def note_and_check(host, job):
        done_at_check.append(tournament.matches.filter(status="finished").count())
        return check(host, job)

    world.worker._handlers["match"] = replace(playing, do=play_while_someone_uploads)
    world.worker._handlers["check"] = replace(checking, do=note_and_check)
    world.finish(tournament)

    assert done_at_check == [1]
    assert tournament.games_done == 20


def test_a_huge_round_robin_queues_a_little_and_wakes_each_worker_once(world):
    tournament = world.tournament(*DUEL, rounds=10_000)
    wakes = []

    Scheduler(wakes.append).wake_workers()

    assert (tournament.games_total, Job.objects.count(), wakes) == (20_000, 500, ["match"])


@pytest.mark.parametrize("field", ["rules_version", "replay_format"])
def test_a_worker_of_another_release_refuses_work(world, field):
    world.tournament(*DUEL)
    SiteGame.objects.filter(game="run").update(**{field: 99})

    world.worker.beat()
    world.worker.drain()

    assert Job.objects.filter(state="waiting").count() == 2
    assert "same release" in health.status().workers[0].worker.problem
    assert "same release" in health.warning()


def test_a_worker_plays_only_under_the_limits_that_the_site_promises(world, settings):
    world.tournament(*DUEL)
    standard = settings.ARENA_LIMITS
    settings.ARENA_LIMITS = promised = replace(standard, memory_bytes=1024 * MIB)
    Receipts("site").publish()

    for settings.ARENA_LIMITS, waiting in ((standard, 2), (promised, 0)):
        world.worker.beat()
        world.worker.drain()

        assert Job.objects.filter(kind="match").count() == waiting
        assert ("ARENA_MEMORY_MIB=1024" in health.warning()) == bool(waiting)


@pytest.mark.real_games
def test_a_worker_without_a_sandbox_plays_house_bots_only(world, monkeypatch):
    world.close()
    unconfined = PortableLauncher(2**29), SelfTest(obstacle="Landlock is not available.")
    monkeypatch.setattr(host, "proven_launcher", lambda *_: unconfined)
    world.worker = worker.WorkerProcess()
    world.worker.beat()
    upload = world.submit("ada", "bot")

    assert world.finish(world.tournament(*DUEL)).games_done == 2
    assert "sandbox" in queue_status_of(Job.objects.get(version=upload)).text
    assert "Landlock" in health.warning()


def test_a_waiting_upload_says_when_no_worker_is_alive(world):
    Worker.objects.update(seen_at=timezone.now() - timedelta(minutes=5))

    assert "no worker is running" in queue_status_of(world.submit("ada", "bot").job).text


def test_only_an_author_marked_as_trusted_is_played_without_a_sandbox(world):
    accountless = world.upload("ada", "bot")
    Author.objects.filter(bots=accountless.bot).update(user=None)

    world.tournament(accountless, *DUEL)

    assert {
        (accountless.pk in job.match.seat_ids, job.is_trusted) for job in Job.objects.exclude(match=None)
    } == {(True, False), (False, True)}
