from ninja import Field, Schema

from arena.api.schemas import Moment
from arena.services import access
from arena.services.access import Viewer
from tournaments.formats.milestones import Judgement, Score, opposition_title
from tournaments.play.fixtures import Opposition
from tournaments.play.replays import Json
from tournaments.play.table_names import table_pair
from tournaments.site.contests import references
from tournaments.site.models import Tournament


class MatchupOut(Schema):
    title: str
    against: int | None = Field(description="A version. Null in self-play, and for one that is `hidden`.")
    hidden: bool
    table: tuple[int, int | str] | None


class MilestoneOut(MatchupOut):
    percent: int
    points: float


class ScorecardOut(Schema):
    version: int = Field(alias="player")
    scores: list[Score] = Field(description="In the order of `matchups`.")
    judgements: list[Judgement] = Field(description="In the order of `milestones`.")
    mark: float


class GauntletOut(Schema):
    matchups: list[MatchupOut]
    milestones: list[MilestoneOut]
    most_games: int
    starting_points: list[str]
    scorecards: list[ScorecardOut]


class MarkOut(Schema):
    """A student's, or that of an entry which gives no student their mark."""

    user: int | None = Field(None, alias="student.pk", description="Null for someone not on the class list.")
    student_id: str | None = Field(None, alias="student.student_id")
    full_name: str | None = Field(None, alias="student.full_name")
    section: str | None = Field(None, alias="student.section")
    author: str = Field(alias="author_name")
    version: int | None = Field(alias="version_id", description="The version that the mark is for.")
    submitted: int | None = Field(None, alias="pick.version", description="It differs during an extension.")
    received_at: Moment | None = Field(None, alias="pick.received_at")
    deadline: Moment | None = Field(
        None, alias="work.deadline", description="The student's own, or with none, the start."
    )
    held_for: str = Field(description="The house bot that it is built on, until the staff accept that.")
    tournament: int | None = Field(
        None, alias="graded.played_in.pk", description="Or the extension, if it counts."
    )
    mark: float | None = Field(
        alias="grade", description="An assignment's points, or else the percentage scored."
    )
    in_doubt: bool = Field(alias="is_in_doubt")
    final: bool = Field(alias="is_final")
    note: str


class HappeningOut(Schema):
    made_at: Moment
    made_by: str | None
    version: int | None = Field(None, alias="version.pk")
    text: str


def hidden_from(viewer: Viewer, tournament: Tournament) -> set[int]:
    return set() if access.sees_all(viewer) else references.hidden_among(tournament)


def gauntlet_json(viewer: Viewer, tournament: Tournament) -> Json | None:
    """Returns the members of `GauntletOut`, or None if the tournament is not a gauntlet."""
    if not (format := tournament.format).oppositions:
        return None
    names = references.reference_names(tournament, access.sees_all(viewer))
    hidden, cards = references.hidden_among(tournament), tournament.scorecards
    masked, own = hidden_from(viewer, tournament), access.visible_players(viewer, tournament)

    def described(opposition: Opposition) -> Json:
        return {
            "title": opposition_title(format.game, opposition, names.__getitem__),
            "against": None if opposition.reference in masked else opposition.reference,
            "hidden": opposition.reference in hidden,
            "table": opposition.table and table_pair(format.game, opposition.table),
        }

    return {
        "matchups": [described(opposition) for opposition in format.oppositions],
        "milestones": [one._asdict() | described(one.opposition) for one in format.milestones],
        "most_games": tournament.settings["most_games"],
        "starting_points": format.starting_points,
        "scorecards": [card for card in cards.values() if own is None or card.player in own],
    }
