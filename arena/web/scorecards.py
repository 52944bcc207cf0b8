"""This module prepares a gauntlet's scorecards for the pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.urls import reverse

from arena.web.charts import SHARES, Axis
from bots.site.models import Version
from bots.site.versions import versions_by_id
from tournaments.formats.milestones import (
    Judgement,
    Milestone,
    Score,
    Scorecard,
    opposition_title,
    total_points,
)
from tournaments.play.fixtures import Opposition
from tournaments.site.contests import references
from tournaments.site.models import Tournament


@dataclass(frozen=True, slots=True)
class CardLine:
    """A line shows one milestone, or one opposition that has no milestone."""

    title: str
    score: Score
    # The address is empty where no list has just these games.
    games_url: str
    milestone: Milestone | None
    judgement: Judgement | None

    @property
    def axis(self) -> Axis:
        return Axis(0, 1, self.milestone.percent / 100) if self.milestone else SHARES


@dataclass(frozen=True, slots=True)
class ShownCard:
    version: Version
    lines: list[CardLine]
    grade: float
    # The full grade is None if there are no milestones.
    out_of: float | None
    is_in_doubt: bool
    is_over: bool


def shown_cards(tournament: Tournament, cards: Iterable[Scorecard]) -> list[ShownCard]:
    """Returns the cards as students see them, with no name or link for a hidden reference."""
    if not (cards := list(cards)):
        return []
    format = tournament.format
    names = references.reference_names(tournament, with_hidden=False)
    hidden = references.hidden_among(tournament)

    def lines(card: Scorecard) -> Iterator[CardLine]:
        def line(opposition: Opposition, score: Score) -> tuple[str, Score, str]:
            query = {"tournament": tournament.pk, "version": card.player, "against": opposition.reference}
            has_list = not (opposition.table or opposition.reference in hidden)
            url = reverse("matches", query=query | {"counted": "yes"}) if has_list else ""
            return opposition_title(format.game, opposition, names.__getitem__), score, url

        for milestone, score, judgement in card.judged(format.oppositions, format.milestones):
            yield CardLine(*line(milestone.opposition, score), milestone, judgement)
        judged = {milestone.opposition for milestone in format.milestones}
        for opposition, score in zip(format.oppositions, card.scores, strict=True):
            if opposition not in judged:
                yield CardLine(*line(opposition, score), None, None)

    versions = versions_by_id([card.player for card in cards])
    out_of = total_points(format.milestones) if format.milestones else None
    is_over = tournament.status == Tournament.Status.FINISHED
    return [
        ShownCard(versions[card.player], list(lines(card)), card.mark, out_of, card.is_in_doubt, is_over)
        for card in cards
    ]
