"""Plays a command's matches until it is stopped. The matches of a resumed file come before new matches."""

from bisect import bisect_left
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import tee
from pathlib import Path

from arena.cli.interruption import Interruption
from arena.cli.terminal import progress_bar
from bots.errors import UserError
from bots.limits import Limits
from bots.overrides import Overrides
from bots.sandbox.process import Launcher, SandboxError
from engines.protocol import Game, State
from tournaments.formats.base import Draw, Format
from tournaments.formats.standings import Standings
from tournaments.modes import result_of
from tournaments.play.fixtures import Fixture
from tournaments.play.local import Referees, Task
from tournaments.play.reports import Report
from tournaments.play.results import Result
from tournaments.play.save_file import OtherRun, SaveFile

# Standings take longer to compute as they grow, so after this many steps they are checked less often.
_CLOSELY_WATCHED_STEPS = 600

Matches = Generator[tuple[Fixture, Report], None, None]


@dataclass(frozen=True, slots=True)
class Player:
    name: str
    folder: Path
    overrides: Overrides
    # This is a hash of the bot's files and overrides.
    code: str
    is_timed: bool
    is_profiled: bool
    libraries: tuple[str, ...] = ()


@dataclass
class Driver:
    """Plays fixtures whose seats are indexes into `players`. That list may grow during the run."""

    game: Game[State]
    players: Sequence[Player]
    launcher: Launcher
    limits: Limits
    cores: int
    seed: str
    file: SaveFile | None

    def __post_init__(self) -> None:
        self.games = 0
        # An error that ends the run is kept here, so that the games before it can still be shown.
        self.failure: Exception | None = None
        self._interruption: Interruption | None = None
        self._referees: Referees | None = None

    @property
    def is_stopped(self) -> bool:
        return bool(self.failure or (self._interruption and self._interruption.has_come))

    @property
    def is_catching_up(self) -> bool:
        return bool(self.file and self.file.has_games_left)

    def close(self) -> None:
        if self._referees:
            self._referees.close()
        if self._interruption:
            self._interruption.close()

    def play_out(self, format: Format, draw: Draw) -> tuple[list[Report], Standings]:
        """Returns the matches in playing order, and the standings. A stopped run returns what it has."""
        most, step = format.most_matches(len(draw.entrants)), format.matches_per_step
        reports: list[Report] = []
        results: list[Result] = []
        undecided_steps, other_run = 0, None
        with progress_bar() as bar, closing(self._batches(format, draw, results, most)) as matches:
            task = bar.add_task("", total=most)
            try:
                for fixture, report in matches:
                    reports.append(report)
                    results.append(result_of(self.game, fixture, report.outcome, report.faults))
                    bar.advance(task)
                    steps, rest = divmod(len(results), step)
                    is_due = not rest and steps > undecided_steps + steps // _CLOSELY_WATCHED_STEPS
                    if format.stops_early and is_due and not self.is_catching_up:
                        if (standings := format.standings(draw, results)).is_decided:
                            break
                        undecided_steps = steps
                        bar.update(task, description=standings.remark)
            except OtherRun as error:
                # If this format is decided, the unexpected game may belong to the command's next format.
                other_run = error
        decided_after = _decided_after(format, draw, results, undecided_steps)
        if other_run and decided_after is None:
            raise other_run
        return reports[:decided_after], format.standings(draw, results[:decided_after])

    def play(self, fixtures: Iterable[Fixture], most: int) -> Matches:
        """Yields the matches in order until the run is stopped. The whole run has at most `most` matches."""
        self._interruption = self._interruption or Interruption()
        fixtures = iter(fixtures)
        while self.file and self.is_catching_up and (fixture := next(fixtures, None)):
            report = self.file.take(fixture.deal(self.game), self.limits.clock, *self._seated(fixture))
            self.games += 1
            yield fixture, report
        if self.is_stopped:
            return
        self._referees = self._referees or Referees(self.launcher, self.limits, min(most, self.cores))
        queued, finished = tee(fixtures)
        with closing(self._referees.play(map(self.task, queued))) as reports:
            for fixture in finished:
                names, code = self._seated(fixture)
                try:
                    with self._interruption.allowed():
                        report = next(reports).named(names)
                    self.games += 1
                    yield fixture, self._keep(report, code)
                except KeyboardInterrupt:
                    return
                except SandboxError as error:
                    if not self.games:
                        raise
                    self.failure = error
                if self.is_stopped:
                    return

    def _batches(self, format: Format, draw: Draw, results: Sequence[Result], most: int) -> Matches:
        """Yields the format's matches. The caller adds each result to `results`, to settle later fixtures."""
        scheduled = -1
        while scheduled < len(results) < most and (self.is_catching_up or not self.is_stopped):
            scheduled = len(results)
            yield from self.play(format.next_fixtures(draw, tuple(results), scheduled), most)

    def _keep(self, report: Report, code: Sequence[str]) -> Report:
        try:
            if self.file:
                self.file.add(report, self.seed, code)
        except UserError as error:
            self.failure = error
        return report

    def _seated(self, fixture: Fixture) -> tuple[list[str], list[str]]:
        seated = [self.players[player] for player in fixture.seats]
        return [player.name for player in seated], [player.code for player in seated]

    def task(self, fixture: Fixture) -> Task:
        seated = [self.players[player] for player in fixture.seats]
        return Task(
            fixture.deal(self.game),
            folders=[player.folder for player in seated],
            untimed=[seat for seat, player in enumerate(seated) if not player.is_timed],
            overrides=[player.overrides for player in seated],
            profiled=[seat for seat, player in enumerate(seated) if player.is_profiled],
            libraries=[player.libraries for player in seated],
        )


def _decided_after(format: Format, draw: Draw, results: Sequence[Result], undecided_steps: int) -> int | None:
    """Returns how many of the results it took to decide the format, or None if it is undecided."""
    step = format.matches_per_step
    counts = range((undecided_steps + 1) * step, len(results) + 1, step) if format.stops_early else range(0)
    first = bisect_left(counts, True, key=lambda count: format.standings(draw, results[:count]).is_decided)
    return counts[first] if first < len(counts) else None
