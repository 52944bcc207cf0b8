"""The standings of a tournament, at any stage. The field names are those of the public JSON."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engines.protocol import GameInfo
from tournaments.modes import AnyCell, AnyRow, mode_of
from tournaments.modes.rows import Ranking
from tournaments.play.results import Result


@dataclass(frozen=True, kw_only=True)
class Standings:
    """A format that has more to tell extends this class. Before the start, every field has its default."""

    rows: Sequence[AnyRow] = ()
    cross: Sequence[AnyCell] = ()
    tie_breaks: str = ""

    @property
    def is_decided(self) -> bool:
        """Tells whether the tournament is over, even if fixtures are left."""
        return False

    @property
    def remark(self) -> str:
        """Returns a few words for a progress bar."""
        return ""

    def sentence(self, names: Sequence[str]) -> str:
        """Says how the tournament ended, where the rows do not. `names` is indexed by player."""
        return ""

    def shares(self) -> dict[int, float]:
        """Returns each player's share from 0 to 1, for grades. Players with no games are left out."""
        return {row.player: row.share for row in self.rows if row.games}


def rank(
    game: GameInfo,
    results: Iterable[Result],
    entrants: Sequence[int],
    references: Sequence[int] = (),
    by: Ranking | None = None,
) -> Standings:
    """Duels against `references` count, though the references get no row."""
    rows, cross, tie_breaks = mode_of(game).rank(game, results, entrants, references, by)
    return Standings(rows=rows, cross=cross, tie_breaks=tie_breaks)
