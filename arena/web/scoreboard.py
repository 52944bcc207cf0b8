"""The part of a tournament's page that is the same for everyone and changes as games finish."""

import time
from typing import Any

from django.core.cache import cache
from django.db.models import Count, Max, Q
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from arena.web.charts import SHARES, Axis
from arena.web.views.common import page_number, page_of
from bots.site.models import Version
from tournaments.site.models import Job, Tournament

# The crosstable is among the entrants of one page, so this bounds it too.
ROWS_PER_PAGE = 32
# The time left, and games set aside, change with no new result.
_FRESH_SECONDS = 20


def is_settled(tournament: Tournament) -> bool:
    return tournament.is_over and (
        tournament.summary_revision >= tournament.revision or not tournament.games_done
    )


def stamp_of(tournament: Tournament) -> str:
    """It differs whenever the scoreboard would. It begins with the status."""
    parts: list[object] = [tournament.status, tournament.summary_revision]
    if tournament.started_at is None:
        entries = tournament.entrants.aggregate(
            Count("pk"), Max("pk"), out=Count("pk", Q(is_disqualified=True))
        )
        parts += entries.values()
    if not is_settled(tournament):
        parts.append(int(time.time() / _FRESH_SECONDS))
    return "-".join(map(str, parts))


def scoreboard(request: HttpRequest, tournament: Tournament, stamp: str) -> SafeString:
    """Drawn once for all spectators, so it is rendered without the request."""
    key = f"scoreboard/{tournament.pk}/{tournament.created_at.timestamp()}/{stamp}/{page_number(request)}"
    drawn = cache.get_or_set(
        key,
        lambda: render_to_string("tournaments/scoreboard.html", _context(request, tournament, stamp)),
        _FRESH_SECONDS,
    )
    return mark_safe(str(drawn))


def _context(request: HttpRequest, tournament: Tournament, stamp: str) -> dict[str, Any]:
    entrants = tournament.entrants.select_related("bot__owner", "version__bot__owner")
    entrants = entrants.defer("version__log", "version__detail")
    context: dict[str, Any] = {
        "tournament": tournament,
        "game": tournament.rules,
        "stamp": stamp,
        "is_settled": is_settled(tournament),
        "shares": SHARES,
        "games_url": f"{reverse('matches')}?tournament={tournament.pk}",
    }
    if tournament.started_at is None:
        return context | {"page": page_of(request, entrants, ROWS_PER_PAGE)}
    summary = tournament.summary
    page = page_of(request, summary.get("rows", []), ROWS_PER_PAGE)
    versions = Version.objects.select_related("bot__owner").defer("log", "detail")
    by_id = versions.in_bulk([row["player"] for row in page.rows])
    rows = [row | {"version": by_id[row["player"]]} for row in page.rows]
    _add_cells(rows, summary.get("cross", []))
    context |= {
        "page": page,
        "rows": rows,
        "has_cells": any(cell for row in rows for cell in row["cells"]),
        "left_out": entrants.filter(Q(is_disqualified=True) | Q(version=None)),
        "set_aside": tournament.jobs.filter(state=Job.State.ASIDE).count(),
    }
    if tournament.kind != Tournament.Kind.ROUND_ROBIN:
        context["pair"] = [entrant.version for entrant in entrants]
    if verdict := summary.get("verdict"):
        reach = max(100, min(800, 1.2 * max(abs(verdict["low"]), abs(verdict["high"]))))
        context |= {
            "elo_axis": Axis(-reach, reach, 0),
            "evidence_axis": Axis(verdict["lower"], verdict["upper"], 0),
        }
    if score := summary.get("series"):
        context["totals"] = list(zip(context["pair"], score["totals"], strict=True))
    return context


def _add_cells(rows: list[dict[str, Any]], cross: list[dict[str, Any]]) -> None:
    shown = {row["player"] for row in rows}
    cells = {}
    for cell in cross:
        if cell["player"] in shown and cell["opponent"] in shown:
            share = cell.get("points", cell.get("wins")) / cell["games"]
            cells[cell["player"], cell["opponent"]] = cell | {"share": share}
    # A co-operative game can be hard for everyone, so its colours only tell the better pairs from the worse.
    best = max((cell["share"] for cell in cells.values()), default=0) or 1
    for cell in cells.values():
        cell["heat"] = 2 + round(2 * cell["share"] / best) if "wins" in cell else round(4 * cell["share"])
    for row in rows:
        row["cells"] = [cells.get((row["player"], other["player"])) for other in rows]
