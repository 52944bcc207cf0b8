from dataclasses import asdict, replace

from django.http import FileResponse
from ninja import File, Form, Query, Router, UploadedFile

from arena.accounts import access, actions
from arena.api import documents, downloads, shapes
from arena.api.common import Body, Json, Page, Paging, PublicRequest, Request, anyone, page
from bots.site.models import Bot
from tournaments.site.history import records
from tournaments.site.ladder import places

router = Router(tags=["bots"])


class BotChange(Body):
    summary: str | None = None
    published: bool | None = None
    retired: bool | None = None
    on_ladder: bool | None = None


@router.post("/bots", response=shapes.Version)
def upload_bot(request: Request, name: Form[str], file: File[UploadedFile]) -> Json:
    """Upload a `.py` file or a zip. A name that you already own gets a new version."""
    return documents.version_json(request.auth, actions.upload(request.auth, name, file))


@router.get("/bots", response=Page[shapes.Bot], auth=anyone)
def list_bots(request: PublicRequest, paging: Query[Paging], game: str = "", author: str = "") -> Json:
    bots = Bot.objects.public().select_related("author").order_by("pk")
    if game:
        bots = bots.filter(game=access.game_or_404(game).name)
    if author:
        bots = bots.filter(author__name=author.replace("\0", ""))
    return page(map(documents.bot_json, bots[paging.window]), bots.count())


@router.get("/bots/{int:id}", response=shapes.Bot, auth=anyone)
def get_bot(request: PublicRequest, id: int) -> Json:
    """Its owner also gets `ladder_note`: why it is not playing on the ladder."""
    bot = access.visible_bot(request.auth, id)
    note = places.standing_of(bot) if access.sees_secrets(request.auth, bot) else ""
    return documents.bot_json(bot) | {"ladder_note": note}


@router.patch("/bots/{int:id}", response=shapes.Bot)
def change_bot(request: Request, id: int, change: BotChange) -> Json:
    bot = access.own_bot(request.auth, id)
    places.change_bot(
        bot,
        summary=change.summary,
        is_published=change.published,
        is_retired=change.retired,
        has_ladder_place=change.on_ladder,
    )
    return documents.bot_json(bot)


@router.get("/bots/{int:id}/versions", response=Page[shapes.Version], auth=anyone)
def list_versions(request: PublicRequest, id: int, paging: Query[Paging]) -> Json:
    versions = access.visible_bot(request.auth, id).versions.order_by("-number")
    return page((documents.version_json(request.auth, v) for v in versions[paging.window]), versions.count())


@router.get("/versions/{int:id}", response=shapes.Version, auth=anyone)
def get_version(request: PublicRequest, id: int) -> Json:
    """For its owner, `message` includes the file and line of a fault."""
    return documents.version_json(request.auth, access.visible_version(request.auth, id))


@router.get("/versions/{int:id}/record", auth=anyone)
def get_record(request: PublicRequest, id: int) -> Json:
    """Its results in all and by opponent, its faults, and its rating over time."""
    version = access.visible_version(request.auth, id)

    def as_json(form: records.Record) -> Json:
        return asdict(replace(form, opponent=None)) | {"opponent": form.opponent and form.opponent.pk}

    return {
        "overall": as_json(records.overall_record(version)),
        "opponents": list(map(as_json, records.records_by_opponent(version, 100))),
        "faults": records.faults_by_kind(version),
        "ratings": list(
            version.rating_points.order_by("pk").values("created_at", "games", "rating", "low", "high")
        ),
    }


@router.get("/versions/{int:id}/source.zip", auth=anyone)
def download_source(request: PublicRequest, id: int) -> FileResponse:
    return downloads.version_source(access.readable_version(request.auth, id))


@router.post("/versions/{int:id}/activate", response=shapes.Version)
def activate_version(request: Request, id: int) -> Json:
    version = access.own_version(request.auth, id)
    places.activate(version)
    return documents.version_json(request.auth, version)
