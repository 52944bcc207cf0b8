"""A match as the JSON that the API and the downloads both give, and the command that repeats a decision."""

from collections.abc import Sequence

from django.http import HttpRequest

from arena.operations.address import site_address
from arena.services import access
from arena.services.access import Viewer
from tournaments.play.replays import Json
from tournaments.site.games.losses import OwnMistake
from tournaments.site.models import Match
from tournaments.site.queue.waiting import queue_status_for


def matches_json(viewer: Viewer, matches: Sequence[Match], with_logs: bool = True) -> list[Json]:
    """Returns the members of `MatchOut` for each match. Downloads write these documents unchanged."""
    reports = access.visible_reports(viewer, matches, with_logs)
    return [
        {
            "id": match.pk,
            "status": match.status,
            "game": match.game,
            "kind": match.kind,
            "tournament": match.tournament_id,
            "versions": match.seat_ids,
            "labels": [str(version) for version in match.versions],
            "lineup": match.lineup,
            "variant": match.variant,
            "deal": match.deal,
            "rated": match.is_rated and match.has_present_rules,
            "void": match.is_void,
            "finished_at": match.finished_at and match.finished_at.isoformat(),
            "rules_version": match.rules_version,
            **(reports[match.pk].as_json() if match.pk in reports else _unplayed_json(match)),
        }
        for match in matches
    ]


def _unplayed_json(match: Match) -> Json:
    return {
        "seats": [str(version.bot) for version in match.versions],
        "actions": [],
        **dict.fromkeys(match.mode.json_members),
        "fault": None,
        "logs": [""] * match.players,
    }


def match_json(viewer: Viewer, match: Match, with_logs: bool = True) -> Json:
    queue_status = None if match.status == Match.Status.FINISHED else queue_status_for(match=match)
    return matches_json(viewer, [match], with_logs)[0] | {"queue": queue_status}


def debug_command(request: HttpRequest, own: OwnMistake, counts_from_one: bool = False) -> str:
    """Returns the command that repeats a mistake. Pages number actions from 1, and the API from 0."""
    bot = own.match.versions[own.mistake.seat].bot
    address = site_address(request) + own.match.get_absolute_url()
    which = f"--action {own.mistake.index + 1}" if counts_from_one else f"--at {own.mistake.index}"
    return f"arena debug {address} {bot if bot.is_house else 'mine.py'} {which}"
