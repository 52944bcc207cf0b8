from ninja import Router

from arena.accounts import access
from arena.accounts.access import Request, Role, requires
from arena.api.schemas.copying import CopyingOut
from tournaments.site.contests import copying

router = Router(tags=["tournaments"])


@router.get("/tournaments/{int:id}/copying", response=CopyingOut)
@requires(Role.STAFF)
def get_copying(request: Request, id: int) -> copying.Status:
    """What its entries have in common, as of the last comparison. It is evidence, and no verdict."""
    return copying.status_of(access.tournament_to_examine(request.user, id))


@router.post("/tournaments/{int:id}/copying", response=CopyingOut)
@requires(Role.STAFF)
def look_for_copying(request: Request, id: int) -> copying.Status:
    """Queues a comparison of its entries, unless one is on its way. Poll until `status` is `done`."""
    tournament = access.tournament_to_examine(request.user, id)
    copying.ask(tournament)
    return copying.status_of(tournament)
