"""Writing a bot: the editor, uploads, and the package to work with locally."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from arena.accounts import access, actions
from arena.accounts.access import Request, Role, requires
from arena.api.errors import refused
from arena.operations import package
from arena.web import choices
from arena.web.views.common import hint, number, submits
from arena.web.views.matches import match_context
from bots.errors import UserError
from bots.site.models import Bot
from bots.site.versions import find_version
from bots.starter import starter_source
from engines.registry import all_games


def begin(request: HttpRequest) -> HttpResponse:
    return redirect("editor", next(iter(all_games())))


def _editor_page(request: HttpRequest, game: str) -> HttpResponse:
    """It begins from the starter, or from the one-file version named by `?version=`."""
    rules = access.game_or_404(game)
    base = (
        access.readable_version(request.user, hint(request.GET, "version"))
        if "version" in request.GET
        else None
    )
    files = base.bundle.unpack().sources() if base else {"": starter_source(rules.name)}
    if len(files) != 1:
        raise Http404
    (original,) = files.values()
    context = {
        "game": rules,
        "base": base,
        "original": original,
        "source": request.POST.get("source", original),
        "name": request.POST.get("name", base.bot.name if base and not base.bot.is_draft else ""),
        "rivals": choices.rivals(request.user, rules.name),
    }
    return render(request, [f"write/{rules.name}.html", "editor.html"], context)


@submits(_editor_page)
def editor(request: HttpRequest, game: str) -> HttpResponse:
    if not request.user.is_authenticated:
        raise UserError("Log in to submit a bot. This browser keeps your draft meanwhile.")
    name, source = request.POST.get("name", ""), request.POST.get("source", "")
    return redirect(actions.submit_source(request.user, name, source))


@require_POST
def test_draft(request: HttpRequest, game: str) -> HttpResponse:
    """A fragment. A redirect to the log-in page would be shown inside the editor's, so it refuses instead."""
    rules = access.game_or_404(game)
    try:
        if not request.user.is_authenticated:
            raise UserError("Log in to test a bot. This browser keeps your draft meanwhile.")
        other = find_version(wanted, rules.name) if (wanted := request.POST.get("other")) else None
        source, players = request.POST.get("source", ""), number(request.POST, "players")
        match = actions.test_source(request.user, rules, source, other, players)
    except UserError as refusal:
        return refused(render(request, "parts/test.html", {"refusal": refusal}), refusal)
    return test_result(request, match.pk)


def test_result(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "parts/test.html", match_context(request, access.visible_match(request.user, pk)))


def _upload_page(request: HttpRequest) -> HttpResponse:
    own = Bot.objects.public().owned_by(request.user).order_by("name")
    context = {
        "own_names": own.values_list("name", flat=True),
        "name": request.POST.get("name", request.GET.get("name", "")),
    }
    return render(request, "upload.html", context)


@requires(Role.MEMBER)
@submits(_upload_page)
def upload(request: Request) -> HttpResponse:
    if (file := request.FILES.get("file")) is None:
        raise UserError("Choose a .py file or a zip to upload.")
    return redirect(actions.upload(request.user, request.POST.get("name", ""), file))


def local(request: HttpRequest) -> HttpResponse:
    name = package.wheel_name()
    context = {
        "wheel_name": name,
        "wheel_url": request.build_absolute_uri(reverse("wheel", args=[name])),
        "site_url": request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, "local.html", context)


def wheel(request: HttpRequest, name: str) -> HttpResponse:
    """pip reads the package's name and version off the end of the address."""
    if name != package.wheel_name():
        raise Http404
    return HttpResponse(package.wheel(), content_type="application/zip")
