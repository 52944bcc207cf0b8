import json
import zlib

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from bots.faults import Fault, FaultKind
from bots.site.models import Version
from engines.protocol import Outcome, Table, as_score
from engines.registry import find_game
from tournaments.modes import BY_LINEUP, AnyMode
from tournaments.play.deals import Deal, deal, deal_from
from tournaments.play.replays import Replay
from tournaments.play.reports import SeatReport
from tournaments.play.results import Lineup, SeatResult
from tournaments.site.models.game import known_game
from tournaments.site.models.tournament import Tournament


class MatchQuerySet(models.QuerySet["Match"]):
    def with_seats(self) -> "MatchQuerySet":
        """Loads the seats along with the names of their versions."""
        return self.prefetch_related(named_seats())

    def seating(self, versions: object, **more: object) -> "MatchQuerySet":
        """Keeps the matches in which one of these versions has a seat."""
        return self.filter(has_seat(version__in=versions, **more))


def has_seat(**conditions: object) -> models.Exists:
    """Tells of a match whether one of its seats meets these conditions."""
    return models.Exists(Seat.objects.filter(match=models.OuterRef("pk"), **conditions))


def with_result(result: str) -> models.Q:
    """Tells of a seat whether it has this result, as `win_draw_loss` words it."""
    better = Seat.objects.filter(match=models.OuterRef("match"), points__gt=models.OuterRef("points"))
    is_beaten = models.Q(points=0) | models.Q(models.Exists(better))
    return {"win": models.Q(points=1), "draw": models.Q(points__lt=1) & ~is_beaten, "loss": is_beaten}[result]


def named_seats() -> "models.Prefetch[str]":
    seats = Seat.objects.select_related("version__bot__author").defer("version__log", "version__detail")
    return models.Prefetch("seats", seats)


class Match(models.Model):
    """One playing of a game, from when it is queued. Its seats say who plays, and how each did."""

    class Kind(models.TextChoices):
        TOURNAMENT = "tournament"
        LADDER = "ladder"
        TEST = "test"

    class Audience(models.TextChoices):
        """Who may see the match. The staff see all but sealed matches. Only public ones are in records."""

        EVERYONE = "everyone"
        TOURNAMENT = "tournament"  # Whoever may see the tournament finds the match there.
        ENTRANT = "entrant"  # The match gives a grade, so only those who get that grade see it.
        TESTER = "tester"  # The test's owner sees it, and so does the team whose bot it tests.
        STAFF = "staff"  # A hidden bot plays in the match.
        NO_ONE = "no_one"  # The match is sealed, also from the staff, whose screen may be projected.

    class Unrated(models.TextChoices):
        """Why the match does not count for the leaderboard."""

        # The kind, lineup or clock never counts, two bots have one author, or one of many is disqualified.
        UNSUITED = "unsuited"
        SEALED = "sealed"  # The match counts once it is revealed.
        TAKEN_OUT = "taken_out"  # The match counts again if an organiser puts its tournament back.
        CANCELLED = "cancelled"
        VOID = "void"  # The match does not count in its tournament either, as after a disqualification.

    class Status(models.TextChoices):
        WAITING = "waiting"  # The match is queued, or being played.
        FINISHED = "finished"
        ERROR = "error"  # The platform failed repeatedly. No one has lost, and an organiser can retry.

    kind = models.CharField(max_length=10, choices=Kind)
    game = models.CharField(max_length=40)
    tournament = models.ForeignKey(
        Tournament, models.PROTECT, null=True, related_name="matches", db_index=False
    )
    # This person asked for the test.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    lineup = models.CharField(max_length=10, choices=[(lineup.value, lineup.value) for lineup in Lineup])
    players = models.PositiveSmallIntegerField(default=2)
    variant = models.CharField(max_length=20, blank=True)
    with_opening = models.BooleanField(default=True)
    # A test may begin at this position, and not at a new deal.
    position = models.TextField(blank=True, default="", db_default="")
    clock = models.CharField(max_length=20)
    # The deal and the seeds come from this secret, so it is never shown.
    secret = models.CharField(max_length=64)
    deal = models.BigIntegerField()
    audience = models.CharField(max_length=10, choices=Audience)
    # This is empty for a match that is rated.
    unrated_because = models.CharField(max_length=10, choices=Unrated, blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    # The match was played under this version of the rules.
    rules_version = models.PositiveIntegerField(null=True)
    # These three fields describe the first fault.
    fault_seat = models.PositiveSmallIntegerField(null=True)
    fault_kind = models.CharField(
        max_length=10, blank=True, choices=[(kind.value, kind.value) for kind in FaultKind]
    )
    fault_message = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, db_index=True)

    objects = MatchQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "matches"
        indexes = [
            models.Index(fields=["tournament", "id"], name="match_by_tournament"),
            models.Index(fields=["game", "id"], name="match_by_game"),
            models.Index(
                fields=["id"], condition=models.Q(fault_seat__isnull=False), name="match_with_fault"
            ),
        ]

    def __str__(self) -> str:
        return f"game {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("match", args=[self.pk])

    def dealt(self) -> Deal:
        game = find_game(self.game)
        if self.position:
            return deal_from(game, self.position, self.secret, self.players)
        return deal(game, self.secret, self.players, self.variant, self.with_opening)

    @property
    def seat_list(self) -> "list[Seat]":
        models.prefetch_related_objects([self], named_seats())
        return list(self.seats.all())

    @property
    def seat_ids(self) -> tuple[int, ...]:
        return tuple(seat.version_id for seat in self.seat_list)

    @property
    def versions(self) -> list[Version]:
        return [seat.version for seat in self.seat_list]

    @property
    def cast(self) -> list[Version]:
        """Returns each version once, with the entrants first."""
        seats = sorted(self.seat_list, key=lambda seat: seat.role != Seat.Role.ENTRANT)
        return list(dict.fromkeys(seat.version for seat in seats))

    @property
    def billing(self) -> list[Version]:
        """Returns the versions as a heading names them. A free-for-all's are by seat, as its places are."""
        return self.versions if self.mode.has_many_rivals and len(self.cast) > 1 else self.cast

    @property
    def mode(self) -> AnyMode:
        return BY_LINEUP[Lineup(self.lineup)]

    @property
    def kind_in_words(self) -> str:
        return f"{'leaderboard' if self.kind == self.Kind.LADDER else self.kind} game"

    @property
    def has_choice_of_size(self) -> bool:
        return len(known_game(self.game).table_sizes) > 1

    @property
    def is_rated(self) -> bool:
        return not self.unrated_because

    @property
    def is_void(self) -> bool:
        return self.unrated_because == self.Unrated.VOID

    @property
    def culprits(self) -> dict[int, str]:
        """Returns the kind of each version's fault, by its id."""
        return {seat.version_id: seat.fault_kind for seat in self.seat_list if seat.fault_kind}

    @property
    def first_culprit(self) -> Version | None:
        return None if self.fault_seat is None else self.versions[self.fault_seat]

    @property
    def faults(self) -> tuple[Fault, ...]:
        return self.recording.faults_of(self) if self.fault_kind else ()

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
        """A match that is yet to be played will have the present rules."""
        return self.rules_version in (None, known_game(self.game).rules_version)

    @property
    def outcome(self) -> Outcome | None:
        if self.status != self.Status.FINISHED:
            return None
        outcome: Outcome = self.mode.outcome([seat.result for seat in self.seat_list])
        return outcome


