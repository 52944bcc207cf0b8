from dataclasses import asdict, replace
from functools import partial
from typing import Annotated, Any, Self

from django.db.models import QuerySet
from ninja import Field, Schema
from pydantic import create_model

from arena.api.schemas import Context, Moment, Name, one_of
from arena.api.schemas.assignments import GauntletOut, gauntlet_json, hidden_from
from arena.course import sources
from arena.services import access
from bots.site.models import Version
from bots.site.versions import versions_by_id
from engines.protocol import Score
from tournaments.formats import FORMATS
from tournaments.formats.match_ups import MatchUp
from tournaments.formats.series import SeriesScore
from tournaments.formats.settings import Setting, plain_settings
from tournaments.formats.sprt import Verdict
from tournaments.modes import AnyCell
from tournaments.play.replays import Json
from tournaments.play.table_names import table_pair
from tournaments.ratings.win_rates import WinRate
from tournaments.site.contests import revealing
from tournaments.site.contests.forecast import Cost, Fit, Forecast
from tournaments.site.contests.progress import note_on
from tournaments.site.contests.verdicts import verdict_of
from tournaments.site.models import Entrant, Tournament


def ranked(version: Version, **figures: object) -> Json:
    """Returns the members of `RankedOut`. Ninja follows dotted aliases too slowly for such long lists."""
    bot = version.bot
    names = {"name": str(bot), "author": bot.author.name, "label": str(version)}
    return names | {"bot": bot.pk, "version": version.pk, "built_on": version.built_on or None, **figures}


class RankedOut(Schema):
    """`low` and `high` bound the rating's 95% interval."""

    rank: int | None = Field(description="Null only on a leaderboard, until it is above what it is built on.")
    name: str
    author: str
    label: str
    bot: int
    version: int
    built_on: str | None = Field(description="The house bot whose code it holds, such as house:master.")
    games: int
    rating: float
    low: float
    high: float
    better_than_next: float | None = Field(description="The chance that it is stronger than the row below.")


class EstimatedOut(Schema):
    rating: float
    low: float
    high: float
    games: int


class RatingOut(RankedOut):
    provisional: bool = Field(alias="is_provisional")
    pinned: bool = Field(description="A house bot's rating, measured once for all sites.")
    below_scale: bool = Field(alias="is_below_scale", description="It wins too seldom to be rated closely.")
    with_strangers: EstimatedOut | None = Field(description="A co-op bot's second rating.")


class DuelRowOut(RankedOut):
    faults: int
    points: float
    wins: int
    draws: int
    losses: int
    margin: Score


class RankedRowOut(RankedOut):
    faults: int
    points: float = Field(description="The sum, over its games, of the share of the others that it beat.")
    wins: int
    mean_place: float
    mean_score: float


class CoopRowOut(RankedOut):
    faults: int
    wins: int
    cards_left: int
    self_play: WinRate
    with_partner: WinRate


class EntrantOut(Schema):
    id: int
    name: Name = Field(alias="bot")
    author: Name = Field(alias="bot.author")
    bot: int = Field(alias="bot_id")
    version: int | None = Field(alias="version_id")
    pinned: bool = Field(alias="is_locked", description="The organiser named this very version.")
    seed: int | None = Field(description="In a knockout that has started.")
    disqualified: bool = Field(alias="is_disqualified")
    reason: str
    built_on: str | None = Field(description="As for its version, once it has one.")

    @staticmethod
    def resolve_built_on(entrant: Entrant) -> str | None:
        return entrant.version.built_on or None if entrant.version else None


def _member(setting: Setting) -> Any:
    """Declares a setting's JSON member, which is false or null for a format that lacks the setting."""
    described = partial(Field, alias=f"format.{setting.name}", description=setting.about)
    if all(hasattr(one, setting.name) for one in FORMATS.values()):
        return setting.annotation, described()
    if setting.annotation is bool:
        return bool, described(False)
    return setting.plain_type and setting.plain_type | None, described(None)


_PlainSettingsOut = create_model(
    "Plain",
    __base__=Schema,
    **{name: _member(one) for name, one in plain_settings(*FORMATS.values()).items()},
)


