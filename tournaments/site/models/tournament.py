from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter

from bots.site.models import Author, Bot, Version
from bots.site.naming_text import text_of
from tournaments.formats import FORMATS
from tournaments.formats.base import Format
from tournaments.formats.match_ups import MatchUp
from tournaments.formats.milestones import Scorecard
from tournaments.formats.standings import Standings
from tournaments.modes import AnyRow
from tournaments.play.results import Lineup
from tournaments.site.models.game import known_game
from tournaments.site.models.scheduler_beat import SchedulerBeat

if TYPE_CHECKING:
    from tournaments.site.models.match import MatchQuerySet


@cache
def _adapter(kind: str) -> TypeAdapter[Standings]:
    return TypeAdapter(FORMATS[kind].standings_type)


class TournamentQuerySet(models.QuerySet["Tournament"]):
    def contests(self) -> "TournamentQuerySet":
        """Keeps the tournaments that organisers have set up, including assignments."""
        return self.filter(purpose__in=[Tournament.Purpose.CONTEST, Tournament.Purpose.ASSIGNMENT])

    def with_names(self) -> "TournamentQuerySet":
        """Loads what the names of a list of tournaments are made from."""
        unnamed = Entrant.objects.filter(tournament__purpose=Tournament.Purpose.CHALLENGE)
        rivals = models.Prefetch("entrants", unnamed.select_related("version__bot__author"), "rivals")
        return self.select_related("parent").prefetch_related(rivals)

    def redraw(self) -> None:
        """Raises the revision, since web servers cache a scoreboard for as long as that stays the same."""
        self.update(revision=models.F("revision") + 1, summary_revision=models.F("summary_revision") + 1)


