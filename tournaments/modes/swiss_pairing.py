"""Pairs a round of a Swiss tournament: close opponents, and seldom the same two again."""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from tournaments.ratings import ELO_PER_LOGIT

# One opponent's style must not weigh much in a rating, so each earlier meeting costs a pairing this much,
# divided by the rounds. A game between equals is worth 1. With fewer rounds, a new opponent is better.
REMATCH_COST = 25
_LEAST_GAIN = 1e-9


def pair_up(
    players: Sequence[int], ratings: Mapping[int, float], meetings: Mapping[frozenset[int], int], rounds: int
) -> list[tuple[int, int]]:
    """The number of `players` must be even. A player that is listed twice gets two opponents."""
    strengths = np.array([ratings[player] for player in players]) / ELO_PER_LOGIT
    # A game is worth its Fisher information about the difference in strength, scaled to at most 1.
    worth = np.cosh((strengths[:, None] - strengths) / 2) ** -2
    same = np.equal.outer(players, players)
    places = {player: np.flatnonzero(row) for player, row in zip(players, same, strict=True)}
    for (one, other), times in meetings.items():
        for first in places.get(one, ()):
            for second in places.get(other, ()):
                worth[first, second] -= times * REMATCH_COST / rounds
                worth[second, first] = worth[first, second]
    worth[same] = 2 * worth.min() - 3  # Playing oneself is worse than any two other pairings.
    pairs = np.argsort(-strengths, kind="stable").reshape(-1, 2)
    while _swap_opponents(pairs, worth):
        pass
    return [(players[one], players[other]) for one, other in pairs]


def _swap_opponents(pairs: NDArray[np.intp], worth: NDArray[np.float64]) -> bool:
    """Lets each pair swap opponents with the pair where that gains most. Tells whether any pair did."""
    has_changed = False
    for place in range(len(pairs)):
        (one, other), (firsts, seconds) = pairs[place], pairs.T
        swapped = worth[one, pairs] + worth[other, pairs[:, ::-1]]
        gains = swapped - worth[one, other] - worth[firsts, seconds][:, None]
        gains[place] = 0
        best, side = np.unravel_index(gains.argmax(), gains.shape)
        if gains[best, side] > _LEAST_GAIN:
            pairs[place, 1], pairs[best, side] = pairs[best, side], other
            has_changed = True
    return has_changed


def who_plays(owed: Mapping[int, int], ratings: Mapping[int, float], rng: Random) -> list[int]:
    """Returns an even number of the players who are owed games, in a random order."""
    players = [player for player, pairs in owed.items() if pairs > 0]
    rng.shuffle(players)
    if len(players) % 2 == 0:
        return players
    behind = max(players, key=owed.__getitem__)
    if len(players) == 1:
        others = (player for player in owed if player != behind)
        return [behind, min(others, key=lambda player: abs(ratings[player] - ratings[behind]))]
    # Whoever sits one round out plays twice in the next, so no one can sit out the last round.
    can_wait = 1 < owed[behind] == min(owed[player] for player in players)
    return players[1:] if can_wait else [*players, behind]
