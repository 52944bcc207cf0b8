"""What an analyst finds in one match."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Judgement:
    """Of one position. Where something is hidden, perfect play is play that sees it."""

    # From -1 to 1, for seat 0 or the team.
    value: float
    # Whether the value is the result of perfect play, and so -1, 0 or 1.
    exact: bool
    best: str


class Blame(StrEnum):
    AVOIDABLE = "avoidable"  # What the seat could see was enough to do better.
    LUCK = "luck"  # The action was sound, and what was hidden made it lose.
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Mistake:
    index: int
    seat: int
    played: str
    better: str
    # How much of the value the action gave away, up to 2.
    loss: float
    # The actions that the analyst expects after the better one.
    line: tuple[str, ...] = ()
    blame: Blame = Blame.AVOIDABLE


@dataclass(frozen=True, slots=True)
class Analysis:
    # Of the position before each action.
    positions: tuple[Judgement, ...]
    # In the order of play. Every action that changes an exact value is among them.
    mistakes: tuple[Mistake, ...]

    def as_json(self) -> dict[str, object]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            tuple(Judgement(**judged) for judged in data["positions"]),
            tuple(
                Mistake(**mistake | {"line": tuple(mistake["line"]), "blame": Blame(mistake["blame"])})
                for mistake in data["mistakes"]
            ),
        )


# Takes the position before each action and the last one, and the actions. A fault can end a match in a
# position that is not over. It counts nodes and not seconds, so that a busy machine finds the same.
Analyst = Callable[[Sequence[Any], Sequence[str]], Analysis]
