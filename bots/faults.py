"""The ways in which a bot loses a match by its own doing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from engines.protocol import GameInfo


class FaultKind(StrEnum):
    CRASH = "crash"
    ILLEGAL = "illegal"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    PROTOCOL = "protocol"


class Resignation(StrEnum):
    """A person who resigns gives up the seat as a bot does by a fault. No bot can resign."""

    RESIGNED = "resigned"


_IN_WORDS: dict[str, str] = {
    FaultKind.ILLEGAL: "illegal action",
    FaultKind.MEMORY: "out of memory",
    FaultKind.PROTOCOL: "broken connection",
}


def kind_in_words(kind: str) -> str:
    return _IN_WORDS.get(kind, kind)


@dataclass(frozen=True, slots=True)
class Fault:
    seat: int
    kind: FaultKind | Resignation
    # The message is public, so it holds only our own words. It must read well after "Your bot".
    message: str
    # The detail is only for the author, and may quote the bot.
    detail: str = ""
    # The fault came when this many actions had been taken.
    index: int = 0

    @property
    def is_resignation(self) -> bool:
        return self.kind is Resignation.RESIGNED

    def as_json(self) -> dict[str, object]:
        """A fault that ended its match needs no index, since it came after the last action."""
        return {"seat": self.seat, "kind": self.kind, "message": self.message, "detail": self.detail}

    @classmethod
    def from_json(cls, data: Mapping[str, Any], index: int = 0) -> Self:
        """For a fault that was written with no index, the caller gives that of the end of the match."""
        kind = Resignation.RESIGNED if data["kind"] == Resignation.RESIGNED else FaultKind(data["kind"])
        return cls(data["seat"], kind, data["message"], data["detail"], int(data.get("index", index)))


def is_stand_in(faults: Iterable[Fault], seat: int, index: int) -> bool:
    """Tells whether the seat had faulted by the action with this index, which is then not its bot's."""
    return any(fault.seat == seat and fault.index <= index for fault in faults)


class BotFault(Exception):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


def wrong_game_message(meant: GameInfo, played: GameInfo) -> str:
    return f"Is written for {meant.title}, but this is a game of {played.title}."


# A seat reports its own trouble by one of these codes, so that it cannot choose the public words.
REPORTED = {
    "crash": (FaultKind.CRASH, "Crashed."),
    "syntax": (FaultKind.CRASH, "Has a syntax error."),
    "import": (FaultKind.CRASH, "Imports something that is not available."),
    "blocked": (FaultKind.CRASH, "Tried something that the sandbox does not allow."),
    "native": (FaultKind.CRASH, "Loads compiled code, but this site is for Python only."),
    "input": (FaultKind.CRASH, "Waited for keyboard input."),
    "no_bot": (FaultKind.CRASH, "Has no bot class."),
    "several": (FaultKind.CRASH, "Has several bot classes."),
    "no_choose": (FaultKind.CRASH, "Has no working choose method."),
    "no_game": (FaultKind.CRASH, "Does not say which game it plays."),
    "memory": (FaultKind.MEMORY, "Ran out of memory."),
    "illegal": (FaultKind.ILLEGAL, "Chose an illegal action."),
    "no_action": (FaultKind.ILLEGAL, "Returned something that is not an action."),
}
