"""The form that sets a tournament up."""

from functools import cache
from zoneinfo import available_timezones

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from arena.accounts import access
from arena.accounts.access import Request, Role, requires
from arena.web import choices
from arena.web.forms.base import hint
from arena.web.forms.tournaments import EstimateForm, TermsForm, initial_terms
from arena.web.views.common import submits
from bots.errors import UserError
from bots.site.versions import versions_by_id
from tournaments.formats.shared_deals import DEALS_PER_ROUND
from tournaments.ratings.ruler import tracks_of
from tournaments.site.organising import setup


@cache
def _zones() -> list[str]:
    return sorted(available_timezones())


def _form_page(request: Request, game_name: str) -> HttpResponse:
    """`?like=` fills it in from an earlier tournament."""
    game, like = access.game_or_404(game_name), hint(request.GET, "like")
    initial = initial_terms(game, access.visible_tournament(request.user, like) if like else None)
    form = TermsForm.to_show(request, game, **initial)
    proposed = versions_by_id(list(map(int, initial["entrants"])))
    context = {
        "game": game,
        "form": form,
        "is_fresh": not (form.was_sent or like),
        "offered": list(
            dict.fromkeys([*choices.rivals(request.user, game.name, setup.MOST_ENTRANTS), *proposed.values()])
        ),
        "entered": set(form["entrants"].value()),
        "pinned": set(form["pinned"].value() or ()),
        "table_ratings": sorted(tracks_of(game)[0].tables.items(), key=lambda table: table[1] or 0),
        "zones": _zones(),
        "deals_per_round": DEALS_PER_ROUND,
    }
    return render(request, "tournaments/new.html", context)


@requires(Role.ORGANISER)
@submits(_form_page)
def create(request: Request, game_name: str) -> HttpResponse:
    game = access.game_or_404(game_name)
    return redirect(setup.create(request.user, TermsForm(request.POST, game=game).terms(game)))


@requires(Role.ORGANISER)
@require_POST
def estimate(request: Request, game_name: str) -> HttpResponse:
    """A form is often wrong while it is being typed, so what is wrong is the answer here and no error."""
    game = access.game_or_404(game_name)
    context: dict[str, object]
    try:
        form = EstimateForm(request.POST, game=game)
        terms = form.terms(game)
        expected = max(0, min(form.checked()["expected"] or 0, setup.MOST_ENTRANTS)) if terms.deadline else 0
        count, seconds = setup.estimate(terms, expected)
        context = {"count": count, "seconds": seconds, "field": len(terms.field) + expected}
        context |= {"game": game, "proposed": form.proposed_tables(game)}
    except UserError as error:
        context = {"error": error}
    return render(request, "tournaments/estimate.html", context)