class Tournament(models.Model):
    class Purpose(models.TextChoices):
        CONTEST = "contest"  # An organiser runs it, and everyone sees its results.
        ASSIGNMENT = "assignment"  # Its results are grades, so each author sees only their own.
        EXTENSION = "extension"  # One `author` plays its `parent` late.
        PRACTICE = "practice"  # One `author` tries its `parent`'s milestones.
        CHALLENGE = "challenge"  # It is a comparison or a series that an author asked for.

    class Status(models.TextChoices):
        OPEN = "open"  # Authors may enter, until the deadline.
        SCHEDULED = "scheduled"  # It waits for its start time, or for the checks of last-minute uploads.
        RUNNING = "running"
        PAUSED = "paused"  # Matches under way finish, and no more start.
        FINISHED = "finished"
        CANCELLED = "cancelled"  # What was played stays on view, unrated.

    purpose = models.CharField(max_length=10, choices=Purpose)
    # The kind is a key of `FORMATS`, and the settings are that format's `values`.
    kind = models.CharField(max_length=12)
    settings = models.JSONField(default=dict)
    # Only an organiser gives a name. Other tournaments' names are made when they are read.
    given_name = models.CharField(max_length=200, blank=True)
    # The description is Markdown.
    description = models.TextField(blank=True)
    game = models.CharField(max_length=40)
    # An extension or a practice run has a parent and an author, and is private.
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    author = models.ForeignKey(Author, models.PROTECT, null=True, related_name="+")
    # The house's own tournaments have no organiser.
    organiser = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    status = models.CharField(max_length=10, choices=Status, db_index=True)
    # The reason is empty if someone cancelled the tournament by hand. It names no one.
    cancelled_because = models.TextField(blank=True)
    # An organiser took the finished tournament out of the ratings. Its standings stay.
    is_out_of_ratings = models.BooleanField(default=False, db_default=False)
    # The tournament's games have given grades, so their logs do not expire.
    keeps_logs = models.BooleanField(default=False, db_default=False)

    # There is no deadline if the organiser named all the entrants.
    deadline = models.DateTimeField(null=True)
    # The organiser named the versions with these ids. `deadlines.py` says what every other entry plays.
    locked_versions = models.JSONField(default=list)
    entries_per_author = models.PositiveSmallIntegerField(default=1)
    starts_at = models.DateTimeField(default=timezone.now)
    # The tournament's times are shown in this zone.
    time_zone = models.CharField(max_length=64, default="UTC")
    clock = models.CharField(max_length=20)

    # That tournament's standings give a knockout its seeds. With None, the leaderboard gives them.
    seeded_from = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    # These say how far the show of a sealed knockout has come, and when it reached the end.
    ties_revealed = models.PositiveIntegerField(default=0, db_default=0)
    revealed_at = models.DateTimeField(null=True)

    # The secret is drawn at the start, once the versions are settled. It is never shown.
    secret = models.CharField(max_length=64, blank=True)
    # These say how many fixtures have become matches, and whether that is all of them.
    cursor = models.PositiveIntegerField(default=0)
    is_all_scheduled = models.BooleanField(default=False)
    games_total = models.PositiveIntegerField(default=0)
    games_done = models.PositiveIntegerField(default=0)
    # `revision` rises with every change. The stored standings are those of `summary_revision`.
    revision = models.PositiveIntegerField(default=1)
    summary_revision = models.PositiveIntegerField(default=0)

    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    # The scheduler adds up the time during which the tournament could be played, and notes when it cannot.
    played_for = models.DurationField(default=timedelta)
    is_stalled = models.BooleanField(default=False, db_default=False)
    finished_at = models.DateTimeField(null=True)

    objects = TournamentQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("tournament", args=[self.pk])

    @property
    def name(self) -> str:
        if self.parent:
            return f"{self.parent.name} ({self.purpose})"
        if self.given_name:
            return self.given_name
        rivals = getattr(self, "rivals", None) or self.entrants.select_related("version__bot__author")
        return self.format.name_for(list(rivals))

    @property
    def format(self) -> Format:
        return FORMATS[self.kind](game=known_game(self.game), **self.settings)

    @format.setter
    def format(self, format: Format) -> None:
        self.kind, self.game, self.settings = format.kind, format.game.name, format.values

    @property
    def summary(self) -> dict[str, object]:
        """Returns the standings as JSON, which is empty before the start."""
        stored: StoredStandings | None = getattr(self, "stored_standings", None)
        return stored.summary if stored else {}

    @property
    def standings(self) -> Standings:
        """Parses the standings on every use, and a huge field's standings are megabytes."""
        return _adapter(self.kind).validate_python(self.summary)

    @property
    def brief_standings(self) -> Standings:
        """Returns the standings without the crosstable, which is most of the cost of parsing them."""
        return _adapter(self.kind).validate_python(self.summary | {"cross": []})

    def store_standings(self, standings: Standings) -> None:
        summary = _adapter(self.kind).dump_python(standings, mode="json")
        StoredStandings(tournament=self, summary=summary).save()

    @property
    def rows(self) -> Sequence[AnyRow]:
        return self.brief_standings.rows

    @property
    def scorecards(self) -> dict[int, Scorecard]:
        """Returns a gauntlet's scorecards by version id. Other formats have none."""
        return {card.player: card for card in getattr(self.brief_standings, "scorecards", ())}

    @property
    def match_ups(self) -> Sequence[MatchUp]:
        return getattr(self.brief_standings, "ties", ()) if "ties" in self.summary else ()

    @property
    def sizes_played(self) -> list[int]:
        return sorted({table.players for table in self.format.tables_played})

    @property
    def counted_matches(self) -> "MatchQuerySet":
        """A tournament that ran through an upgrade may have matches with a partner it no longer names."""
        matches = self.matches.all()
        return matches if self.format.has_partners else matches.exclude(lineup=Lineup.PARTNER)

    @property
    def games_set_aside(self) -> int:
        return self.jobs.filter(state=self.jobs.model.State.ASIDE).count()

    @property
    def is_assignment(self) -> bool:
        return self.purpose == self.Purpose.ASSIGNMENT

    @property
    def holds_earlier_grades(self) -> bool:
        return self.is_assignment and self.format.is_graded_again

    @property
    def keeps_secrets(self) -> bool:
        """While some match-ups are sealed, no one is told of their games, or even how many there are."""
        return self.started_at is not None and self.revealed_at is None and self.format.sealed

    @property
    def games_told(self) -> tuple[int, int]:
        """Returns the games done and the games in all, as far as they may be told."""
        if not self.keeps_secrets:
            return self.games_done, self.games_total
        revealed = self.matches.filter(audience=self.matches.model.Audience.EVERYONE).count()
        return revealed, max(
            revealed, self.format.planned_matches(self.entrants.exclude(version=None).count())
        )

    @property
    def is_contest(self) -> bool:
        """An organiser has set the tournament up, as a contest or as an assignment."""
        return self.purpose in (self.Purpose.CONTEST, self.Purpose.ASSIGNMENT)

    @property
    def is_extension(self) -> bool:
        return self.purpose == self.Purpose.EXTENSION

    @property
    def is_official(self) -> bool:
        """The staff run an official tournament. Any other tournament answers one author's question."""
        return self.is_contest or self.is_extension

    @property
    def title(self) -> str:
        return self.purpose.capitalize() if self.is_extension or self.is_assignment else self.format.title

    @property
    def noun(self) -> str:
        """Returns the title as it is written inside a sentence."""
        return self.purpose if self.is_extension or self.is_assignment else self.format.noun

    @property
    def set_up_by(self) -> str:
        if self.organiser:
            return self.organiser.username
        has_authors = self.entrants.exclude(bot__author__kind=Author.Kind.HOUSE).exists()
        return "an erased account" if has_authors or self.deadline else "the house"

    def extensions(self) -> "models.QuerySet[Tournament]":
        """Returns the extensions, oldest first, except those taken back or with nothing to play."""
        found = self.children.filter(purpose=self.Purpose.EXTENSION).exclude(status=self.Status.CANCELLED)
        return found.order_by("pk")

    def unfinished_extensions(self) -> "models.QuerySet[Tournament]":
        """Returns the extensions that are still open, or are being graded."""
        return self.extensions().filter(finished_at=None)

    def log(self, by: User | None, text: str, author: Author | None = None) -> None:
        """An extension's lines go in its parent's log."""
        Change.objects.create(
            tournament_id=self.parent_id or self.pk, made_by=by, text=text, author=author or self.author
        )

    @property
    def is_over(self) -> bool:
        return self.status in (self.Status.FINISHED, self.Status.CANCELLED)

    @property
    def cutoff(self) -> datetime:
        """A request is in time if the server received it before this moment."""
        return self.deadline or self.starts_at

    @property
    def takes_entries(self) -> bool:
        return self.took_entries_at(timezone.now())

    def took_entries_at(self, moment: datetime) -> bool:
        """A tournament stays open until every request that came in time has been handled."""
        return self.status == self.Status.OPEN and moment < self.cutoff

    @property
    def seconds_left(self) -> float | None:
        """Estimates from the pace so far. Returns None where that pace says nothing."""
        if self.status != self.Status.RUNNING or self.is_stalled or self.format.stops_early:
            return None
        if not (
            self.games_done and self.played_for and self.format.game.is_installed and SchedulerBeat.is_alive()
        ):
            return None
        return self.played_for.total_seconds() / self.games_done * max(0, self.games_total - self.games_done)


