from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from ninja import File, Form, Router, UploadedFile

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
    """Send only the members that you want to change."""

    name_locked: bool | None = None
    """Stops the author from changing the bot's name and summary. Only organisers may send this member."""
    summary: str | None = None
    """A short description of the bot, of up to 200 characters."""
    published: bool | None = None
    """Lets others read the bot's source, if the site allows publishing."""
    retired: bool | None = None
    """Takes the bot off the leaderboard. A retired bot stays in the tournaments that it has entered."""
    on_ladder: bool | None = None
    """Whether the bot takes one of its author's places on the leaderboard."""


@router.post("/bots", response=VersionDetailOut)
def upload_bot(
    request: Request, name: Form[str], file: File[UploadedFile], hidden: Form[bool] = False
) -> Version:
    """Upload a bot, or a new version of a bot.

    For any account. `name` is the bot's name: if you already have a bot of that name, the upload becomes its
    next version. `file` is a `.py` file or a zip, and any other file is refused at once with 400. The staff
    can send `hidden` with a bot's first upload, to keep a reference bot secret from students.

    The site then checks the version. Repeat `GET /versions/{id}` until `status` is `ready` or `rejected`.
    """
    return uploading.upload(request.user, name, file, received_at(request), hidden)


@router.get("/bots", response=list[BotOut], auth=anyone)
@paged
def list_bots(request: HttpRequest, game: str = "", author: str = "") -> QuerySet[Bot]:
    """List bots.

    For anyone. `game` and `author` filter the list by a game's name and an author's name. Calibration bots
    are left out.
    """
    bots = access.visible_bots(request.user).filter(is_listed=True).select_related("author").order_by("pk")
    if game:
        bots = bots.filter(game=access.known_game_or_404(game).name)
    if author:
        bots = bots.filter(author__name=author.replace("\0", ""))
    return bots


@router.get("/bots/{int:id}", response=BotDetailOut, auth=anyone)
def get_bot(request: HttpRequest, id: int) -> Bot:
    """Get a bot.

    For anyone.
    """
    return access.visible_bot(request.user, id)


@router.patch("/bots/{int:id}", response=BotOut)
def change_bot(request: Request, id: int, change: BotChange) -> Bot:
    """Change a bot's name or settings.

    For the bot's owner and organisers.
    """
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
    """Delete a bot.

    For the bot's owner and organisers. The bot must be in no tournament, and must have played nothing but its
    author's test games. You can retire any other bot with `PATCH /bots/{id}`.
    """
    deleting.delete_bot(access.own_bot(request.user, id))
    return HttpResponse(status=204)


@router.post("/bots/{int:id}/reveal", response=BotOut)
@requires(Role.ORGANISER)
def reveal_bot(request: Request, id: int) -> Bot:
    """Reveal a hidden reference bot.

    For organisers. Students can then see the bot and its games, but not its source. You cannot undo this.
    """
    bot = access.visible_bot(request.user, id)
    references.reveal(bot, request.user)
    return bot


@router.get("/bots/{int:id}/versions", response=list[VersionOut], auth=anyone)
@paged
def list_versions(request: HttpRequest, id: int) -> QuerySet[Version]:
    """List a bot's versions.

    For anyone. The newest version comes first.
    """
    return access.visible_bot(request.user, id).versions.select_related("sent_by").order_by("-number")


@router.get("/versions/{int:id}", response=VersionDetailOut, auth=anyone)
def get_version(request: HttpRequest, id: int) -> Version:
    """Get a version and the result of its check.

    For anyone.
    """
    return access.visible_version(request.user, id)


@router.get("/versions/{int:id}/record", response=CareerOut, auth=anyone)
def get_record(request: HttpRequest, id: int) -> Json:
    """Get a version's results.

    For anyone. The answer has the version's wins, draws and losses, its errors, and how its rating has
    changed.
    """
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
    """Download a version's source.

    For the bot's owner and the staff, and for anyone if the bot is published. The answer is a zip.
    """
    return downloads.version_source(access.readable_version(request.user, id))


@router.post("/versions/{int:id}/activate", response=VersionOut)
def activate_version(request: Request, id: int) -> Version:
    """Make a version the bot's active version.

    For the bot's owner and organisers. The active version is the one that plays. The version must have passed
    its check. A bot that was paused or retired plays again.
    """
    version = access.own_version(request.user, id)
    membership.activate(version, request.user, received_at(request))
    return version
