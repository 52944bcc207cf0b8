"""A match that is to be played: who sits where, and on which deal."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from bots.errors import UserError
from bots.faults import Fault
from engines.protocol import Game, GameInfo, Outcome, State, Table
from tournaments.play.deals import Deal, deal, deal_from, deal_number, derive
from tournaments.play.results import Lineup, Result, points_and_margin


class SettingsError(UserError):
    """The game cannot be played on the terms asked for."""


class Fixture(NamedTuple):
    """Players are whole numbers, as in `Result`."""

    seats: tuple[int, ...]
    # The deal's secret is derived from these two only when it is needed.
    root: str
    label: str = ""
    lineup: Lineup = Lineup.DUEL
    # The seat of the player whose side the result is told from.
    lead_seat: int = 0
    variant: str = ""
    with_opening: bool = True
    # Deterministic bots with no opening repeat one match, so then all their matches count as one deal.
    repeats: str = ""
    # Where it begins, if not at a new deal.
    position: str = ""

    @property
    def first(self) -> int:
        return self.seats[self.lead_seat]

    @property
    def second(self) -> int:
        return self.seats[self.lead_seat - 1]

    @property
    def entrants(self) -> set[int]:
        """The players, less one who sits in only as a partner."""
        return {self.first} if self.lineup in (Lineup.PARTNER, Lineup.STRANGER) else set(self.seats)

    @property
    def secret(self) -> str:
        return derive(self.root, self.label)

    @property
    def deal_number(self) -> int:
        return deal_number(derive(self.root, self.repeats or self.label))

    def deal(self, game: Game[State]) -> Deal:
        if self.position:
            return deal_from(game, self.position, self.secret, len(self.seats))
        return deal(game, self.secret, len(self.seats), self.variant, self.with_opening)

    def result(self, outcome: Outcome, fault: Fault | None) -> Result:
        points, margin = points_and_margin(outcome)
        faulted = self.seats[fault.seat] if fault else None
        table = self.lineup, len(self.seats), self.variant
        return Result(self.first, self.second, points, self.deal_number, *table, margin, faulted)


def seating(first: int, second: int, players: int, lead_seat: int) -> tuple[int, ...]:
    """`first` at `lead_seat`, and `second` everywhere else."""
    return tuple(first if seat == lead_seat else second for seat in range(players))


def duel_pair(one: int, other: int, root: str, label: str = "", repeats: str = "") -> list[Fixture]:
    """One deal, played from both sides."""
    return [Fixture(seats, root, label, repeats=repeats) for seats in ((one, other), (other, one))]


def self_play(entrant: int, table: Table, root: str, label: str = "") -> Fixture:
    return Fixture((entrant,) * table.players, root, label, Lineup.SELF, variant=table.variant)


def with_stranger(
    entrant: int, strangers: Sequence[int], table: Table, root: str, label: str = ""
) -> Fixture:
    """The deal's secret picks the stranger and the entrant's seat, so no bot can know either in advance."""
    rng = Random(derive(derive(root, label), "stranger"))
    lead_seat = rng.randrange(table.players)
    seats = seating(entrant, rng.choice(strangers), table.players, lead_seat)
    return Fixture(seats, root, label, Lineup.STRANGER, lead_seat, table.variant)


def require_tables(game: GameInfo, sizes: Iterable[int], variant: str = "") -> None:
    """With no sizes, the variant must exist at all of the game's."""
    sizes = set(sizes) or set(game.table_sizes)
    if wrong := sizes - set(game.table_sizes):
        allowed = " or ".join(map(str, game.table_sizes))
        raise SettingsError(f"{game.title} has no table of {min(wrong)}: it is for {allowed} players.")
    for size in sorted(sizes):
        if Table(size, variant) not in game.tables:
            names = [table.variant for table in game.tables if table.players == size and table.variant]
            where = f" for {size} players" if game.is_coop else ""
            allowed = " or ".join([*names, "no variant"])
            raise SettingsError(f"{game.title} has no {variant[:20]} variant{where}. Name {allowed}.")
