from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from bots.site.models import Bot
from tests.live import QUIET, SplitSite, answer, await_status, upload
from tests.played import in_hours
from tests.sources import bot_source
from tournaments import ratings
from tournaments.job_kinds import JobKind
from tournaments.site import queue
from tournaments.site.models import Job, Rating, SiteGame
from tournaments.site.queue.waiting import queue_status_of
from tournaments.site.workers import health, worker

DUEL = ("house:random", "house:greedy")


def only(world, *kinds):
    world.close()
    world.worker = worker.WorkerProcess(kinds)
    world.worker.beat()


def test_the_scheduler_fits_nothing_itself_and_queues_one_fit_for_each_game(world):
    world.tick()
    world.tick()
    assert sorted(Job.objects.values_list("kind", "game")) == [("fit", "multistacks"), ("fit", "run")]
    assert not Rating.objects.exists()

    world.worker.drain()
    world.tick()

    assert (Job.objects.count(), Rating.objects.count()) == (
        0,
        Bot.objects.exclude(name__startswith="stranger").count(),
    )


def test_fits_rest_but_a_tournament_ends_with_its_matches_in_the_ratings(world):
    world.refit()
    SiteGame.objects.update(next_fit_at=in_hours(1), revision=F("revision") + 1)
    world.tick()
    assert not Job.objects.exists()

    tournament = world.tournament(*DUEL)
    world.worker.drain()
    world.tick()
    tournament.refresh_from_db()
    assert (tournament.status, tournament.games_done) == ("running", 2)

    world.finish(tournament)
    assert Rating.objects.filter(games=2).count() == 2


def test_on_a_large_site_a_tournament_asks_for_a_fit_and_does_not_wait_for_it(world):
    SiteGame.objects.update(games_played=10**6, next_fit_at=in_hours(1))
    tournament = world.tournament(*DUEL)
    world.worker.drain()

    world.tick()

    tournament.refresh_from_db()
    assert (tournament.status, Job.objects.get().kind) == ("finished", "fit")


def test_a_tournament_does_not_wait_for_a_fit_that_no_worker_takes(world):
    only(world, JobKind.MATCH)

    assert world.finish(world.tournament(*DUEL)).games_done == 2
    assert "check, turn, fit" in health.warning()
    assert "cannot do this kind of work" in queue_status_of(world.submit("ada", "bot").job).text


def test_a_fit_that_keeps_failing_is_shown_holds_no_tournament_and_is_never_given_up(
    world, monkeypatch, client
):
    monkeypatch.setattr(ratings, "fit", lambda *_, **__: 1 / 0)
    monkeypatch.setattr(queue, "MOST_FAILURES", 1)

    tournament = world.finish(world.tournament(*DUEL))

    client.force_login(tournament.organiser)
    assert "ratings of Run" in client.get("/organise/status").text
    monkeypatch.undo()
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    queue.sweep()
    world.worker.drain()
    assert Rating.objects.filter(games=2).count() == 2


@pytest.mark.slow
def test_a_worker_kept_for_checks_is_woken_for_them_and_for_nothing_else(sandbox, tmp_path):
    site = SplitSite(tmp_path, 0, QUIET)
    site.roles["checker"] = ["worker", "--kind", "check"]
    with site:
        client = site.client("ada", organiser=True)
        cup = answer(client.post("/tournaments", json={"name": "Cup", "game": "run", "entrants": DUEL}))

        assert upload(client, "mine", bot_source())["status"] == "ready"
        status = answer(client.get("/status"))
        assert ([worker["kinds"] for worker in status["workers"]], status["queue"]["normal"]) == (
            [["check"]],
            2,
        )

        site.roles["player"] = ["worker", "--kind", "match", "--kind", "fit"]
        site.start("player")
        await_status(client, f"/tournaments/{cup['id']}", "finished")
        assert sum(row["games"] for row in answer(client.get("/ratings/run"))["items"]) == 4
