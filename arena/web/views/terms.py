"""The form that sets a tournament up."""

from datetime import datetime
from functools import cache
from zoneinfo import available_timezones

from django.conf import settings
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from arena.accounts import access
from arena.accounts.access import Request, Role, requires
from arena.web import choices
from arena.web.views.common import hint, number, submits
from bots.errors import UserError
from bots.site.models import Version
from bots.site.versions import house_versions
from engines.registry import find_game
from tournaments.formats import round_robin
from tournaments.formats.round_robin import RoundRobin
from tournaments.site.organising import setup
from tournaments.site.rated import standard_clock

_CROSS_PLAY = {"yes": True, "no": False}


@cache
def _zones() -> list[str]:
    return sorted(available_timezones())


def _moment(fields: QueryDict, name: str) -> datetime | None:
    if not (text := fields.get(name, "").strip()):
        return None
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise UserError(f"{text[:40]!r} is not a date and time. Write it like 2030-05-31 18:00.") from None


def _numbers(fields: QueryDict, name: str) -> list[int]:
    texts = fields.getlist(name)
    if not all(text.isascii() and text.isdecimal() and len(text) < 19 for text in texts):
        raise UserError("The form was garbled. Choose the entrants and the tables again.")
    return list(map(int, texts))


def _read_terms(fields: QueryDict, game: str) -> setup.Terms:

    wanted = _numbers(fields, "entrants")
    found = Version.objects.filter(bot__is_draft=False).select_related("bot__author").in_bulk(wanted)
    if len(found) < len(set(wanted)):
        raise UserError("One of those entrants does not exist. Choose them again.")
    return setup.Terms(
        name=fields.get("name", ""),
        entrants=[found[pk] for pk in wanted],
        deadline=_moment(fields, "deadline"),
        entries_per_author=number(fields, "entries_per_author") or 0,
        starts_at=_moment(fields, "starts_at"),
        time_zone=fields.get("time_zone", "").strip() or "UTC",
        clock=fields.get("clock", ""),
        format=RoundRobin(
            game=find_game(game),
            rounds=number(fields, "rounds") or 0,
            openings="no_openings" not in fields,
            table_sizes=_numbers(fields, "table_sizes"),
            variant=fields.get("variant", ""),
            cross_play=_CROSS_PLAY.get(fields.get("cross_play", "")),
        ),
    )


def _as_fields(terms: setup.Terms) -> QueryDict:
    fields = QueryDict(mutable=True)
    for name in ("name", "entries_per_author", "time_zone", "rounds", "clock", "variant"):
        fields[name] = str((vars(terms) | vars(terms.format))[name])
    fields.setlist("entrants", [str(version.pk) for version in terms.entrants])
    fields.setlist("table_sizes", list(map(str, getattr(terms.format, "table_sizes", ()))))
    fields["cross_play"] = {True: "yes", False: "no", None: ""}[getattr(terms.format, "cross_play", None)]
    if not terms.format.openings:
        fields["no_openings"] = "on"
    return fields


def _form_page(request: Request, game: str) -> HttpResponse:
    """`?like=` fills it in from an earlier tournament."""
    rules = access.game_or_404(game)
    if like := hint(request.GET, "like"):
        start = setup.terms_of(access.visible_tournament(request.user, like))
    else:
        start = setup.Terms(
            name="",
            format=RoundRobin(game=rules),
            entrants=[version for version in house_versions(rules.name) if version.bot.name == rules.anchor],
            time_zone=settings.TIME_ZONE,
            clock=standard_clock(),
        )
    fields = request.POST or _as_fields(start)
    offered = choices.rivals(request.user, rules.name, setup.MOST_ENTRANTS)
    context = {
        "game": rules,
        "fields": fields,
        "is_fresh": not (request.POST or like),
        "offered": list(dict.fromkeys([*offered, *start.entrants])),
        "entered": set(fields.getlist("entrants")),
        "sizes": fields.getlist("table_sizes") or list(map(str, rules.table_sizes)),
        "zones": _zones(),
        "deals_per_round": round_robin.DEALS_PER_ROUND,
        "largest_cross_play_field": round_robin.LARGEST_CROSS_PLAY_FIELD,
    }
    return render(request, "tournaments/new.html", context)


@requires(Role.ORGANISER)
@submits(_form_page)
def create(request: Request, game: str) -> HttpResponse:
    return redirect(setup.create(request.user, _read_terms(request.POST, access.game_or_404(game).name)))


@requires(Role.ORGANISER)
@require_POST
def estimate(request: Request, game: str) -> HttpResponse:
    """A form is often wrong while it is being typed, so what is wrong is the answer here and no error."""
    context: dict[str, object]
    try:
        terms = _read_terms(request.POST, access.game_or_404(game).name)
        expected = min(number(request.POST, "expected") or 0, setup.MOST_ENTRANTS) if terms.deadline else 0
        count, seconds = setup.estimate(terms, expected)
        context = {"count": count, "seconds": seconds, "field": len(terms.entrants) + expected}
    except UserError as refusal:
        context = {"refusal": refusal}
    return render(request, "tournaments/estimate.html", context)
