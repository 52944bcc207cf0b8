"""Grades an assignment again, in place. Games that still apply are kept, so luck gets no second try."""

from collections.abc import Callable
from copy import copy
from typing import cast

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from bots.errors import UserError
from bots.site.versions import require_installed, require_playable, versions_by_id
from tournaments.formats.contest import Contest
from tournaments.formats.gauntlet import Gauntlet
from tournaments.site.contests import editing, setup, signals
from tournaments.site.contests.controls import lock
from tournaments.site.games.matches import drop_unplayed
from tournaments.site.models import Entrant, Match, StoredStandings, Tournament

Status = Tournament.Status


@transaction.atomic
def regrade(assignment: Tournament, by: User, change: Callable[[Contest], Contest]) -> None:
    """`change` gets the present settings. Extensions that have played are graded again too."""
    old = _format_of(assignment)
    new = cast(Gauntlet, change(old))
    if not new.milestones:
        raise UserError("An assignment needs a milestone. Give at least one.", "milestones")
    new.validate()
    for reference in versions_by_id(new.against).values():
        require_playable(reference, assignment.game)
    played = assignment.extensions().exclude(started_at=None).select_for_update(no_key=True)
    ids = [assignment.pk, *played.values_list("pk", flat=True)]
    entrants = assignment.entrants.count()
    setup.require_size(new, entrants)

    before = copy(assignment)
    assignment.format = new.after(old)
    setup.require_apart(
        assignment, set(Entrant.objects.filter(tournament__in=ids).values_list("bot", flat=True))
    )
    assignment.log(by, " ".join(["Graded the assignment again.", *editing.differences(before, assignment)]))
    dropped = set(old.against) - set(new.against)
    drop_unplayed(Match.objects.filter(job__tournament__in=ids).seating(dropped))
    tournaments = Tournament.objects.filter(pk__in=ids)
    tournaments.filter(status=Status.FINISHED).update(status=Status.RUNNING, finished_at=None)
    # The old standings no longer fit. Skipping a revision stops any that are being worked out right now.
    StoredStandings.objects.filter(tournament__in=ids).delete()
    tournaments.update(
        settings=assignment.settings,
        is_all_scheduled=False,
        summary_revision=F("revision") + 1,
        revision=F("revision") + 2,
    )
    added = set(new.oppositions) - {*old.oppositions, *old.earlier}
    more = entrants * len(added) * new.first_games
    tournaments.filter(pk=assignment.pk).update(games_total=F("games_total") + more)
    assignment.refresh_from_db()
    signals.standings_stored.send(Tournament, tournament=assignment)


def _format_of(assignment: Tournament) -> Gauntlet:
    """Locks the assignment, and refuses one that cannot be graded again."""
    if not lock(assignment, "graded again").is_assignment:
        raise UserError(f"This {assignment.noun} has no milestones, so it cannot be graded again.")
    if not (assignment.started_at or assignment.is_over):
        raise UserError("This assignment has not been graded yet. Edit its milestones instead.")
    if assignment.status == Status.CANCELLED:
        raise UserError("This assignment is cancelled, so it cannot be graded again. Copy it instead.")
    require_installed(assignment.game)
    return cast(Gauntlet, assignment.format)
