"""The options that several commands share."""

import math
import signal
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

from arena.cli.files import output_option
from arena.cli.terminal import json_option
from bots.limits import Clock
from engines.protocol import Game, State
from engines.registry import find_game
from tournaments.modes import coop, rivalry

F = TypeVar("F", bound=Callable[..., Any])

COUNT = click.IntRange(1, 1_000_000)


class NumberRange(click.FloatRange):
    """A range of floats that refuses `nan`, which Click's own range lets through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


def parsed_by(
    parse: Callable[[str], object],
) -> Callable[[click.Context, click.Parameter, str | None], object]:
    def callback(_: click.Context, __: click.Parameter, text: str | None) -> object:
        try:
            return None if text is None else parse(text)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None

    return callback


def all_of(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


no_sandbox_option = click.option(
    "--no-sandbox", is_flag=True, help="Run the bots as ordinary processes, with all your rights."
)
seat_options = all_of(
    click.option(
        "--game", metavar="NAME", callback=parsed_by(find_game), help="The game, where no bot says."
    ),
    click.option(
        "--clock", metavar="5+0.05", callback=parsed_by(Clock.parse), help="CPU seconds a game + an action."
    ),
    no_sandbox_option,
    json_option,
)
match_options = all_of(
    seat_options,
    click.option("--seed", metavar="S", help="The same seed gives the same deals.  [default: a new one]"),
    click.option("--jobs", type=click.IntRange(1), help="Games at once.  [default: one for each core]"),
    output_option("--save", ".jsonl", "Write each game as it ends, as JSON Lines."),
    # This option is read first, since it decides which files --save may name.
    click.option("--resume", is_flag=True, is_eager=True, help="Go on from the games in the file of --save."),
    click.option("--profile", is_flag=True, help="Show where your bots' time went."),
)
tournament_options = all_of(
    match_options,
    click.option(
        "--variant", default="", metavar="NAME", help="A variant of the game.  [default: the standard game]"
    ),
    click.option("--hard", is_flag=True, help="Short for --variant hard."),
    click.option("--no-openings", is_flag=True, help="Begin at the first position, with no random actions."),
)
html_option = output_option(
    "--html", ".html", "Save a replay that opens offline: of the first fault, or game 1."
)
table_options = all_of(
    click.option(
        "--players",
        type=int,
        multiple=True,
        help="Play with this many seats. In co-op, repeat it for several.",
    ),
    click.option(
        "--table",
        "tables",
        metavar="PLAYERS:STACKS",
        multiple=True,
        help="A co-op table; repeat for several.  [default: those that suit the bots]",
    ),
)
gain_option = click.option(
    "--gain",
    type=NumberRange(1, 1000),
    metavar="ELO",
    help=f"The gain to look for. Half of it takes four times the games.  [default: {rivalry.USUAL_GAIN}, "
    f"or in co-op {coop.USUAL_GAIN * 100:.0f} more wins in 100]",
)


@dataclass(frozen=True, kw_only=True)
class Options:
    game: Game[State] | None = None
    clock: Clock | None = None
    no_sandbox: bool = False
    as_json: bool = False
    seed: str | None = None
    variant: str = ""
    hard: bool = False
    no_openings: bool = False
    jobs: int | None = None
    html: Path | None = None
    save: Path | None = None
    resume: bool = False
    profile: bool = False

    def __post_init__(self) -> None:
        if self.resume and not self.save:
            raise click.UsageError("Say which games to go on from: --save FILE --resume.")
        if self.save and self.html and self.save.resolve() == self.html.resolve():
            raise click.UsageError("The replay would overwrite the games. Give --html a file of its own.")
        if self.profile and not hasattr(signal, "setitimer"):
            raise click.UsageError("--profile needs a timer that Windows lacks. Run it under WSL.")

    @property
    def chosen_variant(self) -> str:
        return "hard" if self.hard else self.variant
