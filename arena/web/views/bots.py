"""These pages show and change bots and their versions."""

from django.contrib import messages
from django.db.models.functions import Lower
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.html import format_html

from arena.course.eligibility import eligibility_of
from arena.operations.receipts import received_at
from arena.services import access, actions, downloads
from arena.services.access import Request
from arena.web import choices, sources
from arena.web.charts import rating_chart, up_to_date
from arena.web.editor_addresses import editor_address
from arena.web.forms.accounts import FindForm
from arena.web.forms.base import about
from arena.web.forms.bots import BotSettingsForm, ComparisonForm, SeriesForm, TryOutForm
from arena.web.forms.fields import hint
from arena.web.live import stamp_from, stamp_seen
from arena.web.views.common import done, page_of, submits
from bots.site.models import Bot, Version
from bots.site.searching import holding
from bots.site.uploads import check_message
from bots.site.versions import game_played_by
from engines.registry import all_games, find_game
from tournaments.formats.series import Series
from tournaments.modes import mode_of
from tournaments.ratings import matchmaking
from tournaments.site.contests import entries, references
from tournaments.site.games import losses, records, search
from tournaments.site.ladder import membership
from tournaments.site.models import Rating, RatingPoint, known_game
from tournaments.site.queue.waiting import queue_status_for

_CHART_POINTS = 300
_VERSIONS_PER_PAGE = 15
_RECENT_MATCHES = 8
_OPPONENTS = 20


def bot_list(request: HttpRequest) -> HttpResponse:
    bots = access.visible_bots(request.user).filter(is_listed=True)
    bots = bots.select_related("author", "active__rating").defer("active__log", "active__detail")
    find = FindForm(request.GET)
    is_mine = "mine" in request.GET and request.user.is_authenticated
    if is_mine:
        bots = bots.owned_by(request.user)
    elif wanted := find.wanted:
        bots = bots.filter(holding(wanted, "name", "author__name"))
    page = page_of(request, bots.order_by("is_retired", Lower("name"), "pk"))
    return render(request, "bots/list.html", {"page": page, "is_mine": is_mine, "find": find})


def _record(request: HttpRequest, version: Version) -> dict[str, object]:
    at_tables = records.records_by_table(version)
    opponents = records.records_by_opponent(version, _OPPONENTS + 1)
    return {
        "version": version,
        "earlier": _earlier(version),
        "may_ask_why": access.sees_secrets(request.user, version.bot) and not losses.obstacle(version),
        "lowest_share": matchmaking.LOWEST_SHARE,
        "table_records": at_tables,
        "games_at_tables": sum(record.self_play.games + record.with_strangers.games for record in at_tables),
        "is_on_ladder": Bot.objects.on_ladder().filter(active=version).exists,
        "overall": records.overall_record(version),
        "opponents": opponents[:_OPPONENTS],
        "has_more_opponents": len(opponents) > _OPPONENTS,
        "faults": records.faults_by_kind(version),
        "recent": search.Search(bot=version.bot_id, version=version.pk).page(0, _RECENT_MATCHES),
    }


def _ratings(shown: int | None, **which: object) -> dict[str, object]:
    """Reads the ratings once, so that the figures, the list of versions and the chart all agree."""
    found = Rating.objects.filter(**which).select_related("version__with_strangers")
    ratings = {rating.pk: rating for rating in found.defer("version__log", "version__detail")}
    history = list(RatingPoint.objects.filter(**which).order_by("-pk")[:_CHART_POINTS])[::-1]
    points = up_to_date(history, ratings)
    numbers = {pk: rating.version.number for pk, rating in ratings.items()}
    return {"ratings": ratings, "rating": ratings.get(shown), "chart": rating_chart(points, numbers)}


def _about(request: HttpRequest, bot: Bot) -> dict[str, object]:
    return {
        "bot": bot,
        "game": known_game(bot.game) if bot.game else None,
        "sees_source": access.sees_source(request.user, bot),
        "sees_secrets": access.sees_secrets(request.user, bot),
        "is_own": bot.author.includes(request.user),
        "may_change": access.may_change(request.user, bot)
        and not (bot.is_house or bot.is_draft or bot.is_erased),
    }


def _earlier(version: Version) -> list[Version]:
    ready = version.bot.versions.filter(status=Version.Status.READY, number__lt=version.number)
    return list(ready.defer("log", "detail").order_by("-number")[:_VERSIONS_PER_PAGE])


def bot_page(request: HttpRequest, pk: int) -> HttpResponse:
    bot = access.visible_bot(request.user, pk)
    versions = bot.versions.select_related("sent_by").defer("log", "detail").order_by("-number")
    context = (
        _about(request, bot)
        | _ratings(bot.active_id, version__bot=bot)
        | {
            "page": page_of(request, versions, _VERSIONS_PER_PAGE),
            "form": BotSettingsForm.for_page(request, name=bot.name, summary=bot.summary),
        }
    )
    context["may_be_deleted"] = context["may_change"] and not records.has_played_in_public(bot)
    if bot.active:
        bot.active.bot = bot
        context |= _record(request, bot.active)
    if context["sees_secrets"]:
        context["ladder_note"] = membership.standing_of(bot)
    return render(request, "bots/bot.html", context)


