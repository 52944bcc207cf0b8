"""These pages are for writing a bot: the editor, uploads, and the package to work with locally."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import escape
from django_htmx.http import HttpResponseClientRedirect

from arena.operations import package
from arena.operations.address import site_address
from arena.operations.receipts import received_at
from arena.services import access, uploading
from arena.services.access import Request
from arena.viewer.parts import page_part
from arena.web import choices, completions, sources
from arena.web.forms.bots import EditorForm, UploadForm
from arena.web.forms.fields import hint
from arena.web.views.common import submits
from bots.errors import UserError
from bots.site import uploads
from bots.site.models import Bot, Version
from bots.starter import starter_source
from engines.registry import all_games
from tournaments.ratings.built_on import label_of_copies, note_for_copier


def editor_page(request: HttpRequest, game_name: str) -> HttpResponse:
    """The editor begins from the starter, or from the one-file version named by `?version=`."""
    game = access.game_or_404(game_name)
    base = (
        access.readable_version(request.user, hint(request.GET, "version"))
        if "version" in request.GET
        else None
    )
    longest = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    source = sources.only_source(base, longest) if base else starter_source(game)
    if source is None:
        raise Http404
    # Another author's name would be no name for one's own copy.
    is_own = base and not base.bot.is_draft and base.bot.author.includes(request.user)
    own = base.bot if base and is_own else None
    original = {"source": source, "name": own.name if own else "", "is_hidden": bool(own and own.is_hidden)}
    context = {
        "game": game,
        "base": base,
        "origin_note": base and note_for_copier(_label_of_copies(base)),
        "given": {
            "original": original,
            "address": reverse("editor", args=[game.name], query={"version": base.pk} if base else None),
            "title": f"Edit {base}" if base else f"A bot for {game.title}",
            "vocabulary": completions.vocabulary(game.name),
        },
        "form": EditorForm.for_page(request, game, **original, position=request.GET.get("position", "")),
        "crib": page_part(game.name, "crib.html"),
        "rivals": choices.rivals(request.user, game.name),
    }
    return render(request, "editor.html", context)


def _label_of_copies(base: Version) -> str:
    if base.bot.is_house and (game := all_games().get(base.bot.game)):
        return label_of_copies(game, base.bot.name)
    return base.built_on


@submits(editor_page)
def editor(request: HttpRequest, game_name: str) -> HttpResponse:
    """The page submits through htmx, so that it learns when the site has its draft."""
    if not request.user.is_authenticated:
        raise UserError("Log in to submit a bot. Your code stays in this tab meanwhile.")
    sent = EditorForm.read(request, game=access.game_or_404(game_name))
    version = uploading.submit_source(
        request.user, sent["name"], sent["source"], received_at(request), sent["is_hidden"]
    )
    is_in_place = "HX-Request" in request.headers
    return HttpResponseClientRedirect(version.get_absolute_url()) if is_in_place else redirect(version)


def outlook(request: HttpRequest) -> HttpResponse:
    """Tells the editor and the upload form what sending a bot under `?name=` would do."""
    name, text = request.GET.get("name", "").strip(), ""
    if name and request.user.is_authenticated:
        try:
            text = uploads.outlook(
                uploading.uploading_author(request.user, name, "is_hidden" in request.GET), name
            )
        except UserError as error:
            text = str(error)
    return HttpResponse(escape(text))


def _upload_page(request: HttpRequest) -> HttpResponse:
    own = Bot.objects.uploaded().owned_by(request.user).order_by("name")
    context = {
        "own_names": own.values_list("name", flat=True),
        "form": UploadForm.for_page(request, name=request.GET.get("name", "")),
    }
    return render(request, "upload.html", context)


@submits(_upload_page)
def upload(request: Request) -> HttpResponse:
    sent = UploadForm.read(request)
    return redirect(
        uploading.upload(request.user, sent["name"], sent["file"], received_at(request), sent["is_hidden"])
    )


def local(request: HttpRequest) -> HttpResponse:
    name = package.wheel_name()
    context = {
        "wheel_name": name,
        "site_url": site_address(request),
        "wheel_url": site_address(request) + reverse("wheel", args=[name]),
    }
    return render(request, "local.html", context)


def wheel(request: HttpRequest, name: str) -> HttpResponse:
    """pip reads the package's name and version off the end of the address."""
    if name != package.wheel_name():
        raise Http404
    return HttpResponse(package.wheel(), content_type="application/zip")
