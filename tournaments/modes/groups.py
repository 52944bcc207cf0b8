"""Divides the entrants of a free-for-all into groups, each of which plays one deal."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# Players are places in the draw. Each has a camp, which only the bots of one author share.
Camps = tuple[int, ...]
Groups = list[list[int]]

# A round robin's groups repeat after this many rounds.
_DIFFERENT_ROUNDS = 12
# No gain in evenness is worth letting one author's bots meet, and nothing is worth a bot meeting itself.
_ONE_CAMP, _ONE_PLAYER = 1e6, 1e12
_SWEEPS, _FEWEST_STEPS, _MOST_CANDIDATES = 6, 600, 200


@lru_cache(maxsize=4 * _DIFFERENT_ROUNDS)
def round_robin_groups(camps: Camps, size: int, deals_each: int, number: int) -> Groups:
    """Each round evens out the meetings of the rounds before it."""
    if number >= _DIFFERENT_ROUNDS:
        return round_robin_groups(camps, size, deals_each, number % _DIFFERENT_ROUNDS)
    earlier = (group for past in range(number) for group in round_robin_groups(camps, size, deals_each, past))
    players = [*range(len(camps))] * deals_each
    return arranged(players, size, camps, earlier, np.zeros((len(camps),) * 2), Random(number))


def swiss_groups(
    players: Sequence[int],
    size: int,
    camps: Camps,
    earlier: Iterable[Sequence[int]],
    strengths: Sequence[float],
    rematch_cost: float,
    rng: Random,
) -> Groups:
    """A meeting is worth its Fisher information, as in a duel's Swiss pairing. Strengths are log-odds."""
    worth = np.cosh(np.subtract.outer(strengths, strengths) / 2) ** -2
    return arranged(players, size, camps, earlier, -worth / rematch_cost, rng)


def arranged(
    players: Sequence[int],
    size: int,
    camps: Camps,
    earlier: Iterable[Sequence[int]],
    costs: Floats,
    rng: Random,
) -> Groups:
    """Fills groups of this size, where a player that is listed twice is in two of them.

    A meeting costs what `costs` says, and one more for each other meeting of the same two.
    """
    count = len(players) // size
    # Dealing the players out camp by camp spreads each camp, and each player, as widely as can be.
    groups = (
        np.array(sorted(players, key=lambda player: (camps[player], player))).reshape(size, count).T.copy()
    )
    costs = costs + _ONE_CAMP * np.equal.outer(camps, camps) + _ONE_PLAYER * np.eye(len(camps))
    for group in (*earlier, *groups):
        _count_meetings(costs, group, 1)
    for step in range(max(_FEWEST_STEPS, _SWEEPS * len(players)) if count > 1 else 0):
        _swap_one(groups, costs, *divmod(step % groups.size, size), rng)
    found: Groups = groups.tolist()
    return found


def _count_meetings(costs: Floats, group: Sequence[int] | NDArray[np.intp], times: int) -> None:
    members = np.asarray(group, dtype=np.intp)
    costs[members[:, None], members] += times


def _swap_one(groups: NDArray[np.intp], costs: Floats, home: int, seat: int, rng: Random) -> None:
    """Swaps this seat's player with one of another group, unless every swap costs more."""
    count, size = groups.shape
    start = rng.randrange(count)
    away = (start + np.arange(min(count, math.ceil(_MOST_CANDIDATES / size)))) % count
    away = away[away != home]
    player, stayers, others = groups[home, seat], np.delete(groups[home], seat), groups[away]
    # Each entry is for one seat of another group. The last axis runs over the rest of that group.
    rest = others[:, [[place for place in range(size) if place != own] for own in range(size)]]
    made = costs[others[..., None], stayers].sum(-1) + costs[player, rest].sum(-1)
    ended = costs[player, stayers].sum() + costs[others[..., None], rest].sum(-1) - 2 * (size - 1)
    # A player who is in both groups meets the same two as before.
    changes = made - ended - 2 * (rest[..., None] == stayers).sum((-2, -1))
    best = np.argwhere(changes <= min(changes.min(), 0) + 1e-6)
    if len(best):
        group, place = rng.choice(best.tolist())
        touched = groups[home], groups[away[group]]
        for members in touched:
            _count_meetings(costs, members, -1)
        touched[0][seat], touched[1][place] = touched[1][place], player
        for members in touched:
            _count_meetings(costs, members, 1)