@submits(bot_page)
def change_bot(request: Request, pk: int) -> HttpResponse:
    bot = access.own_bot(request.user, pk)
    actions.change_bot(request.user, bot, **BotSettingsForm.read(request))
    messages.success(request, "The change is saved.")
    for tournament in entries.still_to_play(bot) if bot.is_retired else ():
        link = format_html('<a href="{}">Withdraw it there</a>', tournament.get_absolute_url())
        advice = link if tournament.takes_entries else "Ask an organiser"
        text = format_html("{} is still entered in {}. {} if it should not play.", bot, tournament, advice)
        messages.warning(request, text)
    return redirect(bot)


@submits(bot_page)
def reveal(request: Request, pk: int) -> HttpResponse:
    bot = access.visible_bot(request.user, pk)
    references.reveal(bot, request.user)
    return done(request, f"{bot} is revealed. Students can play it, and replay their games with it.", bot)


def version_page(request: HttpRequest, pk: int) -> HttpResponse:
    version = access.visible_version(request.user, pk)
    queue_status = queue_status_for(version=version) if version.status == Version.Status.PENDING else None
    if (stamp := stamp_from(version.status, queue_status)) == stamp_seen(request):
        return HttpResponse(status=204)
    context = (
        _about(request, version.bot)
        | _ratings(version.pk, version=version)
        | {
            "version": version,
            "check_message": check_message(version),
            "queue_status": queue_status,
            "stamp": stamp,
        }
    )
    if version.status == Version.Status.READY:
        context |= _record(request, version)
        game = all_games().get(version.bot.game)
        if game and request.user.is_authenticated and not version.is_erased:
            context["rivals"] = choices.rivals(request.user, game.name)
            context["form"] = TryOutForm.for_page(request, game)
            context["tests_alone"] = mode_of(game).usual_other(game) is None
            if mode_of(game).has_series:
                context["series_form"] = SeriesForm.for_page(request, game, target=Series.target)
    if context["sees_secrets"]:
        context["is_own"] = version.bot.author.includes(request.user)
        context["eligibilities"] = eligibility_of(version, request.user)
        if version.pk == version.bot.active_id and not version.bot.has_ladder_place:
            context["ladder_note"] = membership.standing_of(version.bot)
    if context["sees_source"]:
        context["listings"] = listings = sources.listings(version)
        context["editor_url"] = editor_address(version, listings.editable)
    return render(request, "bots/version.html", context)


def source_zip(request: HttpRequest, pk: int) -> FileResponse:
    return downloads.version_source(access.readable_version(request.user, pk))


def diff(request: HttpRequest, pk: int) -> HttpResponse:
    """Compares the version with the one numbered `?from=`, or else with the one before it."""
    new = access.readable_version(request.user, pk)
    old = new.bot.versions.filter(number=hint(request.GET, "from") or new.number - 1).first()
    if old is None:
        raise Http404
    context = {
        "new": new,
        "old": old,
        "listings": None if old.is_erased else sources.changes(old, new),
        "last_number": new.bot.versions.count(),
        "passed": old.status != Version.Status.READY and next(iter(_earlier(new)), None),
    }
    return render(request, "bots/diff.html", context)


@submits(version_page)
def activate(request: Request, pk: int) -> HttpResponse:
    version = access.own_version(request.user, pk)
    membership.activate(version, request.user, received_at(request))
    return done(request, f"Version {version.number} is now the active version.", version.bot)


@submits(version_page)
def test_version(request: Request, pk: int) -> HttpResponse:
    version = access.own_version(request.user, pk)
    sent = TryOutForm.read(request, game=find_game(game_played_by(version)))
    with about("other"):
        match = actions.test_version(request.user, version, sent["other"], sent["table"], sent["position"])
    return redirect(match)


@submits(version_page)
def compare(request: Request, pk: int) -> HttpResponse:
    version = access.own_version(request.user, pk)
    sent = ComparisonForm.read(request, game=find_game(game_played_by(version)))
    asked_at = timezone.now()
    with about("other"):
        comparison = actions.compare(request.user, version, sent["other"], gain=sent["gain"])
    if comparison.created_at < asked_at:
        messages.info(request, "Someone asked for this comparison before, so you see that comparison.")
    return redirect(comparison)


@submits(version_page)
def series(request: Request, pk: int) -> HttpResponse:
    version = access.visible_version(request.user, pk)
    if version.bot.is_draft:  # A draft must not appear on a public page.
        raise Http404
    sent = SeriesForm.read(request, game=find_game(game_played_by(version)))
    with about("other"):
        return redirect(actions.series(request.user, version, **sent))