class Seat(models.Model):
    """A place in a match. A seat keeps its version from being deleted."""

    class Role(models.TextChoices):
        ENTRANT = "entrant"
        PARTNER = (
            "partner"  # The version only sits in, or fills a seat, and the result does not rank or test it.
        )

    id = models.BigAutoField(primary_key=True)
    match = models.ForeignKey(Match, models.CASCADE, related_name="seats", db_index=False)
    number = models.PositiveSmallIntegerField()
    version = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    role = models.CharField(max_length=10, choices=Role)
    # The points and the score are the seat's `SeatResult`, once the match is played.
    points = models.FloatField(null=True)
    score = models.FloatField(null=True)
    fault_kind = models.CharField(max_length=10, blank=True)
    # A fault after which the match went on is kept here, with the fields of a `Fault`.
    fault = models.JSONField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["match", "number"], name="one_seat_per_number")]
        indexes = [models.Index(fields=["version", "match"], name="seat_by_version")]

    def __str__(self) -> str:
        return f"seat {self.number} in game {self.match_id}"

    @property
    def result(self) -> SeatResult:
        return SeatResult(self.points or 0.0, as_score(self.score or 0))


class Recording(models.Model):
    """The bulky part of a finished match, which lists and ratings do not read."""

    match = models.OneToOneField(Match, models.CASCADE, primary_key=True)
    packed = models.BinaryField()
    # This is the detail of the fault that ended the match.
    fault_detail = models.TextField(blank=True)
    # This keeps `Game.winnable` for each position, once someone has watched the game.
    winnable = models.JSONField(null=True)
    # A sealed match keeps each seat's time here, until it joins the bots' records.
    cpu_seconds = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"recording of game {self.pk}"

    @property
    def replay(self) -> Replay:
        return Replay.unpack(bytes(self.packed))

    def faults_of(self, match: Match) -> tuple[Fault, ...]:
        if match.mode.has_many_rivals or match.fault_seat is None:
            faults = (Fault.from_json(seat.fault) for seat in match.seat_list if seat.fault)
            return tuple(sorted(faults, key=lambda fault: (fault.index, fault.seat != match.fault_seat)))
        kind, index = FaultKind(match.fault_kind), len(self.replay.actions)
        return (Fault(match.fault_seat, kind, match.fault_message, self.fault_detail, index),)


class SeatLog(models.Model):
    """What a seat printed, charted and read off its clock. A seat that did none of that has no row."""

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
