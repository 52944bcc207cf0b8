from ninja import Field, Router

from arena.accounts import access, actions
from arena.api import documents, shapes
from arena.api.common import Body, Id, Json, Reference, Request
from bots.site.versions import find_version
from tournaments.site.playing import tables

router = Router(tags=["play it yourself"])


class NewTable(Body):
    game: str
    seats: list[Reference | None] = Field(
        max_length=16, description="Versions or `house:NAME`, and null for you."
    )
    variant: str = ""
    match: Id | None = Field(None, description="To play on from this match, after `index` of its actions.")
    index: int = 0


class Action(Body):
    action: str
    seen: int | None = Field(
        None, description="How many actions you have seen, so that a repeat counts once."
    )


@router.post("/tables", response=shapes.Table)
def sit_down(request: Request, wanted: NewTable) -> Json:
    game = access.game_or_404(wanted.game)
    seats = [None if seat is None else find_version(seat, game.name) for seat in wanted.seats]
    if wanted.match:
        table = actions.take_over(
            request.auth, access.visible_match(request.auth, wanted.match), wanted.index, seats
        )
    else:
        table = actions.sit_down(request.auth, game, seats, wanted.variant)
    return documents.table_json(request.auth, table)


@router.get("/tables/{int:id}", response=shapes.Table)
def get_table(request: Request, id: int) -> Json:
    return documents.table_json(request.auth, access.own_table(request.auth, id))


@router.post("/tables/{int:id}/actions", response=shapes.Table)
def act(request: Request, id: int, chosen: Action) -> Json:
    table = tables.act(access.own_table(request.auth, id), chosen.action, chosen.seen)
    return documents.table_json(request.auth, table)
