"""Which work a worker takes next. Time is shared in seconds, so slow games get no more than fast ones."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, Max, Min, QuerySet
from django.utils import timezone

from tournaments.job_kinds import JobKind
from tournaments.site import queue
from tournaments.site.models import Job, Lane, Worker

Priority = Job.Priority

# Fast matches are claimed and stored several at a time, up to this much work.
BATCH_SECONDS = 0.5
_LARGEST_BATCH = 32
# Someone is watching these, so none waits for another to be stored with it.
_WATCHED = (Priority.URGENT, Priority.TEST, Priority.ANALYSIS)

_TOURNAMENTS, _THE_REST = Priority.TOURNAMENT, -1
# Where two are level, the one that is named first goes first.
_WEIGHTS: dict[int, int] = {_THE_REST: 2, _TOURNAMENTS: 3}
_WEIGHTS_OF_THE_REST: dict[int, int] = {
    Priority.TEST: 4,
    Priority.ANALYSIS: 2,
    Priority.COMPARISON: 2,
    Priority.PLACEMENT: 1,
}
# Urgent work goes first, and the rest pay for it, unless it alone has overdrawn their share by this much.
_OVERDRAFT_SECONDS = 30
_WEIGHTS_BESIDE_URGENT: dict[int, int] = {
    Priority.URGENT: _WEIGHTS[_THE_REST],
    _TOURNAMENTS: _WEIGHTS[_TOURNAMENTS],
}


class _Accounts:
    """How far each has run ahead of its share."""

    def __init__(self, weights: Mapping[int, int]) -> None:
        self._weights = weights
        self._leads = dict.fromkeys(weights, 0.0)

    def in_turn(self, waiting: Collection[int]) -> list[int]:
        """Those that wait, the furthest behind first. The others save nothing up meanwhile."""
        order = sorted((key for key in self._weights if key in waiting), key=self._leads.__getitem__)
        level = self._leads[order[0]] if order else max(self._leads.values())
        self._leads = {key: max(0.0, lead - level) for key, lead in self._leads.items()}
        return order

    def charge(self, key: int, seconds: float) -> None:
        if key in self._weights:
            self._leads[key] += seconds / self._weights[key]

    def would_lead(self, key: int, other: int, seconds: float) -> bool:
        return self._leads[key] + seconds / self._weights[key] > self._leads[other]

    def seconds_ahead(self, key: int) -> float:
        return self._leads[key] * self._weights[key]


@dataclass(frozen=True, slots=True)
class Claim:
    """Jobs of one kind from one lane, under one lease."""

    jobs: list[Job]
    lane: Lane
    # The id of the latest job that waited when these were chosen.
    newest: int


class Shares:
    """One worker's. Since each of them keeps to the shares, so do all together."""

    def __init__(self) -> None:
        self._top, self._rest = _Accounts(_WEIGHTS), _Accounts(_WEIGHTS_OF_THE_REST)
        self._urgent = _Accounts(_WEIGHTS_BESIDE_URGENT)

    def claim(self, available: QuerySet[Job]) -> Claim | None:
        return self._claim(available, self._in_turn, limited=_WEIGHTS_OF_THE_REST)

    def claim_meanwhile(self, available: QuerySet[Job], seconds_run: float) -> Claim | None:
        """What an analysis must be paused for, once it has run for that long."""

        def in_turn(waiting: Collection[int]) -> list[int]:
            self._urgent.in_turn(waiting)
            owes_tests = self._rest.would_lead(Priority.ANALYSIS, Priority.TEST, seconds_run)
            tests = [Priority.TEST] if owes_tests else []
            if _TOURNAMENTS not in waiting:
                return [Priority.URGENT, *tests]
            if self._is_overdrawn:
                return [_TOURNAMENTS, Priority.URGENT]
            owes_tournaments = self._top.would_lead(_THE_REST, _TOURNAMENTS, seconds_run)
            # While they have half of the workers to themselves, tournaments can be paid back afterwards.
            if owes_tournaments and _held_by_the_rest() > _match_workers() / 2:
                return [Priority.URGENT, _TOURNAMENTS]
            return [Priority.URGENT, *tests]

        # The rest hold this worker already, so a test game takes no further one from the tournaments.
        return self._claim(available, in_turn, limited=())

    def _claim(
        self,
        available: QuerySet[Job],
        in_turn: Callable[[Collection[int]], list[int]],
        limited: Collection[int],
    ) -> Claim | None:
        """Beside a tournament, the `limited` priorities together get no more than half of the workers."""
        ends = available.order_by().values_list("priority", "lane").annotate(Min("pk"), Max("pk"))
        oldest: defaultdict[int, dict[str, int]] = defaultdict(dict)
        newest = 0
        for priority, lane, first, last in ends:
            oldest[priority][lane], newest = first, max(newest, last)
        for priority in in_turn(oldest):
            is_limited = priority in limited and bool(oldest[_TOURNAMENTS])
            for lane in _lanes_in_turn(priority, oldest[priority]):
                with transaction.atomic():
                    if is_limited and _the_rest_hold_half_the_workers():
                        break
                    if jobs := _claim_from(lane, available):
                        return Claim(jobs, lane, newest)
        return None

    def charge(self, claim: Claim, seconds: float, jobs_tried: int) -> None:
        """Its lane was charged a guess when it was claimed, so that other workers saw it being served."""
        lane = claim.lane
        if lane.priority != Priority.SPARE:
            self._top.charge(_TOURNAMENTS if lane.priority == _TOURNAMENTS else _THE_REST, seconds)
        self._rest.charge(lane.priority, seconds)
        self._urgent.charge(lane.priority, seconds)
        Lane.objects.filter(priority=lane.priority, name=lane.name).update(
            finish=F("finish") + seconds - lane.job_seconds * len(claim.jobs),
            job_seconds=seconds / jobs_tried,
        )

    @property
    def _is_overdrawn(self) -> bool:
        return self._urgent.seconds_ahead(Priority.URGENT) > _OVERDRAFT_SECONDS

    def _in_turn(self, waiting: Collection[int]) -> list[int]:
        rest = self._rest.in_turn(waiting)
        urgent = [Priority.URGENT] if Priority.URGENT in waiting else []
        sides = self._top.in_turn([*waiting, _THE_REST] if urgent or rest else waiting)
        self._urgent.in_turn(waiting)
        if _TOURNAMENTS not in sides:
            return [*urgent, *rest, Priority.SPARE]
        if self._is_overdrawn:
            return [_TOURNAMENTS, *urgent, *rest]
        if sides[0] == _TOURNAMENTS:
            return [*urgent, _TOURNAMENTS, *rest]
        return [*urgent, *rest, _TOURNAMENTS]


