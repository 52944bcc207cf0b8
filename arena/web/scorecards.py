"""A gauntlet's scorecards, as pages show them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.urls import reverse

from arena.web.charts import SHARES, Axis
from bots.site.models import Version
from bots.site.versions import versions_by_id
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.milestones import Judgement, Matchup, Milestone, Score, Scorecard
from tournaments.site.contests import references
from tournaments.site.models import Tournament


@dataclass(frozen=True, slots=True)
class CardLine:
    """A milestone's, or that of a matchup with none."""

    title: str
    score: Score
    # Empty where no list has just these games.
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
    mark: float
    # None without milestones.
    out_of: float | None
    is_in_doubt: bool
    is_over: bool


def shown_cards(tournament: Tournament, cards: Iterable[Scorecard]) -> list[ShownCard]:
    """As students see them, with no name or link for a hidden reference."""
    if not isinstance(format := tournament.format, Gauntlet):
        return []
    names = references.reference_names(tournament, with_hidden=False)
    hidden = references.hidden_among(tournament)

    def lines(card: Scorecard) -> Iterator[CardLine]:
        def line(matchup: Matchup, score: Score) -> tuple[str, Score, str]:
            query = {"tournament": tournament.pk, "version": card.player, "against": matchup.reference}
            has_list = not (format.game.is_coop or matchup.reference in hidden)
            url = reverse("matches", query=query | {"counted": "yes"}) if has_list else ""
            return matchup.title(format.game, names.__getitem__), score, url

        for milestone, score, judgement in format.judged(card):
            yield CardLine(*line(milestone.matchup, score), milestone, judgement)
        judged = {milestone.matchup for milestone in format.milestones}
        for matchup, score in zip(format.matchups, card.scores, strict=True):
            if matchup not in judged:
                yield CardLine(*line(matchup, score), None, None)

    cards = list(cards)
    versions = versions_by_id([card.player for card in cards])
    out_of = format.full_grade if format.milestones else None
    is_over = tournament.status == Tournament.Status.FINISHED
    return [
        ShownCard(versions[card.player], list(lines(card)), card.mark, out_of, card.is_in_doubt, is_over)
        for card in cards
    ]
