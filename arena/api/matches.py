from django.http import HttpRequest, StreamingHttpResponse
from ninja import Query, Router

from arena.api.common import Body, Id, LazyList, Reference, WithLogs, anyone, paged
from arena.api.schemas import Schema
from arena.api.schemas.matches import MatchOut
from arena.api.schemas.tournaments import RatingOut, ranked
from arena.services import access, actions, downloads
from arena.services.access import Request
from arena.services.documents import match_json, matches_json
from bots.errors import UserError
from bots.site.versions import find_version, game_played_by
from tournaments.play.replays import Json
from tournaments.play.table_names import find_table
from tournaments.site.games.search import Search
from tournaments.site.ladder.leaderboard import leaderboard, leaderboard_page

router = Router(tags=["games and ratings"])


class Filters(Schema):
    tournament: Id | None = None
    """A tournament's id."""
    game: str = ""
    """A game's name, such as `run`."""
    bot: Id | None = None
    """A bot's id."""
    version: Id | None = None
    """A version's id."""
    opponent: Id | None = None
    """The id of the other bot, which in co-op is the partner. Send `bot` or `version` too."""
    against: Id | None = None
    """The id of the other version. Send `tournament` and `version` too."""
    result: str = ""
    """`win`, `draw` or `loss`. Send `bot` or `version` too, to say whose result you mean."""
    fault: str = ""
    """Only games with this error: `crash`, `illegal`, `timeout`, `memory`, `protocol` or `any`."""


class NewTest(Body):
    """Send either `version`, or `game` and `source`."""

    version: Id | None = None
    """The id of one of your versions."""
    game: str = ""
    """The name of the game that `source` plays, such as `run`."""
    source: str = ""
    """A bot's Python code."""
    other: Reference | None = None
    """The opponent or partner: a version's id or `house:NAME`. By default the opponent is a house bot, and in
    co-op your bot plays with copies of itself.
    """
    players: int | None = None
    """How many players the game has. The default is the fewest that the game allows."""
    stacks: int | None = None
    """In co-op, the limit on stacks. Fewer stacks make the game harder."""
    position: str = ""
    """The text of a position to start from. Your bot is the player whose turn it is. Leave out `players` and
    `stacks`.
    """


@router.get("/matches", response=list[MatchOut], auth=anyone, exclude_unset=True)
@paged
def list_matches(request: HttpRequest, filters: Query[Filters], logs: WithLogs = True) -> LazyList[Json]:
    """List games.

    For anyone. With `tournament`, the list has that tournament's games in playing order. Without it, the list
    has finished games, newest first.
    """
    filters.game = filters.game and access.known_game_or_404(filters.game).name
    search = access.search_for(request.user, Search(**filters.model_dump()))
    return LazyList(
        lambda offset, limit: matches_json(request.user, search.page(offset, limit), logs), search.count
    )


@router.get("/matches/{int:id}", response=MatchOut, exclude_unset=True, auth=anyone)
def get_match(request: HttpRequest, id: int, logs: WithLogs = True) -> Json:
    """Get a game.

    For anyone, if the game is public. A test game is only for whoever started it, their team and the staff.
    An assignment's game is only for the students whose submission played, and the staff.
    """
    return match_json(request.user, access.visible_match(request.user, id), logs)


@router.post("/tests", response=MatchOut, exclude_unset=True)
def create_test_game(request: Request, wanted: NewTest) -> Json:
    """Start a test game.

    For any account. A test game is private, changes no rating, and usually starts soon. Repeat
    `GET /matches/{id}` until `status` is no longer `waiting`.
    """
    if not wanted.version and not wanted.game:
        raise UserError("The request names no bot to test. Send either version, or game and source.")
    if wanted.version and wanted.source:
        raise UserError("Send either version or source, but not both.")
    if wanted.position and (wanted.players, wanted.stacks) != (None, None):
        raise UserError("The position already sets the players and the stacks. Leave out players and stacks.")
    version = access.own_version(request.user, wanted.version) if wanted.version else None
    game = access.game_or_404(game_played_by(version) if version else wanted.game)
    if wanted.game not in ("", game.name):
        raise UserError(f"That version plays {game.name}. Leave out the member game.")
    other = find_version(wanted.other, game.name) if wanted.other else None
    table = find_table(
        game, min(game.table_sizes) if wanted.players is None else wanted.players, wanted.stacks
    )
    if version:
        match = actions.test_version(request.user, version, other, table, wanted.position)
    else:
        match = actions.test_source(request.user, game, wanted.source, other, table, wanted.position)
    return match_json(request.user, access.visible_match(request.user, match.pk))


@router.get("/ratings/{game}", response=list[RatingOut], auth=anyone)
@paged
def get_leaderboard(request: HttpRequest, game: str) -> LazyList[Json]:
    """Get a game's leaderboard.

    For anyone. Each item is a bot's active version, and the best comes first. Bots with a provisional rating
    follow the others, and bots with no `rank` come last.
    """
    name = access.known_game_or_404(game).name

    def fetch(offset: int, limit: int) -> list[Json]:
        return [
            ranked(
                row.version,
                rank=None if row.is_held_back else rank,
                pinned=row.is_anchor,
                with_strangers=row.with_strangers,
                **vars(row),
            )
            for rank, row in enumerate(leaderboard_page(name, offset, limit), offset + 1)
        ]

    return LazyList(fetch, leaderboard(name).count)


@router.get("/ratings/{game}/games.csv", auth=anyone)
def export_rated_games(request: HttpRequest, game: str) -> StreamingHttpResponse:
    """Download all the games behind a leaderboard.

    For anyone. The answer is a CSV file, from which `arena rate` works out the same leaderboard.
    """
    return downloads.rated_games(access.known_game_or_404(game))
