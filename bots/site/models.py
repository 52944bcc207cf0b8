"""Authors, their bots, the bots' versions, and the files of each version."""

from collections.abc import Collection
from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import IntegrityError, models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from bots.bundle import Bundle
from bots.errors import UserError
from bots.house import PREFIX


class AuthorQuerySet(models.QuerySet["Author"]):
    def of(self, person: User) -> "Author":
        """Returns the author that this person acts as: their team, if they are in one."""
        return self.filter(pk__in=Membership.objects.teams_of(person)).first() or self.personal(person)

    def personal(self, person: User) -> "Author":
        defaults = {"kind": Author.Kind.PERSON, "name": person.username}
        try:
            return self.get_or_create(user=person, defaults=defaults)[0]
        except IntegrityError:
            raise UserError("The account was erased just now, so nothing was done.") from None

    def including(self, viewer: User | AnonymousUser) -> "AuthorQuerySet":
        """Keeps the viewer's own author and the viewer's team."""
        return self.filter(
            models.Q(user=viewer.pk or 0) | models.Q(pk__in=Membership.objects.teams_of(viewer))
        )

    def lock(self) -> None:
        """Locks these authors in the order of their ids, so that two transactions cannot deadlock."""
        list(self.select_for_update(no_key=True).order_by("pk").values_list("pk"))

    def teams(self) -> "AuthorQuerySet":
        return self.filter(kind=Author.Kind.TEAM)

    def house(self) -> "Author":
        return self.get_or_create(kind=Author.Kind.HOUSE, defaults={"is_trusted": True})[0]


class Author(models.Model):
    """The owner of bots, and of the ladder places, entries and lane in the queue that go with them."""

    class Kind(models.TextChoices):
        PERSON = "person"
        TEAM = "team"
        HOUSE = "house"  # The house owns the bots that come with the games.

    kind = models.CharField(max_length=10, choices=Kind)
    # The name is shown beside the author's bots. The house has no name.
    name = models.CharField(max_length=150, blank=True)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    # A trusted author's code may run on a worker that has no sandbox.
    is_trusted = models.BooleanField(default=False)
    # The class list or an organiser gave the team this name. It is empty for a team that formed itself.
    listed_as = models.CharField(max_length=150, blank=True)

    objects = AuthorQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("kind", condition=models.Q(kind="house"), name="one_house")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_house(self) -> bool:
        return self.kind == self.Kind.HOUSE

    @property
    def is_team(self) -> bool:
        return self.kind == self.Kind.TEAM

    def includes(self, viewer: User | AnonymousUser) -> bool:
        if self.is_team:
            return self.pk == _team_id(viewer)
        return viewer.is_authenticated and self.user_id == viewer.pk

    def lock(self) -> None:
        """Locks the author until the transaction ends, so that version numbers and limits on bots hold."""
        Author.objects.filter(pk=self.pk).lock()


def _team_id(viewer: User | AnonymousUser) -> int | None:
    """Returns the id of the viewer's team. It is cached for the request, since a list asks for every row."""
    known = vars(viewer)
    if viewer.is_authenticated and "_team_id" not in known:
        known["_team_id"] = Membership.objects.teams_of(viewer).first()
    return known.get("_team_id")


class MembershipQuerySet(models.QuerySet["Membership"]):
    def current(self) -> "MembershipQuerySet":
        return self.filter(left_at=None)

    def at(self, moment: datetime) -> "MembershipQuerySet":
        return self.filter(joined_at__lte=moment).exclude(left_at__lte=moment)

    def with_viewer(self, viewer: User | AnonymousUser) -> "MembershipQuerySet":
        """Keeps the memberships of the team that the viewer is in now."""
        return self.filter(team__in=Membership.objects.teams_of(viewer))

    def teams_of(self, viewer: User | AnonymousUser) -> "models.QuerySet[Membership, int]":
        """Selects the id of the viewer's present team, if they have one."""
        return self.current().filter(user=viewer.pk or 0).values_list("team", flat=True)


