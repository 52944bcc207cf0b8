"""The site's templates use these tags and filters."""

import logging
import math
from collections.abc import Sequence
from copy import copy
from datetime import datetime
from functools import cache
from pathlib import Path
from random import Random

from django import template
from django.template.defaultfilters import linebreaksbr, pluralize
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html, format_html_join, json_script
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from arena.viewer.parts import page_part, static_folder
from arena.viewer.playback import frame_showing
from arena.web.charts import Axis
from arena.web.forms.base import sent_form
from bots.faults import kind_in_words
from bots.limits import Clock, describe_size
from bots.site.models import Author, Version
from bots.words import counted
from engines.protocol import Game, GameInfo, State, Table, score_text
from engines.registry import all_games
from tournaments.modes import mode_of, rivals_to_try
from tournaments.modes.rows import Row
from tournaments.modes.wording import quoted, told
from tournaments.play.results import points_text
from tournaments.play.table_names import limit_title, table_code, table_title
from tournaments.ratings import CENTRE, chance_text
from tournaments.ratings.built_on import rank_rule
from tournaments.site.contests.verdicts import verdict_of
from tournaments.site.games.retries import Moment
from tournaments.site.models import Match, Rating, StrangerRating, known_game
from tournaments.times import time_text

register = template.Library()
register.filter("size", describe_size)
register.filter("points", points_text)
register.filter("chance", chance_text)
register.filter("score_text", lambda score: score_text(score).replace("-", "\N{MINUS SIGN}"))
register.filter(rivals_to_try)
register.filter(table_code)
register.filter(table_title)
register.filter(verdict_of)
register.filter(rank_rule)
register.filter("action_in_words", quoted)
register.filter("error_in_words", kind_in_words)
register.filter("unit_for", GameInfo.unit_for)
register.filter("includes", Author.includes)
register.filter("at", lambda mapping, key: mapping.get(key))
register.filter("zip", lambda first, second: zip(first, second, strict=True))

_MARKDOWN = MarkdownIt("js-default").disable("image")
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


@register.simple_block_tag(takes_context=True)
def below_refusal(context: template.Context, content: str) -> str:
    """Puts a notice above a page whose form has errors. It spells out those whose field the page lacks."""
    form = sent_form(context.get("request"))
    if not (form and form.errors):
        return content
    marked = [name for name in form.errors if f'id="{name}-error"' in content]
    lines = form.error_lines(name for name in form.errors if name not in marked)
    if marked:
        lines.append(f"The form was not accepted. Correct the marked field{pluralize(marked)} below.")
    return format_html(
        '<p data-stays class="notice error" role="alert">{}</p>{}', linebreaksbr("\n".join(lines)), content
    )


@cache
def _static_url(game: str, name: str) -> str:
    return static(f"arena/{static_folder(game)}/{name}") if page_part(game, f"static/{name}") else ""


@register.simple_tag
def board_url(game: str) -> str:
    """The address is empty for a game that has no drawing."""
    return _static_url(game, "board.js")


@register.simple_tag
def board_styles() -> SafeString:
    urls = filter(None, dict.fromkeys(_static_url(game, "board.css") for game in all_games()))
    return format_html_join(
        "", '<link rel="stylesheet" href="{}">', ([url] for url in (static("arena/boards.css"), *urls))
    )


@register.simple_tag(takes_context=True)
def game_part(context: template.Context, path: Path) -> str:
    """Renders a template that a game brings. A mistake in it must not close the page around it."""
    try:
        return template.Template(path.read_text(encoding="utf-8")).render(copy(context))
    except Exception as error:
        logging.getLogger(__name__).exception("%s cannot be shown", path)
        user = context.get("user")
        cause = f"{type(error).__name__}: {error}" if user and user.is_staff else "Tell an organiser."
        notice = '<p class="notice error">The game\'s file {} has a mistake, so it cannot be shown. {}</p>'
        return format_html(notice, path.name, cause)


@register.simple_tag
def diagram(game: Game[State], position: str = "", action: str = "", players: int = 0) -> SafeString:
    """Draws what everyone may know of the position. An action is played first, and marked.

    Without a position it draws a new deal, as in `{% diagram game players=3 %}`.
    """
    state = game.parse(position) if position else game.setup(Random(1), players or min(game.table_sizes), "")
    players = players or (game.players_in(state) if position else min(game.table_sizes))
    last = None
    if action:
        last = {"action": action, "seat": state.player, "picture": game.picture(game.view(state))}
        state = state.apply(state.action(action))
    seats = [{"name": "", "side": game.seat_name(seat)} for seat in range(players)]
    shown = json_script(
        {"frame": frame_showing(game, state, game.view(state)), "scene": {"seats": seats, "last": last}}
    )
    element = '<game-diagram data-game="{}" data-board="{}">{}</game-diagram>'
    return format_html(element, game.name, board_url(game.name), shown)


