"""The site's objects as JSON values, holding only what the viewer may see."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from arena.accounts import access
from arena.accounts.access import Viewer
from bots.faults import Fault, FaultKind
from bots.site.models import Bot, Version
from engines.protocol import CoopOutcome, DuelOutcome
from engines.registry import find_game
from tournaments.play.deals import seat_seeds
from tournaments.play.referee import SeatReport
from tournaments.play.reports import fault_json, game_json
from tournaments.play.results import outcome_json
from tournaments.site.history import exports
from tournaments.site.history.search import WITH_NAMES
from tournaments.site.jobs import queue
from tournaments.site.models import Job, Match, Rating, Recording, SeatLog, Table, Tournament
from tournaments.site.organising.standings import named, standings_of


def _place(job: Job | None) -> dict[str, Any] | None:
    place = queue.place_of(job)
    return asdict(place) if place else None


def bot_json(bot: Bot) -> dict[str, Any]:
    return {
        "id": bot.pk,
        "name": str(bot),
        "author": bot.author.name,
        "game": bot.game,
        "summary": bot.summary,
        "active_version": bot.active_id,
        "published": bot.is_published,
        "retired": bot.is_retired,
        "on_ladder": bot.has_ladder_place,
        "benched": bool(bot.benched_because),
    }


def version_json(viewer: Viewer, version: Version) -> dict[str, Any]:
    is_trusted = access.sees_secrets(viewer, version.bot)
    is_pending = version.status == Version.Status.PENDING
    return {
        "id": version.pk,
        **named(version),
        "number": version.number,
        "game": version.bot.game,
        "status": version.status,
        "message": f"{version.message}\n{version.detail}".strip() if is_trusted else version.message,
        "log": version.log if is_trusted else "",
        "active": version.bot.active_id == version.pk,
        "created_at": version.created_at.isoformat(),
        "queue": _place(Job.objects.filter(version=version).first()) if is_pending else None,
    }


def rating_json(row: Rating, rank: int) -> dict[str, Any]:
    figures = {"games": row.games, "rating": row.rating, "low": row.low, "high": row.high}
    return {"rank": rank, **named(row.version), **figures, "provisional": row.is_provisional}


def tournament_brief(tournament: Tournament) -> dict[str, Any]:
    fields = (
        "id kind name game status games_done games_total rounds clock openings variant cross_play target note"
    )
    times = ("deadline", "starts_at", "started_at", "finished_at")
    return {
        **{name: getattr(tournament, name) for name in fields.split()},
        **{name: (at := getattr(tournament, name)) and at.isoformat() for name in times},
        "players": tournament.table_sizes or list(tournament.format.game.table_sizes),
        "time_zone": tournament.time_zone,
        "entries_per_author": tournament.entries_per_author,
        "seconds_left": tournament.seconds_left,
    }


def tournament_json(tournament: Tournament) -> dict[str, Any]:
    entrants = [
        {
            "id": entry.pk,
            "name": str(entry.bot),
            "author": entry.bot.author.name,
            "bot": entry.bot_id,
            "version": entry.version_id,
            "disqualified": entry.is_disqualified,
            "reason": entry.reason,
        }
        for entry in tournament.entrants.select_related("bot__author")
    ]
    return {
        **tournament_brief(tournament),
        "entrants": entrants,
        "standings": standings_of(tournament),
        "games_set_aside": tournament.jobs.filter(state=Job.State.ASIDE).count(),
        **{key: tournament.summary.get(key) for key in ("tie_breaks", "cross", "verdict", "series")},
    }


def matches_json(viewer: Viewer, matches: Sequence[Match]) -> list[dict[str, Any]]:
    """In a fixed number of queries, given matches loaded with `WITH_NAMES`."""
    recordings = Recording.objects.defer("winnable").in_bulk([match.pk for match in matches])
    open_to_viewer = [m.pk for m in matches if any(access.sees_secrets(viewer, seat.bot) for seat in m.seats)]
    logs = {(log.match_id, log.seat): log for log in SeatLog.objects.filter(match__in=open_to_viewer)}
    return [_match_json(viewer, match, recordings.get(match.pk), logs) for match in matches]


def match_json(viewer: Viewer, match: Match) -> dict[str, Any]:
    job = None if match.status == Match.Status.FINISHED else Job.objects.filter(match=match).first()
    return matches_json(viewer, [match])[0] | {"queue": _place(job)}


def replay_lines(viewer: Viewer, matches: QuerySet[Match]) -> Iterator[str]:
    """The finished ones as JSON Lines."""
    stream = exports.in_chunks(matches.select_related(*WITH_NAMES), 100)
    while chunk := list(islice(stream, 100)):
        yield from (json.dumps(document) + "\n" for document in matches_json(viewer, chunk))


def _match_json(
    viewer: Viewer, match: Match, recording: Recording | None, logs: dict[tuple[int, int], SeatLog]
) -> dict[str, Any]:
    names = [str(version.bot) for version in match.seats]
    facts = {
        "id": match.pk,
        "status": match.status,
        "game": match.game,
        "kind": match.kind,
        "tournament": match.tournament_id,
        "versions": match.seat_ids,
        "labels": [str(version) for version in match.seats],
        "lineup": match.lineup,
        "variant": match.variant,
        "deal": match.deal,
        "rated": match.is_rated,
        "finished_at": match.finished_at and match.finished_at.isoformat(),
    }
    if recording is None or (outcome := match.outcome) is None:
        is_duel = not find_game(match.game).is_coop
        unknown = dict.fromkeys(outcome_json(DuelOutcome((0, 0)) if is_duel else CoopOutcome(False, 0)))
        return facts | {"seats": names, "actions": [], **unknown, "fault": None, "logs": [""] * match.players}
    seats: list[SeatReport | None] = []
    for seat, (version, seed) in enumerate(
        zip(match.seats, seat_seeds(match.secret, match.players), strict=True)
    ):
        if not access.sees_secrets(viewer, version.bot):
            seats.append(None)
        else:
            seats.append(log.record(seed) if (log := logs.get((match.pk, seat))) else SeatReport(seed))
    fault = None
    if match.fault_seat is not None:
        fault = Fault(
            match.fault_seat, FaultKind(match.fault_kind), match.fault_message, recording.fault_detail
        )
    return facts | game_json(names, recording.replay, outcome, fault, seats)


def table_json(viewer: Viewer, table: Table) -> dict[str, Any]:
    """`setup` and `position` are views until the game is over, so they hide the order of the pile."""
    game = find_game(table.game)
    state, _ = table.position()
    versions = Version.objects.select_related("bot__author").in_bulk([pk for pk in table.seats if pk])
    fault = Fault(**table.fault) if table.fault else None
    is_to_act = not table.is_over and state.player == table.human_seat
    document = {
        "id": table.pk,
        "game": table.game,
        "seats": [str(versions[pk]) if pk else table.owner.username for pk in table.seats],
        "your_seat": table.human_seat,
        "setup": table.setup if table.is_over else str(game.view(game.parse(table.setup))),
        "actions": table.actions,
        "position": str(game.view(state)),
        "legal": list(map(str, game.view(state).legal_actions())) if is_to_act else [],
        "over": table.is_over,
        "fault": fault
        and fault_json(fault, access.sees_secrets(viewer, versions[table.seats[fault.seat]].bot)),
        "queue": None if is_to_act or table.is_over else _place(Job.objects.filter(table=table).first()),
    }
    if table.is_over:
        document |= outcome_json(game.forfeit(fault.seat) if fault else game.outcome(state))
    return document
