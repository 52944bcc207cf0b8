"""Draws a knockout's bracket, whole or the part that fits on a projector."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from django import template

from bots.site.models import Version
from bots.site.versions import versions_by_id
from tournaments.formats.bracket import THIRD_PLACE
from tournaments.formats.knockout import KnockoutStandings
from tournaments.formats.ties import Tie
from tournaments.site.models import Tournament

register = template.Library()

# On a projector, so 16 entrants.
_ROUNDS_SHOWN = 4
_PODIUM = 3


@dataclass(frozen=True, slots=True)
class Side:
    version: Version | None
    seed: int | None
    score: float
    has_won: bool


@dataclass(frozen=True, slots=True)
class Box:
    tie: Tie
    sides: list[Side]

    @property
    def is_empty(self) -> bool:
        return not any(side.version for side in self.sides)

    @property
    def winner(self) -> Version | None:
        return next((side.version for side in self.sides if side.has_won), None)


def boxes(ties: Sequence[Tie]) -> list[Box]:
    versions = versions_by_id({player for tie in ties for player in tie.players if player})
    return [
        Box(
            tie,
            [
                Side(versions.get(player or 0), seed, score, player is not None and player == tie.winner)
                for player, seed, score in zip(tie.players, tie.seeds, tie.scores, strict=True)
            ],
        )
        for tie in ties
    ]


@register.inclusion_tag("knockout/bracket.html")
def bracket(tournament: Tournament, ties: Sequence[Tie], focus: Tie | None = None) -> dict[str, object]:
    """With a `focus` it is for the show: only the part around that tie, which is marked, and no links."""
    shown = boxes(_around(focus, ties) if focus else ties)
    main = (box for box in shown if box.tie.title != THIRD_PLACE)
    return {
        "tournament": tournament,
        "rounds": [list(round) for _, round in groupby(main, key=lambda box: box.tie.round)],
        "third_place": next((box for box in shown if box.tie.title == THIRD_PLACE), None),
        "focus": focus,
    }


def _around(focus: Tie, ties: Sequence[Tie]) -> list[Tie]:
    last = min(ties[-1].round, focus.round + _ROUNDS_SHOWN - 1)

    def leads_to(tie: Tie) -> int:
        """The slot in the last round that is shown."""
        return 0 if tie.title == THIRD_PLACE else tie.slot >> (last - tie.round)

    return [
        tie for tie in ties if last - _ROUNDS_SHOWN < tie.round <= last and leads_to(tie) == leads_to(focus)
    ]


@register.inclusion_tag("knockout/podium.html")
def podium(standings: KnockoutStandings) -> dict[str, object]:
    rows = [row for row in standings.rows if row.rank <= _PODIUM] if standings.champion else []
    versions = versions_by_id([row.player for row in rows])
    return {"places": [(row.rank, versions[row.player]) for row in rows]}
