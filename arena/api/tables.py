from ninja import Field, Router

from arena.api.common import Body, Id, Reference
from arena.api.schemas.matches import TableOut, human_game_json
from arena.services import access, actions
from arena.services.access import Request
from bots.errors import UserError
from bots.site.versions import find_version
from tournaments.play.replays import Json
from tournaments.play.table_names import find_table
from tournaments.site.games import human_games

router = Router(tags=["your own games"])


class NewTable(Body):
    game: str
    """A game's name, such as `run`."""
    seats: list[Reference | None] = Field(max_length=16)
    """The players, in order: null for you, and a version's id or `house:NAME` for each bot."""
    variant: str = ""
    """The name of one of the game's variants. Leave it out for the standard game."""
    stacks: int | None = None
    """In co-op, the limit on stacks. Send it in place of `variant`."""
    match: Id | None = None
    """The id of a finished game to play on from. Leave out `variant` and `stacks`."""
    index: int = 0
    """With `match`: you take over after this many of that game's actions."""
    better: int = 0
    """With `match`: first plays this many actions of the better line that the analysis found at `index`."""


class NewAction(Body):
    action: str
    """One of the texts in the game's `legal`."""
    seen: int | None = None
    """The length of `actions` when you chose. If the game has moved on since, the action is refused, so a
    request that is sent twice counts once.
    """


@router.post("/tables", response=TableOut, exclude_unset=True)
def sit_down(request: Request, wanted: NewTable) -> Json:
    """Start a game in which you play against bots, or with them.

    For any account. The game changes no rating, and you have no clock.
    """
    game = access.game_or_404(wanted.game)
    seats = [None if seat is None else find_version(seat, game.name) for seat in wanted.seats]
    if wanted.match and (wanted.variant or wanted.stacks is not None):
        raise UserError("The game that you play on from has its own variant. Leave out variant and stacks.")
    if (wanted.index or wanted.better) and not wanted.match:
        raise UserError("index and better need a game to play on from. Send that game's id as match.")
    if wanted.match:
        match = access.visible_match(request.user, wanted.match)
        human_game = actions.take_over(request.user, match, wanted.index, seats, wanted.better)
    else:
        _, variant = find_table(game, len(seats), wanted.stacks, wanted.variant)
        human_game = actions.sit_down(request.user, game, seats, variant)
    return human_game_json(request.user, human_game)


@router.get("/tables/{int:id}", response=TableOut, exclude_unset=True)
def get_table(request: Request, id: int) -> Json:
    """Get your game.

    Only for the person who plays the game. While the bots are thinking, repeat this request until `legal` is
    not empty or `over` is true.
    """
    return human_game_json(request.user, access.own_human_game(request.user, id))


@router.post("/tables/{int:id}/actions", response=TableOut, exclude_unset=True)
def act(request: Request, id: int, chosen: NewAction) -> Json:
    """Take an action in your game.

    Only for the person who plays the game, in their turn.
    """
    human_game = human_games.act(access.own_human_game(request.user, id), chosen.action, chosen.seen)
    return human_game_json(request.user, human_game)


@router.post("/tables/{int:id}/resign", response=TableOut, exclude_unset=True)
def resign(request: Request, id: int) -> Json:
    """Resign your game.

    Only for the person who plays the game. You lose. In a free-for-all you take the last place, and the game
    is over once the bots have finished it.
    """
    return human_game_json(request.user, human_games.resign(access.own_human_game(request.user, id)))
