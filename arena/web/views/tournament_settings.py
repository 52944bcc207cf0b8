"""These pages set a tournament up, and change its settings."""

import re
from functools import cache, partial
from zoneinfo import available_timezones

from django.db.models import F, Q
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from arena.course import cloning
from arena.services import access
from arena.services.access import Request
from arena.services.formats import reference_bots
from arena.web import choices
from arena.web.forms.base import about
from arena.web.forms.fields import hint
from arena.web.forms.tournament_settings import (
    EditForm,
    RegradeForm,
    SettingsForm,
    as_typed,
    initial_settings,
)
from arena.web.repeats.middleware import changed_nothing
from arena.web.views.common import done, submits
from bots.errors import UserError
from bots.site.models import Version
from bots.site.versions import versions_by_id
from engines.protocol import GameInfo
from tournaments.formats import CONTESTS
from tournaments.ratings.anchors import pools_of
from tournaments.ratings.built_on import ratings_to_beat
from tournaments.site.contests import editing, regrading, seeding, setup
from tournaments.site.contests.forecast import forecast

_SOURCES_OFFERED = 100


@cache
def _zones() -> list[str]:
    return sorted(available_timezones())


def _form_context(game: GameInfo, form: SettingsForm) -> dict[str, object]:
    return {
        "game": game,
        "form": form,
        "kind": form.format_type.kind,
        "is_rated": form.format_type.is_rated,
        "sources": seeding.sources(game)[:_SOURCES_OFFERED],
        "references": cache(partial(_references, game, form)),
        "table_ratings": sorted(pools_of(game)[0].tables.items(), key=lambda table: table[1] or 0),
        "zones": _zones(),
        "house_labels": list(ratings_to_beat(game)),
    }


def _references(game: GameInfo, form: SettingsForm) -> list[Version]:
    """Returns the staff's and the house's versions, weakest first, with any older one that the form names."""
    bots = reference_bots().filter(game=game.name, is_listed=True, is_retired=False)
    named = [*(form["against"].value() or ()), *(row[1] for row in form.milestone_rows)]
    wanted = Q(pk__in=bots.values("active")) | Q(
        pk__in=[pk for pk in named if re.fullmatch(r"[0-9]{1,18}", pk)]
    )
    versions = Version.objects.filter(wanted).select_related("bot__author", "rating").defer("log", "detail")
    return list(versions.order_by(F("rating__rating").asc(nulls_last=True), "pk"))


def _form_page(request: Request, game_name: str) -> HttpResponse:
    """`?like=` fills the form in from an earlier tournament, and `?seeds=` names the source of the seeds."""
    game, like = access.game_or_404(game_name), hint(request.GET, "like")
    earlier = access.visible_tournament(request.user, like) if like else None
    initial = initial_settings(game, request.GET.get("kind", ""), earlier, hint(request.GET, "seeds"))
    proposed = versions_by_id(list(map(int, initial["entrants"])))
    if request.POST:  # The estimate's buttons redraw the form with what was typed, and refuse nothing.
        initial |= SettingsForm(request.POST, game=game).typed
    form = SettingsForm.for_page(request, game, **initial)
    if not (request.POST or like):
        form.fields["time_zone"].widget.attrs["data-local-zone"] = True
    context = _form_context(game, form) | {
        "cloned": earlier if earlier and earlier.is_assignment else None,
        "left_out_of_clone": earlier and earlier.is_contest and setup.left_out_of_clone(earlier),
        "kinds": {kind: one.tab for kind, one in CONTESTS.items() if one.suits(game)},
        "offered": list(
            dict.fromkeys([*choices.rivals(request.user, game.name, setup.MOST_ENTRANTS), *proposed.values()])
        ),
        "entered": set(form["entrants"].value()),
        "pinned": set(form["pinned"].value() or ()),
    }
    return render(
        request, f"formats/{form.format_type.kind}/form.html", context | {"frame": "tournaments/new.html"}
    )


@submits(_form_page)
def create(request: Request, game_name: str) -> HttpResponse:
    game = access.game_or_404(game_name)
    if "redraw" in request.POST:
        return changed_nothing(_form_page(request, game_name))
    form = SettingsForm.valid(request, game=game)
    settings, like = form.settings(), hint(request.GET, "like")
    with about("entrants"):
        if like and form.cleaned_data["keeps_submissions"]:
            return redirect(cloning.clone(request.user, access.contest_or_404(request.user, like), settings))
        return redirect(setup.create(request.user, settings))


@submits(lambda request, game_name: redirect("new-tournament", game_name))
def estimate(request: Request, game_name: str) -> HttpResponse:
    """A form is often wrong while it is being typed, so a refusal is shown as an ordinary answer."""
    game = access.game_or_404(game_name)
    context: dict[str, object]
    try:
        form = SettingsForm.valid(request, game=game, initial={"name": "Unnamed"})  # No name is sent.
        settings = form.settings()
        context = {
            "forecast": forecast(settings, form.cleaned_data["expected"] or 0, form.cleaned_data["hours"]),
            "game": game,
            "proposed": form.proposed_tables(),
            "later": setup.unsaved(settings) if settings.deadline or settings.starts_at else None,
        }
    except UserError as error:
        context = {"error": error}
    return render(request, "tournaments/estimate.html", context)


def _edit_page(request: Request, pk: int) -> HttpResponse:
    tournament = access.contest_or_404(request.user, pk)
    game = tournament.format.game
    form = EditForm.for_page(request, game, **as_typed(editing.present_settings(tournament)))
    has_settings = game.is_installed and not (tournament.started_at or tournament.is_over)
    context = _form_context(game, form) if has_settings else {"form": form}
    context |= {"tournament": tournament, "has_settings": has_settings, "frame": "tournaments/edit.html"}
    return render(request, f"formats/{tournament.kind}/form.html", context)


@submits(_edit_page)
def edit(request: Request, pk: int) -> HttpResponse:
    tournament = access.contest_or_404(request.user, pk)
    shown = as_typed(editing.present_settings(tournament))
    changes = EditForm.read(request, game=tournament.format.game, initial=shown)
    # The changes are applied to the settings that the tournament has once it is locked.
    settings = partial(EditForm.apply, request.POST) if "kind" in request.POST else None
    editing.edit(tournament, request.user, changes.get("name"), changes.get("description"), settings)
    return done(request, "The change is saved.", tournament)


def _regrade_page(request: Request, pk: int) -> HttpResponse:
    tournament = access.contest_or_404(request.user, pk)
    if not (tournament.is_assignment and tournament.started_at):
        raise Http404("Only an assignment that has started can be graded again.")
    game = access.game_or_404(tournament.game)
    form = RegradeForm.for_page(request, game, **as_typed(editing.present_settings(tournament)))
    return render(request, "assignments/regrade.html", _form_context(game, form) | {"tournament": tournament})


@submits(_regrade_page)
def regrade(request: Request, pk: int) -> HttpResponse:
    tournament = access.contest_or_404(request.user, pk)
    RegradeForm.read(
        request, game=tournament.format.game, initial=as_typed(editing.present_settings(tournament))
    )
    with about("milestones"):
        regrading.regrade(tournament, request.user, partial(RegradeForm.apply_to_format, request.POST))
    return done(
        request,
        "The assignment is being graded again. The grades are final when its games have finished.",
        tournament,
    )
