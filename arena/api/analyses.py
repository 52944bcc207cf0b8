from django.http import HttpRequest, StreamingHttpResponse
from ninja import Router

from arena.api.common import anyone
from arena.api.schemas.analyses import AnalysisOut, ReviewOut, analysis_json, review_json
from arena.services import access, actions, downloads
from arena.services.access import Request
from tournaments.play.replays import Json
from tournaments.site.games import losses

router = Router(tags=["analyses"])


@router.get("/matches/{int:id}/analysis", response=AnalysisOut, auth=anyone)
def get_analysis(request: HttpRequest, id: int) -> Json:
    """Get a game's analysis.

    For anyone who may see the game. The request is refused if the game is not over, or if the site cannot
    analyse that kind of game.
    """
    return analysis_json(request, access.visible_match(request.user, id))


@router.post("/matches/{int:id}/analysis", response=AnalysisOut)
def analyse_match(request: Request, id: int) -> Json:
    """Ask for a finished game's analysis.

    For any account that may see the game. Then repeat `GET /matches/{id}/analysis` until `status` is `done`
    or `failed`. An analysis that is already waiting or done is not made again, and does not count towards
    your limit.
    """
    match = access.visible_match(request.user, id)
    actions.analyse(request.user, match)
    return analysis_json(request, match)


@router.get("/tables/{int:id}/analysis", response=AnalysisOut)
def get_table_analysis(request: Request, id: int) -> Json:
    """Get the analysis of a game that you played yourself.

    Only for the person who played the game.
    """
    return analysis_json(request, access.own_human_game(request.user, id))


@router.post("/tables/{int:id}/analysis", response=AnalysisOut)
def analyse_table(request: Request, id: int) -> Json:
    """Ask for the analysis of a game that you played yourself.

    Only for the person who played the game, once it is over. Then repeat `GET /tables/{id}/analysis` until
    `status` is `done` or `failed`.
    """
    human_game = access.own_human_game(request.user, id)
    actions.analyse(request.user, human_game)
    return analysis_json(request, human_game)


@router.get("/versions/{int:id}/mistakes", response=ReviewOut)
def get_mistakes(request: Request, id: int) -> Json:
    """Get a version's worst mistakes.

    For the bot's owner and the staff. The answer has up to 20 mistakes, from the lost games that have been
    analysed so far.
    """
    return review_json(request, losses.review(access.open_version(request.user, id), request.user))


@router.post("/versions/{int:id}/mistakes", response=ReviewOut)
def analyse_losses(request: Request, id: int) -> Json:
    """Ask for the analyses of a version's last 10 lost games.

    For the bot's owner and the staff. Then repeat `GET /versions/{id}/mistakes` until `waiting` is 0. If you
    reach your limit of analyses, the status is 429, and the analyses that were within the limit are still
    made.
    """
    version = access.open_version(request.user, id)
    actions.analyse_losses(request.user, version)
    return review_json(request, losses.review(version, request.user))


@router.get("/versions/{int:id}/positions.txt")
def download_positions(request: Request, id: int) -> StreamingHttpResponse:
    """Download the positions of a version's worst mistakes.

    For the bot's owner and the staff. The answer is a text file for `arena play --positions`.
    """
    return downloads.mistake_positions(request.user, access.open_version(request.user, id))
