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
    """Refused for a match that is not over, or whose game has no analyst."""
    return analysis_json(request, access.visible_match(request.user, id))


@router.post("/matches/{int:id}/analysis", response=AnalysisOut)
def analyse_match(request: Request, id: int) -> Json:
    """Queues it, unless it is done or on its way. Only that counts against the rate limit."""
    match = access.visible_match(request.user, id)
    actions.analyse(request.user, match)
    return analysis_json(request, match)


@router.get("/tables/{int:id}/analysis", response=AnalysisOut)
def get_table_analysis(request: Request, id: int) -> Json:
    return analysis_json(request, access.own_human_game(request.user, id))


@router.post("/tables/{int:id}/analysis", response=AnalysisOut)
def analyse_table(request: Request, id: int) -> Json:
    """As for a match, once the game is over."""
    human_game = access.own_human_game(request.user, id)
    actions.analyse(request.user, human_game)
    return analysis_json(request, human_game)


@router.get("/versions/{int:id}/mistakes", response=ReviewOut)
def get_mistakes(request: Request, id: int) -> Json:
    """Its worst mistakes in the losses that are analysed so far."""
    return review_json(request, losses.review(access.open_version(request.user, id), request.user))


@router.post("/versions/{int:id}/mistakes", response=ReviewOut)
def analyse_losses(request: Request, id: int) -> Json:
    """Queues the analyses of its recent losses. Those that fit within the rate limit stay, even on a 429."""
    version = access.open_version(request.user, id)
    actions.analyse_losses(request.user, version)
    return review_json(request, losses.review(version, request.user))


@router.get("/versions/{int:id}/positions.txt")
def download_positions(request: Request, id: int) -> StreamingHttpResponse:
    """The positions of those mistakes, for `arena play --positions`."""
    return downloads.mistake_positions(request.user, access.open_version(request.user, id))
