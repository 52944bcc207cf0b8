"""Bots, their versions, and the files of each version."""

from django.conf import settings
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from bots.bundle import Bundle
from bots.house import PREFIX


class StoredBundle(models.Model):
    """In the database, so that an upload commits with its version and any worker can fetch it."""

    digest = models.CharField(primary_key=True, max_length=64)
    packed = models.BinaryField()

    def __str__(self) -> str:
        return self.digest

    def unpack(self) -> Bundle:
        return Bundle.unpack(bytes(self.packed))


class BotQuerySet(models.QuerySet["Bot"]):
    def public(self) -> "BotQuerySet":
        return self.filter(is_scratch=False)

    def playable(self) -> "BotQuerySet":
        return self.filter(is_scratch=False, is_retired=False, active__isnull=False)

    def on_ladder(self) -> "BotQuerySet":
        return self.playable().filter(has_ladder_place=True, benched_because="")


class Bot(models.Model):
    # None for a house bot.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="bots")
    name = models.CharField(max_length=60)
    # Empty until a version has passed its check.
    game = models.CharField(max_length=40, blank=True)
    summary = models.CharField(max_length=200, blank=True)
    active = models.ForeignKey("Version", models.PROTECT, null=True, related_name="+")
    is_published = models.BooleanField(default=False)
    is_retired = models.BooleanField(default=False)
    # Holds the drafts that its owner tests from the editor. No one else sees it.
    is_scratch = models.BooleanField(default=False)
    has_ladder_place = models.BooleanField(default=False)
    benched_because = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = BotQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("owner", Lower("name"), "is_scratch", name="one_name_per_owner"),
            models.UniqueConstraint("game", "name", condition=models.Q(owner=None), name="one_house_name"),
        ]

    def __str__(self) -> str:
        return PREFIX + self.name if self.is_house else self.name

    def get_absolute_url(self) -> str:
        return reverse("bot", args=[self.pk])

    @property
    def is_house(self) -> bool:
        return self.owner_id is None

    @property
    def author(self) -> str:
        return self.owner.username if self.owner else ""


class Arrival(models.Model):
    """An upload that has been received and is still being unpacked. A deadline waits for these."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    received_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"upload at {self.received_at}"


class Version(models.Model):
    """Its files never change."""

    class Status(models.TextChoices):
        PENDING = "pending"  # Waits for a worker to check it.
        READY = "ready"
        REJECTED = "rejected"

    bot = models.ForeignKey(Bot, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    bundle = models.ForeignKey(StoredBundle, models.PROTECT, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    # The check's verdict. Only `message` is public: the other two quote the bot.
    message = models.TextField(blank=True)
    detail = models.TextField(blank=True)
    log = models.TextField(blank=True)
    # Equal for sources that differ only in comments and layout.
    fingerprint = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    activated_at = models.DateTimeField(null=True)
    # Its rated games when it last became active. Later ones are fresh.
    games_before = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint("bot", "number", name="one_version_per_number")]

    def __str__(self) -> str:
        """Unique within a game: `ada/Scorer v2`, `house:greedy`."""
        name = str(self.bot) if self.bot.is_house else f"{self.bot.author}/{self.bot.name}"
        return name if self.bot.is_house and self.number == 1 else f"{name} v{self.number}"

    def get_absolute_url(self) -> str:
        return reverse("version", args=[self.pk])