class TournamentBriefOut(_PlainSettingsOut):  # type: ignore[valid-type,misc]
    id: int
    kind: Annotated[str, one_of(FORMATS)]
    name: str
    game: str
    status: Annotated[str, one_of(Tournament.Status)]
    note: str
    out_of_ratings: bool = Field(alias="is_out_of_ratings", description="An organiser has taken it out.")
    games_done: int = Field(description="While ties are sealed, only those that are revealed.")
    games_total: int
    seconds_left: float | None
    clock: str
    players: list[int] = Field(alias="sizes_played")
    variant: str = Field(alias="format.variant")
    tables: list[tuple[int, int | str]]
    seeded_from: int | None = Field(alias="seeded_from_id")
    ties_revealed: int = Field(description="Of a sealed knockout.")
    revealed_at: Moment | None = Field(description="When a sealed knockout's last tie was revealed.")
    entries_per_author: int
    time_zone: str
    deadline: Moment | None
    starts_at: Moment
    started_at: Moment | None
    finished_at: Moment | None
    parent: int | None = Field(alias="parent_id", description="Of an extension or a practice run.")
    author: str | None = Field(
        None, alias="author.name", description="Whose extension or practice run it is."
    )

    @staticmethod
    def resolve_games_done(tournament: Tournament) -> int:
        return tournament.games_told[0]

    @staticmethod
    def resolve_games_total(tournament: Tournament) -> int:
        return tournament.games_told[1]

    @staticmethod
    def resolve_tables(tournament: Tournament) -> list[tuple[int, int | str]]:
        format = tournament.format
        return [table_pair(format.game, table) for table in getattr(format, "tables", ())]

    @staticmethod
    def resolve_note(tournament: Tournament) -> str:
        return note_on(tournament)


class TournamentOut(TournamentBriefOut):
    """A comparison has a `verdict`, a series its score in `series`, a gauntlet `gauntlet`, and a
    knockout `ties`.

    In an assignment, students get only their own `entrants`, `standings` and scorecards.
    """

    description: str
    entrants: list[EntrantOut]
    games_set_aside: int
    standings: list[DuelRowOut | CoopRowOut | RankedRowOut]
    tie_breaks: str | None = Field(None, alias="summary.tie_breaks")
    cross: list[AnyCell] | None = Field(None, alias="summary.cross")
    verdict: Verdict | None = None
    series: SeriesScore | None = Field(None, alias="summary.series")
    against: list[int | None] = Field(description="A gauntlet's references, with null for a hidden one.")
    gauntlet: GauntletOut | None
    ties: list[MatchUp] | None = Field(description="Players are versions' ids, and games are matches' ids.")

    @staticmethod
    def resolve_verdict(tournament: Tournament) -> Verdict | None:
        return verdict_of(tournament)

    @staticmethod
    def resolve_ties(tournament: Tournament) -> list[MatchUp] | None:
        if not (match_ups := tournament.match_ups):
            return None
        ids = revealing.match_ids(tournament)
        return [
            replace(
                match_up,
                games=[ids[at] for at in match_up.games],
                deciding=[ids[at] for at in match_up.deciding],
            )
            for match_up in match_ups
        ]

    @staticmethod
    def resolve_against(tournament: Tournament, context: Context) -> list[int | None]:
        hidden = hidden_from(context["request"].user, tournament)
        return [None if pk in hidden else pk for pk in tournament.format.against]

    @staticmethod
    def resolve_gauntlet(tournament: Tournament, context: Context) -> Json | None:
        return gauntlet_json(context["request"].user, tournament)

    @staticmethod
    def resolve_entrants(tournament: Tournament, context: Context) -> QuerySet[Entrant]:
        return (
            access.visible_entries(context["request"].user, tournament)
            .select_related("bot__author", "version")
            .defer("version__log", "version__detail")
        )

    @staticmethod
    def resolve_standings(tournament: Tournament, context: Context) -> list[Json]:
        own = access.visible_players(context["request"].user, tournament)
        rows = [row for row in tournament.rows if own is None or row.player in own]
        versions = versions_by_id([row.player for row in rows])
        return [ranked(versions[row.player], **asdict(row)) for row in rows]


class TournamentDetailOut(TournamentOut):
    same_as: dict[int, list[str]] | None = Field(
        None,
        exclude_if=lambda value: value is None,
        description="For staff: by version, what it equals. The first of a group names the others.",
    )

    @staticmethod
    def resolve_same_as(tournament: Tournament, context: Context) -> dict[int, list[str]] | None:
        return sources.lookalikes(tournament) if access.sees_all(context["request"].user) else None


class SwissOut(Schema):
    rounds: int
    cost: Cost


class EstimateOut(Schema):
    """The longest is with every game that it may need, and every bot using its whole clock."""

    games: int
    seconds: float
    most_games: int
    longest_seconds: float
    workers: int = Field(description="Those alive that could play it. With none, the times are for one.")
    guessed: int = Field(description="The entrants that have no games to go by.")
    fit: Fit | None = Field(description="The most rounds that end within `hours`.")
    swiss: SwissOut | None = Field(description="Proposed in place of a long round robin.")

    @classmethod
    def of(cls, found: Forecast) -> Self:
        swiss = SwissOut(rounds=other.format.rounds, cost=other.cost) if (other := found.swiss) else None
        return cls(
            **asdict(found.cost), workers=found.workers, guessed=found.guessed, fit=found.fit, swiss=swiss
        )


class ChangeOut(Schema):
    made_at: Moment
    made_by: str | None = Field(None, alias="made_by.username")
    author: str | None = Field(None, alias="author.name", description="Whom it concerns, if not everyone.")
    text: str
