"""Takes a tournament from start to end. The scheduler calls these functions, and may safely repeat a call."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from bots.site.models import Author, Bot, Version
from bots.site.versions import anchor_version, versions_by_id
from engines.registry import all_games
from tournaments.formats.base import Draw, Format
from tournaments.job_kinds import JobKind
from tournaments.play.deals import new_secret
from tournaments.play.fixtures import Fixture
from tournaments.play.results import Result
from tournaments.site import queue
from tournaments.site.contests import seeding, signals
from tournaments.site.contests.deadlines import awaited_check, choose_versions
from tournaments.site.contests.field_strength import known_ratings
from tournaments.site.contests.sealed_ids import in_playing_order, next_sealed_id
from tournaments.site.games.exports import results_of
from tournaments.site.games.matches import drop_unplayed, libraries_of, schedule
from tournaments.site.models import Job, Match, Seat, Tournament, WebServer, Worker
from tournaments.site.models.match import has_seat
from tournaments.site.queue.waiting import queue_status_for

# Matches are made this many at a time, so that a huge tournament holds no lock for long.
_CHUNK = 500

Status = Tournament.Status


def _locked(tournament_id: int) -> Tournament:
    return Tournament.objects.select_for_update(no_key=True).get(pk=tournament_id)


def awaits(servers: QuerySet[WebServer]) -> bool:
    """Tells whether a tournament's cutoff has come that one of these web servers has yet to get past."""
    unstarted = Tournament.objects.filter(status__in=[Status.OPEN, Status.SCHEDULED])
    due = unstarted.annotate(until=Coalesce("deadline", "starts_at")).filter(until__lte=timezone.now())
    return due.filter(Exists(servers.filter(handled_before__lt=OuterRef("until")))).exists()


@transaction.atomic
def start_if_due(tournament_id: int) -> None:
    # An extension's start reads and writes what belongs to its parent, whose lock always comes first.
    parents = Tournament.objects.filter(pk=tournament_id, purpose=Tournament.Purpose.EXTENSION)
    for parent in parents.values_list("parent", flat=True):
        _locked(parent)
    tournament, now = _locked(tournament_id), timezone.now()
    if tournament.status not in (Status.OPEN, Status.SCHEDULED) or now < tournament.cutoff:
        return
    if tournament.status == Status.OPEN and not _awaits_requests(tournament):
        tournament.status = Status.SCHEDULED
        tournament.save()
    if tournament.status == Status.OPEN or now < tournament.starts_at or tournament.game not in all_games():
        return
    if what_start_awaits(tournament):
        return
    signals.starting.send(Tournament, tournament=tournament)
    if tournament.parent and tournament.is_extension:
        _take_settings_of(tournament.parent, tournament)
    choose_versions(tournament)
    format = tournament.format
    entrants = tournament.entrants.filter(version__isnull=False, is_disqualified=False).count()
    is_too_few = entrants < format.fewest_entrants or not format.most_matches(entrants)
    # An assignment has grades to give even if no one has submitted anything.
    if is_too_few and not tournament.is_assignment:
        tournament.status, tournament.finished_at = Status.CANCELLED, now
        tournament.cancelled_because = (
            "No games were played, because no new version was uploaded in time and passed its check."
            if tournament.is_extension and not entrants
            else "Too few bots were entered and passed their check in time, so no games were played."
        )
    else:
        tournament.status, tournament.started_at = Status.RUNNING, now
        # The secret is drawn only now, so that every version is older than the deals.
        tournament.secret = tournament.secret or new_secret()
        field = versions_by_id(draw_of(tournament).remaining).values()
        format = format.suited_to(known_ratings(format.game, field))
        if format.mode.has_many_rivals:
            format = replace(format, filler=anchor_version(format.game).pk, stablemates=_stablemates(field))
        tournament.format = format
        tournament.games_total = format.planned_matches(entrants)
        # Entrants that were disqualified before the start get no place in the schedule.
        tournament.entrants.filter(is_disqualified=True).update(version=None)
        if format.is_seeded:
            seeding.seed(tournament)
    tournament.save()
    if tournament.status == Status.RUNNING:
        summarise(tournament)
        queue_next_matches(tournament.pk)
    else:
        signals.ended.send(Tournament, tournament=tournament)


def _stablemates(field: Iterable[Version]) -> list[list[int]]:
    """The groups are stored, so that the schedule stays the same if a bot moves to another author."""
    by_author = defaultdict(list)
    for version in field:
        if not version.bot.is_house:
            by_author[version.bot.author_id].append(version.pk)
    return [versions for versions in by_author.values() if len(versions) > 1]


