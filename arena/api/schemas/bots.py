from datetime import datetime
from typing import Annotated

from ninja import Field

from arena.api.schemas import Context, Moment, Name, Schema, one_of
from arena.course.eligibility import Eligibility, eligibility_of
from arena.services import access
from bots.site.models import Bot, Version
from tournaments.ratings.win_rates import WinRate
from tournaments.site.ladder import membership
from tournaments.site.queue.waiting import QueueStatus, queue_status_for


class BotOut(Schema):
    id: int
    name: str
    author: Name
    game: str
    summary: str
    active_version: int | None = Field(alias="active_id")
    """The id of the version that plays, or null if the bot has none."""
    published: bool = Field(alias="is_open")
    """Whether others can read the bot's source."""
    hidden: bool = Field(alias="is_hidden")
    """Whether the bot is a reference bot that students cannot see."""
    retired: bool = Field(alias="is_retired")
    """Whether the bot has been retired, and so is off the leaderboard."""
    on_ladder: bool = Field(alias="has_ladder_place")
    """Whether the bot has one of its author's places on the leaderboard."""
    benched: bool
    """Whether the bot's leaderboard games are paused because it made too many errors. Uploading or activating
    a version ends the pause.
    """
    name_locked: bool = Field(alias="is_name_locked")
    """Whether an organiser has stopped the author from changing the name and the summary."""
    erased: bool = Field(alias="is_erased")
    """Whether the bot's source and name were erased with its author's account."""

    @staticmethod
    def resolve_name(bot: Bot) -> str:
        return str(bot)

    @staticmethod
    def resolve_benched(bot: Bot) -> bool:
        return bool(bot.benched_because)


class BotDetailOut(BotOut):
    ladder_note: str
    """Why the bot is playing no leaderboard games. Only the bot's owner and the staff get this text."""

    @staticmethod
    def resolve_ladder_note(bot: Bot, context: Context) -> str:
        return membership.standing_of(bot) if access.sees_secrets(context["request"].user, bot) else ""


class VersionOut(Schema):
    """One upload of a bot."""

    id: int
    version: int = Field(alias="pk")
    """The same as `id`."""
    bot: int = Field(alias="bot_id")
    """The bot's id."""
    name: Name = Field(alias="bot")
    """The bot's name."""
    author: Name = Field(alias="bot.author")
    label: str
    """The version's full name, such as `ada/Scorer v2`."""
    number: int
    """Which of the bot's versions this is, counted from 1."""
    game: str = Field(alias="bot.game")
    status: Annotated[str, one_of(Version.Status)]
    """`pending` until the check is over. Then `ready` if the version passed, or `rejected` if it failed."""
    message: str
    """The result of the check, in words. The bot's owner and the staff also get an error's file and line."""
    log: str
    """The end of what the bot printed in a failed check. Only the bot's owner and the staff get this text."""
    built_on: str | None
    """The house bot whose code the version holds, such as `house:master`, or null."""
    active: bool
    """Whether this is the version of the bot that plays."""
    created_at: Moment
    queue: QueueStatus | None
    """How the check is getting on, while `status` is `pending`."""
    sent_by: str | None
    """The name of the account that uploaded the version. Only the bot's owner and the staff get it."""

    @staticmethod
    def resolve_sent_by(version: Version, context: Context) -> str | None:
        may_know = access.sees_secrets(context["request"].user, version.bot)
        return version.sent_by.username if may_know and version.sent_by else None

    @staticmethod
    def resolve_built_on(version: Version) -> str | None:
        return version.built_on or None

    @staticmethod
    def resolve_label(version: Version) -> str:
        return str(version)

    @staticmethod
    def resolve_message(version: Version, context: Context) -> str:
        detail = version.detail if access.sees_secrets(context["request"].user, version.bot) else ""
        return f"{version.message}\n{detail}".strip()

    @staticmethod
    def resolve_log(version: Version, context: Context) -> str:
        return version.log if access.sees_secrets(context["request"].user, version.bot) else ""

    @staticmethod
    def resolve_active(version: Version) -> bool:
        return version.bot.active_id == version.pk

    @staticmethod
    def resolve_queue(version: Version) -> QueueStatus | None:
        return queue_status_for(version=version) if version.status == Version.Status.PENDING else None


class VersionDetailOut(VersionOut):
    tournaments: list[Eligibility]
    """The tournaments that the version plays in and those that it misses, each with the `reason` and a
    sentence in `text`. Only the bot's owner and the staff get this list.
    """

    @staticmethod
    def resolve_tournaments(version: Version, context: Context) -> list[Eligibility]:
        viewer = context["request"].user
        return eligibility_of(version, viewer) if access.sees_secrets(viewer, version.bot) else []


class RecordOut(Schema):
    """A version's results: in all, or against one opponent."""

    opponent: int | None = Field(None, alias="opponent.pk")
    """The id of the other bot, or null for the results in all."""
    games: int
    wins: int
    draws: int
    losses: int
    faults: int
    """How many errors the version made: crashes, timeouts, illegal actions and the like."""
    cpu_seconds: float
    """The CPU time that the version used in these games."""


class RatingPointOut(Schema):
    """A version's rating at one time."""

    created_at: datetime
    games: int
    rating: float
    low: float
    high: float


class TableRecordOut(Schema):
    """A version's results at one co-op difficulty."""

    players: int = Field(alias="table.players")
    variant: str = Field(alias="table.variant")
    rating: float | None
    """The difficulty's own rating. A bot with this rating wins half of its games at this difficulty."""
    self_play: WinRate
    """The results with copies of itself."""
    with_strangers: WinRate
    """The results with unknown partners."""
    faults: int
    """How many errors the version made."""


class CareerOut(Schema):
    overall: RecordOut
    opponents: list[RecordOut]
    """The results with each opponent or partner, for the 100 that the version has met most often."""
    tables: list[TableRecordOut]
    """In co-op, the results at each difficulty."""
    faults: dict[str, int]
    """How many errors of each kind the version made."""
    ratings: list[RatingPointOut]
    """The version's rating over time, oldest first."""
