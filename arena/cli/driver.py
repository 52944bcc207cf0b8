"""Plays a command's matches until it is stopped: first those of a resumed file, and then new ones."""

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

# Standings take longer to work out as they grow, so after this many steps they are looked at more seldom.
_CLOSELY_WATCHED_STEPS = 600

Matches = Generator[tuple[Fixture, Report], None, None]


@dataclass(frozen=True, slots=True)
class Player:
    name: str
    folder: Path
    overrides: Overrides
    # A hash of its files and values.
    code: str
    is_timed: bool
    is_profiled: bool


@dataclass
class Driver:
    """Fixtures seat places in `players`, which may grow."""

    game: Game[State]
    players: Sequence[Player]
    launcher: Launcher
    limits: Limits
    cores: int
    seed: str
    file: SaveFile | None

    def __post_init__(self) -> None:
        self.games = 0
        # What ended the run after some games, which are still to be shown.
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

    def play_out(self, format: Format, field: Draw) -> tuple[list[Report], Standings]:
        """Every match in playing order, and the standings. If it is stopped, those so far."""
        most, step = format.most_matches(len(field.entrants)), format.matches_per_step
        reports: list[Report] = []
        results: list[Result] = []
        undecided_steps, other_run = 0, None
        with progress_bar() as bar, closing(self._batches(format, field, results, most)) as matches:
            task = bar.add_task("", total=most)
            try:
                for fixture, report in matches:
                    reports.append(report)
                    results.append(result_of(fixture, report.outcome, report.fault))
                    bar.advance(task)
                    steps, rest = divmod(len(results), step)
                    is_due = not rest and steps > undecided_steps + steps // _CLOSELY_WATCHED_STEPS
                    if format.stops_early and is_due and not self.is_catching_up:
                        if (standings := format.standings(field, results)).is_decided:
                            break
                        undecided_steps = steps
                        bar.update(task, description=standings.remark)
            except OtherRun as error:
                # If this format is decided, that game may belong to the command's next one.
                other_run = error
        decided_after = _decided_after(format, field, results, undecided_steps)
        if other_run and decided_after is None:
            raise other_run
        return reports[:decided_after], format.standings(field, results[:decided_after])

    def play(self, fixtures: Iterable[Fixture], most: int) -> Matches:
        """In their order, and fewer if it is stopped. `most` is how many the run may come to."""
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
        with closing(self._referees.play(map(self._task, queued))) as reports:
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

    def _batches(self, format: Format, field: Draw, results: Sequence[Result], most: int) -> Matches:
        """The caller adds each result to `results`, which may settle further fixtures."""
        scheduled = -1
        while scheduled < len(results) < most and (self.is_catching_up or not self.is_stopped):
            scheduled = len(results)
            yield from self.play(format.next_fixtures(field, tuple(results), scheduled), most)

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

    def _task(self, fixture: Fixture) -> Task:
        seated = [self.players[player] for player in fixture.seats]
        return Task(
            fixture.deal(self.game),
            folders=[player.folder for player in seated],
            untimed=[seat for seat, player in enumerate(seated) if not player.is_timed],
            overrides=[player.overrides for player in seated],
            profiled=[seat for seat, player in enumerate(seated) if player.is_profiled],
        )


def _decided_after(
    format: Format, field: Draw, results: Sequence[Result], undecided_steps: int
) -> int | None:
    """How many of the results it took to decide it, if they do."""
    step = format.matches_per_step
    counts = range((undecided_steps + 1) * step, len(results) + 1, step) if format.stops_early else range(0)
    first = bisect_left(counts, True, key=lambda count: format.standings(field, results[:count]).is_decided)
    return counts[first] if first < len(counts) else None
