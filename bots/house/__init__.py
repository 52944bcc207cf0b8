"""The house bots: one file each, in the package that their game names. They are played as uploads are."""

import re
import sys
from pathlib import Path

from bots.bundle import Bundle
from bots.errors import UserError
from engines.parts import part_path
from engines.registry import find_game

PREFIX = "house:"


def house_folder(game: str) -> Path:
    return part_path(find_game(game).house)


def house_names(game: str) -> list[str]:
    return sorted(path.stem for path in house_folder(game).glob("[!_]*.py"))


def is_listed(name: str) -> bool:
    """False for those that only serve the ratings: the ruler's marks, and the strangers of co-op."""
    return not re.fullmatch(r"(mark|stranger)\d+", name)


def listed_names(game: str) -> list[str]:
    return list(filter(is_listed, house_names(game)))


def is_stranger(name: str) -> bool:
    return name.startswith("stranger") and not is_listed(name)


def stranger_names(game: str) -> list[str]:
    return list(filter(is_stranger, house_names(game)))


def written_for(game: str, source: str) -> str:
    """A house bot or a starter that several games share leaves its game's name to be filled in."""
    return source.replace('game = "GAME"', f'game = "{game}"')


def house_bundle(game: str, name: str) -> Bundle:
    """The bot's file, with the files beside it that it imports."""
    if name not in house_names(game):
        known = ", ".join(PREFIX + other for other in listed_names(game))
        raise UserError(f"There is no {PREFIX}{name[:40]} for {game}. The house bots are: {known}.")
    folder = house_folder(game)
    files: dict[str, bytes] = {}
    wanted = [name]
    while wanted:
        filename = f"{wanted.pop()}.py"
        if filename not in files:
            source = (folder / filename).read_text(encoding="utf-8", errors="replace")
            files[filename] = written_for(game, source).encode()
            wanted += [module for module in _imports(source) if (folder / f"{module}.py").is_file()]
    return Bundle(files)


def _imports(source: str) -> list[str]:
    """The modules that it names and that could be beside it. A plain `random` is the library's."""
    found = re.findall(r"^\s*(?:from (\.) import |from (\.?)|import )(\w+)", source, re.MULTILINE)
    return [module for *dots, module in found if any(dots) or module not in sys.stdlib_module_names]


def house_summary(game: str, name: str) -> str:
    """The first line of the bot class's docstring."""
    source = house_bundle(game, name).files[f"{name}.py"].decode()
    summaries = re.findall(r'^class [A-Z]\w*\(.+\):\n +"""(.+?)(?:"""|$)', source, re.MULTILINE)
    return summaries[-1] if summaries else ""
