"""The real queue, with jobs that are charged a stated time in place of being played."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from tournaments.job_kinds import JobKind
from tournaments.site import queue
from tournaments.site.models import Job, Worker
from tournaments.site.queue.shares import Shares
from tournaments.site.queue.waiting import queue_status_of

URGENT, TEST, TOURNAMENT, COMPARISON, PLACEMENT, SPARE, ANALYSIS = Job.Priority

pytestmark = pytest.mark.django_db


def add(priority, lane, count):
    jobs = [Job(kind={URGENT: "check", ANALYSIS: "analysis"}.get(priority, "match")) for _ in range(count)]
    queue.enqueue(jobs, priority, lane)
    return jobs


def start_workers(count):
    for number in range(count):
        Worker.objects.create(
            name=number, seen_at=timezone.now(), kinds=" ".join(JobKind), plays_uploads=True
        )


def work(job_seconds, until, workers=1):
    """Each claim as its start, its lane and its length."""
    start_workers(workers)
    states, claims = [(0.0, number, Shares(), None) for number in range(workers)], []
    while (state := min(states))[0] < until:
        now, number, shares, held = state
        if held:
            Job.objects.filter(lease=held.jobs[0].lease).delete()
            shares.charge(held, job_seconds[held.lane.name] * len(held.jobs), len(held.jobs))
        claim = shares.claim(queue.waiting_jobs())
        seconds = job_seconds[claim.lane.name] * len(claim.jobs) if claim else until
        claims += [(now, claim.lane.name, seconds)] if claim else []
        states[number] = (now + seconds, number, shares, claim)
    return claims


def seconds_by_lane(claims, until):
    used = Counter()
    for start, lane, seconds in claims:
        used[lane] += max(0, min(seconds, until - start))
    return used


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2, 3])
def test_a_tournament_keeps_half_the_time_whatever_else_waits(workers):
    others = {
        f"{priority} {author}": priority for priority in (TEST, COMPARISON, PLACEMENT) for author in "abc"
    }
    add(TOURNAMENT, "cup", 500)
    for lane, priority in others.items():
        add(priority, lane, 14)

    claims = work({"cup": 1.5} | dict.fromkeys(others, 9), 100, workers)

    assert 0.5 < seconds_by_lane(claims, 100)["cup"] / (100 * workers) < 0.8
    assert {others[lane] for _, lane, _ in claims if lane != "cup"} == {TEST, COMPARISON, PLACEMENT}
    for until in range(1, 100) if workers > 1 else ():
        assert seconds_by_lane(claims, until)["cup"] >= until * workers / 2


@pytest.mark.parametrize("workers", [1, 2])
def test_slow_analyses_leave_a_tournament_its_share(workers):
    add(TOURNAMENT, "cup", 100)
    for reader in "abc":
        add(ANALYSIS, reader, 10)

    claims = work({"cup": 10} | dict.fromkeys("abc", 60), 450, workers)

    assert 0.6 <= seconds_by_lane(claims, 450)["cup"] / (450 * workers) < 0.75
    assert {lane for _, lane, _ in claims} == {"cup", *"abc"}


def analysing(workers):
    """One of them begins an analysis. This gives the lanes that it serves once that has run so long."""
    start_workers(workers)
    add(ANALYSIS, "reader", 1)
    shares = Shares()
    shares.claim(queue.waiting_jobs())

    def meanwhile(seconds_run):
        lanes = []
        while claim := shares.claim_meanwhile(queue.waiting_jobs(), seconds_run):
            Job.objects.filter(lease=claim.jobs[0].lease).delete()
            shares.charge(claim, 20, 1)
            lanes.append(claim.lane.name)
        return lanes

    return meanwhile


@pytest.mark.parametrize(("workers", "owed"), [(1, 3), (2, 0)])
def test_an_analysis_is_paused_for_checks_and_for_a_tournament_that_has_too_few_workers(workers, owed):
    meanwhile = analysing(workers)
    add(COMPARISON, "ada", 1)
    add(TOURNAMENT, "cup", 20)
    assert (meanwhile(0), meanwhile(39), meanwhile(39)) == ([], ["cup"] * owed, [])
    add(URGENT, "checks", 10)
    served = meanwhile(39)
    assert (served[0], served.count("checks"), "cup" in served[:8]) == ("checks", 10, True)


@pytest.mark.parametrize(("workers", "cup_games", "played"), [(1, 0, 0), (1, 20, 9), (2, 20, 0)])
def test_an_analysis_is_paused_for_the_share_of_test_games_and_no_longer(workers, cup_games, played):
    meanwhile = analysing(workers)
    add(TOURNAMENT, "cup", cup_games)
    add(TEST, "ada", 10)

    served = meanwhile(39)

    assert (served.count("ada"), served.count("cup")) == (4, played)


@pytest.mark.parametrize("priority", [TEST, TOURNAMENT])
def test_a_slow_lane_gets_no_more_time_than_a_fast_one(priority):
    add(priority, "slow", 50)
    add(priority, "fast", 200)

    used = seconds_by_lane(work({"slow": 9, "fast": 1}, 50, workers=2), 50)

    assert used["slow"] == pytest.approx(used["fast"], abs=10)


def test_a_check_goes_before_its_authors_tests_and_a_comparison_before_a_placement():
    for priority, count in ((SPARE, 1), (PLACEMENT, 2), (COMPARISON, 1), (TEST, 1), (URGENT, 2)):
        add(priority, priority.name, count)

    order = [lane for _, lane, _ in work(dict.fromkeys(Job.Priority.names, 1), 100)]

    assert order == ["URGENT", "URGENT", "TEST", "COMPARISON", "PLACEMENT", "PLACEMENT", "SPARE"]


def test_a_check_does_not_pay_for_a_slow_test():
    add(TOURNAMENT, "cup", 5)
    add(TEST, "ada", 5)
    shares = Shares()
    slow = shares.claim(queue.waiting_jobs())
    Job.objects.filter(state="leased").delete()
    shares.charge(slow, 60, 1)

    add(URGENT, "ada", 1)

    assert [slow.lane.priority, *(shares.claim(queue.waiting_jobs()).lane.priority for _ in range(2))] == [
        TEST,
        URGENT,
        TOURNAMENT,
    ]


def test_a_worker_that_is_kept_for_analyses_takes_nothing_from_test_games():
    start_workers(2)
    Worker.objects.create(name="analyses", seen_at=timezone.now(), kinds="analysis")
    add(ANALYSIS, "bob", 1)
    Shares().claim(queue.waiting_jobs())
    add(TOURNAMENT, "cup", 5)
    add(TEST, "ada", 5)

    assert [Shares().claim(queue.waiting_jobs()).lane.name for _ in range(2)] == ["ada", "cup"]


def test_workers_that_claim_at_one_moment_leave_half_of_them_to_a_tournament(transactional_db, monkeypatch):
    start_workers(2)
    add(TOURNAMENT, "cup", 5)
    add(TEST, "ada", 5)
    both_have_chosen, in_turn = Barrier(2), Shares._in_turn
    monkeypatch.setattr(Shares, "_in_turn", lambda *given: (in_turn(*given), both_have_chosen.wait(60))[0])

    def claim(shares):
        with closing(connection):
            return shares.claim(queue.waiting_jobs()).lane.name

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(claim, [Shares(), Shares()])) == ["ada", "cup"]


def test_endless_urgent_work_cannot_starve_a_tournament():
    add(TOURNAMENT, "cup", 200)
    add(URGENT, "checks", 100)

    claims = work({"cup": 2, "checks": 5}, 400)

    assert [lane for _, lane, _ in claims[:6]] == ["checks"] * 6
    assert seconds_by_lane(claims, 400)["cup"] > 200


def test_a_lane_that_was_idle_or_paused_has_saved_nothing_up():
    paused = Job.objects.filter(pk__in=[job.pk for job in add(TOURNAMENT, "paused", 20)])
    queue.hold(paused)
    add(TOURNAMENT, "other", 50)
    seconds = {"paused": 1, "other": 1}
    work(seconds, 20, workers=1)
    Worker.objects.all().delete()

    queue.unhold(paused)

    assert seconds_by_lane(work(seconds, 10), 10) == pytest.approx({"paused": 5, "other": 5}, abs=1)


def test_whatever_waits_says_for_what():
    start_workers(1)
    add(TOURNAMENT, "cup", 9)
    Shares().claim(queue.waiting_jobs())
    busy = add(URGENT, "busy", 3)
    (modest,) = add(URGENT, "modest", 1)
    add(TEST, "busy", 14)
    (test,) = add(TEST, "modest", 1)

    assert [queue_status_of(job).position for job in (*busy, modest)] == [1, 3, 4, 2]
    assert re.search("next.* 1 tournament game", queue_status_of(busy[0]).text)
    assert re.search(
        "6.* 4 upload checks.* 1 test game.* 1 tournament game.* half", queue_status_of(test).text
    )