def start_if_quick(tournament: Tournament) -> None:
    """Starts a tournament that is due, for a request that waits. A huge field is left to the scheduler."""
    may_submit = tournament.is_assignment and tournament.deadline
    field = Bot.objects.public().filter(game=tournament.game) if may_submit else tournament.entrants
    if field.count() <= Format.most_entrants:
        start_if_due(tournament.pk)


def note_on(tournament: Tournament) -> str:
    """Says why the tournament was cancelled, or what its start waits for, if there is anything to say."""
    is_due = tournament.status in (Status.OPEN, Status.SCHEDULED) and tournament.cutoff <= timezone.now()
    return what_start_awaits(tournament) if is_due else tournament.cancelled_because


def _awaits_requests(tournament: Tournament) -> bool:
    can_change = tournament.status == Status.OPEN or tournament.entrants.filter(version=None).exists()
    return can_change and WebServer.objects.behind(tournament.cutoff).exists()


def what_start_awaits(tournament: Tournament) -> str:
    """Says what the start waits for, if anything. The tournament's cutoff must have passed."""
    if _awaits_requests(tournament):
        return "The games will start when the site has stored the uploads and entries that arrived in time."
    if timezone.now() < tournament.starts_at:
        return ""
    if (
        (parent := tournament.parent)
        and tournament.is_extension
        and not (parent.started_at or parent.is_over)
    ):
        return "The games of this extension will start when everyone else's games have started."
    if unchecked := awaited_check(tournament):
        status = queue_status_for(version=unchecked)
        return f"The start is waiting for the check of {unchecked}. {status.text if status else ''}".strip()
    return ""


def _take_settings_of(parent: Tournament, extension: Tournament) -> None:
    authors = [extension.author_id, *extension.entrants.values_list("bot__author", flat=True)]
    own = parent.entrants.filter(bot__author__in=authors).values_list("version", flat=True)
    draw = draw_of(parent)
    left_out = {*draw.disqualified, *own, *_erased_among(draw.entrants)}
    extension.format = parent.format.for_latecomer(replace(draw, disqualified=left_out))
    extension.clock = parent.clock


def draw_of(tournament: Tournament) -> Draw:
    entrants = tournament.entrants.filter(version__isnull=False).order_by("seed", "pk")
    locked = dict(entrants.values_list("version", "is_disqualified"))
    disqualified = {version for version, is_out in locked.items() if is_out}
    return Draw(list(locked), tournament.secret, disqualified, tournament.ties_revealed)


def results_so_far(tournament: Tournament) -> Iterator[Result]:
    matches = tournament.counted_matches
    if tournament.format.is_adaptive and (gap := tournament.jobs.order_by("match").first()):
        # Only the results before the first gap count, so it does not matter which worker was faster.
        matches = matches.filter(pk__lt=gap.match_id or 0)
    for part in in_playing_order(matches):
        yield from results_of(part)


def still_to_schedule(tournament: Tournament) -> Iterator[Fixture | None]:
    """Yields the fixtures that are known and not queued, with None where a bot is disqualified or erased."""
    draw, erased = draw_of(tournament), _erased_among(tournament.format.against)
    if tournament.format.milestones:  # An assignment may be graded again after an entrant was erased.
        draw = replace(draw, disqualified={*draw.disqualified, *_erased_among(draw.entrants)})
    format = tournament.format
    for fixture in format.next_fixtures(draw, results_so_far(tournament), tournament.cursor):
        yield None if erased.intersection(fixture.seats) else as_played(fixture, format, draw)


def as_played(fixture: Fixture, format: Format, draw: Draw) -> Fixture | None:
    """A disqualified bot's fixture is left out, unless the house can take its seat."""
    fixture = fixture.with_filler(format.filler, draw.disqualified) if format.filler else fixture
    return fixture if fixture.entrants.isdisjoint(draw.disqualified) else None


def _erased_among(version_ids: Collection[int]) -> set[int]:
    return set(Version.objects.filter(pk__in=version_ids, is_erased=True).values_list("pk", flat=True))


