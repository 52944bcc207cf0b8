from typing import Annotated, NamedTuple

from django.db.models import QuerySet
from ninja import Field, Schema

from arena.api.schemas import Context, Moment, Name, one_of
from bots.site.models import Version
from bots.site.versions import versions_by_id
from tournaments.formats import FORMATS
from tournaments.formats.series import SeriesScore
from tournaments.formats.sprt import Verdict
from tournaments.formats.standings import CoopCell, DuelCell, Row, WinRate
from tournaments.site.models import Entrant, Rating, Tournament
from tournaments.site.organising import marking


class Ranked(NamedTuple):
    """A row of a leaderboard or of standings, with what it lacks."""

    rank: int
    version: Version
    row: Rating | Row


class RankedOut(Schema):
    """`low` and `high` bound the rating's 95% interval."""

    rank: int
    name: Name = Field(alias="version.bot")
    author: Name = Field(alias="version.bot.author")
    label: Name = Field(alias="version")
    bot: int = Field(alias="version.bot_id")
    version: int = Field(alias="version.pk")
    games: int = Field(alias="row.games")
    rating: float = Field(alias="row.rating")
    low: float = Field(alias="row.low")
    high: float = Field(alias="row.high")


class RatingOut(RankedOut):
    provisional: bool = Field(alias="row.is_provisional")


class DuelRowOut(RankedOut):
    faults: int = Field(alias="row.faults")
    points: float = Field(alias="row.points")
    wins: int = Field(alias="row.wins")
    draws: int = Field(alias="row.draws")
    losses: int = Field(alias="row.losses")
    margin: int = Field(alias="row.margin")


class CoopRowOut(RankedOut):
    faults: int = Field(alias="row.faults")
    wins: int = Field(alias="row.wins")
    cards_left: int = Field(alias="row.cards_left")
    self_play: WinRate = Field(alias="row.self_play")
    with_partner: WinRate = Field(alias="row.with_partner")


class EntrantOut(Schema):
    id: int
    name: Name = Field(alias="bot")
    author: Name = Field(alias="bot.author")
    bot: int = Field(alias="bot_id")
    version: int | None = Field(alias="version_id")
    disqualified: bool = Field(alias="is_disqualified")
    reason: str


class TournamentBriefOut(Schema):
    id: int
    kind: Annotated[str, one_of(FORMATS)]
    name: str
    game: str
    status: Annotated[str, one_of(Tournament.Status)]
    note: str
    games_done: int
    games_total: int
    seconds_left: float | None
    rounds: int
    clock: str
    openings: bool
    players: list[int] = Field(alias="sizes_played")
    variant: str
    cross_play: bool | None
    target: int | None
    entries_per_author: int
    time_zone: str
    deadline: Moment | None
    starts_at: Moment
    started_at: Moment | None
    finished_at: Moment | None


class TournamentOut(TournamentBriefOut):
    """A comparison has a `verdict`, and a series its score in `series`."""

    entrants: list[EntrantOut]
    games_set_aside: int
    standings: list[DuelRowOut | CoopRowOut]
    tie_breaks: str | None = Field(None, alias="summary.tie_breaks")
    cross: list[DuelCell | CoopCell] | None = Field(None, alias="summary.cross")
    verdict: Verdict | None = Field(None, alias="summary.verdict")
    series: SeriesScore | None = Field(None, alias="summary.series")

    @staticmethod
    def resolve_entrants(tournament: Tournament) -> QuerySet[Entrant]:
        return tournament.entrants.select_related("bot__author")

    @staticmethod
    def resolve_standings(tournament: Tournament) -> list[Ranked]:
        rows = tournament.rows
        versions = versions_by_id([row.player for row in rows])
        return [Ranked(row.rank, versions[row.player], row) for row in rows]


class TournamentDetailOut(TournamentOut):
    same_as: dict[int, list[str]] | None = Field(
        None,
        exclude_if=lambda value: value is None,
        description="For organisers: by version, the other entries and house bots that it equals.",
    )

    @staticmethod
    def resolve_same_as(tournament: Tournament, context: Context) -> dict[int, list[str]] | None:
        return marking.lookalikes(tournament) if context["request"].user.is_staff else None


class EstimateOut(Schema):
    games: int
    seconds: float
