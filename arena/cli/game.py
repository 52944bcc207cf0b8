"""`arena game`, the commands for someone who makes a game."""

import shlex
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from random import Random

import click

from arena.cli.calibrate import calibrate
from arena.cli.options import no_sandbox_option
from arena.cli.scaffold import write_package
from arena.cli.terminal import plain, progress_bar
from arena.operations import environment
from bots.bundle import Bundle
from bots.cache import BundleCache
from bots.errors import UserError
from bots.house import PREFIX, house_bundle, house_names
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.selftest import proven_launcher
from bots.starter import starter_source
from bots.words import counted
from engines.promises import BrokenPromise, check_promises
from engines.promises.elsewhere import check_other_processes
from engines.promises.rules import random_play
from engines.protocol import Game, State
from engines.registry import UnknownGame, find_game
from tournaments.play.deals import deal
from tournaments.play.referee import play

_LONGEST_SHOWN = 600


@click.group()
def game() -> None:
    """Make a game of your own, check it, and rate its house bots.

    \b
    Example:
      arena game new my_cards
    """


game.add_command(calibrate)


@game.command()
@click.argument("name")
@click.argument("folder", required=False, type=click.Path(path_type=Path))
def new(name: str, folder: Path | None) -> None:
    """Write a small card game that you can change into your own.

    The game is called NAME. It is a Python package that you can install and play as it is. The package goes
    into FOLDER, or into a new folder called NAME.

    NAME has up to 40 small letters, digits and underscores, and begins with a letter.

    \b
    Example:
      arena game new my_cards
    """
    folder = folder or Path(name)
    write_package(name, folder)
    place = shlex.quote(str(folder if folder.is_absolute() else f"./{folder}"))
    click.echo(
        plain(
            f"Wrote {folder}. The rules are in {folder / name / 'engine.py'}. Next:\n"
            f"  pip install --editable {place}\n"
            f"  arena game check {name}\n"
            f"  arena play house:careful house:random --game {name} --html {name}.html\n"
            f"  arena game calibrate {name}"
        )
    )


_CHECK_DETAILS = """
The check cannot know what your game should keep secret. So it ends by printing one position, and what each
player sees of that position. Read those lines yourself.

The check does not try the drawing of the board, which needs a browser. To see the drawing, use arena play
--html.
"""


@game.command(epilog=_CHECK_DETAILS)
@click.argument("name")
@no_sandbox_option
def check(name: str, no_sandbox: bool) -> None:
    """Check that your game works with the arena.

    The command plays random games of NAME, and tests that the engine keeps every promise that the arena
    relies on. Then it renders the rules pages, and plays each house bot and the starter bot.

    At the first broken promise, it says how to fix the problem, and exits with status 1.

    \b
    Example:
      arena game check my_cards
    """
    # This imports Django, which the other local commands start faster without.
    from arena.cli.page_text import page_text

    try:
        checked = find_game(name)
        trial = check_promises(checked)
        check_other_processes(checked.name)
    except (UnknownGame, BrokenPromise) as error:
        raise UserError(str(error)) from None
    click.echo(f"The engine kept its promises in {counted(trial.matches, 'random game')}.")
    for doubt in trial.doubts.values():
        click.echo(plain(f"Note: {doubt}"))
    for template in ("rules.html", "rulings.html", "crib.html"):
        page_text(checked, template)
    click.echo(f"These played without an error: {', '.join(_play_bots(checked, no_sandbox))}.")
    click.echo(plain("\n".join(_who_sees_what(checked))))
    click.echo(plain(f"{checked.title} passes. To check how the board is drawn, use arena play --html."))


def _who_sees_what(game: Game[State]) -> Iterator[str]:
    """Only a game's maker knows what should be secret, so the check ends by showing what is not."""
    table, rng = game.tables[0], Random(0)
    states = list(random_play(game.setup(rng, *table), rng))
    state = states[min(1, len(states) - 1)]
    yield "Read this, to see that the game hides what you mean to hide:"
    yield f"  A position: {str(state)[:_LONGEST_SHOWN]}"
    views = {"Everyone": game.view(state)}
    if game.has_private_views:
        views |= {
            game.seat_name(seat).capitalize(): game.view_for(state, seat) for seat in range(table.players)
        }
    for who, view in views.items():
        yield f"  {who} sees: {'all of it' if view == state else str(view)[:_LONGEST_SHOWN]}"


def _play_bots(game: Game[State], no_sandbox: bool) -> Iterator[str]:
    """Each bot plays one match, in the last seat and beside the quickest house bot. Yields their names."""
    names, limits, table = house_names(game.name), environment.limits(), game.tables[0]
    bots = {PREFIX + name: house_bundle(game.name, name) for name in names}
    bots["the starter"] = Bundle({"starter.py": starter_source(game).encode()})
    rival = PREFIX + ("random" if "random" in names else game.anchor)
    launcher = (
        PortableLauncher(limits.memory_bytes) if no_sandbox else proven_launcher(limits, game=game.name)[0]
    )
    with closing(launcher), closing(BundleCache(capacity_bytes=2**62)) as cache, progress_bar() as bar:
        for name in bar.track(list(bots), description="Playing the bots"):
            seated = [*[rival] * (table.players - 1), name]
            folders = [cache.add(bots[each]) for each in seated]
            report = play(deal(game, name, *table), folders, launcher, limits, untimed=range(table.players))
            if fault := report.fault:
                raise UserError(
                    "Broken promise: The house bots and the starter play without an error.\n"
                    f"{seated[fault.seat]}: {fault.message} {fault.detail}\n"
                    "Fix: Correct that bot. A bot can import only the engine from the game's package."
                )
            yield name
