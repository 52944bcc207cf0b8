from ninja import Router

from arena.api.schemas.copying import CopyingOut
from arena.course import sources
from arena.services import access
from arena.services.access import Request, Role, requires
from tournaments.site.contests import copying

router = Router(tags=["copying"])


@router.get("/tournaments/{int:id}/copying", response=CopyingOut)
@requires(Role.STAFF)
def get_copying(request: Request, id: int) -> copying.Status:
    """Get a tournament's report on copying.

    For the staff. The report shows which entries had code in common when it was made. Treat it as evidence
    and not as proof: it can miss a copy, and it can flag honest work.
    """
    tournament = access.tournament_to_examine(request.user, id)
    return copying.status_of(tournament, sources.to_compare(tournament))


@router.post("/tournaments/{int:id}/copying", response=CopyingOut)
@requires(Role.STAFF)
def look_for_copying(request: Request, id: int) -> copying.Status:
    """Ask for a new report on copying.

    For the staff. The site compares the code of the entries as they are now, unless it is doing so already.
    Repeat `GET /tournaments/{id}/copying` until `status` is `done` or `failed`.
    """
    tournament = access.tournament_to_examine(request.user, id)
    submitted = sources.to_compare(tournament)
    copying.ask(tournament, sources.groups_of(submitted))
    return copying.status_of(tournament, submitted)
