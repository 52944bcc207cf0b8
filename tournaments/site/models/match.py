import json
import zlib
from typing import Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from bots.faults import FaultKind
from bots.site.models import Bot, Version
from engines.protocol import CoopOutcome, DuelOutcome, Outcome, Table
from engines.registry import find_game
from tournaments.play.deals import Deal, deal, deal_from
from tournaments.play.fixtures import Fixture, seating
from tournaments.play.replays import Replay
from tournaments.play.reports import SeatReport
from tournaments.play.results import Lineup
from tournaments.site.models.game import known_game
from tournaments.site.models.tournament import Tournament


class Match(models.Model):
    """A fixture, and its result once it is played. `first` sits at `lead_seat`, and `second` elsewhere."""

    class Kind(models.TextChoices):
        TOURNAMENT = "tournament"
        LADDER = "ladder"
        TEST = "test"  # Private to the author who asked for it.

    class Status(models.TextChoices):
        WAITING = "waiting"  # Queued, or being played.
        FINISHED = "finished"
        ERROR = "error"  # The platform failed at it repeatedly. No one has lost; an organiser can retry.

    kind = models.CharField(max_length=10, choices=Kind)
    game = models.CharField(max_length=40)
    tournament = models.ForeignKey(
        Tournament, models.PROTECT, null=True, related_name="matches", db_index=False
    )
    # Who asked for a test.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    first = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    second = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    lineup = models.CharField(max_length=10, choices=[(lineup.value, lineup.value) for lineup in Lineup])
    players = models.PositiveSmallIntegerField(default=2)
    lead_seat = models.PositiveSmallIntegerField(default=0)
    variant = models.CharField(max_length=20, blank=True)
    with_opening = models.BooleanField(default=True)
    # Where a test begins, if not at a new deal.
    position = models.TextField(blank=True, default="", db_default="")
    clock = models.CharField(max_length=20)
    # The source of the deal and the seeds. Never shown.
    secret = models.CharField(max_length=64)
    deal = models.BigIntegerField()
    is_rated = models.BooleanField(default=False)
    # True while it is unrated only because its tournament is out of the ratings.
    was_rated = models.BooleanField(null=True)
    # Not everyone may see it, so it is in no bot's record, and in no list but its tournament's.
    is_unlisted = models.BooleanField(default=False, db_default=False)

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    # Of the rules that it was played under.
    rules_version = models.PositiveIntegerField(null=True)
    # As in `results.Result`. The points are those of `first`, and a duel's margin is seat 0's.
    points = models.FloatField(null=True)
    margin = models.IntegerField(null=True)
    # Seat 0's score in a duel.
    score = models.IntegerField(null=True)
    fault_seat = models.PositiveSmallIntegerField(null=True)
    fault_kind = models.CharField(
        max_length=10, blank=True, choices=[(kind.value, kind.value) for kind in FaultKind]
    )
    fault_message = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        verbose_name_plural = "matches"
        indexes = [
            models.Index(fields=["tournament", "id"], name="match_by_tournament"),
            models.Index(fields=["game", "id"], name="match_by_game"),
            models.Index(
                fields=["id"], condition=models.Q(fault_seat__isnull=False), name="match_with_fault"
            ),
            models.Index(
                fields=["fault_kind", "id"],
                condition=models.Q(fault_seat__isnull=False),
                name="match_by_fault",
            ),
        ]

    def __str__(self) -> str:
        return f"game {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("match", args=[self.pk])

    @classmethod
    def of(cls, fixture: Fixture, **fields: object) -> Self:
        match = cls(
            first_id=fixture.first,
            second_id=fixture.second,
            lineup=fixture.lineup,
            players=len(fixture.seats),
            lead_seat=fixture.lead_seat,
            variant=fixture.variant,
            with_opening=fixture.with_opening,
            position=fixture.position,
            secret=fixture.secret,
            deal=fixture.deal_number,
            **fields,
        )
        if match.seat_ids != fixture.seats:
            raise ValueError(f"A match seats one player beside copies of another, not {fixture.seats}.")
        return match

    def dealt(self) -> Deal:
        game = find_game(self.game)
        if self.position:
            return deal_from(game, self.position, self.secret, self.players)
        return deal(game, self.secret, self.players, self.variant, self.with_opening)

    @property
    def seat_ids(self) -> tuple[int, ...]:
        return seating(self.first_id, self.second_id, self.players, self.lead_seat)

    @property
    def seats(self) -> list[Version]:
        return [self.first if version == self.first_id else self.second for version in self.seat_ids]

    @property
    def faulted_id(self) -> int | None:
        return None if self.fault_seat is None else self.seat_ids[self.fault_seat]

    @property
    def table(self) -> Table:
        return Table(self.players, self.variant)

    @property
    def moves_ratings(self) -> bool:
        """Release 0.1 also rated matches with the house partner, and the standard clock can be changed."""
        is_standard = self.lineup != Lineup.PARTNER and self.clock == str(settings.ARENA_LIMITS.clock)
        return self.is_rated and is_standard and self.has_present_rules

    @property
    def has_present_rules(self) -> bool:
        """One that is yet to be played will have them."""
        return self.rules_version in (None, known_game(self.game).rules_version)

    @property
    def outcome(self) -> Outcome | None:
        if self.margin is None:
            return None
        if self.score is None:
            return CoopOutcome(bool(self.points), self.margin)
        return DuelOutcome((self.score, self.score - self.margin))


