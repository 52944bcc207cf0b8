from dataclasses import asdict, replace
from functools import partial
from typing import Annotated, Any, Self

from django.db.models import QuerySet
from ninja import Field
from pydantic import create_model

from arena.api.schemas import Context, Moment, Name, Schema, one_of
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
    """These members begin each row of a leaderboard or of a tournament's standings."""

    rank: int | None
    """The row's place, counted from 1. A bot with a provisional rating has a rank too. On a leaderboard it is
    null for a bot that is built on a house bot and is not clearly stronger than that house bot.
    """
    name: str
    """The bot's name."""
    author: str
    label: str
    """The version's full name, such as `ada/Scorer v2`."""
    bot: int
    version: int
    built_on: str | None
    """The house bot whose code the version holds, such as `house:master`, or null."""
    games: int
    rating: float
    """The rating, in Elo. Its likely range is from `low` to `high`."""
    low: float
    high: float
    better_than_next: float | None
    """The chance, from 0 to 1, that this bot is stronger than the bot in the next row. It is null in the last
    row. On a leaderboard it is also null if either of the two ratings is provisional.
    """


class EstimatedOut(Schema):
    """A rating, with its likely range and how many games it is based on."""

    rating: float
    low: float
    high: float
    games: int


class RatingOut(RankedOut):
    """A row of a leaderboard."""

    provisional: bool = Field(alias="is_provisional")
    """Whether the version has played too few rated games for a reliable rating."""
    pinned: bool
    """Whether the rating is fixed. A house bot has the same fixed rating on every site."""
    below_scale: bool = Field(alias="is_below_scale")
    """Whether the bot wins too seldom for an exact rating."""
    with_strangers: EstimatedOut | None
    """In co-op, the rating with unknown partners. `rating` is then the self-play rating."""


class DuelRowOut(RankedOut):
    """A row of the standings in a two-player game."""

    faults: int
    """How many errors the bot made."""
    points: float
    """A win gives 1 point, and a draw half a point."""
    wins: int
    draws: int
    losses: int
    margin: Score
    """The bot's total score minus its opponents' total score."""


class RankedRowOut(RankedOut):
    """A row of the standings in a free-for-all."""

    faults: int
    """How many errors the bot made."""
    points: float
    """Each game gives from 0 to 1 point: the share of the other players that the bot finished ahead of."""
    wins: int
    mean_place: float
    mean_score: float


class CoopRowOut(RankedOut):
    """A row of the standings in a co-op game."""

    faults: int
    """How many errors the bot made."""
    wins: int
    cards_left: int
    """What was left over in all the bot's games together, such as the cards still in hand."""
    self_play: WinRate
    """The results with copies of itself."""
    with_partner: WinRate
    """The results with other bots as partners."""