def take_out_of_games(tournament: Tournament, versions: Collection[int]) -> QuerySet[Match]:
    """Takes disqualified versions out of the unplayed matches. Returns the matches that count for no one.

    A free-for-all's match still counts for its other entrants, so the house takes the seat.
    """
    own = tournament.matches.seating(versions, role=Seat.Role.ENTRANT)
    if filler := tournament.format.filler:
        has_others = has_seat(version__in=draw_of(tournament).remaining, role=Seat.Role.ENTRANT)
        # A worker that is playing such a match loses its lease, and stores nothing.
        jobs = Job.objects.filter(match__in=own.filter(has_others))
        locked = list(jobs.select_for_update().values_list("pk", flat=True))
        needy = list(jobs.exclude(libraries="").select_related("match"))
        queue.release(jobs)
        queue.retry(locked)
        seats = Seat.objects.filter(match__in=jobs.values("match"), version__in=versions)
        seats.update(version=filler, role=Seat.Role.PARTNER)
        for job in needy:
            job.libraries = libraries_of(job.match.versions if job.match else ())
        Job.objects.bulk_update(needy, ["libraries"])
        own = own.exclude(has_others)
    drop_unplayed(own)
    return own


def count_again(tournament: Tournament) -> None:
    """Works out the tournament's total of games again, after a bot has gone out or come back."""
    format, made = tournament.format, tournament.matches.count()
    if tournament.is_over:
        total = made
    elif format.has_stages:
        results = list(results_of(tournament.counted_matches))
        total = max(made, len(results) + format.matches_left(draw_of(tournament), results))
    else:
        total = made + sum(map(bool, still_to_schedule(tournament)))
    Tournament.objects.filter(pk=tournament.pk).update(games_total=total, revision=F("revision") + 1)


def _window(tournament: Tournament) -> int:
    """Returns how many matches are queued at a time."""
    return tournament.format.lookahead(Worker.objects.taking(JobKind.MATCH).count()) or _CHUNK


def _priority_and_lane(tournament: Tournament) -> tuple[int, str]:
    """A tournament that answers an author's own question takes turns with that author's other work."""
    if tournament.is_official or tournament.organiser is None:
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
    # A tournament that may be decided already gets no more matches until its standings are up to date.
    if tournament.format.stops_early and not is_summed_up(tournament):
        return False
    return tournament.jobs.count() < (1 if tournament.format.has_stages else _window(tournament))


def queue_matches(tournament: Tournament, fixtures: Iterable[Fixture]) -> None:
    schedule(
        fixtures,
        *_priority_and_lane(tournament),
        first_pk=next_sealed_id(tournament) if tournament.format.sealed else None,
        kind=Match.Kind.TOURNAMENT,
        game=tournament.game,
        tournament=tournament,
        clock=tournament.clock,
    )


@transaction.atomic
def queue_next_matches(tournament_id: int) -> bool:
    """Tells whether the tournament had further fixtures."""
    tournament = _locked(tournament_id)
    if not needs_matches(tournament) or is_decided(tournament):
        return False
    format = tournament.format
    fixtures = list(islice(still_to_schedule(tournament), None if format.has_stages else _window(tournament)))
    queue_matches(tournament, filter(None, fixtures))
    tournament.cursor += len(fixtures)
    has_run_dry = not fixtures and not tournament.jobs.exists()
    most = format.most_matches(len(draw_of(tournament).entrants))
    # A stage may make up for games that a disqualification has voided.
    tournament.is_all_scheduled = has_run_dry or (tournament.cursor >= most and not format.has_stages)
    tournament.games_total = max(tournament.games_total, tournament.games_done + tournament.jobs.count())
    tournament.save(update_fields=["cursor", "is_all_scheduled", "games_total"])
    return bool(fixtures)


def summarise(tournament: Tournament) -> None:
    """Brings the standings up to the revision at which `tournament` was read, or past it."""
    standings = tournament.format.standings(draw_of(tournament), list(results_so_far(tournament)))
    tournament.summary_revision = tournament.revision
    with transaction.atomic():
        not_newer = Tournament.objects.filter(pk=tournament.pk, summary_revision__lte=tournament.revision)
        if not_newer.update(summary_revision=tournament.revision):
            tournament.store_standings(standings)
            signals.standings_stored.send(Tournament, tournament=tournament)


@transaction.atomic
def finish(tournament_id: int) -> None:
    tournament = _locked(tournament_id)
    if tournament.status == Status.RUNNING and is_decided(tournament):
        drop_unplayed(tournament.matches.all())
        tournament.status, tournament.finished_at = Status.FINISHED, timezone.now()
        tournament.games_total = tournament.games_done
        tournament.save(update_fields=["status", "finished_at", "games_total"])
        signals.ended.send(Tournament, tournament=tournament)
