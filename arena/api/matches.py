from django.http import StreamingHttpResponse
from ninja import Field, Query, Router, Schema

from arena.accounts import access, actions
from arena.api import documents, downloads, shapes
from arena.api.common import Body, Id, Json, Page, Paging, PublicRequest, Reference, Request, anyone, page
from bots.errors import UserError
from bots.site.versions import find_version, game_played_by
from tournaments.site.history.search import Search
from tournaments.site.ladder.leaderboard import leaderboard

router = Router(tags=["matches and ratings"])


class Filters(Schema):
    tournament: Id | None = None
    game: str = ""
    bot: Id | None = None
    version: Id | None = None
    opponent: Id | None = Field(
        None, description="A bot's id. It needs `bot` or `version`, as does `result`."
    )
    against: Id | None = Field(None, description="A version's id, within a tournament.")
    result: str = Field("", description="`win`, `draw` or `loss`.")
    fault: str = Field("", description="A kind of fault, or `any`.")


class NewTest(Body):
    version: Id | None = Field(None, description="One of yours. Or give `game` and `source`.")
    game: str = ""
    source: str = ""
    other: Reference | None = Field(None, description="The opponent or partner.")
    players: int | None = None


@router.get("/matches", response=Page[shapes.Match], auth=anyone)
def list_matches(request: PublicRequest, filters: Query[Filters], paging: Query[Paging]) -> Json:
    """A tournament's matches in playing order; otherwise the finished ones, newest first."""
    filters.game = filters.game and access.game_or_404(filters.game).name
    search = Search(**filters.model_dump())
    return page(documents.matches_json(request.auth, search.page(paging.offset, paging.size)), search.count())


@router.get("/matches/{int:id}", response=shapes.Match, auth=anyone)
def get_match(request: PublicRequest, id: int) -> Json:
    return documents.match_json(request.auth, access.visible_match(request.auth, id))


@router.post("/tests", response=shapes.Match)
def create_test_game(request: Request, wanted: NewTest) -> Json:
    """One private, unrated game, played ahead of tournament games."""
    if not wanted.version and not wanted.game:
        raise UserError("Give a version, or a game and a source.")
    version = access.own_version(request.auth, wanted.version) if wanted.version else None
    game = game_played_by(version) if version else access.game_or_404(wanted.game).name
    other = find_version(wanted.other, game) if wanted.other else None
    if version:
        match = actions.test_version(request.auth, version, other, wanted.players)
    else:
        match = actions.test_source(
            request.auth, access.game_or_404(game), wanted.source, other, wanted.players
        )
    return documents.match_json(request.auth, access.visible_match(request.auth, match.pk))


@router.get("/ratings/{game}", response=Page[shapes.Standing], auth=anyone)
def get_leaderboard(request: PublicRequest, game: str, paging: Query[Paging]) -> Json:
    """Each bot's active version. Provisional ones come last."""
    rows = leaderboard(access.game_or_404(game).name)
    ranked = enumerate(rows[paging.window], paging.offset + 1)
    return page((documents.rating_json(row, rank) for rank, row in ranked), rows.count())


@router.get("/ratings/{game}/games.csv", auth=anyone)
def export_rated_games(request: PublicRequest, game: str) -> StreamingHttpResponse:
    """Every rated game. For a duel, `arena rate` rebuilds the leaderboard from this file."""
    return downloads.rated_games(access.game_or_404(game).name)
