"""A finished match, cut down to what standings, ratings and comparisons need."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from engines.protocol import Score, score_text


class Lineup(StrEnum):
    DUEL = "duel"  # `first` has the seats of side 0, and `second` those of side 1.
    SELF = "self"  # `first` has every seat, and `second` is the same player.
    PARTNER = "partner"  # `first` has one seat and `second`, a partner that was named for it, all the others.
    STRANGER = "stranger"  # It is like PARTNER, but `second` is a house bot that is drawn in secret.
    CROSS = "cross"  # Two entrants share a table of two. Such matches are shown, but never rated.
    RANKED = "ranked"  # Each seat plays for itself, and `seats` says how each did.


class SeatResult(NamedTuple):
    # A win gives 1, a draw a half, and a loss 0. In a free-for-all, it is the share of the others beaten.
    points: float
    # The score is in the game's own unit. In co-op it is what the team had left over.
    score: Score


class Finisher(NamedTuple):
    """One seat of a free-for-all."""

    player: int
    points: float
    score: Score = 0
    # A house bot that only fills a seat is no entrant.
    is_entrant: bool = True
    has_faulted: bool = False

    def points_against(self, other: "Finisher") -> float:
        return 0.5 if self.points == other.points else float(self.points > other.points)


class Result(NamedTuple):
    """Players are whole numbers: version ids on the site, and places in the list of bots locally."""

    first: int
    second: int
    # `first`, or the team, got these points: 1, 0.5 or 0.
    points: float
    # Matches with the same number (of up to 63 bits) share an opening or a deal, so are not independent.
    deal: int
    lineup: Lineup = Lineup.DUEL
    players: int = 2
    variant: str = ""
    # In a duel, the margin is the score of `first` less that of `second`. In co-op, it is what was left over.
    margin: Score = 0
    # This player faulted first, if any did.
    faulted: int | None = None
    seats: tuple[Finisher, ...] = ()

    @property
    def participants(self) -> set[int]:
        return {self.first, self.second, *(seat.player for seat in self.seats)}

    @property
    def entrants(self) -> set[int]:
        """Returns the players, except those who only filled a seat of a free-for-all."""
        return {seat.player for seat in self.seats if seat.is_entrant} or {self.first, self.second}

    @property
    def culprits(self) -> set[int]:
        """Returns the players who faulted."""
        first = set() if self.faulted is None else {self.faulted}
        return first | {seat.player for seat in self.seats if seat.has_faulted}


def shares_beaten(places: Sequence[float]) -> list[float]:
    """Returns for each seat the share of the others that it beat, with a half for a tie."""
    beaten = (sum(own < other for other in places) + (places.count(own) - 1) / 2 for own in places)
    return [count / (len(places) - 1) for count in beaten]


def win_draw_loss(own: float, points: Sequence[float]) -> str:
    """Words a seat's points among those of all seats. In a free-for-all, a shared first place is a draw."""
    return "win" if own == 1 else "draw" if 0 < own == max(points) else "loss"


def points_text(points: float) -> str:
    return f"{int(points) or ''}½" if points % 1 == 0.5 else score_text(points)