class StoredStandings(models.Model):
    """A huge field's standings are megabytes, so they have a row of their own."""

    tournament = models.OneToOneField(
        Tournament, models.CASCADE, primary_key=True, related_name="stored_standings"
    )
    summary = models.JSONField()

    class Meta:
        verbose_name_plural = "stored standings"

    def __str__(self) -> str:
        return f"standings of tournament {self.pk}"


class Entrant(models.Model):
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="entrants")
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="entries")
    # An open entry has no version until the start, and none afterwards if no upload passed in time.
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+")
    # Seeds count from 1, and are given when a knockout starts.
    seed = models.PositiveIntegerField(null=True)
    is_disqualified = models.BooleanField(default=False)
    # The tournament's `cursor` stood here at the disqualification. Releases before 0.3 did not note it.
    out_at_cursor = models.PositiveIntegerField(null=True)
    # This is the reason for the disqualification, as `bots.site.naming_text` stores it.
    reason_parts = models.JSONField(default=list)

    class Meta:
        # The schedule depends on this order, where there are no seeds.
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.version or self.bot)

    @property
    def reason(self) -> str:
        return text_of(self.reason_parts)

    @property
    def is_locked(self) -> bool:
        return self.version_id in self.tournament.locked_versions


class Change(models.Model):
    """A line of a tournament's log. Its text names no one, so renaming and erasing need not touch it."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="changes")
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)
    # If the line concerns one author, only they and the staff see it.
    author = models.ForeignKey(Author, models.PROTECT, null=True, related_name="+")
    text = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text
