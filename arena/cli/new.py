"""`arena new`, which writes a starter bot, a copy of a house bot or a bot with its trainer."""

import shlex
import sys
from pathlib import Path

import click

from arena.cli.options import parsed_by
from arena.cli.terminal import plain, warn
from bots.errors import UserError
from bots.house import PREFIX, house_bundle
from bots.single_file import CannotJoin, as_own, joined
from bots.starter import learner_sources, starter_source
from engines.protocol import Game, State
from engines.registry import find_game
from tournaments.modes import rivals_to_try
from tournaments.ratings.built_on import label_of_copies, note_for_copier

_LEARNER = "learner"


@click.command()
@click.argument("game", callback=parsed_by(find_game))
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option(
    "--from",
    "original",
    metavar="house:NAME|learner",
    help="Start from a working copy of a house bot, such as house:greedy. If FILE does not end in .py, the "
    "copy is a folder of separate files. For Run you can also give learner, which writes a folder "
    "with a neural network bot and the script that trains it.",
)
def new(game: Game[State], file: Path | None, original: str | None) -> None:
    """Write a starter bot for you to change.

    GAME is the name of a game, such as run or multistacks. The bot works as it is, and its comments explain
    it. It is written to FILE, or to a file such as my_run_bot.py.

    \b
    Examples:
      arena new run mine.py
      arena new run strong.py --from house:champion
      arena new run --from learner
    """
    original = (original or "").lower()
    is_learner = original == _LEARNER
    file = file or Path(_LEARNER if is_learner else f"my_{game.name}_bot.py")
    name = "" if is_learner else original.removeprefix(PREFIX)
    try:
        if is_learner:
            _write_learner(game, file)
        elif name:
            file = _copy(game, name, file)
        else:
            _write(file, starter_source(game))
    except FileExistsError as error:
        again = f"arena new {game.name} FILE" + f" --from {original}" * bool(original)
        raise UserError(
            f"{error.filename} is already there, and was left as it is. Choose another name: {again}"
        ) from None
    except OSError as error:
        raise UserError(f"{file} cannot be written: {error.strerror}. Choose another place.") from None
    rival = rivals_to_try(game, name or game.anchor)
    click.echo(plain(f"Wrote {file}. Try it: arena play {shlex.quote(str(file))} {rival}"))
    if is_learner:
        # A plain `python` may be another one, which does not have the arena.
        training = shlex.join([sys.executable, str(file / "train.py")])
        click.echo(plain(f"The bot plays badly until you train it, which takes a few minutes: {training}"))
    if label := label_of_copies(game, name):
        click.echo(plain(note_for_copier(label)))


def _write_learner(game: Game[State], folder: Path) -> None:
    sources = learner_sources(game)
    if not sources:
        raise UserError(f"{game.title} has no learner. Leave out --from, or copy a bot: --from {PREFIX}NAME")
    if folder.suffix.lower() == ".py":
        raise UserError(f"The learner is a folder of several files. Name it without .py: {folder.stem}")
    _write_folder(folder, sources)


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
    _write_folder(path, sources)
    return path


def _write_folder(folder: Path, sources: dict[str, str]) -> None:
    folder.mkdir()
    for filename, source in sources.items():
        _write(folder / filename, source)


def _write(path: Path, source: str) -> None:
    with path.open("x", encoding="utf-8") as file:
        file.write(source)
