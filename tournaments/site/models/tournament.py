from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter

from bots.site.models import Author, Bot, Version
from tournaments.formats import FORMATS
from tournaments.formats.base import Format
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.milestones import Scorecard
from tournaments.formats.standings import CoopRow, DuelRow, Standings
from tournaments.play.results import Lineup
from tournaments.site.models.game import known_game

if TYPE_CHECKING:
    from tournaments.site.models.match import Match

FORMAT_TERMS = (
    *("rounds", "openings", "tables", "table_sizes", "variant", "cross_play", "target"),
    *("against", "milestones", "most_games", "gain", "third_place", "sealed"),
)


@cache
def _adapter(kind: str) -> TypeAdapter[Standings]:
    return TypeAdapter(FORMATS[kind].standings_type)


class TournamentQuerySet(models.QuerySet["Tournament"]):
    def redraw(self) -> None:
        """Web servers keep each scoreboard for as long as its revision stays the same."""
        self.update(revision=models.F("revision") + 1, summary_revision=models.F("summary_revision") + 1)


class Tournament(models.Model):
    class Status(models.TextChoices):
        OPEN = "open"  # Authors may enter, until the deadline.
        SCHEDULED = "scheduled"  # Waits for its start time, or for the checks of last-minute uploads.
        RUNNING = "running"
        PAUSED = "paused"  # Matches under way finish, and no more start.
        FINISHED = "finished"
        CANCELLED = "cancelled"  # What was played stays on view, unrated.

    # A key of `FORMATS`.
    kind = models.CharField(max_length=12)
    name = models.CharField(max_length=200)
    # Markdown.
    description = models.TextField(blank=True)
    game = models.CharField(max_length=40)
    # An extension or a practice run is a tournament of its own, which only its author and the staff see.
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    author = models.ForeignKey(Author, models.PROTECT, null=True, related_name="+")
    # The assignment whose hand-ins this marks again.
    repeats = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    # None for the house's own.
    organiser = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    status = models.CharField(max_length=10, choices=Status, db_index=True)
    # What its start waits for, or why it was cancelled, if not by hand.
    note = models.TextField(blank=True)
    # An organiser took it out after it had finished. Its standings stay.
    is_out_of_ratings = models.BooleanField(default=False, db_default=False)

    # None if the organiser named all the entrants.
    deadline = models.DateTimeField(null=True)
    # The ids of the versions that the organiser named. Every other entry plays its last upload in time.
    locked_versions = models.JSONField(default=list)
    entries_per_author = models.PositiveSmallIntegerField(default=1)
    starts_at = models.DateTimeField(default=timezone.now)
    # The zone in which its times are shown.
    time_zone = models.CharField(max_length=64, default="UTC")
    clock = models.CharField(max_length=20)

    # The format's terms. Each format reads those that it has a field for.
    rounds = models.PositiveIntegerField(default=1)
    openings = models.BooleanField(default=True)
    tables = models.JSONField(default=list)
    table_sizes = models.JSONField(default=list)
    variant = models.CharField(max_length=20, blank=True)
    cross_play = models.BooleanField(null=True)
    target = models.PositiveIntegerField(null=True)
    gain = models.FloatField(null=True)
    against = models.JSONField(default=list)
    milestones = models.JSONField(default=list)
    most_games = models.PositiveIntegerField(null=True)
    third_place = models.BooleanField(default=False, db_default=False)
    sealed = models.BooleanField(default=False, db_default=False)
    # Whose standings give a knockout its seeds. None for the leaderboard.
    seeded_from = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    # How far the show of a sealed knockout has come, and when it reached the end.
    ties_revealed = models.PositiveIntegerField(default=0, db_default=0)
    revealed_at = models.DateTimeField(null=True)

    # Drawn at the start, once the versions are pinned. Never shown.
    secret = models.CharField(max_length=64, blank=True)
    # Earlier releases ranked some co-op tournaments partly by games with this house bot. Those stay so.
    partner = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+")
    # How far into the schedule matches have been made, and whether that is its end.
    cursor = models.PositiveIntegerField(default=0)
    is_all_scheduled = models.BooleanField(default=False)
    games_total = models.PositiveIntegerField(default=0)
    games_done = models.PositiveIntegerField(default=0)
    # `standings` as JSON, as of `summary_revision`.
    summary = models.JSONField(default=dict)
    revision = models.PositiveIntegerField(default=1)
    summary_revision = models.PositiveIntegerField(default=0)

    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    paused_at = models.DateTimeField(null=True)
    paused_for = models.DurationField(default=timedelta)
    finished_at = models.DateTimeField(null=True)

    objects = TournamentQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("tournament", args=[self.pk])

    @property
    def format(self) -> Format:
        format_type = FORMATS[self.kind]
        settings = {
            term.name: getattr(self, term.name) for term in fields(format_type) if term.name in FORMAT_TERMS
        }
        return format_type(game=known_game(self.game), **settings)

    @format.setter
    def format(self, format: Format) -> None:
        self.kind, self.game = format.kind, format.game.name
        for term in FORMAT_TERMS:
            setattr(self, term, getattr(format, term, getattr(self, term)))
        if replace(self.format, game=format.game) != format:
            raise ValueError(f"One of the terms of {format} has no column.")
        self.table_sizes = sorted(set(self.table_sizes))

    @property
    def standings(self) -> Standings:
        """Parsed on every use, and a huge field's are megabytes."""
        return _adapter(self.kind).validate_python(self.summary)

    @standings.setter
    def standings(self, standings: Standings) -> None:
        self.summary = _adapter(self.kind).dump_python(standings, mode="json")

    @property
    def brief_standings(self) -> Standings:
        """Without the cost of the crosstable."""
        return _adapter(self.kind).validate_python(self.summary | {"cross": []})

    @property
    def rows(self) -> Sequence[DuelRow | CoopRow]:
        return self.brief_standings.rows

    @property
    def scorecards(self) -> dict[int, Scorecard]:
        """By version. Only a gauntlet has them."""
        standings = self.standings if self.summary.get("scorecards") else None
        return {card.player: card for card in getattr(standings, "scorecards", ())}

    @property
    def sizes_played(self) -> Sequence[int]:
        return (
            sorted({players for players, _ in self.tables})
            or self.table_sizes
            or self.format.game.table_sizes
        )

    @property
    def counted_matches(self) -> "models.QuerySet[Match]":
        """One that was running at an upgrade may have matches with a partner that it no longer names."""
        has_partners = self.against or self.partner_id
        return self.matches.all() if has_partners else self.matches.exclude(lineup=Lineup.PARTNER)

    @property
    def games_set_aside(self) -> int:
        return self.jobs.filter(state=self.jobs.model.State.ASIDE).count()

    @property
    def is_assignment(self) -> bool:
        """Its results are marks, so each author sees only their own."""
        return bool(self.milestones)

    @property
    def keeps_secrets(self) -> bool:
        """Some ties are sealed. No one is told of their games, or even how many there are."""
        return self.sealed and self.started_at is not None and self.revealed_at is None

    @property
    def games_told(self) -> tuple[int, int]:
        """Those done and those in all, as far as they may be told."""
        if not self.keeps_secrets:
            return self.games_done, self.games_total
        revealed = self.matches.filter(is_unlisted=False).count()
        return revealed, max(
            revealed, self.format.planned_matches(self.entrants.exclude(version=None).count())
        )

    @property
    def is_contest(self) -> bool:
        """An organiser's tournament, and not one author's part of it."""
        return self.parent_id is None and self.format.is_official

    @property
    def is_extension(self) -> bool:
        return self.parent_id is not None and self.format.is_official

    @property
    def title(self) -> str:
        if self.is_extension:
            return "Extension"
        return "Assignment" if self.is_assignment and not self.parent_id else self.format.title

    @property
    def noun(self) -> str:
        """Its title, inside a sentence."""
        return "Swiss tournament" if self.title == "Swiss" else self.title.lower()

    @property
    def set_up_by(self) -> str:
        if self.organiser:
            return self.organiser.username
        has_authors = self.entrants.exclude(bot__author__kind=Author.Kind.HOUSE).exists()
        return "an erased account" if has_authors or self.deadline else "the house"

    def extensions(self) -> "models.QuerySet[Tournament]":
        """Oldest first, without those that were taken back or had nothing to play."""
        found = self.children.filter(kind=Gauntlet.kind).exclude(status=self.Status.CANCELLED)
        return found.order_by("pk")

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
        """What the server has received before this is in time."""
        return self.deadline or self.starts_at

    @property
    def takes_entries(self) -> bool:
        return self.took_entries_at(timezone.now())

    def took_entries_at(self, moment: datetime) -> bool:
        """It stays open until every request that came in time has been handled."""
        return self.status == self.Status.OPEN and moment < self.cutoff

    @property
    def seconds_left(self) -> float | None:
        """At the pace so far. None unless that says something."""
        if self.status != self.Status.RUNNING or self.format.stops_early or not self.format.game.is_installed:
            return None
        if not self.games_done or self.started_at is None:
            return None
        elapsed = (timezone.now() - self.started_at - self.paused_for).total_seconds()
        return elapsed / self.games_done * max(0, self.games_total - self.games_done)


class Entrant(models.Model):
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="entrants")
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="entries")
    # An open entry has none until the start, and none afterwards if no upload passed in time.
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+")
    # From 1, once a knockout has started.
    seed = models.PositiveIntegerField(null=True)
    is_disqualified = models.BooleanField(default=False)
    reason = models.CharField(max_length=200, blank=True)

    class Meta:
        # The schedule depends on this order, where there are no seeds.
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.version or self.bot)

    @property
    def is_locked(self) -> bool:
        return self.version_id in self.tournament.locked_versions


class Change(models.Model):
    """A line of a tournament's log. Its text names no one, so renaming and erasing need not touch it."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="changes")
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)
    # Whom it concerns. Then only they and the staff see it.
    author = models.ForeignKey(Author, models.PROTECT, null=True, related_name="+")
    text = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text
