"""A match's members depend on its game and on whether it is over, so the routes leave out unset members."""

from typing import Annotated

from ninja import Field, Schema

from arena.api.schemas import one_of
from arena.services import access
from arena.services.access import Viewer
from bots.faults import Fault
from tournaments.modes import outcome_json
from tournaments.play.replays import Json
from tournaments.play.reports import SeatReport
from tournaments.play.results import Lineup
from tournaments.site.models import HumanGame, Match
from tournaments.site.queue.waiting import QueueStatus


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
    queue: QueueStatus | None = None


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
    # The members below appear once the match is played.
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


def human_game_json(viewer: Viewer, human_game: HumanGame) -> Json:
    """Returns the members of `TableOut`."""
    view = access.human_game_view(viewer, human_game)
    return {
        "id": human_game.pk,
        "game": human_game.game,
        "seats": view.names,
        "your_seat": human_game.human_seat,
        "setup": view.setup,
        "actions": human_game.actions,
        "position": view.position,
        "legal": view.legal,
        "over": human_game.is_over,
        "fault": view.report and view.report.fault,
        "queue": view.queue_status,
        **(outcome_json(view.report.outcome) if view.report else {}),
    }
