from datetime import datetime
from typing import Annotated

from ninja import Field, Schema

from arena.api.schemas import Context, Moment, Name, one_of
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
    published: bool = Field(alias="is_open")
    hidden: bool = Field(alias="is_hidden")
    retired: bool = Field(alias="is_retired")
    on_ladder: bool = Field(alias="has_ladder_place")
    benched: bool
    name_locked: bool = Field(
        alias="is_name_locked", description="An organiser has set its name and summary."
    )
    erased: bool = Field(alias="is_erased")

    @staticmethod
    def resolve_name(bot: Bot) -> str:
        return str(bot)

    @staticmethod
    def resolve_benched(bot: Bot) -> bool:
        return bool(bot.benched_because)


class BotDetailOut(BotOut):
    ladder_note: str = Field(description="For its author: why it is not playing on the ladder.")

    @staticmethod
    def resolve_ladder_note(bot: Bot, context: Context) -> str:
        return membership.standing_of(bot) if access.sees_secrets(context["request"].user, bot) else ""


class VersionOut(Schema):
    id: int
    version: int = Field(alias="pk")
    bot: int = Field(alias="bot_id")
    name: Name = Field(alias="bot")
    author: Name = Field(alias="bot.author")
    label: str
    number: int
    game: str = Field(alias="bot.game")
    status: Annotated[str, one_of(Version.Status)]
    message: str = Field(description="For its author, it includes the file and line of a fault.")
    log: str
    built_on: str | None = Field(description="The house bot whose code it holds, such as house:master.")
    active: bool
    created_at: Moment
    queue: QueueStatus | None
    sent_by: str | None = Field(description="For its author and the staff: the account that sent it.")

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
    tournaments: list[Eligibility] = Field(
        description="For its author: the tournaments that it plays in, and those that it misses, with why."
    )

    @staticmethod
    def resolve_tournaments(version: Version, context: Context) -> list[Eligibility]:
        viewer = context["request"].user
        return eligibility_of(version, viewer) if access.sees_secrets(viewer, version.bot) else []


class RecordOut(Schema):
    opponent: int | None = Field(None, alias="opponent.pk")
    games: int
    wins: int
    draws: int
    losses: int
    faults: int
    cpu_seconds: float


class RatingPointOut(Schema):
    created_at: datetime
    games: int
    rating: float
    low: float
    high: float


class TableRecordOut(Schema):
    players: int = Field(alias="table.players")
    variant: str = Field(alias="table.variant")
    rating: float | None = Field(description="The table's own.")
    self_play: WinRate
    with_strangers: WinRate
    faults: int


class CareerOut(Schema):
    overall: RecordOut
    opponents: list[RecordOut]
    tables: list[TableRecordOut]
    faults: dict[str, int]
    ratings: list[RatingPointOut]
