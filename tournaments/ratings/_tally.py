"""Results, counted into sorted arrays. Counting is exact, so nothing after it can depend on their order."""

import struct
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tournaments.play.results import Finisher, Lineup, Result

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
# This stands for any of SciPy's sparse arrays, which have no type hints.
Sparse = Any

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

    A *cell* is the matches of one matchup on one deal, such as a pair of duels. A free-for-all counts
    as a duel between every two of its seats.

    Anchors lie at known distances from each other, so they share one side and each has an *offset*.
    """

    # These arrays have an entry for each player.
    players: Ints
    played: Ints
    player_sides: Ints
    player_offsets: Floats
    size: int
    # These have a column for each matchup and a row for each role. With only duels, the deck has no row.
    sides: Ints
    weights: Floats
    # The players' offsets add this to each matchup's log-odds.
    offsets: Floats
    # These arrays have an entry for each cell.
    cell_matchup: Ints
    cell_deal: Ints
    cell_matches: Floats
    cell_points: Floats
    # A cell of a free-for-all has its number of seats here, and any other has 0.
    cell_seats: Ints

    @cached_property
    def counts(self) -> Floats:
        return self.by_matchup(self.cell_matches)

    @cached_property
    def points(self) -> Floats:
        return self.by_matchup(self.cell_points)

    @cached_property
    def design(self) -> Sparse:
        """Returns the weights, with a row for each matchup and a column for each side."""
        roles, count = self.sides.shape
        starts = np.arange(count + 1) * roles
        design = sparse.csr_array(
            (self.weights.T.flatten(), self.sides.T.flatten(), starts), (count, self.size)
        )
        design.sum_duplicates()
        return design

    @cached_property
    def groups(self) -> Ints:
        """Numbers the sides' groups. Sides are in one group if a chain of matches joins them."""
        firsts = np.tile(self.sides[0], len(self.sides) - 1)
        met = sparse.coo_array((np.ones(len(firsts)), (firsts, self.sides[1:].ravel())), (self.size,) * 2)
        groups: Ints = connected_components(met, directed=False)[1]
        return groups

    def log_odds(self, strengths: Floats) -> Floats:
        log_odds: Floats = self.design @ strengths + self.offsets
        return log_odds

    def relative(self, by_side: Floats, origins: Sparse) -> Floats:
        """Returns for each player its side's value or row, less that of its group's origin."""
        relative: Floats = by_side[self.player_sides] - (origins @ by_side)[self.groups[self.player_sides]]
        return relative

    def by_matchup(self, per_cell: Floats) -> Floats:
        return add_up(self.cell_matchup, per_cell, self.sides.shape[1])


def add_up(places: Ints, values: Floats, length: int) -> Floats:
    return np.bincount(places.ravel(), values.ravel(), length).astype(np.float64, copy=False)


