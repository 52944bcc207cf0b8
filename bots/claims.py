"""Guesses a bot's game from its text, to know in which game's sandbox to load it."""

import re
from collections.abc import Iterable

from engines.registry import game_or_none

_CLAIM = re.compile(rb"""^[ \t]+game\b[^=\n]{0,40}= *["']([^"'\n]{1,60})["']""", re.MULTILINE)
_MOST_CLAIMS = 5


def games_claimed(sources: Iterable[bytes]) -> list[str]:
    """Returns the games that lines such as `game = "run"` name, in order."""
    names = dict.fromkeys(name for source in sources for name in _CLAIM.findall(source))
    games = (game_or_none(name.decode(errors="replace")) for name in list(names)[:_MOST_CLAIMS])
    return list(dict.fromkeys(game.name for game in games if game))
