"""A match that is to be played: who sits where, and on which deal."""

import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from bots.errors import UserError
from engines.protocol import Game, GameInfo, State, Table
from tournaments.play.deals import Deal, deal, deal_from, deal_number, derive
from tournaments.play.results import Lineup


class SettingsError(UserError):
    """The game cannot be played with the settings that were asked for."""


class Fixture(NamedTuple):
    """Players are whole numbers, as in `Result`."""

    seats: tuple[int, ...]
    # The deal's secret is derived from the root and the label, and only when it is needed.
    root: str
    label: str = ""
    lineup: Lineup = Lineup.DUEL
    # The result is told from the side of the player in this seat.
    lead_seat: int = 0
    variant: str = ""
    with_opening: bool = True
    # With no opening, deterministic bots repeat one match. Fixtures that share this label count as one deal.
    repeats: str = ""
    # If a position is given, the match begins there and not at a new deal.
    position: str = ""
    # In these seats, a house bot only fills a free-for-all that has too few entrants.
    filled: tuple[int, ...] = ()

    @property
    def first(self) -> int:
        return self.seats[self.lead_seat]

    @property
    def second(self) -> int:
        return next((player for player in self.seats if player != self.first), self.first)

    @property
    def has_partner(self) -> bool:
        return self.lineup in (Lineup.PARTNER, Lineup.STRANGER)

    @property
    def entrants(self) -> set[int]:
        """Returns the players, except those who only sit in, as a partner or to fill a seat."""
        return {player for seat, player in enumerate(self.seats) if self.is_entrant(seat)}

    def is_entrant(self, seat: int) -> bool:
        return seat == self.lead_seat if self.has_partner else seat not in self.filled

    def with_filler(self, filler: int, instead_of: Collection[int]) -> "Fixture":
        """Gives the seats of these players to the house, in a free-for-all that others still play."""
        freed = [seat for seat, player in enumerate(self.seats) if player in instead_of]
        filled = tuple(sorted({*self.filled, *freed}))
        if not freed or len(filled) == len(self.seats):
            return self
        seats = tuple(filler if seat in freed else player for seat, player in enumerate(self.seats))
        return self._replace(seats=seats, filled=filled)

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


def seating(first: int, second: int, players: int, lead_seat: int) -> tuple[int, ...]:
    """Seats `first` at `lead_seat`, and `second` everywhere else."""
    return tuple(first if seat == lead_seat else second for seat in range(players))


class Dealer(NamedTuple):
    """Makes the fixtures of one tournament. A label names a deal, so the same label gives the same luck."""

    secret: str
    tables: Sequence[Table] = (Table(2),)
    openings: bool = True
    # This house bot takes the seats of a free-for-all that no entrant takes.
    filler: int | None = None
    # The entrants in each of these groups have one author.
    stablemates: Sequence[Sequence[int]] = ()

    def table(self, serial: int) -> Table:
        return self.tables[serial % len(self.tables)]

    def on_one_deal(
        self, seatings: Iterable[Sequence[int]], lineup: Lineup, label: str, pairing: str
    ) -> list[Fixture]:
        """Each seating plays the same deal. Without openings, all deals of a `pairing` are the same."""
        repeats, variant = "" if self.openings else pairing, self.table(0).variant
        return [
            Fixture(tuple(seats), self.secret, label, lineup, 0, variant, self.openings, repeats)
            for seats in seatings
        ]

    def self_play(self, entrant: int, table: Table, label: str = "") -> Fixture:
        return self.beside(entrant, entrant, 0, table, label, Lineup.SELF)

    def beside(
        self, entrant: int, other: int, seat: int, table: Table, label: str, lineup: Lineup
    ) -> Fixture:
        """The entrant takes that seat, and `other` takes the rest."""
        seats = seating(entrant, other, table.players, seat)
        return Fixture(seats, self.secret, label, lineup, seat, table.variant, self.openings)


class Opposition(NamedTuple):
    """What every entrant of a gauntlet plays many times: a reference, a table, or both."""

    # The reference is the opponent or the partner. It is None in self-play.
    reference: int | None
    table: Table | None = None


def table_id(table: Table) -> int:
    """Returns a table's number as a player in a fit. The number is negative, so no bot has it."""
    return -1 - zlib.crc32(f"{table.players}:{table.variant}".encode())


def require_tables(game: GameInfo, sizes: Iterable[int], variant: str = "") -> None:
    """Raises `SettingsError` unless the game has the variant at these sizes, or by default at all."""
    sizes = set(sizes) or set(game.table_sizes)
    if wrong := sizes - set(game.table_sizes):
        *others, last = map(str, game.table_sizes)
        allowed = f"{', '.join(others)} or {last}" if others else last
        raise SettingsError(f"{game.title} is for {allowed} players, and not for {min(wrong)}.")
    for size in sorted(sizes):
        if Table(size, variant) not in game.tables:
            names = [table.variant for table in game.tables if table.players == size and table.variant]
            where = f" for {size} players" if len(game.table_sizes) > 1 else ""
            allowed = " or ".join([*names, "no variant"])
            raise SettingsError(f"{game.title} has no {variant[:20]} variant{where}. Choose {allowed}.")