class Membership(models.Model):
    """A person's time in a team. It is kept after they leave, since deadlines go by the team of that time."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    team = models.ForeignKey(Author, models.PROTECT, related_name="memberships")
    joined_at = models.DateTimeField(default=timezone.now)
    left_at = models.DateTimeField(null=True)
    # A class list put the person in the team, so a later list may take them out with an empty cell.
    is_imported = models.BooleanField(default=False)

    objects = MembershipQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("user", condition=models.Q(left_at=None), name="one_team_at_a_time")
        ]

    def __str__(self) -> str:
        return f"user {self.user_id} in team {self.team_id}"


class StoredBundle(models.Model):
    """A version's files. They are in the database, to commit with the version and to reach every worker."""

    digest = models.CharField(primary_key=True, max_length=64)
    packed = models.BinaryField()

    def __str__(self) -> str:
        return self.digest

    def unpack(self) -> Bundle:
        return Bundle.unpack(bytes(self.packed))

    @classmethod
    def delete_unused(cls, digests: Collection[str]) -> None:
        """Deletes those of these bundles that no version uses. Versions with equal files share a bundle."""
        bundles = cls.objects.filter(pk__in=digests).only("pk")
        # An upload of the same files holds this lock until its version is stored.
        list(bundles.select_for_update().order_by("pk"))
        bundles.exclude(pk__in=Version.objects.values("bundle")).delete()


class BotQuerySet(models.QuerySet["Bot"]):
    def of_house(self) -> "BotQuerySet":
        return self.filter(author__kind=Author.Kind.HOUSE)

    def of_staff(self) -> "BotQuerySet":
        return self.filter(
            models.Q(author__user__is_staff=True) | models.Q(author__user__assistant__isnull=False)
        )

    def owned_by(self, viewer: User | AnonymousUser) -> "BotQuerySet":
        return self.filter(author__in=Author.objects.including(viewer))

    def uploaded(self) -> "BotQuerySet":
        return self.filter(is_draft=False)

    def public(self) -> "BotQuerySet":
        return self.uploaded().filter(is_hidden=False)

    def listed(self) -> "BotQuerySet":
        return self.public().filter(is_listed=True)

    def playable(self) -> "BotQuerySet":
        return self.public().filter(is_retired=False, active__isnull=False)

    def on_ladder(self) -> "BotQuerySet":
        return self.playable().filter(has_ladder_place=True, benched_because="")


class Bot(models.Model):
    author = models.ForeignKey(Author, models.PROTECT, related_name="bots")
    name = models.CharField(max_length=60)
    # The game is empty until a version has passed its check.
    game = models.CharField(max_length=40, blank=True)
    summary = models.CharField(max_length=200, blank=True)
    active = models.ForeignKey("Version", models.PROTECT, null=True, related_name="+")
    is_published = models.BooleanField(default=False)
    is_retired = models.BooleanField(default=False)
    # A draft bot holds the sources that its author tests from the editor. No one else sees it.
    is_draft = models.BooleanField(default=False)
    # Lists and forms leave out the house bots that only serve the ratings.
    is_listed = models.BooleanField(default=True)
    # A hidden bot is a reference that only the staff may see or play, until an organiser reveals it.
    is_hidden = models.BooleanField(default=False)
    # An organiser has renamed the bot, so its author can change neither its name nor its summary.
    is_name_locked = models.BooleanField(default=False, db_default=False)
    # All the bot's versions are erased, and its name is gone too.
    is_erased = models.BooleanField(default=False, db_default=False)
    has_ladder_place = models.BooleanField(default=False)
    benched_because = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = BotQuerySet.as_manager()

    class Meta:
        constraints = [
            # Each game has its own `house:random`, so the game counts. An upload finds its bot by name alone.
            models.UniqueConstraint("author", Lower("name"), "game", "is_draft", name="one_name_per_author"),
        ]

    def __str__(self) -> str:
        return PREFIX + self.name if self.is_house else self.name

    def get_absolute_url(self) -> str:
        return reverse("bot", args=[self.pk])

    @property
    def is_house(self) -> bool:
        return self.author.is_house

    @property
    def is_calibration(self) -> bool:
        """A calibration bot, such as `house:mark01`, only fills a gap in the rating scale."""
        return self.is_house and not self.is_listed and self.name.startswith("mark")

    @property
    def may_be_published(self) -> bool:
        """The house's and organisers' bots may always be published, since that is how code is handed out."""
        user = self.author.user
        return self.is_house or (user is not None and user.is_staff) or CodePolicy.current().publishing

    @property
    def is_open(self) -> bool:
        """Tells whether everyone may read the bot's source."""
        return self.is_published and self.may_be_published

    @property
    def full_name(self) -> str:
        return str(self) if self.is_house else f"{self.author}/{self.name}"

    def lock(self) -> None:
        """Locks the bot's author, and reads the bot again."""
        self.author.lock()
        self.refresh_from_db()

    def require_changeable(self) -> None:
        if self.is_house:
            raise UserError("House bots cannot be changed.")
        if self.is_erased:
            raise UserError("This bot was erased with its author's account, so it cannot be changed.")

    def require_unlocked(self) -> None:
        if self.is_name_locked:
            raise UserError(
                "An organiser has locked this bot's name and summary. Ask an organiser to change them."
            )


