"""Everyone plays everyone. In co-op, everyone plays the same deals with copies of itself."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from engines.protocol import GameInfo, Table
from tournaments.formats.base import Draw, Format
from tournaments.formats.contest import MOST_ROUNDS, Contest, rounds_setting
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.settings import setting
from tournaments.formats.swiss import Swiss
from tournaments.modes import mode_of
from tournaments.play.fixtures import Fixture
from tournaments.play.results import Lineup, Result

LARGEST_CROSS_PLAY_FIELD = 8
# With fewer entrants, a quarter of a round robin is too few rounds for Swiss pairing to pay.
_SMALLEST_SWISS = 16


def _has_cross_play(game: GameInfo) -> bool:
    return Lineup.CROSS in mode_of(game).lineups


@dataclass(frozen=True, kw_only=True)
class RoundRobin(Contest):
    """The deals depend on the entrants' places in the draw, and not on who the entrants are."""

    kind = "round_robin"
    title = "Round Robin"
    tab = "Round robin"
    plural = "Round robins"
    is_rated = True

    rounds: int = rounds_setting(1, "{round_robin_round}")
    cross_play: bool | None = setting(
        None,
        "cross-play",
        label="Cross-play",
        hint="Every two bots also play together as partners. These games count for neither rank nor rating.",
        about="In a co-op round robin, every two bots also play together as partners. These games are never "
        "rated, since a bot could lose on purpose to hurt a rival. "
        f"If this is not set, it is on for up to {LARGEST_CROSS_PLAY_FIELD} bots.",
        unset=f"Only with up to {LARGEST_CROSS_PLAY_FIELD} bots",
        suits=_has_cross_play,
    )

    def most_matches(self, entrants: int) -> int:
        return self.rounds * self.mode.round_size(entrants, bool(self._cross_play_tables(entrants)))

    @property
    def takes_latecomers(self) -> bool:
        """In a free-for-all, a latecomer could not meet the mixed groups that the others met."""
        return not self.mode.has_many_rivals

    def for_latecomer(self, draw: Draw) -> Format:
        partners = [self.partner] if self.partner else []
        return Gauntlet(
            game=self.game,
            variant=self.variant,
            openings=self.openings,
            tables=self.tables,
            table_sizes=self.table_sizes,
            rounds=self.rounds,
            against=partners if self.difficulties else draw.remaining,
        )

    def shorter(self, entrants: int) -> Swiss | None:
        """Only a duel's games grow with the square of the entrants."""
        if self.difficulties or self.mode.has_many_rivals or entrants < _SMALLEST_SWISS:
            return None
        rounds = min(MOST_ROUNDS, math.ceil(self.rounds * (entrants - 1) / 4))
        return Swiss(game=self.game, variant=self.variant, openings=self.openings, rounds=rounds)

    def next_fixtures(self, draw: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        dealer, cross_play = self.dealer(draw), self._cross_play_tables(len(draw.entrants))
        # All rounds have the same length, so past rounds can be skipped without making their fixtures.
        past, skipped = divmod(scheduled, self.most_matches(len(draw.entrants)) // self.rounds or 1)
        fixtures = (
            fixture
            for number in range(past, self.rounds)
            for fixture in self.mode.round_robin_round(dealer, draw.entrants, number, cross_play)
        )
        return islice(fixtures, skipped, None)

    def _cross_play_tables(self, entrants: int) -> list[Table]:
        is_wanted = entrants <= LARGEST_CROSS_PLAY_FIELD if self.cross_play is None else self.cross_play
        tables = [table for table in self.tables if table.players == 2] or [Table(2, self.variant)]
        return tables if is_wanted and tables[0] in self.game.tables else []