@register.inclusion_tag("parts/interval.html")
def interval(
    axis: Axis, low: float, value: float, high: float, is_provisional: bool = False
) -> dict[str, object]:
    """The bar is only decoration, so the figures belong beside it."""
    return {
        "low": axis.percent(low),
        "value": axis.percent(value),
        "high": axis.percent(high),
        "mark": None if axis.mark is None else axis.percent(axis.mark),
        "is_provisional": is_provisional,
    }


@register.filter
def origin(version: Version | None) -> str:
    """Returns the label that follows the name of a version that is built on a house bot."""
    if not (version and version.built_on):
        return ""
    return format_html(' <span class="badge origin">built on {}</span>', version.built_on)


@register.simple_tag
def axis_around_zero(*ends: float, margin: float = 1, least: float = 0, most: float = math.inf) -> Axis:
    reach = max(least, min(most, margin * max(map(abs, ends))))
    return Axis(-reach, reach, 0)


@register.simple_tag
def axis_of(rows: Sequence[Row]) -> Axis:
    return Axis.around([(row.low, row.high) for row in rows], CENTRE)


@register.filter
def says(game: GameInfo, key: str) -> str:
    """Gives the phrase that the game's mode has for this key."""
    return mode_of(game).say(key, game)


@register.filter
def difficulties(game: GameInfo) -> list[Table]:
    return mode_of(game).difficulties(game.tables)


@register.filter
def has_many_rivals(game: GameInfo) -> bool:
    return mode_of(game).has_many_rivals


@register.filter
def game_title(name: str) -> str:
    return name and known_game(name).title


@register.filter
def limit_choice(game: GameInfo, table: Table) -> str:
    """Words a choice in a menu, as in "2 stacks (hard)"."""
    variant = (table.variant or "standard") if table.variant in ("", *game.variants) else "extra hard"
    return f"{limit_title(game, table)} ({variant})" if table in game.limits else variant


@register.filter
def variant_title(match: Match) -> str:
    """The title is empty for the standard game."""
    return match.variant and limit_title(known_game(match.game), match.table)


@register.filter
def score(match: Match) -> str:
    outcome = match.outcome
    if outcome is None:
        return "could not be played" if match.status == Match.Status.ERROR else "waiting"
    return match.mode.score_text(known_game(match.game), outcome)


@register.filter
def span(rating: Rating | StrangerRating) -> str:
    return "fixed" if rating.is_anchor else f"{rating.low:.0f} to {rating.high:.0f}"


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def percent_tenths(share: float) -> str:
    """The share is rounded down, so that a score just short of a threshold never reads as the threshold."""
    return f"{math.floor(round(1000 * share, 6)) / 10:g}%"


@register.filter
def number(value: float) -> str:
    return f"{value:g}"


@register.filter
def signed(value: float) -> str:
    return f"{round(value):+}".replace("-", "\N{MINUS SIGN}") if round(value) else "0"


@register.filter
def per(total: float, count: int) -> float:
    return total / count if count else 0.0


@register.filter
def for_staff(author: Author) -> str:
    """Names a student by their real name and number, which only the staff may see."""
    student = getattr(author.user, "student", None)
    return f"{student.full_name} ({student.student_id})" if student else str(author)


@register.filter
def action_there(moment: Moment, action: str) -> str:
    return told(moment.game, moment.position, action) if moment.mistake else quoted(moment.game, action)


@register.filter
def clock_in_words(clock: Clock | str) -> str:
    """Words a clock, or its short form "5+0.05". Any other text is shown as it is."""
    try:
        return (clock if isinstance(clock, Clock) else Clock.parse(str(clock))).in_words
    except ValueError:
        return str(clock)


@register.filter
def duration(seconds: float) -> str:
    unit, length = next((pair for pair in _UNITS if seconds >= 1.5 * pair[1]), _UNITS[-1])
    return counted(max(1, round(seconds / length)), unit)


@register.filter
def time_needed(seconds: float) -> str:
    """Words a time for planning, as in "2 h 25 min". It is closer than `duration`, and never too short."""
    if seconds < 60:
        return f"{math.ceil(seconds)} s"
    hours, minutes = divmod(math.ceil(round(seconds / 60, 6)), 60)
    if hours >= 10:
        return f"{hours + bool(minutes):,} h"
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count)


@register.filter
def ago(moment: datetime) -> SafeString:
    seconds = (timezone.now() - moment).total_seconds()
    words = "just now" if seconds < 10 else f"{duration(seconds)} ago"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), zoned(moment), words)


@register.filter
def zoned(moment: datetime, zone: str = "") -> str:
    """A page names a zone only in a tournament's times, and shows any other time with `ago`."""
    return time_text(moment, zone or timezone.get_current_timezone_name())


@register.filter
def zoned_to_the_second(moment: datetime, zone: str) -> str:
    return time_text(moment, zone, with_seconds=True)


@register.filter
def markdown(text: str) -> SafeString:
    """Raw HTML stays text. An image becomes a link, since pages load nothing from another host."""
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # The page's security policy would refuse a table's alignment.
    return SafeString(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
