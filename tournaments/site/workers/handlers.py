"""One handler for each kind of job."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Generic, TypeVar, cast

from bots.limits import Clock
from bots.site.models import Version
from engines.registry import UnknownGame, all_games
from tournaments.job_kinds import JobKind
from tournaments.play import referee
from tournaments.play.check import CheckResult, check
from tournaments.play.deals import new_secret
from tournaments.site.contests import copying
from tournaments.site.games import analyses, human_games, storing
from tournaments.site.games.analyses import Finding
from tournaments.site.games.storing import Played
from tournaments.site.ladder import fitting, membership
from tournaments.site.ladder.fitting import Fit
from tournaments.site.models import HumanGame, Job, Match, SiteGame, StoredAnalysis
from tournaments.site.workers import checks
from tournaments.site.workers.analyst_process import AnalystFailed, GiveWay, analyse_apart
from tournaments.site.workers.host import Host
from tournaments.site.workers.turns import play_bot_turn

# How long a comparison of sources runs before it asks whether other work must go first.
_STRETCH_SECONDS = 0.1

T = TypeVar("T")

logger = logging.getLogger(__name__)


class Handler(ABC, Generic[T]):
    """A job may be done several times, and is stored exactly once."""

    def __init__(self, host: Host, give_way: GiveWay) -> None:
        self.host, self.give_way = host, give_way

    @abstractmethod
    def do(self, job: Job) -> T:
        """The slow part. It holds no lock, and leaves the database as it is."""

    @abstractmethod
    def store(self, done: Sequence[T]) -> None:
        """In the transaction that deletes the jobs."""

    def follow_up(self, stored: Sequence[T]) -> None:
        """After that transaction, for what may be lost without harm."""


class CheckHandler(Handler[tuple[int, CheckResult]]):
    def do(self, job: Job) -> tuple[int, CheckResult]:
        host, version_id = self.host, job.version_id or 0
        folder = host.folder(version_id)
        result = check(folder, host.bundles.add, host.launcher, host.limits, new_secret())
        for game in SiteGame.objects.filter(is_installed=True).exclude(game__in=all_games()):
            if result.missed(
                game.game, game.description.get("engine", game.game)
            ):  # No fault of the bot's, so it is left to another worker.
                raise UnknownGame(
                    f"This worker lacks the game {game}. Install it here, or run arena migrate."
                )
        return version_id, result

    def store(self, done: Sequence[tuple[int, CheckResult]]) -> None:
        for version_id, result in done:
            version = Version.objects.select_related("bot__author").get(pk=version_id)
            checks.record_check(version, result)
            logger.info("version=%d %s", version_id, version.status)


class MatchHandler(Handler[Played]):
    def do(self, job: Job) -> Played:
        match = cast(Match, job.match)
        limits = replace(self.host.limits, clock=Clock.parse(match.clock))
        folders = [self.host.folder(version) for version in match.seat_ids]
        untimed = [seat for seat, version in enumerate(match.seat_ids) if self.host.is_house(version)]
        return Played(match, referee.play(match.dealt(), folders, self.host.launcher, limits, untimed))

    def store(self, done: Sequence[Played]) -> None:
        storing.store(done, self.host.bot_of)

    def follow_up(self, stored: Sequence[Played]) -> None:
        for match, _ in stored:
            logger.info(
                "match=%d stored points=%s fault=%s", match.pk, match.points, match.fault_kind or "none"
            )
            if match.kind == Match.Kind.LADDER and match.faulted_id:
                membership.bench_if_broken(match.faulted_id)


class TurnHandler(Handler[HumanGame]):
    def do(self, job: Job) -> HumanGame:
        human_game = HumanGame.objects.get(pk=job.human_game_id or 0)
        play_bot_turn(human_game, self.host)
        return human_game

    def store(self, done: Sequence[HumanGame]) -> None:
        for human_game in done:
            human_games.move_on(human_game)


class FitHandler(Handler[Fit]):
    def do(self, job: Job) -> Fit:
        return fitting.fit_ratings(job.game)

    def store(self, done: Sequence[Fit]) -> None:
        for fit in done:
            fitting.store_fit(fit)


class AnalysisHandler(Handler[Finding]):
    def do(self, job: Job) -> Finding:
        stored = StoredAnalysis.objects.get(pk=job.analysis_id or 0)
        try:
            return Finding(stored.pk, analyse_apart(stored.replay, self.give_way))
        except AnalystFailed as failure:
            # It would fail the same way at once again, so that is left to whoever asks.
            logger.error("The %s failed: %s", stored, failure)
            return Finding(stored.pk, None, str(failure))

    def store(self, done: Sequence[Finding]) -> None:
        for finding in done:
            analyses.store(finding)


class CopyingHandler(Handler[copying.Findings]):
    def do(self, job: Job) -> copying.Findings:
        seconds_run, resumed = 0.0, time.monotonic()

        def between_steps() -> None:
            nonlocal seconds_run, resumed
            if (stretch := time.monotonic() - resumed) > _STRETCH_SECONDS:
                seconds_run += stretch
                self.give_way(seconds_run, nullcontext)
                resumed = time.monotonic()

        return copying.compare(job.copy_report_id or 0, between_steps)

    def store(self, done: Sequence[copying.Findings]) -> None:
        for findings in done:
            copying.store(findings)


HANDLERS: dict[str, Callable[[Host, GiveWay], Handler[Any]]] = {
    JobKind.CHECK: CheckHandler,
    JobKind.MATCH: MatchHandler,
    JobKind.TURN: TurnHandler,
    JobKind.FIT: FitHandler,
    JobKind.ANALYSIS: AnalysisHandler,
    JobKind.COPYING: CopyingHandler,
}
