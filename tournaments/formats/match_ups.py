"""One match-up of a knockout: how many games it takes, who has won it, and which game decided it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple

from engines.protocol import Score
from tournaments.formats.series import LONGEST_SERIES
from tournaments.play.results import points_text

# A level match-up gets one more pair of games at a time, up to this many pairs.
FURTHER_PAIRS = 10


class Basis(StrEnum):
    """What decided a match-up."""

    BYE = "bye"
    WALKOVER = "walkover"  # The opponent is disqualified.
    GAMES = "games"
    FURTHER_GAMES = "further_games"
    MARGIN = "margin"  # The score difference decides, or in co-op what was left over.
    SEED = "seed"


@dataclass(frozen=True, kw_only=True)
class MatchUp:
    """One match-up of a knockout. Each pair of values is in the order of `players`."""

    # The names of these fields are those of the public JSON.

    # Match-ups count from 1, in the order in which they are shown. A bye has no number.
    number: int | None
    # Rounds and slots count from 0. The match for third place is slot 1 of the last round.
    round: int
    slot: int
    title: str
    # A player is None where no one has come through so far.
    players: tuple[int | None, int | None]
    seeds: tuple[int | None, int | None]
    scores: tuple[float, float] = (0, 0)
    # Games are given as indexes into the tournament's results.
    games: Sequence[int] = ()
    # This game won the match-up. In co-op, both bots' games on that deal are listed.
    deciding: Sequence[int] = ()
    winner: int | None = None
    # This is None until the match-up is over.
    decided_by: Basis | None = None

    @property
    def loser(self) -> int | None:
        others = (player for player in self.players if player != self.winner)
        return next(others, None) if self.decided_by else None

    @property
    def outcome(self) -> str:
        """Returns the words that follow "wins" in a sentence."""
        score = "\N{EN DASH}".join(map(points_text, sorted(self.scores, reverse=True)))
        return {
            None: "",
            Basis.BYE: "by a bye",
            Basis.WALKOVER: "by walkover",
            Basis.GAMES: score,
            Basis.FURTHER_GAMES: f"{score}, after extra games",
            Basis.MARGIN: f"on the tie-break, after {score}",
            Basis.SEED: f"as the higher seed, after {score}",
        }[self.decided_by]


class Bout(NamedTuple):
    """The fewest games that give both bots a result. The figures are from the higher seed's side."""

    games: tuple[int, ...]
    points: tuple[float, float]
    margin: Score

    @property
    def lead(self) -> float:
        return self.points[0] - self.points[1]


def totals(bouts: Sequence[Bout]) -> tuple[float, float]:
    return sum(bout.points[0] for bout in bouts), sum(bout.points[1] for bout in bouts)


@dataclass(frozen=True, slots=True)
class MatchUpRules:
    pairs: int
    bouts_per_pair: int
    # With a target, the match-up is a series to that total, and `pairs` is ignored.
    target: int | None

    @property
    def planned_bouts(self) -> int:
        """The length of a series is guessed, as if each game were won by a small margin."""
        return min(self.target, LONGEST_SERIES) if self.target else self.pairs * self.bouts_per_pair

    @property
    def most_bouts(self) -> int:
        return LONGEST_SERIES if self.target else (self.pairs + FURTHER_PAIRS) * self.bouts_per_pair

    def bouts_wanted(self, bouts: Sequence[Bout]) -> int:
        """Returns how many bouts the match-up needs in all, going by those played so far."""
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
        """Tells whether the higher seed has won a finished match-up, and on what basis."""
        if lead := sum(bout.lead for bout in bouts):
            is_late = not self.target and len(bouts) > self.planned_bouts
            return lead > 0, Basis.FURTHER_GAMES if is_late else Basis.GAMES
        margin = sum(bout.margin for bout in bouts)
        return margin >= 0, Basis.MARGIN if margin else Basis.SEED

    def deciding(self, bouts: Sequence[Bout]) -> Bout:
        """Returns the winner's last win until its lead was safe, or its best bout if it won none."""
        sign = 1 if self.verdict(bouts)[0] else -1
        leads = enumerate(accumulate(sign * bout.lead for bout in bouts), 1)
        safe = (played for played, lead in leads if not self.target and lead > len(bouts) - played)
        wins = [bout for bout in bouts[: next(safe, len(bouts))] if sign * bout.lead > 0]
        return wins[-1] if wins else max(reversed(bouts), key=lambda bout: sign * bout.margin)
