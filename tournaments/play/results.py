"""A finished match, cut down to what standings, ratings and comparisons need."""

from enum import StrEnum
from typing import NamedTuple

from engines.protocol import CoopOutcome, Outcome


class Lineup(StrEnum):
    DUEL = "duel"  # `first` has seat 0 and `second` seat 1.
    SELF = "self"  # `first` has every seat, and `second` is the same player.
    PARTNER = "partner"  # `first` has one seat and `second`, a partner that was named for it, all the others.
    STRANGER = "stranger"  # The same, with a stranger: a house bot drawn in secret for this deal.
    CROSS = "cross"  # Two entrants share a table of two. Shown, never rated.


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


def points_and_margin(outcome: Outcome) -> tuple[float, int]:
    """As `Result` holds them."""
    if isinstance(outcome, CoopOutcome):
        return float(outcome.won), outcome.left
    points = 0.5 if outcome.winner is None else 1.0 - outcome.winner
    return points, outcome.scores[0] - outcome.scores[1]


def points_text(points: float) -> str:
    return f"{int(points) or ''}½" if points % 1 else str(int(points))
