"""The log-in page tells a visitor why they need an account for the page that they wanted."""

from django.http import HttpRequest
from django.urls import is_valid_path

from arena.accounts.models import Policy

_PLAY = "You need an account to play against the bots, so that the site can keep your games."
_TEST = "You need an account to test and compare bots."
_STAFF = "That page is for organisers and their assistants."
_OWNER = "Only a bot's owner can see why it loses."
# The key is the name of the route, or else the first part of the address.
_REASONS = {
    "play": _PLAY,
    "tables": "A game against the bots is private to the account that plays it.",
    "upload": "You need an account to upload a bot.",
    "editor": "You need an account to test and submit a bot. Your code comes back when you have logged in.",
    **dict.fromkeys(("play-on", "test-version", "compare", "series", "practise"), _TEST),
    **dict.fromkeys(("mistakes", "analyse-losses", "positions"), _OWNER),
    "bot-tests": "A bot's test games are private to its owner.",
    **dict.fromkeys(("enter", "withdraw"), "You need an account to enter or withdraw a bot."),
    **dict.fromkeys(("team", "teams"), "Your team's page is for its members."),
    "confirm-address": "To confirm your e-mail address, log in to the account that the mail names.",
    "account": "Your account's page is for you alone.",
    **dict.fromkeys(
        ("organise", "new-tournament", "edit-tournament", "marks-page", "extensions", "copying", "show"),
        _STAFF,
    ),
}


def why_log_in(request: HttpRequest) -> str:
    """The reason is empty if the visitor was not on the way to another page."""
    wanted = request.GET.get("next", "").partition("#")[0].partition("?")[0]
    if request.user.is_authenticated or not (route := is_valid_path(wanted)):
        return ""
    reason = _REASONS.get(getattr(route, "url_name", "")) or _REASONS.get(wanted.split("/")[1])
    if not reason and Policy.current().is_private:
        reason = "This site is private, so you need an account to see its pages."
    return f"{reason or ''} Afterwards, the site opens the page that you wanted.".strip()
