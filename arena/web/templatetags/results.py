"""This tag tells a match's result from one bot's side."""

from django import template
from django.utils.html import format_html

from arena.web.templatetags.pages import score
from tournaments.modes import mode_of
from tournaments.play.results import win_draw_loss
from tournaments.site.models import Match, Seat, known_game

register = template.Library()

_WORDS = {"win": "won", "draw": "drawn", "loss": "lost"}


@register.simple_tag
def result_for(match: Match, bot: int | None = None, version: int | str | None = None) -> str:
    """Says "won" or "lost", with that side's score first. With neither id given, it gives the score alone."""
    # As in the records, a bot with several seats has the result of its first. A test is the tested seat's.
    seats = sorted(match.seat_list, key=lambda seat: seat.role != Seat.Role.ENTRANT)
    own = [
        seat
        for seat in seats
        if (str(seat.version_id) == str(version) if version else seat.version.bot_id == bot)
    ]
    if not own or (outcome := match.outcome) is None:
        return format_html("<b>{}</b>", score(match))
    game = known_game(match.game)
    result = win_draw_loss(own[0].result.points, [seat.result.points for seat in seats])
    figures = mode_of(game).own_score_text(game, outcome, own[0].number)
    return format_html('<span class="badge {}">{}</span> <b>{}</b>', result, _WORDS[result], figures)
