"""What a BOT on the command line stands for."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arena.operations import environment
from bots.bundle import Bundle
from bots.claims import games_claimed
from bots.house import PREFIX, house_bundle
from bots.intake import read_path
from bots.overrides import Values


@dataclass(frozen=True, slots=True)
class Reference:
    # The source is a path, or `house:NAME`.
    source: str
    # The values are the text after the @, as in `depth=3,weight=55.5`.
    values: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Takes a path that exists as it is. Otherwise drops the `#2` that tells two entrants apart."""
        if not os.path.lexists(text):
            text = re.sub(r"#\d+$", "", text)
        if os.path.lexists(text):
            return cls(text)
        splits = [cls(text[: at.start()], text[at.end() :]) for at in re.finditer("@", text) if at.start()]
        existing = [split for split in splits if os.path.lexists(split.source)]
        likely = [split for split in splits if split.is_house or "=" in split.values]
        return (existing[-1:] or likely or [cls(text)])[0]

    @property
    def is_house(self) -> bool:
        return is_house(self.source)

    @property
    def house_name(self) -> str:
        return self.source[len(PREFIX) :].lower()

    def bundle(self, game: str = "") -> Bundle:
        """Reads the bot's files. Only a house bot needs `game`."""
        if self.is_house:
            return house_bundle(game, self.house_name)
        return read_path(Path(self.source), environment.upload_limits())

    def with_values(self, values: Values) -> str:
        return f"{self.source}@{','.join(f'{name}={value!r}' for name, value in values.items())}"


def is_house(name: str) -> bool:
    return name.lower().startswith(PREFIX)


def stem(name: str) -> str:
    return Path(Reference.parse(name).source).stem


def namesakes(bot: str, names: Sequence[str]) -> list[str]:
    """Returns the names that are most like the bot's: with its values, its path, or its file's name."""
    for part in (Reference.parse, lambda name: Reference.parse(name).source, stem):
        if alike := [name for name in names if part(name) == part(bot)]:
            return alike
    return []


def game_in_text(bundle: Bundle) -> str:
    return next(iter(games_claimed(map(str.encode, bundle.sources().values()))), "")
