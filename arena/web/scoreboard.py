"""A scoreboard is the part of a tournament's page that is the same for everyone, and changes with results."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.cache import cache
from django.db.models import Count, Max, Q
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from arena.web.charts import SHARES
from arena.web.live import stamp_from
from arena.web.scorecards import shown_cards
from arena.web.views.common import page_number, page_of
from bots.site.models import Version
from bots.site.versions import versions_by_id
from tournaments.formats.standings import Standings
from tournaments.modes import AnyCell
from tournaments.modes.rows import Row
from tournaments.play.results import Lineup
from tournaments.site.contests.progress import is_summed_up, note_on
from tournaments.site.models import Match, Tournament
from tournaments.site.queue.waiting import hold_up

# The crosstable is among the entrants of one page, so this number bounds the crosstable too.
ROWS_PER_PAGE = 32
# The time left, the hold-up, the site's warnings and a student's grade can change with no new result.
_FRESH_SECONDS = 20


@dataclass(frozen=True, slots=True)
class EntrantLine:
    """This is an entrant's row of the standings and of the crosstable. Each cell has a heat from 0 to 4."""

    row: Row
    version: Version
    cells: list[tuple[AnyCell | None, int]]


def is_settled(tournament: Tournament) -> bool:
    is_played = tournament.is_over and (is_summed_up(tournament) or not tournament.games_done)
    return is_played and not tournament.keeps_secrets


def stamp_of(tournament: Tournament) -> str:
    """The stamp differs whenever the scoreboard would, and after each logged change."""
    # The revision would tell how many games are sealed.
    progress = f"{tournament.ties_revealed}t" if tournament.keeps_secrets else tournament.summary_revision
    parts: list[object] = [tournament.status, progress, tournament.changes.count()]
    if tournament.started_at is None:
        entries = tournament.entrants.aggregate(
            Count("pk"), Max("pk"), out=Count("pk", Q(is_disqualified=True))
        )
        parts += [
            *entries.values(),
            stamp_from(note_on(tournament), tournament.deadline, tournament.starts_at),
        ]
    parts.append(int(time.time() / _FRESH_SECONDS))
    return "-".join(map(str, parts))


def scoreboard(request: HttpRequest, tournament: Tournament, stamp: str) -> SafeString:
    """The scoreboard is drawn once for all spectators, so it is rendered without the request."""
    key = f"scoreboard/{tournament.pk}/{tournament.created_at.timestamp()}/{stamp}/{page_number(request)}"
    drawn = cache.get_or_set(
        key,
        lambda: render_to_string(f"formats/{tournament.kind}/scoreboard.html", _context(request, tournament)),
        _FRESH_SECONDS,
    )
    return mark_safe(str(drawn))


def _context(request: HttpRequest, tournament: Tournament) -> dict[str, object]:
    entrants = tournament.entrants.select_related("bot__author", "bot__active", "version__bot__author")
    entrants = entrants.defer("version__log", "version__detail", "bot__active__log", "bot__active__detail")
    context: dict[str, object] = {
        "tournament": tournament,
        "game": tournament.format.game,
        "note": note_on(tournament),
        "shares": SHARES,
        "games_url": f"{reverse('matches')}?tournament={tournament.pk}&counted=yes",
    }
    if tournament.is_assignment:  # An assignment's entries and results are not for everyone.
        return context | _obstacles(tournament)
    if tournament.started_at is None:
        return context | {"page": page_of(request, entrants, ROWS_PER_PAGE)}
    standings = tournament.standings
    page = page_of(request, standings.rows, ROWS_PER_PAGE)
    lines = _lines(page.rows, standings.cross)
    cards = getattr(standings, "scorecards", ())
    return context | {
        **_obstacles(tournament),
        "cards": shown_cards(tournament, page_of(request, cards, ROWS_PER_PAGE).rows),
        "standings": standings,
        "uncounted": _uncounted(tournament, standings),
        "page": page,
        "lines": lines,
        "has_cells": any(cell for line in lines for cell, _ in line.cells),
        "partner": Version.objects.filter(pk=tournament.format.partner or 0).first,
        "entrants": entrants,
        "left_out": entrants.filter(Q(is_disqualified=True) | Q(version=None)),
    }


def _uncounted(tournament: Tournament, standings: Standings) -> list[tuple[int, str]]:
    """Returns how many of the played games the standings leave out, for each reason."""
    if tournament.keeps_secrets:
        return []
    has_disqualified, void, mixed = tournament.entrants.filter(is_disqualified=True).exists(), 0, 0
    # Counting matches is slow in a huge tournament, so it is done only where some may be left out.
    if has_disqualified or tournament.format.game.is_coop:
        played = tournament.matches.filter(status=Match.Status.FINISHED)
        void = played.filter(unrated_because=Match.Unrated.VOID).count()
        mixed = played.filter(lineup=Lineup.CROSS).exclude(unrated_because=Match.Unrated.VOID).count()
    used = tournament.format.matches_used(standings)
    why_unused = "the answer was clear sooner" if standings.is_decided else "earlier games have not finished"
    reasons = [
        (void, "a bot was disqualified" if has_disqualified else "the tournament has changed since"),
        (mixed, "a game with two different bots only shows how well they play together"),
        (0 if used is None else tournament.games_done - used, why_unused),
    ]
    return [(count, why) for count, why in reasons if count > 0]


def _obstacles(tournament: Tournament) -> dict[str, object]:
    return {
        "hold_up": tournament.status == Tournament.Status.RUNNING and hold_up(tournament.jobs.all()),
        "set_aside": tournament.games_set_aside,
    }


def _lines(rows: Sequence[Row], cross: Sequence[AnyCell]) -> list[EntrantLine]:
    shown = versions_by_id([row.player for row in rows])
    cells = {(c.player, c.opponent): c for c in cross if c.player in shown and c.opponent in shown}
    best = max((cell.share for cell in cells.values()), default=0) or 1

    def with_heat(cell: AnyCell | None) -> tuple[AnyCell | None, int]:
        return cell, cell.heat(best) if cell else 0

    return [
        EntrantLine(
            row, shown[row.player], [with_heat(cells.get((row.player, other.player))) for other in rows]
        )
        for row in rows
    ]
