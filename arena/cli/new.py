"""`arena new`, which writes a starter bot or a copy of a house bot."""

import shlex
from pathlib import Path

import click

from arena.cli.options import parsed_by
from arena.cli.terminal import plain, warn
from bots.errors import UserError
from bots.house import PREFIX, house_bundle
from bots.single_file import CannotJoin, as_own, joined
from bots.starter import starter_source
from engines.protocol import Game, State
from engines.registry import find_game
from tournaments.modes import rivals_to_try
from tournaments.ratings.built_on import label_of_copies, note_for_copier


@click.command()
@click.argument("game", callback=parsed_by(find_game))
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option(
    "--from",
    "original",
    metavar="house:NAME",
    help="Copy this house bot. If FILE does not end in .py, it is a folder with the bot's files kept apart.",
)
def new(game: Game[State], file: Path | None, original: str | None) -> None:
    """Write a commented starter bot for GAME, to FILE or to my_GAME_bot.py."""
    file = file or Path(f"my_{game.name}_bot.py")
    name = original.lower().removeprefix(PREFIX) if original else ""
    try:
        if name:
            file = _copy(game, name, file)
        else:
            _write(file, starter_source(game))
    except FileExistsError as error:
        again = f"arena new {game.name} FILE" + f" --from {PREFIX}{name}" * bool(name)
        raise UserError(
            f"{error.filename} is already there, and was left as it is. Name another: {again}"
        ) from None
    except OSError as error:
        raise UserError(f"{file} cannot be written: {error.strerror}. Choose another place.") from None
    rival = rivals_to_try(game, name or game.anchor)
    click.echo(plain(f"Wrote {file}. Try it: arena play {shlex.quote(str(file))} {rival}"))
    if label := label_of_copies(game, name):
        click.echo(plain(note_for_copier(label)))


def _copy(game: Game[State], name: str, path: Path) -> Path:
    """Copies a house bot, and returns the file or folder that was written."""
    sources = {file: as_own(source) for file, source in house_bundle(game.name, name).sources().items()}
    if path.suffix.lower() == ".py":
        try:
            _write(path, joined(sources, f"{name}.py"))
            return path
        except CannotJoin as error:
            warn(f"{PREFIX}{name} does not fit in one file, since {error}. It is written as a folder.")
            path = path.with_suffix("")
    path.mkdir()
    for filename, source in sources.items():
        _write(path / filename, source)
    return path


def _write(path: Path, source: str) -> None:
    with path.open("x", encoding="utf-8") as file:
        file.write(source)
