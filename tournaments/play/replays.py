"""A match as it is kept: the set-up and the actions. Every board is derived from them by the engine."""

import json
import zlib
from dataclasses import dataclass
from typing import Any, Self

from bots.errors import UserError
from engines.protocol import State
from engines.registry import find_game, game_or_none

FORMAT = 1

Json = dict[str, object]


@dataclass(frozen=True, slots=True)
class Replay:
    game: str
    setup: str
    actions: tuple[str, ...]
    # This many of the first actions were made for the bots.
    opening: int
    # Each action took this much CPU time.
    times_ms: tuple[int, ...]
    clock: str
    rules_version: int

    @property
    def obstacle(self) -> str:
        """Says why the positions cannot be derived here, or returns an empty string."""
        if (game := game_or_none(self.game)) is None:
            return f"The game {self.game[:40]} is not installed here, so its positions cannot be shown."
        if game.rules_version != self.rules_version:
            return (
                f"This game was played under version {self.rules_version} of the rules of {game.title}, "
                f"but version {game.rules_version} is installed here, so its positions cannot be shown."
            )
        return ""

    def states(self) -> list[State]:
        """Returns the position before each action, and then the final position."""
        if self.obstacle:
            raise UserError(self.obstacle)
        states = [find_game(self.game).parse(self.setup)]
        for text in self.actions:
            states.append(states[-1].apply(states[-1].action(text)))
        return states

    def as_json(self) -> Json:
        return {
            "format": FORMAT,
            "game": self.game,
            "setup": self.setup,
            "actions": list(self.actions),
            "opening": self.opening,
            "times_ms": list(self.times_ms),
            "clock": self.clock,
            "rules_version": self.rules_version,
        }

    @classmethod
    def from_json(cls, data: Any) -> Self:
        try:
            if data["format"] > FORMAT:
                raise UserError(f"This replay has format {data['format']}. Upgrade bot-arena to read it.")
            actions = tuple(map(str, data["actions"]))
            times_ms = tuple(map(int, data.get("times_ms") or [0] * len(actions)))
            return cls(
                str(data["game"]),
                str(data["setup"]),
                actions,
                int(data["opening"]),
                times_ms,
                str(data["clock"]),
                # Release 0.1 wrote no rules version, and its games were at version 1.
                int(data.get("rules_version", 1)),
            )
        except (KeyError, TypeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else "a member has the wrong type"
            raise UserError(f"This is not a replay: {cause}. Download a replay from a game's page.") from None

    def pack(self) -> bytes:
        return zlib.compress(json.dumps(self.as_json(), separators=(",", ":")).encode())

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        return cls.from_json(json.loads(zlib.decompress(packed)))
