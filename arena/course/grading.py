"""Reads what each entry has earned from the standings, and stores that in the submissions."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from arena.course.models import AcceptedVersion, Submission
from arena.course.submissions import graded_picks
from bots.site.models import Version
from tournaments.formats.base import Format
from tournaments.formats.milestones import Judgement, Milestone, Score, Scorecard, total_points
from tournaments.modes import AnyRow
from tournaments.site.models import Entrant, Tournament


@dataclass(frozen=True, slots=True)
class Graded:
    """An entry, with its result so far."""

    entry: Entrant
    # The entry plays in the contest itself, or in an extension.
    played_in: Tournament
    format: Format
    row: AnyRow | None
    # The entry has earned this share, from 0 to 1.
    share: float | None
    card: Scorecard | None

    @property
    def has_no_version(self) -> bool:
        return self.played_in.started_at is not None and self.entry.version_id is None

    @property
    def grade(self) -> float | None:
        """Returns an assignment's points, or else the share as a percentage, or None before any game."""
        if self.entry.is_disqualified or self.has_no_version:
            return 0.0
        if self.share is None:
            return None
        return self.card.mark if self.card and self.format.milestones else round(100 * self.share, 1)

    @property
    def lacks_games(self) -> bool:
        return (
            self.entry.is_disqualified
            or self.share is None
            or any(score.games == 0 for _, score, _ in self.milestones)
        )

    @property
    def milestones(self) -> list[tuple[Milestone, Score, Judgement]]:
        return self.card.judged(self.format.oppositions, self.format.milestones) if self.card else []


def graded_entries(entries: QuerySet[Entrant]) -> dict[int, Graded]:
    """Returns the results by the entry's id."""
    by_place = defaultdict[int, list[Entrant]](list)
    for entry in entries:
        by_place[entry.tournament_id].append(entry)
    found = {}
    for place in Tournament.objects.filter(pk__in=by_place).select_related("stored_standings"):
        standings, format = place.brief_standings, place.format
        rows, shares = {row.player: row for row in standings.rows}, standings.shares()
        cards = {card.player: card for card in getattr(standings, "scorecards", ())}
        for entry in by_place[place.pk]:
            player = entry.version_id or 0
            found[entry.pk] = Graded(
                entry, place, format, rows.get(player), shares.get(player), cards.get(player)
            )
    return found


def full_grade(contest: Tournament) -> float:
    milestones = contest.format.milestones
    return total_points(milestones) if milestones else 100


def held_versions(contest: Tournament) -> dict[int, str]:
    """Returns the versions that earn no grade until the staff accept them, each with its house bot."""
    if not contest.is_assignment:
        return {}
    built_on = Version.objects.filter(bot__game=contest.game).exclude(
        built_on__in=["", *contest.format.starting_points]
    )
    accepted = AcceptedVersion.objects.filter(contest=contest).values("version")
    return dict(built_on.exclude(pk__in=accepted).values_list("pk", "built_on"))


def take_best(row: Submission, own: Sequence[Graded], contest: Tournament) -> Graded | None:
    """Gives the row the best of these entries, and returns that one."""
    best = max(own, key=lambda one: one.grade or 0, default=None)
    row.entry_id = best.entry.pk if best else None
    row.earned = best.grade if best else 0.0 if contest.started_at else None
    return best


def store_grades(contest: Tournament, users: Collection[int] | None = None) -> None:
    """Gives each frozen submission, or those of these users, its best entry. Call it in a transaction."""
    rows = contest.submissions.exclude(deadline=None)
    rows = rows if users is None else rows.filter(user__in=users)
    if not (
        stored := list(rows.select_for_update().order_by("pk").only("contest", "entry", "earned", "is_held"))
    ):
        return
    picks, held = graded_picks(rows), held_versions(contest)
    entries = {pick.entry or 0 for own in picks.values() for pick in own}
    results = graded_entries(Entrant.objects.filter(pk__in=entries))
    moved, changed = [], defaultdict[tuple[float | None, bool], list[int]](list)
    for row in stored:
        old_entry, old_grade = row.entry_id, (row.earned, row.is_held)
        best = take_best(row, [results[pick.entry or 0] for pick in picks.get(row.pk, ())], contest)
        is_held = best is not None and best.entry.version_id in held and not best.entry.is_disqualified
        moved += [row] if row.entry_id != old_entry else []
        if (row.earned, is_held) != old_grade:
            changed[row.earned, is_held].append(row.pk)
    Submission.objects.bulk_update(moved, ["entry"], batch_size=200)
    # Many rows get the same grade, so this takes far fewer statements than there are students.
    for (earned, is_held), pks in changed.items():
        Submission.objects.filter(pk__in=pks).update(earned=earned, is_held=is_held)
