"""A match's members depend on its game and on whether it is over, so routes leave out those not set."""

from collections.abc import Sequence
from typing import Annotated

from ninja import Field, Schema

from arena.accounts import access
from arena.accounts.access import Viewer
from arena.api.schemas import one_of
from bots.faults import Fault
from engines.protocol import CoopOutcome, DuelOutcome
from tournaments.play.replays import Json
from tournaments.play.reports import SeatReport, outcome_json
from tournaments.play.results import Lineup
from tournaments.site.jobs.waiting import Place, place_for
from tournaments.site.models import Match, Table
from tournaments.site.rated import voiding


class _OutcomeOut(Schema):
    """A duel has `scores` and `winner`; a co-operative game `won` and `cards_left`."""

    id: int
    game: str
    seats: list[str]
    actions: list[str]
    scores: tuple[int, int] | None = None
    winner: int | None = None
    won: bool | None = None
    cards_left: int | None = None
    fault: Fault | None
    queue: Place | None = None


class MatchOut(_OutcomeOut):
    """A seat's log, record and fault `detail` are empty except for its author and the staff."""

    status: Annotated[str, one_of(Match.Status)]
    kind: Annotated[str, one_of(Match.Kind)]
    tournament: int | None
    versions: list[int]
    labels: list[str]
    lineup: Lineup
    variant: str
    deal: int
    rated: bool
    void: bool = Field(description="It counts for no one, as after a disqualification.")
    finished_at: str | None
    rules_version: int | None
    logs: list[str]
    # These come once it is played.
    format: int | None = None
    setup: str | None = None
    opening: int | None = None
    times_ms: list[int] | None = None
    clock: str | None = None
    seat_records: list[SeatReport | None] | None = None


class TableOut(_OutcomeOut):
    """Until the end, `setup` and `position` leave out what the game hides."""

    your_seat: int
    setup: str
    position: str
    legal: list[str]
    over: bool


def matches_json(viewer: Viewer, matches: Sequence[Match], with_logs: bool = True) -> list[Json]:
    """Shaped like `MatchOut`. Downloads write these as they are."""
    reports = access.visible_reports(viewer, matches, with_logs)
    is_void = voiding(matches)
    return [
        {
            "id": match.pk,
            "status": match.status,
            "game": match.game,
            "kind": match.kind,
            "tournament": match.tournament_id,
            "versions": match.seat_ids,
            "labels": [str(version) for version in match.seats],
            "lineup": match.lineup,
            "variant": match.variant,
            "deal": match.deal,
            "rated": match.is_rated and match.has_present_rules,
            "void": is_void(match),
            "finished_at": match.finished_at and match.finished_at.isoformat(),
            "rules_version": match.rules_version,
            **(reports[match.pk].as_json() if match.pk in reports else _unplayed_json(match)),
        }
        for match in matches
    ]


def _unplayed_json(match: Match) -> Json:
    blank = DuelOutcome((0, 0)) if match.lineup == Lineup.DUEL else CoopOutcome(False, 0)
    return {
        "seats": [str(version.bot) for version in match.seats],
        "actions": [],
        **dict.fromkeys(outcome_json(blank)),
        "fault": None,
        "logs": [""] * match.players,
    }


def match_json(viewer: Viewer, match: Match, with_logs: bool = True) -> Json:
    place = None if match.status == Match.Status.FINISHED else place_for(match=match)
    return matches_json(viewer, [match], with_logs)[0] | {"queue": place}


def table_json(viewer: Viewer, table: Table) -> Json:
    """Shaped like `TableOut`."""
    view = access.table_view(viewer, table)
    return {
        "id": table.pk,
        "game": table.game,
        "seats": view.names,
        "your_seat": table.human_seat,
        "setup": view.setup,
        "actions": table.actions,
        "position": view.position,
        "legal": view.legal,
        "over": table.is_over,
        "fault": view.report and view.report.fault,
        "queue": view.place,
        **(outcome_json(view.report.outcome) if view.report else {}),
    }
