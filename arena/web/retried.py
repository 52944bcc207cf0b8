"""This module words what became of a test that plays on from an earlier match."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.services import access
from arena.services.access import Viewer
from bots.errors import UserError
from bots.site.models import Version
from tournaments.play.analysis import Retried
from tournaments.site.games import retries
from tournaments.site.games.retries import Moment
from tournaments.site.models import Job, Match, Retry
from tournaments.site.queue.waiting import QueueStatus, queue_status_of

# Each verdict has its tone, a label for lists, and a sentence.
_VERDICTS: dict[str, tuple[str, str, str]] = {
    Retried.AVOIDED: ("success", "mistake gone", "The mistake is gone."),
    Retried.REPEATED: ("error", "same mistake", "The mistake is still there."),
    Retried.OTHER_MISTAKE: (
        "error",
        "another mistake",
        "The bot now chooses another action, but it is still clearly worse than the better action below.",
    ),
    Retried.UNCLEAR: ("pending", "unclear", "The analysis cannot tell whether the new action is good."),
    Retried.FAULT: ("error", "error", "The bot made an error before it chose an action."),
}
_LUCKY = ("pending", "avoided this time", "The bot avoided the mistake this time, but can make it again.")


@dataclass(frozen=True, slots=True)
class Attempt:
    retry: Retry
    # This version was tested.
    version: Version
    tone: str
    label: str
    sentence: str

    @property
    def is_played(self) -> bool:
        return self.retry.match.status == Match.Status.FINISHED

    @property
    def judging(self) -> QueueStatus | None:
        """Says how the analyst's job stands, while there is one."""
        job: Job | None = getattr(self.retry, "job", None)
        return queue_status_of(job)


def _is_same_code(now: Version, before: Version) -> bool:
    """No one may learn that their code equals another author's."""
    return now.bundle_id == before.bundle_id and now.bot.author_id == before.bot.author_id


def _attempt(retry: Retry) -> Attempt:
    seat = retries.tested_seat(retry.match)
    if retry.verdict == Retried.AVOIDED and _is_same_code(seat.version, retry.source.versions[seat.number]):
        return Attempt(retry, seat.version, *_LUCKY)
    return Attempt(retry, seat.version, *_VERDICTS.get(retry.verdict, ("",) * 3))


def attempts_at(viewer: Viewer, moment: Moment, most: int) -> list[Attempt]:
    retried = access.own_retries(viewer, [moment.match]).filter(index=moment.index, better=moment.better)
    return list(map(_attempt, retried[:most]))


def latest_attempts(viewer: Viewer, sources: Sequence[Match]) -> dict[tuple[int, int], Attempt]:
    """Returns the latest judged attempt at each mistake, by the match's id and the mistake's index."""
    judged = access.own_retries(viewer, sources).exclude(verdict="").reverse()
    latest = {(retry.source_id, retry.index): retry for retry in judged}
    return {key: _attempt(retry) for key, retry in latest.items()}


def retry_context(viewer: Viewer, test: Match) -> dict[str, object]:
    """Returns the context of `analyses/retry.html`, which is empty for any other match."""
    retry = access.visible_retry(viewer, test)
    if retry is None or retry.source.recording.replay.obstacle:
        return {}
    try:
        attempt, moment = _attempt(retry), retries.moment_in(retry.source, retry.index, retry.better)
    except UserError:  # A new analysis of the source has another better line.
        return {}
    now, before = attempt.version, moment.player
    is_own = access.sees_secrets(viewer, before.bot)
    return {
        "attempt": attempt,
        "moment": moment,
        "is_same_code": _is_same_code(now, before),
        "has_more_mistakes": is_own and moment.mistake and not before.bot.is_draft,
        "may_compare": access.may_change(viewer, now.bot)
        and now.bot_id == before.bot_id
        and now != before
        and not (now.bot.is_draft or now.bot.is_hidden or before.is_erased),
    }
