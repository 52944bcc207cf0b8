"""Who plays whom, on which deal. The same plan and secret always give the same list."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count, islice
from typing import Any, NamedTuple

from engines.protocol import Format, Game
from tournaments.play.deals import deal_number, derive
from tournaments.play.results import Lineup

DEALS_PER_ROUND = 12
CROSS_DEALS_PER_ROUND = 4
LARGEST_CROSS_PLAY_FIELD = 8
SERIES_CAP = 100


class Fixture(NamedTuple):
    first: int
    second: int
    # The deal's secret is derived from these two only when it is needed.
    root: str
    label: str
    lineup: Lineup = Lineup.DUEL
    players: int = 2
    # Where `first` sits.
    lead_seat: int = 0
    # Deterministic bots with no opening repeat one game, so then all their games count as one deal.
    repeats: str = ""

    @property
    def secret(self) -> str:
        return derive(self.root, self.label)

    @property
    def deal(self) -> int:
        return deal_number(derive(self.root, self.repeats or self.label))

    @property
    def seats(self) -> list[int]:
        return seating(self.first, self.second, self.players, self.lead_seat)


def seating(first: int, second: int, players: int, lead_seat: int) -> list[int]:
    return [first if seat == lead_seat else second for seat in range(players)]


@dataclass(frozen=True, slots=True)
class Plan:
    game: Game[Any]
    rounds: int = 1
    openings: bool = True
    # Empty for all of the game's.
    table_sizes: Sequence[int] = ()
    # None for the default: in small fields only.
    cross_play: bool | None = None

    def has_cross_play(self, entrants: int) -> bool:
        wanted = entrants <= LARGEST_CROSS_PLAY_FIELD if self.cross_play is None else self.cross_play
        return wanted and self.game.format is Format.COOP and 2 in self.game.table_sizes

    def count_games(self, entrants: int) -> int:
        pairs = entrants * (entrants - 1) // 2
        if self.game.format is Format.DUEL:
            return self.rounds * pairs * 2
        cross = pairs * CROSS_DEALS_PER_ROUND * self.has_cross_play(entrants)
        return self.rounds * (entrants * DEALS_PER_ROUND * 2 + cross)


def comparison_plan(game: Game[Any], samples: int, table_sizes: Sequence[int] = ()) -> Plan:
    """Enough rounds between two bots for that many pairs or deals."""
    rounds = samples if game.format is Format.DUEL else math.ceil(samples / DEALS_PER_ROUND)
    return Plan(game, rounds, table_sizes=table_sizes, cross_play=False)


def round_robin(plan: Plan, entrants: Sequence[int], partner: int, secret: str) -> Iterator[Fixture]:
    """`partner` is the house partner, which duels do not use. Deals depend on places in `entrants` only."""
    for round_number in range(plan.rounds):
        if plan.game.format is Format.COOP:
            yield from _coop_round(plan, entrants, partner, secret, round_number)
            continue
        for one, other in _circle(len(entrants)):
            repeats = "" if plan.openings else f"{one} {other}"
            yield from duel_pair(
                entrants[one], entrants[other], secret, f"{round_number} {one} {other}", repeats
            )


def duel_pair(one: int, other: int, root: str, label: str = "", repeats: str = "") -> list[Fixture]:
    return [
        Fixture(one, other, root, label, repeats=repeats),
        Fixture(other, one, root, label, repeats=repeats),
    ]


def coop_pair(
    entrant: int, partner: int, players: int, lead_seat: int, root: str, label: str = ""
) -> list[Fixture]:
    return [
        Fixture(entrant, entrant, root, label, Lineup.SELF, players),
        Fixture(entrant, partner, root, label, Lineup.PARTNER, players, lead_seat),
    ]


def _circle(size: int) -> Iterator[tuple[int, int]]:
    """Every pair once, in an order that keeps the numbers of games level all along."""
    ring = size - 1 + size % 2
    for turn in range(ring):
        if ring < size:
            yield turn, ring
        for step in range(1, ring // 2 + 1):
            one, other = sorted([(turn + step) % ring, (turn - step) % ring])
            yield one, other


def _coop_round(
    plan: Plan, entrants: Sequence[int], partner: int, secret: str, number: int
) -> Iterator[Fixture]:
    sizes = plan.table_sizes or plan.game.table_sizes
    deals = ((players, serial) for serial in count() for players in sizes)
    for players, serial in islice(deals, DEALS_PER_ROUND):
        for entrant in entrants:
            lead_seat = (serial + number) % players
            yield from coop_pair(entrant, partner, players, lead_seat, secret, f"{number} {players} {serial}")
    if plan.has_cross_play(len(entrants)):
        for serial in range(CROSS_DEALS_PER_ROUND):
            for one, other in combinations(entrants, 2):
                yield Fixture(one, other, secret, f"{number} 2 {serial}", Lineup.CROSS, 2, serial % 2)