class EntrantOut(Schema):
    """One entry in a tournament."""

    id: int
    """The entry's id, which some routes take as `entrant`."""
    name: Name = Field(alias="bot")
    """The bot's name."""
    author: Name = Field(alias="bot.author")
    bot: int = Field(alias="bot_id")
    version: int | None = Field(alias="version_id")
    """The id of the version that plays, or null while that is not decided."""
    pinned: bool = Field(alias="is_locked")
    """Whether the version is locked, so that later uploads do not replace it."""
    seed: int | None
    """The entry's seed, in a knockout that has started."""
    disqualified: bool = Field(alias="is_disqualified")
    reason: str
    """Why the entry was disqualified."""
    built_on: str | None
    """The house bot whose code the version holds, such as `house:master`, or null."""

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
    """The format. An assignment has the kind `gauntlet`."""
    name: str
    game: str
    status: Annotated[str, one_of(Tournament.Status)]
    """`open` means that authors can enter. `scheduled` means that the tournament waits for its start, or for
    the checks of the last uploads.
    """
    note: str
    """What the start is waiting for, or why the tournament was cancelled. Otherwise it is empty."""
    out_of_ratings: bool = Field(alias="is_out_of_ratings")
    """Whether an organiser has taken the tournament's games out of the ratings."""
    games_done: int
    """How many games have been played. A sealed knockout counts only the games that are revealed."""
    games_total: int
    seconds_left: float | None
    """An estimate of how long the remaining games will take, if there is one."""
    clock: str
    """Each bot's CPU time. `5+0.05` means 5 seconds a game, plus 0.05 for each action."""
    players: list[int] = Field(alias="sizes_played")
    """How many players the tournament's games have."""
    variant: str = Field(alias="format.variant")
    tables: list[tuple[int, int | str]]
    """In co-op, the difficulties, each as players and stacks."""
    seeded_from: int | None = Field(alias="seeded_from_id")
    """The id of the tournament whose standings give a knockout's seeds."""
    ties_revealed: int
    """In a sealed knockout, how many match-ups have been revealed."""
    revealed_at: Moment | None
    """When a sealed knockout's last match-up was revealed."""
    entries_per_author: int
    time_zone: str
    deadline: Moment | None
    starts_at: Moment
    """When the tournament is planned to start. `started_at` is when it really started."""
    started_at: Moment | None
    finished_at: Moment | None
    parent: int | None = Field(alias="parent_id")
    """For an extension or a practice run, the id of the tournament that it belongs to."""
    author: str | None = Field(None, alias="author.name")
    """For an extension or a practice run, the name of the team or account that it is for."""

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
    """A tournament, an assignment, an extension, a practice run, a comparison or a series.

    In an assignment, a student gets only their own `entrants`, `standings` and scorecards.
    """

    description: str
    entrants: list[EntrantOut]
    games_set_aside: int
    """How many games the site could not play. No bot loses them, and the tournament waits until an organiser
    tries them again.
    """
    standings: list[DuelRowOut | CoopRowOut | RankedRowOut]
    tie_breaks: str | None = Field(None, alias="summary.tie_breaks")
    """How bots with equal results are ordered, in words."""
    cross: list[AnyCell] | None = Field(None, alias="summary.cross")
    """The results of each pair of bots. `player` and `opponent` are version ids. In a free-for-all, `ahead`
    counts the games in which `player` finished ahead, and a shared place counts a half.
    """
    verdict: Verdict | None = None
    """A comparison's result. `sentence` gives the answer in words, and `details` its statistics. `answer` is
    `better`, `worse`, `not_better` (any improvement is smaller than `gain`) or `undecided`. `elo` is how much
    stronger the new version seems, and `progress` runs from 0 to 1. The comparison stops early when its
    evidence, `llr`, reaches `lower` or `upper`.
    """
    series: SeriesScore | None = Field(None, alias="summary.series")
    """A series' score so far."""
    against: list[int | None]
    """The version ids of an assignment's reference bots, with null for a bot that is hidden from you."""
    gauntlet: GauntletOut | None
    """An assignment's milestones, and each entry's results."""
    ties: list[MatchUp] | None
    """A knockout's bracket, as a list of match-ups. `players` and `winner` are version ids. `games` has the
    ids of a match-up's games, and `deciding` of those that won it. `number` counts from 1 and is null for a
    bye. `round` and `slot` count from 0, and third place is slot 1 of the last round.
    """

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
    same_as: dict[int, list[str]] | None = Field(None, exclude_if=lambda value: value is None)
    """Only for the staff: by version id, the entries and house bots whose code differs from that version's
    only in comments and layout. The first version of such a group lists up to 600 others, and each of those
    names only the first.
    """

    @staticmethod
    def resolve_same_as(tournament: Tournament, context: Context) -> dict[int, list[str]] | None:
        return sources.lookalikes(tournament) if access.sees_all(context["request"].user) else None


class SwissOut(Schema):
    """A Swiss tournament that would be quicker than the planned round robin."""

    rounds: int
    cost: Cost


class EstimateOut(Schema):
    """How long a tournament would take on the workers that are running now.

    The times leave out other work on the same workers, and the time that bots take to load or sleep.
    """

    games: int
    """How many games the tournament is likely to have."""
    seconds: float
    """The likely time, from the CPU time that each bot has used so far."""
    most_games: int
    """The most games that the tournament could need."""
    longest_seconds: float
    """The time if the tournament needs `most_games` and every uploaded bot uses its whole clock."""
    workers: int
    """How many running workers could play the tournament. With 0, the times are for one worker."""
    guessed: int
    """How many entries have played no games yet, so that their time is a guess."""
    fit: Fit | None
    """If you sent `hours`: `likely_rounds` are likely to fit with a fifth of the time to spare, and
    `sure_rounds` fit even at the longest.
    """
    swiss: SwissOut | None
    """A Swiss tournament that the site suggests if a round robin would take long."""

    @classmethod
    def of(cls, found: Forecast) -> Self:
        swiss = SwissOut(rounds=other.format.rounds, cost=other.cost) if (other := found.swiss) else None
        return cls(
            **asdict(found.cost), workers=found.workers, guessed=found.guessed, fit=found.fit, swiss=swiss
        )


class ChangeOut(Schema):
    """One change that was made to a tournament."""

    made_at: Moment
    made_by: str | None = Field(None, alias="made_by.username")
    """The name of the account that made the change, if a person made it."""
    author: str | None = Field(None, alias="author.name")
    """The name of the team or account that the change concerns, or null if it concerns everyone."""
    text: str
    """What changed, in words."""
