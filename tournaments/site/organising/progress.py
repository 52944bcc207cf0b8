"""Takes a tournament from start to end. The scheduler calls these, and repeating a call is harmless."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from bots.site.models import Version
from bots.site.uploads import is_arriving
from bots.site.versions import anchor_version
from tournaments.formats import sprt
from tournaments.formats.round_robin import SERIES_CAP, Fixture, round_robin
from tournaments.formats.standings import coop_standings, duel_standings
from tournaments.play.deals import new_secret
from tournaments.play.results import Lineup
from tournaments.site.history.exports import results_of
from tournaments.site.jobs import queue
from tournaments.site.models import Job, Match, Tournament, Worker
from tournaments.site.playing.matches import drop_unplayed, schedule

# Matches are made this many at a time, so that a huge tournament holds no lock for long.
_CHUNK = 500

Status, Kind = Tournament.Status, Tournament.Kind


def fewest_entrants(tournament: Tournament) -> int:
    return 1 if tournament.is_coop else 2


def games_of(version_id: int) -> Q:
    """Where it plays as an entrant, and not merely as the house partner."""
    return Q(first=version_id) | (Q(second=version_id) & ~Q(lineup=Lineup.PARTNER))


def _locked(tournament_id: int) -> Tournament:
    return Tournament.objects.select_for_update(no_key=True).defer("summary").get(pk=tournament_id)


@transaction.atomic
def start_if_due(tournament_id: int) -> None:
    tournament, now = _locked(tournament_id), timezone.now()
    if tournament.status == Status.OPEN and not tournament.takes_entries:
        tournament.status = Status.SCHEDULED
        tournament.save()
    if tournament.status != Status.SCHEDULED or tournament.starts_at > now or not _pin_versions(tournament):
        return
    entrants = tournament.entrants.filter(version__isnull=False, is_disqualified=False).count()
    if entrants < fewest_entrants(tournament):
        tournament.status, tournament.finished_at = Status.CANCELLED, now
        tournament.note = "Too few bots were entered and ready in time."
    else:
        tournament.status, tournament.started_at = Status.RUNNING, now
        # Only now, so that every version is older than the deals.
        tournament.secret = tournament.secret or new_secret()
        tournament.partner = anchor_version(tournament.rules) if tournament.is_coop else None
        tournament.games_total = tournament.plan.count_games(entrants)
        # Those disqualified before the start get no place in the schedule.
        tournament.entrants.filter(is_disqualified=True).update(version=None)
    tournament.save()
    if tournament.status == Status.RUNNING:
        summarise(tournament)
        feed(tournament.pk)


def _pin_versions(tournament: Tournament) -> bool:
    """False while an upload that came in time is still being stored or checked. The note then says whose."""
    open_entries = list(tournament.entrants.filter(version=None, is_disqualified=False).select_related("bot"))
    if not open_entries or tournament.deadline is None:
        return True
    if is_arriving([entry.bot.owner_id for entry in open_entries if entry.bot.owner_id], tournament.deadline):
        return False
    in_time = Version.objects.filter(
        bot__in=[entry.bot_id for entry in open_entries], created_at__lte=tournament.deadline
    )
    unchecked = (
        in_time.filter(status=Version.Status.PENDING)
        .select_related("bot__owner", "job")
        .order_by("pk")
        .first()
    )
    place = unchecked and queue.place_of(getattr(unchecked, "job", None))
    note = f"It waits for the check of {unchecked}. {place.text}" if place else ""
    if note != tournament.note:
        tournament.note = note
        tournament.save(update_fields=["note"])
    if unchecked:
        return False
    ready = in_time.filter(status=Version.Status.READY, bot__game=tournament.game)
    last = dict(ready.order_by("number").values_list("bot", "pk"))
    for entry in open_entries:
        entry.version_id = last.get(entry.bot_id)
        entry.save()
    return True


def _field(tournament: Tournament) -> dict[int, bool]:
    """The pinned versions in the order entered, and whether each is disqualified."""
    return dict(tournament.entrants.filter(version__isnull=False).values_list("version", "is_disqualified"))


def still_to_schedule(tournament: Tournament) -> Iterator[Fixture | None]:
    """The rest of the schedule, with None where a disqualified entrant would have played."""
    field = _field(tournament)
    fixtures = round_robin(tournament.plan, list(field), tournament.partner_id or 0, tournament.secret)
    for fixture in islice(fixtures, tournament.cursor, None):
        is_void = field[fixture.first] or (fixture.lineup is not Lineup.PARTNER and field[fixture.second])
        yield None if is_void else fixture


def _window(tournament: Tournament) -> int:
    """How many games are queued at a time. Those that stop when decided look only a little ahead."""
    if tournament.kind == Kind.SERIES:
        return 1
    if tournament.kind == Kind.COMPARISON:
        return sprt.games_per_sample(tournament.is_coop) * max(8, 2 * Worker.objects.working().count())
    return _CHUNK


def wants_feeding(tournament: Tournament) -> bool:
    # A contest that may already be decided gets no more games until it has been looked at.
    is_judged = tournament.kind == Kind.ROUND_ROBIN or tournament.summary_revision == tournament.revision
    if tournament.status != Status.RUNNING or tournament.is_all_scheduled or not is_judged:
        return False
    return tournament.jobs.count() < _window(tournament)


@transaction.atomic
def feed(tournament_id: int) -> None:
    tournament = _locked(tournament_id)
    if not wants_feeding(tournament) or (tournament.kind != Kind.ROUND_ROBIN and is_decided(tournament)):
        return
    window = _window(tournament)
    fixtures = list(islice(still_to_schedule(tournament), window))
    is_round_robin = tournament.kind == Kind.ROUND_ROBIN
    schedule(
        filter(None, fixtures),
        Job.Priority.NORMAL,
        f"tournament {tournament.pk}" if is_round_robin else queue.author_lane(tournament.organiser_id),
        may_rate=is_round_robin,
        kind=Match.Kind.TOURNAMENT,
        game=tournament.game,
        tournament=tournament,
        variant=tournament.variant,
        with_opening=tournament.openings,
        clock=tournament.clock,
    )
    tournament.cursor += len(fixtures)
    tournament.is_all_scheduled = len(fixtures) < window
    tournament.save(update_fields=["cursor", "is_all_scheduled"])


def summarise(tournament: Tournament) -> None:
    """Bring `summary` up to the revision at which `tournament` was read, or past it."""
    entrants = [version for version, is_out in _field(tournament).items() if not is_out]
    matches = tournament.matches.order_by("pk")
    if tournament.kind != Kind.ROUND_ROBIN and (gap := tournament.jobs.order_by("match").first()):
        # Only the games before the first gap, so that it does not matter which worker was faster.
        matches = matches.filter(pk__lt=gap.match_id or 0)
    results = list(results_of(matches))
    summary: dict[str, Any] = {}
    if tournament.kind == Kind.COMPARISON:
        size = sprt.games_per_sample(tournament.is_coop)
        samples = sprt.samples_of(results, tournament.is_coop)
        verdict = sprt.compare(samples, entrants[0], tournament.is_coop)
        summary["verdict"], results = asdict(verdict), results[: verdict.samples * size]
    elif tournament.kind == Kind.SERIES:
        score = sprt.series(results, (entrants[0], entrants[1]), tournament.target or 0, SERIES_CAP)
        summary["series"] = asdict(score)
    summary |= (coop_standings if tournament.is_coop else duel_standings)(results, entrants)
    tournament.summary, tournament.summary_revision = summary, tournament.revision
    not_newer = Tournament.objects.filter(pk=tournament.pk, summary_revision__lte=tournament.revision)
    not_newer.update(summary=summary, summary_revision=tournament.revision)


def is_decided(tournament: Tournament) -> bool:
    if tournament.kind == Kind.ROUND_ROBIN:
        return tournament.is_all_scheduled and not tournament.jobs.exists()
    return bool((tournament.summary.get("verdict") or tournament.summary.get("series") or {}).get("finished"))


@transaction.atomic
def finish(tournament_id: int) -> None:
    tournament = _locked(tournament_id)
    is_summed_up = tournament.kind != Kind.ROUND_ROBIN or tournament.summary_revision == tournament.revision
    if tournament.status == Status.RUNNING and is_summed_up and is_decided(tournament):
        drop_unplayed(tournament.matches.all())
        tournament.status, tournament.finished_at = Status.FINISHED, timezone.now()
        tournament.games_total = tournament.games_done
        tournament.save(update_fields=["status", "finished_at", "games_total"])
