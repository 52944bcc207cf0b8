"""One tie of a knockout: how many games it takes, who has won it, and which game decided it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple

from tournaments.formats.series import LONGEST_SERIES
from tournaments.play.results import points_text

# A level tie gets one more pair of games at a time, up to this many.
FURTHER_PAIRS = 10


class Basis(StrEnum):
    """What decided a tie."""

    BYE = "bye"
    WALKOVER = "walkover"  # The opponent is disqualified.
    GAMES = "games"
    FURTHER_GAMES = "further_games"
    MARGIN = "margin"  # The score difference, or in co-op what was left over.
    SEED = "seed"


@dataclass(frozen=True, kw_only=True)
class MatchUp:
    """Field names are those of the public JSON. Each pair is in the order of `players`."""

    # From 1, in the order in which they are shown. A bye has none.
    number: int | None
    # Both from 0. The match for third place is slot 1 of the last round.
    round: int
    slot: int
    title: str
    # None where no one has come through, or no one has yet.
    players: tuple[int | None, int | None]
    seeds: tuple[int | None, int | None]
    scores: tuple[float, float] = (0, 0)
    # Places among the tournament's results.
    games: Sequence[int] = ()
    # The game that won it. In co-op, both bots' games on that deal.
    deciding: Sequence[int] = ()
    winner: int | None = None
    # None until it is over.
    decided_by: Basis | None = None

    @property
    def loser(self) -> int | None:
        others = (player for player in self.players if player != self.winner)
        return next(others, None) if self.decided_by else None

    @property
    def outcome(self) -> str:
        """It follows "wins"."""
        score = "\N{EN DASH}".join(map(points_text, sorted(self.scores, reverse=True)))
        return {
            None: "",
            Basis.BYE: "by a bye",
            Basis.WALKOVER: "by walkover",
            Basis.GAMES: score,
            Basis.FURTHER_GAMES: f"{score}, after further games",
            Basis.MARGIN: f"on the tie-break, after {score}",
            Basis.SEED: f"as the higher seed, after {score}",
        }[self.decided_by]


class Bout(NamedTuple):
    """The fewest games that give both bots a result. They are told from the side of the higher seed."""

    games: tuple[int, ...]
    points: tuple[float, float]
    margin: int

    @property
    def lead(self) -> float:
        return self.points[0] - self.points[1]


def totals(bouts: Sequence[Bout]) -> tuple[float, float]:
    return sum(bout.points[0] for bout in bouts), sum(bout.points[1] for bout in bouts)


@dataclass(frozen=True, slots=True)
class MatchUpRules:
    pairs: int
    bouts_per_pair: int
    # If it is a series, which takes the place of the pairs.
    target: int | None

    @property
    def planned_bouts(self) -> int:
        """A series is guessed at, as if each game were won by a little."""
        return min(self.target, LONGEST_SERIES) if self.target else self.pairs * self.bouts_per_pair

    @property
    def most_bouts(self) -> int:
        return LONGEST_SERIES if self.target else (self.pairs + FURTHER_PAIRS) * self.bouts_per_pair

    def bouts_wanted(self, bouts: Sequence[Bout]) -> int:
        """In all, as far as these tell. The tie is over once it has that many."""
        higher, lower = totals(bouts)
        if self.target:
            wanted = len(bouts) + (max(higher, lower) < self.target)
        elif len(bouts) < self.planned_bouts:
            wanted = self.planned_bouts
        else:
            wanted = len(bouts) + (
                -len(bouts) % self.bouts_per_pair or self.bouts_per_pair * (higher == lower)
            )
        return min(wanted, self.most_bouts)

    def verdict(self, bouts: Sequence[Bout]) -> tuple[bool, Basis]:
        """Whether the higher seed has won a tie that is over, and why."""
        if lead := sum(bout.lead for bout in bouts):
            is_late = not self.target and len(bouts) > self.planned_bouts
            return lead > 0, Basis.FURTHER_GAMES if is_late else Basis.GAMES
        margin = sum(bout.margin for bout in bouts)
        return margin >= 0, Basis.MARGIN if margin else Basis.SEED

    def deciding(self, bouts: Sequence[Bout]) -> Bout:
        """The winner's last win up to the leg that put the tie out of reach. With no win, its best leg."""
        sign = 1 if self.verdict(bouts)[0] else -1
        leads = enumerate(accumulate(sign * bout.lead for bout in bouts), 1)
        safe = (played for played, lead in leads if not self.target and lead > len(bouts) - played)
        wins = [bout for bout in bouts[: next(safe, len(bouts))] if sign * bout.lead > 0]
        return wins[-1] if wins else max(reversed(bouts), key=lambda bout: sign * bout.margin)
