"""The options that several commands share."""

import signal
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

from arena.cli.files import output_option
from arena.cli.numbers import NumberRange, WholeRange
from arena.cli.terminal import json_option
from bots.limits import Clock
from engines.protocol import Game, State
from engines.registry import find_game
from tournaments.modes import coop, rivalry

F = TypeVar("F", bound=Callable[..., Any])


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
    "--no-sandbox",
    is_flag=True,
    help="Run the bots without the sandbox. They can then do anything that you can, so use this only for "
    "bots that you trust.",
)
game_option = click.option(
    "--game",
    metavar="NAME",
    callback=parsed_by(find_game),
    help="The game, such as run. You need this only if none of the bots says which game it plays.",
)
jobs_option = click.option(
    "--jobs",
    type=WholeRange(1),
    help="How many games to play at the same time.  [default: one for each CPU core]",
)
analysis_jobs_option = click.option(
    "--jobs", type=WholeRange(1), help="How many games to analyse at once.  [default: one for each core]"
)
seat_options = all_of(
    game_option,
    click.option(
        "--clock",
        metavar="SECONDS+EXTRA",
        callback=parsed_by(Clock.parse),
        help=f"Each bot's CPU time. For example, {Clock()} means {Clock().in_words}. House bots have no time "
        f"limit.  [default: $ARENA_CLOCK, or {Clock()}]",
    ),
    no_sandbox_option,
    json_option,
)
match_options = all_of(
    seat_options,
    click.option(
        "--seed",
        metavar="TEXT",
        help="Any number or word. The same seed gives the same deals and openings again.  [default: a new "
        "seed]",
    ),
    jobs_option,
    output_option(
        "--save",
        ".jsonl",
        "Save the games in this .jsonl file as they end, one on each line. If games.jsonl exists "
        "already, it is first renamed to games.old.jsonl, games.old2.jsonl and so on.",
    ),
    # This option is read first, since it decides which files --save may name.
    click.option(
        "--resume",
        is_flag=True,
        is_eager=True,
        help="Carry on a stopped run: keep the games in the file of --save, and play the rest.",
    ),
    click.option(
        "--profile",
        is_flag=True,
        help="Show which functions and lines of your bots take the most time.",
    ),
)
tournament_options = all_of(
    match_options,
    click.option(
        "--variant",
        default="",
        metavar="NAME",
        help="Play this variant of the game.  [default: the standard game]",
    ),
    click.option("--hard", is_flag=True, help="The same as --variant hard."),
    click.option(
        "--no-openings",
        is_flag=True,
        help="Do not begin each game with a few random actions. Bots that never choose at random then repeat "
        "the same game.",
    ),
)
html_option = output_option(
    "--html",
    ".html",
    "Save a replay in this .html file, which opens in a browser without the internet. It shows the "
    "first game in which a bot had an error, or else game 1.",
)
table_options = all_of(
    click.option(
        "--players",
        type=int,
        metavar="N",
        multiple=True,
        help="The number of players in each game. In a co-op game, repeat the option to play with several "
        "numbers.",
    ),
    click.option(
        "--table",
        "tables",
        metavar="PLAYERS:STACKS",
        multiple=True,
        help="The difficulty of a co-op game: 2:3 means 2 players, 3 stacks. Fewer stacks are harder. Repeat "
        "the option for several difficulties.  [default: from easy to very hard; for house bots alone, to "
        "suit their ratings]",
    ),
)
gain_option = click.option(
    "--gain",
    type=NumberRange(1, 1000),
    metavar="ELO",
    help="The smallest improvement to look for, in Elo points. Half the gain needs four times as many "
    "games. In a co-op game, 7 Elo points are about 1 more win in 100 games.  [default: "
    f"{rivalry.USUAL_GAIN}, or in co-op {coop.USUAL_GAIN * 100:.0f} more wins in 100 games]",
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
            raise click.UsageError("--resume needs the file of saved games. Write --save FILE --resume.")
        if self.save and self.html and self.save.resolve() == self.html.resolve():
            raise click.UsageError("The replay would overwrite the games. Give --html a file of its own.")
        if self.profile and not hasattr(signal, "setitimer"):
            raise click.UsageError("--profile does not work on Windows. Run the command under WSL instead.")

    @property
    def chosen_variant(self) -> str:
        return "hard" if self.hard else self.variant
