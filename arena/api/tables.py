from ninja import Field, Router

from arena.accounts import access, actions
from arena.accounts.access import Request
from arena.api.common import Body, Id, Reference
from arena.api.schemas.matches import TableOut, table_json
from bots.errors import UserError
from bots.site.versions import find_version
from tournaments.play.replays import Json
from tournaments.play.table_names import find_table
from tournaments.site.playing import tables

router = Router(tags=["play it yourself"])


class NewTable(Body):
    game: str
    seats: list[Reference | None] = Field(
        max_length=16, description="Versions or `house:NAME`, and null for you."
    )
    variant: str = ""
    stacks: int | None = Field(None, description="A lower limit, in place of `variant`.")
    match: Id | None = Field(None, description="To play on from this match, after `index` of its actions.")
    index: int = 0


class NewAction(Body):
    action: str
    seen: int | None = Field(
        None, description="How many actions you have seen, so that a repeat counts once."
    )


@router.post("/tables", response=TableOut, exclude_unset=True)
def sit_down(request: Request, wanted: NewTable) -> Json:
    game = access.game_or_404(wanted.game)
    seats = [None if seat is None else find_version(seat, game.name) for seat in wanted.seats]
    if wanted.match and (wanted.variant or wanted.stacks is not None):
        raise UserError("A match sets its own table. Leave out variant and stacks.")
    if wanted.index and not wanted.match:
        raise UserError("index counts the actions of a match. Give the match too.")
    if wanted.match:
        table = actions.take_over(
            request.user, access.visible_match(request.user, wanted.match), wanted.index, seats
        )
    else:
        _, variant = find_table(game, len(seats), wanted.stacks, wanted.variant)
        table = actions.sit_down(request.user, game, seats, variant)
    return table_json(request.user, table)


@router.get("/tables/{int:id}", response=TableOut, exclude_unset=True)
def get_table(request: Request, id: int) -> Json:
    return table_json(request.user, access.own_table(request.user, id))


@router.post("/tables/{int:id}/actions", response=TableOut, exclude_unset=True)
def act(request: Request, id: int, chosen: NewAction) -> Json:
    table = tables.act(access.own_table(request.user, id), chosen.action, chosen.seen)
    return table_json(request.user, table)
