"""`arena tune`, which finds better values for a bot's numbers and checks that they are better."""

import json
import math
import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import click

from arena.cli.numbers import COUNT, NumberRange, WholeRange
from arena.cli.options import Options, gain_option, table_options, tournament_options
from arena.cli.printer import Printer
from arena.cli.session import Session, naming
from arena.cli.terminal import plain, print_table, progress_bar, warn
from bots.errors import UserError
from bots.overrides import Values
from bots.words import counted
from tournaments.formats import sprt
from tournaments.formats.base import Draw
from tournaments.formats.comparison import Comparison, ComparisonStandings
from tournaments.modes import result_of
from tournaments.play.reports import Report
from tournaments.play.table_names import parse_table
from tournaments.tuning import Numbers, Range, Tuner, lead_in

_PROGRESS_LINES = 10
# Even a bot that wins every game needs about half this many pairs to prove that it is better.
_LOWEST_CAP = 50
_LARGEST_NUMBER = 1e15
# If a value ends within this share of an end of its range, the best value may lie outside the range.
_NEAR_AN_END = 0.05


class _Wish(NamedTuple):
    """The range that a `--vary` option asks for, before the bot is loaded."""

    name: str
    low: float
    high: float
    step: float | None = None


def _wishes(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> list[_Wish]:
    wishes = [_wish(text) for text in texts]
    if len({wish.name for wish in wishes}) < len(wishes):
        raise click.BadParameter("The same parameter has two ranges. Keep only one.")
    return wishes


def _wish(text: str) -> _Wish:
    name, _, numbers = text.partition("=")
    try:
        low, high, *step = (
            int(part) if part.strip().lstrip("+-").isdecimal() else float(part) for part in numbers.split(":")
        )
        is_sound = (
            len(step) < 2
            and high - low > 1 / _LARGEST_NUMBER
            and all(0 < each <= high - low for each in step)
        )
        if name.strip() and is_sound and -_LARGEST_NUMBER < low < high < _LARGEST_NUMBER:
            return _Wish(name.strip(), low, high, *step)
    except ValueError:
        pass
    raise click.BadParameter(
        f"{text!r:.60} is not a range. Write a name with its lowest and highest value, as in weight=20:80. "
        "You may add a step that fits between them, as in weight=20:80:5. Repeat --vary for each name."
    )


_TUNE_DETAILS = """
A few hundred games can correct a value that is far off. To find and confirm a gain of 20 Elo points takes
tens of thousands of games. Add --save, so that you can stop and resume.

Make each range so wide that both of its ends play clearly worse. A parameter that makes no difference drifts
at random, and its result means nothing.

If your bot adds up several weights, leave one weight fixed. Multiplying all of them by the same number
changes nothing.

An error loses the game, but unused time wins nothing. So a search depth rises until the bot begins to run out
of time.

In a co-op game, tuning learns most at a difficulty where the bot wins about half of its games. Choose the
difficulty with --table.

The method is SPSA, as the chess project Fishtest uses it. Each trial moves every value up or down at random,
and plays two games against the bot with the opposite changes. All values then move towards the winner. In
co-op, both bots play the same deal with copies of themselves. If both lose, coming closer counts as a quarter
of a win.

The changes shrink as the run goes on, by Spall's exponents 0.101 and 0.602. The result is the mean over the
last quarter of the trials. STEP is Fishtest's c_end, and --rate is its r_end.

\b
With --json, the members are:
  values   The tuned values.
  start    The starting values.
  bot      The tuned bot, written as the commands take it.
  games    The number of games played for tuning.
  verdict  The final comparison, as for arena compare, or null.

The members "game", "seed" and "interrupted" are the same as for arena play.
"""


@click.command(epilog=_TUNE_DETAILS)
@click.argument("bot")
@click.option(
    "--vary",
    "wishes",
    metavar="NAME=LOW:HIGH[:STEP]",
    multiple=True,
    required=True,
    callback=_wishes,
    help="A parameter to tune, with its lowest and highest value. Repeat the option for each parameter. If "
    "the bot's value, LOW and HIGH are all whole numbers, only whole numbers are tried, so write "
    "0.0:1.0 for fractions. STEP is how far above and below the current value the last games look.  "
    "[default: STEP is a sixth of the range]",
)
@click.option(
    "--games",
    type=WholeRange(2, 1_000_000),
    default=2000,
    show_default=True,
    help="How many games to play for tuning. The final comparison plays more.",
)
@click.option(
    "--rate",
    type=NumberRange(0, 1, min_open=True),
    help="How far the values move for one more win in the last trial, as a share of STEP.  [default: 0.9 "
    "divided by the square root of the number of trials, and at most 0.09]",
)
@click.option(
    "--batch",
    type=COUNT,
    default=8,
    show_default=True,
    help="How many trials to play before the values move. Raise this if your machine has more CPU cores "
    "than that. The result depends on --batch, but not on --jobs.",
)
@gain_option
@click.option(
    "--cap",
    type=COUNT,
    help="The final comparison gives up after this many pairs of games, or in a co-op game after this many "
    f"deals.  [default: half of --games, but at least {_LOWEST_CAP}, and at most the default of arena "
    "compare]",
)
@table_options
@tournament_options
def tune(
    bot: str,
    wishes: Sequence[_Wish],
    games: int,
    rate: float | None,
    batch: int,
    gain: float | None,
    cap: int | None,
    players: Sequence[int],
    tables: Sequence[str],
    **options: Any,
) -> None:
    """Search for better values of a bot's parameters.

    A parameter is a class attribute or a constant in BOT that holds a number, such as depth = 2. Tuning
    begins at the bot's own values, and plays slightly different values against each other.

    At the end, the tuned values are compared with the starting values, in new games. Copy the tuned values
    into your file only if that comparison finds them better.

    \b
    Example:
      arena tune mine.py --vary cow=20:100 --vary depth=1:4 --games 4000
    """
    if options["no_openings"]:
        raise click.UsageError(
            "Without random openings, tuning would repeat the same game. Leave out --no-openings."
        )
    with Session([bot], Options(**options)) as session:
        chosen = [parse_table(session.game, table) for table in tables]
        check = session.format(Comparison, gain=gain, tables=chosen, table_sizes=players)
        trials = max(1, games // check.mode.games_per_pairing)
        cap = cap or min(max(trials, _LOWEST_CAP), sprt.cap_for(check.mode, gain))
        tuning = _Tuning(session, replace(check, cap=cap), wishes, trials, rate)
        tuning.play(batch)
        tuning.check()
        if session.options.as_json:
            tuning.print_json()
        else:
            tuning.print_text()


class _Tuning:
    def __init__(
        self,
        session: Session,
        comparison: Comparison,
        wishes: Sequence[_Wish],
        trials: int,
        rate: float | None,
    ) -> None:
        self._session, self._comparison, self._trials = session, comparison, trials
        self._trial_games = comparison.mode.games_per_pairing
        (self._reference,) = session.references
        self._given = session.values(self._reference)
        with naming(self._reference):
            self._ranges = [self._range(wish) for wish in wishes]
        self._start = {each.name: each.start for each in self._ranges}
        self._tuner = Tuner(self._ranges, trials, session.seed, rate)
        self._reports: list[Report] = []
        self._standings = ComparisonStandings()

    def play(self, batch: int) -> None:
        with progress_bar() as bar:
            task = bar.add_task("Tuning", total=self._trials * self._trial_games)
            for done in self._learn(batch):
                bar.update(task, completed=done * self._trial_games)
                if done % math.ceil(self._trials / _PROGRESS_LINES) == 0:
                    values = ", ".join(f"{name}={value}" for name, value in self._tuner.values.items())
                    played, planned = (trials * self._trial_games for trials in (done, self._trials))
                    warn(f"After {played} of {planned} games: {values}")

    def check(self) -> None:
        """Compares the tuned values with the starting values, on deals that the tuning did not use."""
        session, comparison, values = self._session, self._comparison, self._tuner.values
        if values != self._start and (session.driver.is_catching_up or not session.driver.is_stopped):
            warn("Comparing the tuned values with the starting values.")
            reports, standings = session.play_out(comparison, [self._enter(values), 0])
            self._reports += reports
            self._standings = comparison.named(standings, "The tuned bot", "the starting bot")

    def print_json(self) -> None:
        verdict, values = self._standings.verdict, self._tuner.values
        found = {"values": values, "start": self._start, "bot": self._name(values)}
        played = {
            "games": self._tuner.trials_done * self._trial_games,
            "verdict": verdict and asdict(verdict),
        }
        click.echo(json.dumps(found | played | self._printer().about_the_run()))
        self._printer(as_one_bot=True).print_profiles()
        if notes := "\n".join([*self._advice(), self._printer().faults_text()]).strip():
            warn(notes)

    def print_text(self) -> None:
        values = self._tuner.values
        rows = [
            [each.name, f"{each.low} to {each.high}", each.start, values[each.name]] for each in self._ranges
        ]
        heading = f"After {counted(self._tuner.trials_done * self._trial_games, 'game')}"
        print_table(["Name", "Range", "Start", heading], rows, text_columns=[0, 1])
        if self._standings.verdict:
            finding = f"Checked on fresh games: {self._standings.verdict.in_full}"
        elif values == self._start:
            finding = "These are the starting values, so there is nothing to check."
        else:
            finding = "The tuned values have not been checked against the starting values."
        lines = ["", finding, *self._advice(), f"The tuned bot: {shlex.quote(self._name(values))}"]
        click.echo(plain("\n".join(lines)))
        self._printer(as_one_bot=True).print_times()
        self._printer().print_faults_and_seed()

    def _learn(self, batch: int) -> Iterator[int]:
        """Yields how many trials are done. Each batch begins from the values that the last batch reached."""
        session, tuner = self._session, self._tuner
        mode, dealer = self._comparison.mode, self._comparison.dealer(Draw((), session.seed))
        for first in range(1, self._trials + 1, batch):
            trials = [tuner.trial(number) for number in range(first, min(first + batch, self._trials + 1))]
            fixtures = [
                fixture
                for trial in trials
                for fixture in mode.head_to_head(
                    dealer,
                    self._enter(trial.plus),
                    self._enter(trial.minus),
                    f"trial {trial.number}",
                    trial.number,
                )
            ]
            results = []
            with closing(session.driver.play(fixtures, self._trials * self._trial_games)) as matches:
                for fixture, report in matches:
                    self._reports.append(report)
                    results.append(result_of(session.game, fixture, report.outcome, report.faults))
                    if len(results) == self._trial_games:
                        tuner.learn(trials.pop(0), lead_in(mode, results[0].first, results))
                        results = []
                        yield tuner.trials_done
            if trials:
                return

    def _range(self, wish: _Wish) -> Range:
        start = self._given.get(wish.name, self._session.parameters(self._reference).default(wish.name))
        if isinstance(start, bool) or not isinstance(start, int | float) or not math.isfinite(start):
            raise UserError(
                f"{wish.name} is not a finite number, so it cannot be tuned. "
                "To try other values, use arena compare."
            )
        is_whole = all(isinstance(number, int) for number in (start, wish.low, wish.high))
        found = Range(wish.name, wish.low, wish.high, start, is_whole, wish.step)
        if found.clamp(start) != start:
            warn(
                f"Warning: {wish.name} is {start}, outside its range. Tuning begins at {found.clamp(start)}."
            )
        return found

    def _all_values(self, numbers: Numbers) -> Values:
        return {**self._given, **numbers}

    def _name(self, numbers: Numbers) -> str:
        return self._reference.with_values(self._all_values(numbers))

    def _enter(self, numbers: Numbers) -> int:
        return self._session.add_player(self._name(numbers), self._reference, self._all_values(numbers))

    def _advice(self) -> list[str]:
        values = self._tuner.values
        return [
            f"{each.name} is near an end of its range. Try again with a wider range."
            for each in self._ranges
            if (value := values[each.name]) != each.start
            and min(value - each.low, each.high - value) <= _NEAR_AN_END * (each.high - each.low)
        ]

    def _printer(self, as_one_bot: bool = False) -> Printer:
        name = self._session.players[0].name
        reports = [
            report.named([name] * len(report.names)) if as_one_bot else report for report in self._reports
        ]
        return Printer(self._session, reports, self._standings)
