from ninja import Router

from arena.api.schemas.copying import CopyingOut
from arena.course import sources
from arena.services import access
from arena.services.access import Request, Role, requires
from tournaments.site.contests import copying

router = Router(tags=["tournaments"])


@router.get("/tournaments/{int:id}/copying", response=CopyingOut)
@requires(Role.STAFF)
def get_copying(request: Request, id: int) -> copying.Status:
    """What its entries have in common, as of the last comparison. It is evidence, and no verdict."""
    tournament = access.tournament_to_examine(request.user, id)
    return copying.status_of(tournament, sources.to_compare(tournament))


@router.post("/tournaments/{int:id}/copying", response=CopyingOut)
@requires(Role.STAFF)
def look_for_copying(request: Request, id: int) -> copying.Status:
    """Queues a comparison of its entries, unless one is on its way. Poll until `status` is `done`."""
    tournament = access.tournament_to_examine(request.user, id)
    submitted = sources.to_compare(tournament)
    copying.ask(tournament, sources.groups_of(submitted))
    return copying.status_of(tournament, submitted)
