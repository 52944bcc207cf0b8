"""The editor and a form of its own both play on from a position in a replay. They share these parts."""

from django.http import Http404, HttpRequest

from arena.services import access
from arena.services.access import Viewer
from arena.web import choices
from arena.web.forms.fields import hint
from bots.errors import UserError
from bots.site.models import Version
from engines.protocol import GameInfo
from tournaments.site.games.retries import Moment, moment_in


def moment_or_404(request: HttpRequest, match: int) -> Moment:
    """Returns the position of the match that `?index=` and `?better=` name."""
    index, better = hint(request.GET, "index"), hint(request.GET, "better")
    try:
        return moment_in(access.visible_match(request.user, match), index, better)
    except UserError as error:
        raise Http404(str(error)) from None


def opponents_context(viewer: Viewer, game: GameInfo, moment: Moment | None) -> dict[str, object]:
    """Returns the context of `parts/other_choice.html`."""
    must_choose = moment is not None and not access.may_face_the_same(viewer, moment)
    same = moment.others if moment else []
    return {"rivals": choices.rivals(viewer, game.name), "same_others": same, "must_choose": must_choose}


def other_or_same(viewer: Viewer, moment: Moment, chosen: Version | None) -> Version | None:
    """Reads the menu of opponents. None keeps the bots that played there."""
    if chosen is None and not access.may_face_the_same(viewer, moment):
        raise UserError("A bot from that game has been erased or made private. Choose another bot.", "other")
    return chosen