class RemovedName(models.Model):
    """A name that an organiser took from a bot or an author. Only its hash is kept."""

    digest = models.CharField(max_length=64, db_index=True)
    author = models.ForeignKey(Author, models.SET_NULL, null=True, related_name="+")
    bot = models.ForeignKey(Bot, models.SET_NULL, null=True, related_name="+")
    # This is true if the name was the author's own, and false if it was a bot's.
    was_authors = models.BooleanField()

    def __str__(self) -> str:
        return self.digest


class CodePolicy(models.Model):
    """The organisers' rules for what bots may run, and who may read them. There is at most one row."""

    native_code = models.BooleanField(default=False)
    # An upgrade allowed native code, so that no bot stopped working, and no organiser has decided since.
    is_inherited = models.BooleanField(default=False)
    # While this is off, authors may not publish their sources, and what they had published is closed.
    publishing = models.BooleanField(default=True)

    class Meta:
        verbose_name_plural = "code policies"

    def __str__(self) -> str:
        return "native code is allowed" if self.native_code else "Python only"

    @classmethod
    def current(cls) -> "CodePolicy":
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    @classmethod
    def decide(cls, native_code: bool) -> None:
        cls.objects.update_or_create(pk=1, defaults={"native_code": native_code, "is_inherited": False})

    @classmethod
    def allow_publishing(cls, publishing: bool) -> None:
        cls.objects.update_or_create(pk=1, defaults={"publishing": publishing})


def version_label(is_house: bool, author: str, bot: str, number: int) -> str:
    """Returns a label that is unique within a game, such as `ada/Scorer v2` or `house:greedy`."""
    name = PREFIX + bot if is_house else f"{author}/{bot}"
    return name if is_house and number == 1 else f"{name} v{number}"


class Version(models.Model):
    """One upload of a bot. Its files never change, unless they are erased."""

    class Status(models.TextChoices):
        PENDING = "pending"  # The version is waiting for a worker to check it.
        READY = "ready"
        REJECTED = "rejected"

    bot = models.ForeignKey(Bot, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    bundle = models.ForeignKey(StoredBundle, models.PROTECT, related_name="+")
    # This is None for the house's versions, and once the sender is erased.
    sent_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    # A version is erased with its author's account. Its games stay, its bundle is empty, and it never plays.
    is_erased = models.BooleanField(default=False, db_default=False)
    # These three hold the check's result. Only `message` is public, since the other two quote the bot.
    message = models.TextField(blank=True)
    detail = models.TextField(blank=True)
    log = models.TextField(blank=True)
    # The version used this CPU time in a game of its check. Estimates use it until other games are played.
    check_seconds = models.FloatField(null=True)
    # The check found that the version uses these libraries. Spaces separate their names, in order.
    libraries = models.TextField(blank=True, default="", db_default="")
    # Sources that differ only in comments and layout have the same fingerprint.
    fingerprint = models.CharField(max_length=64, blank=True)
    # The version holds this house bot's code, as in `house:master`. It is empty for the house's versions.
    built_on = models.CharField(max_length=70, blank=True, default="", db_default="")
    # This is false until the code has been examined for `built_on`, which earlier releases did not do.
    is_origin_known = models.BooleanField(default=False, db_default=False)
    # The upload's last byte arrived then. A large upload can be stored, and numbered, after a later upload.
    created_at = models.DateTimeField(default=timezone.now)
    activated_at = models.DateTimeField(null=True)
    # The version had this many rated matches when it last became active. Later matches count as fresh.
    games_before = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint("bot", "number", name="one_version_per_number")]

    def __str__(self) -> str:
        return version_label(self.bot.is_house, self.bot.author.name, self.bot.name, self.number)

    def get_absolute_url(self) -> str:
        return reverse("version", args=[self.pk])


class Activation(models.Model):
    """Someone asked for this version to be the active one again. Deadlines count that like an upload."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="activations")
    sent_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    received_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"activation of version {self.version_id}"
