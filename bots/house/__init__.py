"""The house bots: one file each, in the package that their game names. They are played as uploads are."""

import re
from pathlib import Path

from bots.bundle import Bundle
from bots.errors import UserError
from engines.registry import find_game, part_path

PREFIX = "house:"


def _folder(game: str) -> Path:
    return part_path(find_game(game).house)


def house_names(game: str) -> list[str]:
    return sorted(path.stem for path in _folder(game).glob("[!_]*.py"))


def house_bundle(game: str, name: str) -> Bundle:
    """The bot's file, with the files beside it that it imports."""
    if name not in house_names(game):
        known = ", ".join(PREFIX + other for other in house_names(game))
        raise UserError(f"There is no {PREFIX}{name[:40]} for {game}. The house bots are: {known}.")
    files: dict[str, bytes] = {}
    wanted = [name]
    while wanted:
        filename = f"{wanted.pop()}.py"
        if filename not in files:
            source = (_folder(game) / filename).read_text(encoding="utf-8")
            files[filename] = source.encode()
            wanted += re.findall(r"^from \.(\w+) import", source, re.MULTILINE)
    return Bundle(files)


def house_summary(game: str, name: str) -> str:
    """The first line of the bot class's docstring."""
    source = house_bundle(game, name).files[f"{name}.py"].decode()
    summaries = re.findall(r'^class [A-Z]\w*\(.+\):\n +"""(.+?)(?:"""|$)', source, re.MULTILINE)
    return summaries[-1] if summaries else ""
