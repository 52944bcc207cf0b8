"""A finished match, cut down to what standings, ratings and comparisons need."""

from enum import StrEnum
from typing import NamedTuple


class Lineup(StrEnum):
    DUEL = "duel"  # `first` has seat 0 and `second` seat 1.
    SELF = "self"  # `first` has every seat, and `second` is the same player.
    PARTNER = "partner"  # `first` has one seat and `second`, a partner that was named for it, all the others.
    STRANGER = "stranger"  # The same, with a stranger: a house bot drawn in secret for this deal.
    CROSS = "cross"  # Two entrants share a table of two. Shown, never rated.


class SeatResult(NamedTuple):
    # A win gives 1, a draw a half, and a loss 0.
    points: float
    # This is in the game's own unit: a duellist's score, or what a team had left over.
    score: int


class Result(NamedTuple):
    """Players are whole numbers: version ids on the site, places in the list of bots locally."""

    first: int
    second: int
    # What `first`, or the team, got: 1, 0.5 or 0.
    points: float
    # Matches with the same number share an opening or a deal, so they are not independent. Up to 63 bits.
    deal: int
    lineup: Lineup = Lineup.DUEL
    players: int = 2
    variant: str = ""
    # A duel's score of `first` less that of `second`; in co-op, what was left over.
    margin: int = 0
    # The player who faulted, if one did.
    faulted: int | None = None


def points_text(points: float) -> str:
    return f"{int(points) or ''}½" if points % 1 else str(int(points))
