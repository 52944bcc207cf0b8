"""A match as it is kept: the set-up and the actions. Every board is derived from them by the engine."""

import json
import zlib
from dataclasses import dataclass
from typing import Any, Self

from bots.errors import UserError
from engines.protocol import State
from engines.registry import find_game

FORMAT = 1

Json = dict[str, object]


@dataclass(frozen=True, slots=True)
class Replay:
    game: str
    setup: str
    actions: tuple[str, ...]
    # How many of the actions were made for the bots.
    opening: int
    # The CPU time that each action took.
    times_ms: tuple[int, ...]
    clock: str

    def states(self) -> list[State]:
        """The position before each action, and the last one."""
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
            )
        except (KeyError, TypeError) as error:
            raise UserError(
                f"This is not a replay: it lacks {error}. Download one from a game's page."
            ) from None

    def pack(self) -> bytes:
        return zlib.compress(json.dumps(self.as_json(), separators=(",", ":")).encode())

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        return cls.from_json(json.loads(zlib.decompress(packed)))
