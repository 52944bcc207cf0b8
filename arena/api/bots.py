from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from ninja import Field, File, Form, Router, UploadedFile

from arena.api.common import NameChange, anyone, paged
from arena.api.schemas.bots import BotDetailOut, BotOut, CareerOut, VersionDetailOut, VersionOut
from arena.operations.receipts import received_at
from arena.services import access, actions, deleting, downloads, uploading
from arena.services.access import Request, Role, requires
from bots.site.models import Bot, Version
from tournaments.play.replays import Json
from tournaments.site.contests import references
from tournaments.site.games import records
from tournaments.site.ladder import membership

router = Router(tags=["bots"])


class BotChange(NameChange):
    name_locked: bool | None = Field(
        None, description="For organisers: whether its author may not rename it."
    )
    summary: str | None = None
    published: bool | None = None
    retired: bool | None = None
    on_ladder: bool | None = None


@router.post("/bots", response=VersionDetailOut)
def upload_bot(
    request: Request, name: Form[str], file: File[UploadedFile], hidden: Form[bool] = False
) -> Version:
    """Upload a `.py` file or a zip. A name that you already own gets a new version.

    Staff can upload a reference as `hidden`.
    """
    return uploading.upload(request.user, name, file, received_at(request), hidden)


@router.get("/bots", response=list[BotOut], auth=anyone)
@paged
def list_bots(request: HttpRequest, game: str = "", author: str = "") -> QuerySet[Bot]:
    bots = access.visible_bots(request.user).filter(is_listed=True).select_related("author").order_by("pk")
    if game:
        bots = bots.filter(game=access.known_game_or_404(game).name)
    if author:
        bots = bots.filter(author__name=author.replace("\0", ""))
    return bots


@router.get("/bots/{int:id}", response=BotDetailOut, auth=anyone)
def get_bot(request: HttpRequest, id: int) -> Bot:
    return access.visible_bot(request.user, id)


@router.patch("/bots/{int:id}", response=BotOut)
def change_bot(request: Request, id: int, change: BotChange) -> Bot:
    bot = access.own_bot(request.user, id)
    actions.change_bot(
        request.user,
        bot,
        name=change.name,
        hide_name=change.hide_name,
        is_name_locked=change.name_locked,
        summary=change.summary,
        is_published=change.published,
        is_retired=change.retired,
        has_ladder_place=change.on_ladder,
    )
    return bot


@router.delete("/bots/{int:id}", response={204: None})
def delete_bot(request: Request, id: int) -> HttpResponse:
    """Only one that never played, its author's own tests aside. Retire the others."""
    deleting.delete_bot(access.own_bot(request.user, id))
    return HttpResponse(status=204)


@router.post("/bots/{int:id}/reveal", response=BotOut)
@requires(Role.ORGANISER)
def reveal_bot(request: Request, id: int) -> Bot:
    """Opens a hidden reference, and its games, to students. It cannot be undone."""
    bot = access.visible_bot(request.user, id)
    references.reveal(bot, request.user)
    return bot


@router.get("/bots/{int:id}/versions", response=list[VersionOut], auth=anyone)
@paged
def list_versions(request: HttpRequest, id: int) -> QuerySet[Version]:
    return access.visible_bot(request.user, id).versions.select_related("sent_by").order_by("-number")


@router.get("/versions/{int:id}", response=VersionDetailOut, auth=anyone)
def get_version(request: HttpRequest, id: int) -> Version:
    return access.visible_version(request.user, id)


@router.get("/versions/{int:id}/record", response=CareerOut, auth=anyone)
def get_record(request: HttpRequest, id: int) -> Json:
    """Its results in all, by opponent and by co-op table, its faults, and its rating over time."""
    version = access.visible_version(request.user, id)

    return {
        "overall": records.overall_record(version),
        "opponents": records.records_by_opponent(version, 100),
        "tables": records.records_by_table(version),
        "faults": records.faults_by_kind(version),
        "ratings": version.rating_points.order_by("pk"),
    }


@router.get("/versions/{int:id}/source.zip", auth=anyone)
def download_source(request: HttpRequest, id: int) -> FileResponse:
    return downloads.version_source(access.readable_version(request.user, id))


@router.post("/versions/{int:id}/activate", response=VersionOut)
def activate_version(request: Request, id: int) -> Version:
    version = access.own_version(request.user, id)
    membership.activate(version, request.user, received_at(request))
    return version