def tally(results: Iterable[Result], also: Sequence[int], anchors: Mapping[int, float]) -> Matches:
    """Counts the rated matches. The players in `also` and `anchors` get a place even with no matches."""
    rows, decks, unrated, crowds = _read(results)
    others = np.array([*anchors, *also, *unrated], dtype=np.int64)
    players, places = _number(np.concatenate([rows["first"], rows["second"], others]))
    count = len(players)
    first, second, anchored, _ = np.split(places, np.cumsum([len(rows), len(rows), len(anchors)]))
    duel = rows["deck"] == _NO_DECK
    played = np.bincount(first, minlength=count) + np.bincount(second[duel], minlength=count)
    played[np.searchsorted(players, list(crowds.surplus))] -= np.array([*crowds.surplus.values()], np.int64)

    size = count + len(decks)
    side_of, offset_of = np.arange(size), np.zeros(size)
    side_of[anchored], offset_of[anchored] = anchored.min(initial=size), list(anchors.values())
    # A duel between two anchors tells nothing.
    telling = ~duel | (side_of[first] != side_of[second])
    first, second, duel = first[telling], second[telling], duel[telling]
    points, deal, deck = (rows[name][telling] for name in ("points", "deal", "deck"))
    del rows, places

    # Both colours of a duel are one matchup, seen from the lower player's side.
    turned = duel & (first > second)
    first, second = np.where(turned, second, first), np.where(turned, first, second)
    points = np.where(turned, 1 - points, points)

    ordered = sorted(decks)
    sorted_deck = np.array([_NO_DECK, *(ordered.index(key) + 1 for key in decks)])[deck]
    matchups, matchup = _number((sorted_deck * count + first) * count + second)
    deals, deal = _number(deal)
    seats = np.array([crowds.seats.get(one, 0) for one in deals.tolist()]) if crowds.seats else 0 * deals
    cells, cell = _number(deal * len(matchups) + matchup)

    deck, first, second = matchups // count**2, matchups // count % count, matchups % count
    coop = deck != _NO_DECK
    share = 1 / np.array([1, *(seats for seats, _ in ordered)])[deck]
    roles = 3 if decks else 2
    seated = np.stack([first, second, np.where(coop, count + deck - 1, first)][:roles])
    weights = np.stack([share, np.where(coop, 1 - share, -1.0), np.where(coop, -1.0, 0.0)][:roles])
    return Matches(
        players=players,
        played=played,
        player_sides=side_of[:count],
        player_offsets=offset_of[:count],
        size=size,
        sides=side_of[seated],
        weights=weights,
        offsets=(weights * offset_of[seated]).sum(axis=0),
        cell_matchup=cells % len(matchups),
        cell_deal=cells // len(matchups),
        cell_matches=np.bincount(cell).astype(np.float64),
        cell_points=add_up(cell, points, len(cells)),
        cell_seats=seats[cells // len(matchups)],
    )


def _number(keys: Ints) -> tuple[Ints, Ints]:
    """Returns the distinct keys in order, and the place of each key among them."""
    if not keys.size or keys.min() < 0 or keys.max() > 4 * keys.size:
        return np.unique(keys, return_inverse=True)
    # Small keys need no sort.
    present = np.zeros(keys.max() + 1, dtype=bool)
    present[keys] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


@dataclass
class _Crowds:
    """What the duels that stand for free-for-alls do not tell."""

    # Each deal had this many seats.
    seats: dict[int, int] = field(default_factory=dict)
    # Each player has this many more duels than matches.
    surplus: Counter[int] = field(default_factory=Counter)

    def duels(self, finishers: Sequence[Finisher], deal: int) -> list[tuple[int, int, float]]:
        pairs = [(one, other) for one, other in combinations(finishers, 2) if one.player != other.player]
        self.seats[deal] = len(finishers)
        self.surplus.update(seat.player for pair in pairs for seat in pair)
        self.surplus.subtract({seat.player for pair in pairs for seat in pair})
        return [(one.player, other.player, one.points_against(other)) for one, other in pairs]


def _read(
    results: Iterable[Result],
) -> tuple[NDArray[np.void], dict[tuple[int, str], int], set[int], _Crowds]:
    """Returns rows of five numbers, each deck's number, and the players of matches that are not rated."""
    crowds = _Crowds()
    rows, pack = bytearray(), struct.Struct("qqdqq").pack
    decks: dict[tuple[int, str], int] = {}
    unrated: set[int] = set()
    duel, cross = Lineup.DUEL, Lineup.CROSS
    for first, second, points, deal, lineup, seats, variant, _, _, finishers in results:
        if lineup == duel and first != second:
            deck = _NO_DECK
        elif finishers:
            rows += b"".join(pack(*pair, deal, _NO_DECK) for pair in crowds.duels(finishers, deal))
            continue
        elif lineup in (duel, cross):
            unrated.update((first, second))
            continue
        else:
            deck = decks.setdefault((seats, variant), len(decks) + 1)
        rows += pack(first, second, points, deal, deck)
    return np.frombuffer(rows, dtype=_ROW), decks, unrated, crowds