class Recording(models.Model):
    """The bulky part of a finished match, which lists and ratings do not read."""

    match = models.OneToOneField(Match, models.CASCADE, primary_key=True)
    packed = models.BinaryField()
    fault_detail = models.TextField(blank=True)
    # `Game.winnable` for each position, kept once someone has watched the game.
    winnable = models.JSONField(null=True)
    # By seat. Only an unlisted match keeps them, for the tallies that it may yet join.
    cpu_seconds = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"recording of game {self.pk}"

    @property
    def replay(self) -> Replay:
        return Replay.unpack(bytes(self.packed))


class SeatLog(models.Model):
    """What a seat printed, charted and read off its clock. There is none for a seat that did none of it."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="logs")
    seat = models.PositiveSmallIntegerField()
    packed = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"log of seat {self.seat} in game {self.match_id}"

    @staticmethod
    def pack(seat: SeatReport) -> bytes:
        kept = {"log": seat.log, "readings": seat.readings, "charts": seat.charts}
        return zlib.compress(json.dumps(kept).encode())

    def unpack(self, seed: int) -> SeatReport:
        return SeatReport.from_json(json.loads(zlib.decompress(bytes(self.packed))) | {"seed": seed})


class WinDrawLoss(models.TextChoices):
    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"


class Participation(models.Model):
    """A finished public match as one of its versions saw it: the index behind the list of matches."""

    id = models.BigAutoField(primary_key=True)
    # A finished match is never deleted, so nothing needs to look sides up by it.
    match = models.ForeignKey(Match, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="+", db_index=False)
    # In co-op, the partner.
    opponent = models.ForeignKey(Bot, models.PROTECT, related_name="+", db_index=False)
    result = models.CharField(max_length=4, choices=WinDrawLoss)
    # Its own fault's kind.
    fault = models.CharField(max_length=10, blank=True)
    # The second side of a match between two versions of one bot, whose list must show that match once.
    is_twin = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["bot", "match"], name="side_by_bot"),
            models.Index(fields=["version", "match"], name="side_by_version"),
            models.Index(fields=["bot", "opponent", "match"], name="side_by_opponent"),
            models.Index(fields=["bot", "result", "match"], name="side_by_result"),
            models.Index(fields=["bot", "fault", "match"], name="side_by_fault"),
            models.Index(fields=["bot", "match"], condition=models.Q(fault__gt=""), name="side_with_fault"),
        ]

    def __str__(self) -> str:
        return f"version {self.version_id} in game {self.match_id}"


class ResultCount(models.Model):
    """Sides counted as they are stored, so that no page has to count them."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    # None in the rows that total a version's matches against everyone.
    opponent = models.ForeignKey(Bot, models.PROTECT, null=True, related_name="+", db_index=False)
    result = models.CharField(max_length=4, choices=WinDrawLoss)
    fault = models.CharField(max_length=10, blank=True)
    games = models.BigIntegerField(default=0)
    # How many of those are twins.
    twins = models.BigIntegerField(default=0)
    # Over those matches, for one seat.
    cpu_seconds = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "opponent", "result", "fault"], name="one_tally"),
            models.UniqueConstraint(
                fields=["version", "result", "fault"], condition=models.Q(opponent=None), name="one_total"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.games} games of version {self.version_id}"


class TableResultCount(models.Model):
    """A co-op version's public matches at one table, in self-play or with strangers."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    lineup = models.CharField(max_length=10)
    players = models.PositiveSmallIntegerField()
    variant = models.CharField(max_length=20, blank=True)
    games = models.BigIntegerField(default=0)
    wins = models.BigIntegerField(default=0)
    faults = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["version", "lineup", "players", "variant"], name="one_table_tally"
            )
        ]

    def __str__(self) -> str:
        return f"{self.games} games of version {self.version_id} at a table of {self.players}"
