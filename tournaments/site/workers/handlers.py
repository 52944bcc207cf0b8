"""Each kind of job has a handler, which does the job and stores its result."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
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
from tournaments.site.workers.analyst_process import AnalystFailed, analyse_apart
from tournaments.site.workers.host import Host
from tournaments.site.workers.turns import play_bot_turn

T = TypeVar("T")

logger = logging.getLogger(__name__)


class Handler(ABC, Generic[T]):
    """A job may be done several times, but is stored exactly once. Only storing writes to the database."""

    def __init__(self, host: Host) -> None:
        self.host = host

    @abstractmethod
    def store(self, done: Sequence[T]) -> None:
        """The worker calls this in the transaction that deletes the jobs."""

    def follow_up(self, stored: Sequence[T]) -> None:
        """The worker calls this after that transaction, for work that may be lost without harm."""


class ShortHandler(Handler[T]):
    @abstractmethod
    def do(self, job: Job) -> T:
        """The worker does the whole job in this one call."""


class LongHandler(Handler[T]):
    @abstractmethod
    def steps(self, job: Job) -> Generator[None, None, T]:
        """The worker may do other jobs at each `yield`. A long job must have the priority `ANALYSIS`."""


class CheckHandler(ShortHandler[tuple[int, CheckResult]]):
    def do(self, job: Job) -> tuple[int, CheckResult]:
        host, version_id = self.host, job.version_id or 0
        folder = host.folder(version_id)
        result = check(folder, host.bundles.add, host.launcher, host.limits, new_secret())
        for game in SiteGame.objects.filter(is_installed=True).exclude(game__in=all_games()):
            # A missing game is not the bot's fault, so the check is left to another worker.
            if result.missed(game.game, game.description.get("engine", game.game)):
                raise UnknownGame(
                    f"This worker lacks the game {game}. Install it here, or run arena migrate."
                )
        return version_id, result

    def store(self, done: Sequence[tuple[int, CheckResult]]) -> None:
        for version_id, result in done:
            version = Version.objects.select_related("bot__author").get(pk=version_id)
            checks.record_check(version, result)
            logger.info("version=%d %s", version_id, version.status)


class MatchHandler(ShortHandler[Played]):
    def do(self, job: Job) -> Played:
        match = cast(Match, job.match)
        limits = replace(self.host.limits, clock=Clock.parse(match.clock))
        folders = [self.host.folder(version) for version in match.seat_ids]
        untimed = [seat for seat, version in enumerate(match.seat_ids) if self.host.is_house(version)]
        return Played(match, referee.play(match.dealt(), folders, self.host.launcher, limits, untimed))

    def store(self, done: Sequence[Played]) -> None:
        storing.store(done)

    def follow_up(self, stored: Sequence[Played]) -> None:
        for match, _ in stored:
            logger.info(
                "match=%d stored points=%s fault=%s",
                match.pk,
                [seat.points for seat in match.seat_list],
                match.fault_kind or "none",
            )
            if match.kind == Match.Kind.LADDER and match.faulted_id:
                membership.bench_if_broken(match.faulted_id)


class TurnHandler(ShortHandler[HumanGame]):
    def do(self, job: Job) -> HumanGame:
        human_game = HumanGame.objects.get(pk=job.human_game_id or 0)
        play_bot_turn(human_game, self.host)
        return human_game

    def store(self, done: Sequence[HumanGame]) -> None:
        for human_game in done:
            human_games.move_on(human_game)


class FitHandler(ShortHandler[Fit]):
    def do(self, job: Job) -> Fit:
        return fitting.fit_ratings(job.game)

    def store(self, done: Sequence[Fit]) -> None:
        for fit in done:
            fitting.store_fit(fit)


class AnalysisHandler(LongHandler[Finding]):
    def steps(self, job: Job) -> Generator[None, None, Finding]:
        stored = StoredAnalysis.objects.get(pk=job.analysis_id or 0)
        try:
            return Finding(stored.pk, (yield from analyse_apart(stored.replay)))
        except AnalystFailed as failure:
            # The analyst would fail in the same way again, so it is retried only when someone asks.
            logger.error("The %s failed: %s", stored, failure)
            return Finding(stored.pk, None, str(failure))

    def store(self, done: Sequence[Finding]) -> None:
        for finding in done:
            analyses.store(finding)


class CopyingHandler(LongHandler[copying.Findings]):
    def steps(self, job: Job) -> Generator[None, None, copying.Findings]:
        return copying.compare(job.copy_report_id or 0)

    def store(self, done: Sequence[copying.Findings]) -> None:
        for findings in done:
            copying.store(findings)


HANDLERS: dict[str, Callable[[Host], ShortHandler[Any] | LongHandler[Any]]] = {
    JobKind.CHECK: CheckHandler,
    JobKind.MATCH: MatchHandler,
    JobKind.TURN: TurnHandler,
    JobKind.FIT: FitHandler,
    JobKind.ANALYSIS: AnalysisHandler,
    JobKind.COPYING: CopyingHandler,
}
