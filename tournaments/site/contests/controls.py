"""Starting, pausing, resuming and cancelling a tournament, and taking it out of the ratings."""

import time
from collections.abc import Callable
from datetime import datetime
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from bots.errors import UserError
from bots.site.versions import require_installed
from bots.words import counted
from tournaments.site import queue
from tournaments.site.contests import progress, signals
from tournaments.site.games.matches import drop_unplayed
from tournaments.site.games.rated import rates_its_matches, set_unrated
from tournaments.site.models import Match, Tournament, WebServer

_PATIENCE_SECONDS = 2

Status, Unrated = Tournament.Status, Match.Unrated


def lock(tournament: Tournament, verb: str, *allowed: str) -> Tournament:
    tournament.refresh_from_db(from_queryset=Tournament.objects.select_for_update(no_key=True))
    if allowed and tournament.status not in allowed:
        raise UserError(f"This tournament is {tournament.status}, so it cannot be {verb}.")
    return tournament


def start_now(tournament: Tournament, received_at: datetime) -> None:
    """Closes the entries, and starts as soon as the uploads that came before this request are checked."""
    with transaction.atomic():
        lock(tournament, "started", Status.OPEN, Status.SCHEDULED)
        require_installed(tournament.game)
        if tournament.parent and not (tournament.parent.started_at or tournament.parent.is_over):
            raise UserError(
                "An extension cannot start before its assignment or tournament. Start that first."
            )
        fewest = tournament.format.fewest_entrants
        # What is submitted for a grade need not have been entered.
        needs_entries = not (tournament.is_assignment or tournament.is_extension)
        if needs_entries and tournament.entrants.filter(is_disqualified=False).count() < fewest:
            raise UserError(f"The tournament needs at least {counted(fewest, 'bot')} before it can start.")
        tournament.starts_at = min(tournament.starts_at, received_at)
        tournament.deadline = tournament.deadline and min(tournament.deadline, received_at)
        tournament.save()
    # On a site that is not busy, this short wait lets the answer say that the tournament has started.
    patience = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < patience and WebServer.objects.behind(tournament.cutoff).exists():
        time.sleep(0.05)
    progress.start_if_quick(tournament)


@transaction.atomic
def pause(tournament: Tournament) -> None:
    lock(tournament, "paused", Status.RUNNING)
    tournament.status = Status.PAUSED
    tournament.save()
    queue.hold(tournament.jobs.all())


@transaction.atomic
def resume(tournament: Tournament) -> None:
    lock(tournament, "resumed", Status.PAUSED)
    require_installed(tournament.game)
    tournament.status = Status.RUNNING
    tournament.save()
    queue.unhold(tournament.jobs.all())


@transaction.atomic
def cancel(tournament: Tournament, because: str = "") -> None:
    """Unplayed matches are dropped. Played matches stay on view and leave the ratings."""
    lock(tournament, "cancelled", Status.OPEN, Status.SCHEDULED, Status.RUNNING, Status.PAUSED)
    tournament.status, tournament.finished_at, tournament.cancelled_because = (
        Status.CANCELLED,
        timezone.now(),
        because,
    )
    tournament.save()
    drop_unplayed(tournament.matches.all())
    set_unrated(tournament.game, tournament.matches.exclude(unrated_because=Unrated.VOID), Unrated.CANCELLED)
    for extension in tournament.extensions().exclude(status=Status.FINISHED):
        cancel(extension)
    signals.ended.send(Tournament, tournament=tournament)


@transaction.atomic
def take_out_of_ratings(tournament: Tournament) -> None:
    """The tournament's games and standings stay on view."""
    if lock(tournament, "changed").status != Status.FINISHED:
        advice = "its games are unrated already" if tournament.is_over else "cancel it instead"
        raise UserError(
            "Only a finished tournament can be taken out of the ratings. "
            f"This tournament is {tournament.status}, so {advice}."
        )
    if tournament.is_out_of_ratings or not rates_its_matches(tournament):
        raise UserError("This tournament's games are unrated already.")
    tournament.is_out_of_ratings = True
    tournament.save(update_fields=["is_out_of_ratings"])
    set_unrated(tournament.game, tournament.matches.filter(unrated_because=""), Unrated.TAKEN_OUT)


@transaction.atomic
def put_back_in_ratings(tournament: Tournament) -> None:
    if not lock(tournament, "changed").is_out_of_ratings:
        raise UserError("This tournament was not taken out of the ratings, so there is nothing to put back.")
    tournament.is_out_of_ratings = False
    tournament.save(update_fields=["is_out_of_ratings"])
    set_unrated(tournament.game, tournament.matches.filter(unrated_because=Unrated.TAKEN_OUT), "")


# Each verb has its function and its line in the log. Only starting needs the time of the request.
_VERBS: dict[str, tuple[Callable[[Tournament], None] | None, str]] = {
    "start": (None, "Started the games of the {}."),
    "pause": (pause, "Paused the {}."),
    "resume": (resume, "Resumed the {}."),
    "cancel": (cancel, "Cancelled the {}."),
    "unrate": (take_out_of_ratings, "Took the {} out of the ratings."),
    "rate": (put_back_in_ratings, "Put the {} back in the ratings."),
}
VERBS = tuple(_VERBS)


def control(tournament: Tournament, verb: str, received_at: datetime, by: User | None = None) -> None:
    act, line = _VERBS[verb]
    if verb == "cancel" and tournament.holds_earlier_grades:
        raise UserError(
            "Cancelling would lose the grades that were given before. "
            "To correct the milestones, press Grade again instead."
        )
    (act or partial(start_now, received_at=received_at))(tournament)
    if tournament.is_official:
        tournament.log(by, line.format(tournament.noun))
