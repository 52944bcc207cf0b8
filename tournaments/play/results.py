"""A finished match, cut down to what standings, ratings and comparisons need."""

from enum import StrEnum
from typing import NamedTuple


class Lineup(StrEnum):
    DUEL = "duel"  # `first` has seat 0 and `second` seat 1.
    SELF = "self"  # `first` has every seat, and `second` is the same player.
    PARTNER = "partner"  # `first` has one seat and `second`, a partner that was named for it, all the others.
    STRANGER = "stranger"  # It is like PARTNER, but `second` is a house bot that is drawn in secret.
    CROSS = "cross"  # Two entrants share a table of two. Such matches are shown, but never rated.


class SeatResult(NamedTuple):
    # A win gives 1, a draw a half, and a loss 0.
    points: float
    # The score is in the game's own unit: a duellist's score, or what a team had left over.
    score: int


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
    margin: int = 0
    # This player faulted, if any did.
    faulted: int | None = None


def points_text(points: float) -> str:
    return f"{int(points) or ''}½" if points % 1 else str(int(points))
