"""Takes a tournament from start to end. The scheduler calls these, and repeating a call is harmless."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from bots.site.models import Author, Version
from bots.site.versions import versions_by_id
from engines.registry import all_games
from tournaments.formats.base import Draw
from tournaments.job_kinds import JobKind
from tournaments.play.deals import new_secret
from tournaments.play.fixtures import Fixture
from tournaments.play.results import Lineup, Result
from tournaments.site import queue
from tournaments.site.contests import seeding
from tournaments.site.contests.deadlines import last_uploads
from tournaments.site.contests.field_strength import known_ratings
from tournaments.site.contests.sealed_ids import in_playing_order, next_sealed_id
from tournaments.site.games.exports import results_of
from tournaments.site.games.matches import drop_unplayed, schedule
from tournaments.site.models import Job, Match, Tournament, WebServer, Worker
from tournaments.site.queue.waiting import queue_status_for

# Matches are made this many at a time, so that a huge tournament holds no lock for long.
_CHUNK = 500

Status = Tournament.Status


def matches_of(version_id: int) -> Q:
    """Where it plays as an entrant, and not merely as a partner."""
    return Q(first=version_id) | (Q(second=version_id) & ~Q(lineup=Lineup.PARTNER))


def _locked(tournament_id: int) -> Tournament:
    return Tournament.objects.select_for_update(no_key=True).defer("summary").get(pk=tournament_id)


def awaits(servers: QuerySet[WebServer]) -> bool:
    """Whether some tournament's cutoff has come, and one of these has yet to say that it is past it."""
    unstarted = Tournament.objects.filter(status__in=[Status.OPEN, Status.SCHEDULED])
    due = unstarted.annotate(until=Coalesce("deadline", "starts_at")).filter(until__lte=timezone.now())
    return due.filter(Exists(servers.filter(handled_before__lt=OuterRef("until")))).exists()


@transaction.atomic
def start_if_due(tournament_id: int) -> None:
    tournament, now = _locked(tournament_id), timezone.now()
    if tournament.status not in (Status.OPEN, Status.SCHEDULED) or now < tournament.cutoff:
        return
    can_change = tournament.status == Status.OPEN or tournament.entrants.filter(version=None).exists()
    if can_change and WebServer.objects.behind(tournament.cutoff).exists():
        _note(tournament, "It waits for uploads and entries that arrived in time and are still being stored.")
        return
    if tournament.status == Status.OPEN:
        tournament.status, tournament.note = Status.SCHEDULED, ""
        tournament.save()
    if now < tournament.starts_at or tournament.game not in all_games():
        return
    if not (_take_parents_settings(tournament) and _choose_versions(tournament)):
        return
    tournament.note = ""
    format = tournament.format
    entrants = tournament.entrants.filter(version__isnull=False, is_disqualified=False).count()
    is_too_few = entrants < format.fewest_entrants or not format.most_matches(entrants)
    # An assignment has marks to give even if only those with an extension hand in.
    if is_too_few and not (tournament.is_assignment and tournament.extensions().exists()):
        tournament.status, tournament.finished_at = Status.CANCELLED, now
        tournament.note = (
            "No entry passed its check in time, so nothing changes."
            if tournament.is_extension and not entrants
            else "Too few bots were entered and ready in time."
        )
    else:
        tournament.status, tournament.started_at = Status.RUNNING, now
        # Only now, so that every version is older than the deals.
        tournament.secret = tournament.secret or new_secret()
        if format.game.is_coop:
            field = versions_by_id(field_of(tournament).remaining).values()
            tournament.format = format = format.suited_to(known_ratings(format.game, field))
        tournament.games_total = format.planned_matches(entrants)
        # Those disqualified before the start get no place in the schedule.
        tournament.entrants.filter(is_disqualified=True).update(version=None)
        if format.is_seeded:
            seeding.seed(tournament)
    tournament.save()
    if tournament.status == Status.RUNNING:
        summarise(tournament)
        queue_next_matches(tournament.pk)


def _note(tournament: Tournament, note: str) -> None:
    if note != tournament.note:
        tournament.note = note
        tournament.save(update_fields=["note"])


def _take_parents_settings(tournament: Tournament) -> bool:
    """An extension's terms are settled once the others have started. False until then."""
    if not tournament.is_extension or (parent := tournament.parent) is None:
        return True
    if not (parent.started_at or parent.is_over):
        _note(tournament, "It waits for the others to start.")
        return False
    own = parent.entrants.filter(bot__author=tournament.author_id).values_list("version", flat=True)
    field = field_of(parent)
    left_out = {*field.disqualified, *own, *_erased_among(field.entrants)}
    tournament.format = parent.format.for_latecomer(replace(field, disqualified=left_out))
    tournament.clock = parent.clock
    return True


def _choose_versions(tournament: Tournament) -> bool:
    """Give each open entry its last upload in time. False while one of those is still being checked."""
    entries = list(tournament.entrants.filter(version=None, is_disqualified=False))
    last = last_uploads(tournament, [entry.bot_id for entry in entries])
    # A version that staff hand in is pinned before its check.
    locked = Version.objects.filter(pk__in=tournament.entrants.values("version")).defer("log", "detail")
    pending = chain(last.values(), locked.filter(status=Version.Status.PENDING))
    if unchecked := next((one for one in pending if one.status == Version.Status.PENDING), None):
        queue_status = queue_status_for(version=unchecked)
        _note(
            tournament,
            f"It waits for the check of {unchecked}. {queue_status.text if queue_status else ''}".strip(),
        )
        return False
    taken = set(tournament.entrants.values_list("version", flat=True))
    for entry in entries:
        entry.version = last.get(entry.bot_id)
        if entry.version and entry.version.pk in taken:  # Release 0.1 could store one bot both ways.
            entry.delete()
        else:
            entry.save()
    unfit = locked.exclude(status=Version.Status.READY, bot__game=tournament.game)
    tournament.entrants.filter(version__in=unfit).update(version=None)
    return True


