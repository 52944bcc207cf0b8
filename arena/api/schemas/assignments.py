from ninja import Field
from pydantic import BaseModel, ConfigDict

from arena.api.schemas import Moment, Schema
from arena.services import access
from arena.services.access import Viewer
from tournaments.formats.milestones import Score, opposition_title
from tournaments.play.fixtures import Opposition
from tournaments.play.replays import Json
from tournaments.play.table_names import table_pair
from tournaments.site.contests import references
from tournaments.site.models import Tournament


class MatchupOut(Schema):
    """One set of games that every entry plays: against one reference bot, or in co-op at one difficulty."""

    title: str
    against: int | None
    """The id of the reference bot's version. It is null in self-play, and if the bot is hidden from you."""
    hidden: bool
    """Whether the reference bot is hidden from students."""
    table: tuple[int, int | str] | None
    """In co-op, the difficulty, as players and stacks."""


class MilestoneOut(MatchupOut):
    percent: int
    """The percentage of its games that the bot must win. A draw counts as half a win."""
    points: float
    """The points that the milestone adds to the grade."""


# This repeats `milestones.Judgement`, whose name would clash with the analysts' `Judgement` in the reference.
class MilestoneResultOut(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)

    reached: bool
    """Whether the version's score reaches the milestone. The score decides, even while it is in doubt."""
    in_doubt: bool
    """Whether the score is so close to the milestone, or the games so few, that more could change it."""


class ScorecardOut(Schema):
    """One version's results in an assignment."""

    version: int = Field(alias="player")
    scores: list[Score]
    """One result for each of `matchups`, in the same order. `share` is `points` divided by `games`. `faults`
    counts the version's errors, and `reference_faults` the reference bot's.
    """
    judgements: list[MilestoneResultOut]
    """One item for each of `milestones`, in the same order."""
    mark: float
    """The sum of the points of the milestones that the version has reached."""


class GauntletOut(Schema):
    """What the entries of an assignment play, and how each entry did."""

    matchups: list[MatchupOut]
    milestones: list[MilestoneOut]
    most_games: int
    """While an entry's result for a milestone is in doubt, its games double, up to this many."""
    starting_points: list[str]
    """The house bots that students may build on."""
    scorecards: list[ScorecardOut]


class MarkOut(Schema):
    """One student's submission and grade. An entry that gives no student a grade has such an item too."""

    user: int | None = Field(None, alias="student.pk")
    """The id of the student's account. It is null for someone who is not on the class list."""
    student_id: str | None = Field(None, alias="student.student_id")
    """The student number."""
    full_name: str | None = Field(None, alias="student.full_name")
    section: str | None = Field(None, alias="student.section")
    author: str = Field(alias="author_name")
    """The name of the team or account whose submission it is."""
    version: int | None = Field(alias="version_id")
    """The id of the version that the grade is for."""
    submitted: int | None = Field(None, alias="pick.version")
    """The id of the version that is submitted now. It can differ from `version` during an extension."""
    received_at: Moment | None = Field(None, alias="pick.received_at")
    """When the site received the submitted version."""
    deadline: Moment | None = Field(None, alias="work.deadline")
    """The student's own deadline. If the tournament has no deadline, this is its start."""
    held_for: str
    """The house bot that the version is built on, while the grade waits for the staff to accept the version.
    Otherwise it is empty.
    """
    tournament: int | None = Field(None, alias="graded.played_in.pk")
    """The id of the tournament or extension whose games gave the grade."""
    mark: float | None = Field(alias="grade")
    """The grade: points in an assignment, and a percentage in any other tournament."""
    in_doubt: bool = Field(alias="is_in_doubt")
    """Whether a result was so close to a milestone that more games could have changed the grade."""
    final: bool = Field(alias="is_final")
    """Whether the grade is final."""
    note: str
    """What else there is to know about the submission or the grade, in words."""


class HappeningOut(Schema):
    """One event in the history of a submission."""

    made_at: Moment
    made_by: str | None
    """The name of the account that did it, if a person did."""
    version: int | None = Field(None, alias="version.pk")
    """The id of the version that the event is about, if any."""
    text: str
    """What happened, in words."""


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
