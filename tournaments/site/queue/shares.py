"""This module chooses a worker's next work. It shares out seconds, so slow games get no more than fast ones.

Urgent work goes first. Tournaments go next while they are owed time. Otherwise the turn goes to the priority
that has used the least time for its weight. The ladder's spare games come last.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import F, Max, Min, QuerySet
from django.utils import timezone

from tournaments.job_kinds import JobKind
from tournaments.site import queue
from tournaments.site.models import Job, Lane, Worker

Priority = Job.Priority

# A worker chooses again after this long, or as soon afterwards as its game has ended.
STINT_SECONDS = 0.5
_LARGEST_BATCH = 32
# Someone is watching these jobs, so they are claimed and stored one at a time.
_WATCHED = (Priority.URGENT, Priority.TEST, Priority.ANALYSIS)

# Tournaments are owed this many seconds for each second of other work, which makes three fifths of all.
_TOURNAMENT_RATE = 3 / 2
# These priorities share the other two fifths. If two are level, the one that is listed first goes first.
_WEIGHTS: dict[int, int] = {
    Priority.TEST: 4,
    Priority.ANALYSIS: 2,
    Priority.COMPARISON: 2,
    Priority.PLACEMENT: 1,
}
# Urgent work lets tournaments pass once it alone has put them this far behind.
_MOST_OWED_BY_URGENT_SECONDS = 45
# Beside a tournament, these games get at most half of the workers. A game cannot be paused, so if all workers
# began a slow one at once, the tournament would stand still.
_LIMITED = (Priority.TEST, Priority.COMPARISON, Priority.PLACEMENT)


@dataclass(frozen=True, slots=True)
class Claim:
    """A claim holds jobs of one kind from one lane, under one lease."""

    jobs: list[Job]
    lane: Lane
    # The lane was charged this guess in advance, so that other workers see that it is being served.
    prepaid_seconds: float
    # Any job with a greater id was queued after these jobs were chosen.
    newest_id: int


class Shares:
    """Each worker keeps its own accounts. Since each worker keeps to the shares, so do all together."""

    def __init__(self) -> None:
        # Each priority's seconds are divided by its weight.
        self._used = dict.fromkeys(_WEIGHTS, 0.0)
        # Tournaments are owed these seconds. The number is negative while they are ahead of their share.
        self._owed = 0.0
        # Urgent work's debt is also counted alone, so that a check never waits because a test game was slow.
        self._owed_by_urgent = 0.0

    def claim(self, available: QuerySet[Job], in_hand: Claim | None = None) -> Claim | None:
        """The worker's unfinished long job, `in_hand`, takes the turns of its priority until it is done."""
        ends = available.order_by().values_list("priority", "lane").annotate(Min("pk"), Max("pk"))
        oldest_ids: defaultdict[int, dict[str, int]] = defaultdict(dict)
        newest_id = 0
        for priority, lane, first, last in ends:
            oldest_ids[priority][lane], newest_id = first, max(newest_id, last)
        waiting = {*oldest_ids, in_hand.lane.priority} if in_hand else set(oldest_ids)
        self._forget_idle_time(waiting)
        for priority in self._in_turn(waiting):
            if in_hand and priority == in_hand.lane.priority:
                return replace(in_hand, prepaid_seconds=0, newest_id=newest_id)
            is_limited = Priority.TOURNAMENT in waiting and priority in _LIMITED
            for lane in _lanes_in_turn(priority, oldest_ids[priority]):
                with transaction.atomic():
                    if is_limited and _limit_is_reached():
                        break
                    if jobs := _claim_from(lane, available):
                        return Claim(jobs, lane, lane.job_seconds * len(jobs), newest_id)
        return None

    def charge(self, claim: Claim, seconds: float, jobs_tried: int) -> None:
        priority = claim.lane.priority
        if priority == Priority.TOURNAMENT:
            # Time that the others could not use is not kept, or they could later take it all at once.
            self._owed = max(0, self._owed) - seconds
            self._owed_by_urgent = max(0, self._owed_by_urgent - seconds)
        elif priority == Priority.URGENT:
            self._owed += seconds * _TOURNAMENT_RATE
            self._owed_by_urgent += seconds * _TOURNAMENT_RATE
        elif priority in _WEIGHTS:
            self._owed += seconds * _TOURNAMENT_RATE
            self._used[priority] += seconds / _WEIGHTS[priority]
        Lane.objects.filter(priority=priority, name=claim.lane.name).update(
            finish=F("finish") + seconds - claim.prepaid_seconds, job_seconds=seconds / jobs_tried
        )

    def _forget_idle_time(self, waiting: set[int]) -> None:
        """A priority saves up no time while it has no work."""
        if Priority.TOURNAMENT not in waiting:
            self._owed, self._owed_by_urgent = min(0, self._owed), 0
        if waiting <= {Priority.TOURNAMENT, Priority.SPARE}:
            self._owed = max(0, self._owed)
        busy = [used for priority, used in self._used.items() if priority in waiting]
        level = min(busy, default=max(self._used.values()))
        self._used = {priority: max(level, used) for priority, used in self._used.items()}

    def _in_turn(self, waiting: Collection[int]) -> list[int]:
        rest = sorted(_WEIGHTS, key=self._used.__getitem__)
        if self._owed_by_urgent > _MOST_OWED_BY_URGENT_SECONDS:
            order = [Priority.TOURNAMENT, Priority.URGENT, *rest]
        elif self._owed > 0:
            order = [Priority.URGENT, Priority.TOURNAMENT, *rest]
        else:
            order = [Priority.URGENT, *rest, Priority.TOURNAMENT]
        return [priority for priority in (*order, Priority.SPARE) if priority in waiting]


def _limit_is_reached() -> bool:
    # Workers count and claim one at a time, under the lock of a lane that has no jobs.
    Lane.objects.select_for_update().get_or_create(priority=Priority.URGENT, name="")
    held = Job.objects.filter(state=Job.State.LEASED, priority__in=_LIMITED).values("lease").distinct()
    return held.count() >= max(1, Worker.objects.taking(JobKind.MATCH).count() // 2)


def _lanes_in_turn(priority: int, oldest_ids: Mapping[str, int]) -> list[Lane]:
    """Each lane is returned with the `start` that its next claim would have."""
    known = {lane.name: lane for lane in Lane.objects.filter(priority=priority)}
    clock = max((lane.start for lane in known.values()), default=0.0)
    lanes = [known.get(name) or Lane(priority=priority, name=name) for name in oldest_ids]
    for lane in lanes:
        lane.start = max(clock, lane.finish)
    return sorted(lanes, key=lambda lane: (lane.start, oldest_ids[lane.name]))


def _claim_from(lane: Lane, available: QuerySet[Job]) -> list[Job]:
    batch = 1 if lane.priority in _WATCHED else int(0.8 * STINT_SECONDS / max(lane.job_seconds, 0.001))
    own = available.filter(priority=lane.priority, lane=lane.name)
    if jobs := queue.claim(own, max(1, min(_LARGEST_BATCH, batch))):
        stored, _ = Lane.objects.select_for_update().get_or_create(priority=lane.priority, name=lane.name)
        stored.start = max(lane.start, stored.finish)
        stored.finish, stored.served_at = stored.start + lane.job_seconds * len(jobs), timezone.now()
        stored.save()
    return jobs