def field_of(tournament: Tournament) -> Draw:
    entrants = tournament.entrants.filter(version__isnull=False).order_by("seed", "pk")
    locked = dict(entrants.values_list("version", "is_disqualified"))
    disqualified = {version for version, is_out in locked.items() if is_out}
    return Draw(
        list(locked), tournament.secret, tournament.partner_id, disqualified, tournament.ties_revealed
    )


def results_so_far(tournament: Tournament) -> Iterator[Result]:
    matches = tournament.counted_matches
    if tournament.format.is_adaptive and (gap := tournament.jobs.order_by("match").first()):
        # Only those before the first gap, so that it does not matter which worker was faster.
        matches = matches.filter(pk__lt=gap.match_id or 0)
    for part in in_playing_order(matches):
        yield from results_of(part)


def still_to_schedule(tournament: Tournament) -> Iterator[Fixture | None]:
    """The fixtures that are known and not yet queued, with None where a bot is disqualified or erased."""
    field, erased = field_of(tournament), _erased_among(tournament.against)
    for fixture in tournament.format.next_fixtures(field, results_so_far(tournament), tournament.cursor):
        is_off = not fixture.entrants.isdisjoint(field.disqualified) or not erased.isdisjoint(fixture.seats)
        yield None if is_off else fixture


def _erased_among(version_ids: Collection[int]) -> set[int]:
    return set(Version.objects.filter(pk__in=version_ids, is_erased=True).values_list("pk", flat=True))


def count_again(tournament: Tournament) -> None:
    """Its games in all, after some were dropped."""
    format, made = tournament.format, tournament.matches.count()
    if format.has_stages:
        total = max(made, format.planned_matches(len(field_of(tournament).remaining)))
    else:
        total = made + sum(map(bool, still_to_schedule(tournament)))
    Tournament.objects.filter(pk=tournament.pk).update(games_total=total, revision=F("revision") + 1)


def _window(tournament: Tournament) -> int:
    """How many matches are queued at a time."""
    return tournament.format.lookahead(Worker.objects.taking(JobKind.MATCH).count()) or _CHUNK


def _priority_and_lane(tournament: Tournament) -> tuple[int, str]:
    """One that answers an author's own question takes turns with that author's others."""
    if tournament.format.is_official or tournament.organiser is None:
        return Job.Priority.TOURNAMENT, f"tournament {tournament.pk}"
    return Job.Priority.COMPARISON, queue.author_lane(Author.objects.of(tournament.organiser).pk)


def is_summed_up(tournament: Tournament) -> bool:
    return tournament.summary_revision >= tournament.revision


def is_played_out(tournament: Tournament) -> bool:
    return tournament.is_all_scheduled and not tournament.jobs.exists()


def is_decided(tournament: Tournament) -> bool:
    if tournament.format.stops_early and tournament.standings.is_decided:
        return True
    return is_summed_up(tournament) and is_played_out(tournament)


def needs_matches(tournament: Tournament) -> bool:
    if (
        tournament.status != Status.RUNNING
        or tournament.is_all_scheduled
        or tournament.game not in all_games()
    ):
        return False
    # One that may be decided already gets no more matches until its results have been looked at.
    if tournament.format.stops_early and not is_summed_up(tournament):
        return False
    return tournament.jobs.count() < (1 if tournament.format.has_stages else _window(tournament))


@transaction.atomic
def queue_next_matches(tournament_id: int) -> bool:
    """Whether it had further fixtures."""
    tournament = _locked(tournament_id)
    if not needs_matches(tournament) or is_decided(tournament):
        return False
    format = tournament.format
    fixtures = list(islice(still_to_schedule(tournament), None if format.has_stages else _window(tournament)))
    schedule(
        filter(None, fixtures),
        *_priority_and_lane(tournament),
        first_pk=next_sealed_id(tournament) if tournament.sealed else None,
        kind=Match.Kind.TOURNAMENT,
        game=tournament.game,
        tournament=tournament,
        clock=tournament.clock,
        is_unlisted=tournament.is_assignment or tournament.sealed or tournament.parent_id is not None,
    )
    tournament.cursor += len(fixtures)
    has_run_dry = not fixtures and not tournament.jobs.exists()
    most = format.most_matches(len(field_of(tournament).entrants))
    # A stage may make up for games that a disqualification has voided.
    tournament.is_all_scheduled = has_run_dry or (tournament.cursor >= most and not format.has_stages)
    tournament.games_total = max(tournament.games_total, tournament.games_done + tournament.jobs.count())
    tournament.save(update_fields=["cursor", "is_all_scheduled", "games_total"])
    return bool(fixtures)


def summarise(tournament: Tournament) -> None:
    """Bring the standings up to the revision at which `tournament` was read, or past it."""
    tournament.standings = tournament.format.standings(field_of(tournament), list(results_so_far(tournament)))
    tournament.summary_revision = tournament.revision
    not_newer = Tournament.objects.filter(pk=tournament.pk, summary_revision__lte=tournament.revision)
    not_newer.update(summary=tournament.summary, summary_revision=tournament.revision)


@transaction.atomic
def finish(tournament_id: int) -> None:
    tournament = _locked(tournament_id)
    if tournament.status == Status.RUNNING and is_decided(tournament):
        drop_unplayed(tournament.matches.all())
        tournament.status, tournament.finished_at = Status.FINISHED, timezone.now()
        tournament.games_total = tournament.games_done
        tournament.save(update_fields=["status", "finished_at", "games_total"])
