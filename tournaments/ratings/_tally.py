"""Results, counted into sorted arrays. Counting is exact, so nothing after it can depend on their order."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from tournaments.play.results import Lineup, Result

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_NO_DECK = 0
_ROW = np.dtype([("first", "i8"), ("second", "i8"), ("points", "f8"), ("deal", "i8"), ("deck", "i8")])


@dataclass(frozen=True)
class Matches:
    """Players and decks are the *sides* that have a strength, numbered with the players first.

    A *matchup* is all matches with the same sides in the same roles. Its log-odds are a weighted sum of
    three strengths:

                first   second      deck
        duel    1       -1          0
        co-op   1/n     (n - 1)/n   -1      for a table of n; in self-play `second` is `first`

    A *cell* is the matches of one matchup on one deal, such as a pair of duels.
    """

    players: Ints
    played: Ints
    size: int
    # A column for each matchup, and a row for each role. Where there are only duels, the deck's is left off.
    sides: Ints
    weights: Floats
    # An entry for each cell.
    cell_matchup: Ints
    cell_deal: Ints
    cell_matches: Floats
    cell_points: Floats

    @cached_property
    def counts(self) -> Floats:
        return self.by_matchup(self.cell_matches)

    @cached_property
    def points(self) -> Floats:
        return self.by_matchup(self.cell_points)

    @cached_property
    def groups(self) -> Ints:
        """For each side, the lowest side that a chain of matches joins it to."""
        met = np.zeros((self.size, self.size), dtype=bool)
        met[self.sides[0], self.sides[1:]] = True
        met |= met.T
        groups = np.full(self.size, -1)
        for start in range(self.size):
            reached = np.array([start])
            while reached.size and groups[reached[0]] < 0:
                groups[reached] = start
                reached = np.flatnonzero(met[reached].any(axis=0) & (groups < 0))
        return groups

    def log_odds(self, strengths: Floats) -> Floats:
        log_odds: Floats = np.einsum("rm,rm->m", self.weights, strengths[self.sides])
        return log_odds

    def by_matchup(self, per_cell: Floats) -> Floats:
        return add_up(self.cell_matchup, per_cell, self.sides.shape[1])

    def by_side(self, per_matchup: Floats) -> Floats:
        """The sum of value * x over matchups, where x holds the matchup's weight for every side."""
        return add_up(self.sides, self.weights * per_matchup, self.size)

    def by_two_sides(self, per_matchup: Floats) -> Floats:
        """The sum of value * outer(x, x) over matchups."""
        scaled = self.weights * per_matchup
        half = np.diag(add_up(self.sides, scaled * self.weights, self.size) / 2)
        for one, other in combinations(range(len(self.sides)), 2):
            places = self.sides[one] * self.size + self.sides[other]
            half += add_up(places, scaled[one] * self.weights[other], half.size).reshape(half.shape)
        return half + half.T


def add_up(places: Ints, values: Floats, length: int) -> Floats:
    return np.bincount(places.ravel(), values.ravel(), length).astype(np.float64, copy=False)


def tally(results: Iterable[Result], also: Sequence[int]) -> Matches:
    """Count the rated matches. The players in `also` get a place even if they have none."""
    rows, decks, unrated = _read(results)
    first, second, points, deal, deck = (rows[name] for name in _ROW.names or ())
    players, places = _number(np.concatenate([first, second, np.array([*also, *unrated], dtype=np.int64)]))
    count = len(players)
    first, second = places[: len(rows)], places[len(rows) : 2 * len(rows)]
    duel = deck == _NO_DECK
    played = np.bincount(first, minlength=count) + np.bincount(second[duel], minlength=count)

    # Both colours of a duel are one matchup, seen from the lower player's side.
    turned = duel & (first > second)
    first, second = np.where(turned, second, first), np.where(turned, first, second)
    points = np.where(turned, 1 - points, points)

    ordered = sorted(decks)
    sorted_deck = np.array([_NO_DECK, *(ordered.index(key) + 1 for key in decks)])[deck]
    matchups, matchup = _number((sorted_deck * count + first) * count + second)
    deal = _number(deal)[1]
    cells, cell = _number(deal * len(matchups) + matchup)

    deck, first, second = matchups // count**2, matchups // count % count, matchups % count
    coop = deck != _NO_DECK
    share = 1 / np.array([1, *(seats for seats, _ in ordered)])[deck]
    roles = 3 if decks else 2
    return Matches(
        players=players,
        played=played,
        size=count + len(decks),
        sides=np.stack([first, second, np.where(coop, count + deck - 1, first)][:roles]),
        weights=np.stack([share, np.where(coop, 1 - share, -1.0), np.where(coop, -1.0, 0.0)][:roles]),
        cell_matchup=cells % len(matchups),
        cell_deal=cells // len(matchups),
        cell_matches=np.bincount(cell).astype(np.float64),
        cell_points=add_up(cell, points, len(cells)),
    )


def _number(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and the place of each key among them."""
    if not keys.size or keys.min() < 0 or keys.max() > 4 * keys.size:
        return np.unique(keys, return_inverse=True)
    # Small keys need no sort.
    present = np.zeros(keys.max() + 1, dtype=bool)
    present[keys] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


def _read(results: Iterable[Result]) -> tuple[NDArray[np.void], dict[tuple[int, str], int], set[int]]:
    """Rows of five numbers, the number given to each deck, and the players of matches that are not rated."""
    rows, pack = bytearray(), struct.Struct("qqdqq").pack
    decks: dict[tuple[int, str], int] = {}
    unrated: set[int] = set()
    duel, cross = Lineup.DUEL, Lineup.CROSS
    for first, second, points, deal, lineup, seats, variant, _, _ in results:
        if lineup == duel and first != second:
            deck = _NO_DECK
        elif lineup in (duel, cross):
            unrated.update((first, second))
            continue
        else:
            deck = decks.setdefault((seats, variant), len(decks) + 1)
        rows += pack(first, second, points, deal, deck)
    return np.frombuffer(rows, dtype=_ROW), decks, unrated