def _the_rest_hold_half_the_workers() -> bool:
    """If all workers began a slow game at once, a tournament would stand still until they paid it back."""
    # Workers ask and claim one at a time, under the lock of a lane that has no jobs.
    Lane.objects.select_for_update().get_or_create(priority=Priority.URGENT, name="")
    return _held_by_the_rest() >= max(1, _match_workers() // 2)


def _held_by_the_rest() -> int:
    """Of the workers that play matches."""
    held = Job.objects.filter(state=Job.State.LEASED, priority__in=_WEIGHTS_OF_THE_REST)
    analyses = held.filter(kind=JobKind.ANALYSIS).count()
    kept_for_analyses = Worker.objects.taking(JobKind.ANALYSIS).exclude(kinds__contains=JobKind.MATCH)
    elsewhere = min(analyses, kept_for_analyses.count()) if analyses else 0
    return held.values("lease").distinct().count() - elsewhere


def _match_workers() -> int:
    return Worker.objects.taking(JobKind.MATCH).count()


def _lanes_in_turn(priority: int, oldest_jobs: Mapping[str, int]) -> list[Lane]:
    """Each with the `start` that its next claim would have."""
    if not oldest_jobs:
        return []
    known = {lane.name: lane for lane in Lane.objects.filter(priority=priority)}
    clock = max((lane.start for lane in known.values()), default=0.0)
    lanes = [known.get(name) or Lane(priority=priority, name=name) for name in oldest_jobs]
    for lane in lanes:
        lane.start = max(clock, lane.finish)
    return sorted(lanes, key=lambda lane: (lane.start, oldest_jobs[lane.name]))


def _claim_from(lane: Lane, available: QuerySet[Job]) -> list[Job]:
    batch = 1 if lane.priority in _WATCHED else int(0.8 * BATCH_SECONDS / max(lane.job_seconds, 0.001))
    own = available.filter(priority=lane.priority, lane=lane.name)
    if jobs := queue.claim(own, max(1, min(_LARGEST_BATCH, batch))):
        stored, _ = Lane.objects.select_for_update().get_or_create(priority=lane.priority, name=lane.name)
        stored.start = max(lane.start, stored.finish)
        stored.finish, stored.served_at = stored.start + lane.job_seconds * len(jobs), timezone.now()
        stored.save()
    return jobs
