"""A tournament's settings as the API takes them."""

import json
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal, cast

from django.utils import timezone
from ninja import Field
from pydantic import BeforeValidator, StrictInt, create_model

from arena.api.common import Body, Id, Reference, Tables
from arena.services.formats import WantedMilestone, changed
from bots.errors import UserError
from bots.site.versions import find_bots, find_version
from engines.protocol import GameInfo
from engines.registry import UnknownGame, find_game
from tournaments.formats import CONTESTS, contest_type
from tournaments.formats.contest import Contest
from tournaments.formats.gauntlet import MOST_MILESTONES, MOST_REFERENCES
from tournaments.formats.settings import Setting, plain_settings, settings_of
from tournaments.play.table_names import find_tables
from tournaments.site.contests import seeding, setup
from tournaments.times import lacks_time_of_day

_PLAIN = plain_settings(*CONTESTS.values())


def _require_time_of_day(typed: object) -> object:
    if lacks_time_of_day(typed):
        raise ValueError("Give the time of day too, as in 2030-05-17T23:59.")
    return typed


Time = Annotated[datetime, BeforeValidator(_require_time_of_day)]
# Pydantic applies the last validator first.
Start = Annotated[Time, BeforeValidator(lambda value: timezone.now() if value == "now" else value)]


class NewMilestone(Body):
    """A result that earns points, such as `{"percent": 80, "against": "house:greedy", "points": 5}`.

    The grade is the sum of the points of the milestones that a submission reaches.
    """

    percent: int
    """The percentage of its games that the bot must win. A draw counts as half a win."""
    points: float
    """The points that the milestone adds to the grade."""
    against: Reference | None = None
    """The reference bot: `house:NAME`, or the id of a version that belongs to the staff. In co-op it is the
    partner, and without it the bot plays with copies of itself.
    """
    table: tuple[StrictInt, StrictInt | str] | None = None
    """In co-op, the difficulty. `[2, 2]` means 2 players and 2 stacks."""

    def wanted(self, game: GameInfo) -> WantedMilestone:
        table = find_tables(game, [self.table])[0] if self.table else None
        return WantedMilestone(self.percent, self.points, self.against, table)


def _member(setting: Setting) -> Any:
    """Declares a setting's JSON member. If it is left out, the tournament's format gives the default."""
    owners = {kind: settings_of(one).get(setting.name) for kind, one in CONTESTS.items()}
    defaults = ", ".join(f"{json.dumps(one.default)} for `{kind}`" for kind, one in owners.items() if one)
    description = f"{setting.about} The default is {defaults}."
    return setting.annotation, Field(setting.default, description=description)


_PlainSettings = create_model("Plain", __base__=Body, **{name: _member(one) for name, one in _PLAIN.items()})


class TournamentSettings(_PlainSettings):  # type: ignore[valid-type,misc]
    """These settings can be changed until the tournament starts."""

    tables: Tables = []
    """In co-op, the difficulties, each as players and stacks: `[[2, 2], [4, 1]]`. The deals are shared evenly
    among them. By default the site chooses difficulties that suit the entries.
    """
    players: list[int] | None = None
    """How many players a game has. For a free-for-all, send a list of one, such as `[4]`. In co-op you can
    send it in place of `tables`: `[2, 3]` means games of 2 and of 3 players.
    """
    hard: bool = False
    """Short for `"variant": "hard"`."""
    variant: str = ""
    """The name of one of the game's variants. Leave it out for the standard game."""
    against: list[Reference] = Field([], max_length=MOST_REFERENCES)
    """For the kind `gauntlet`: reference bots that are played for no points, as version ids or `house:NAME`.
    In co-op they are partners.
    """
    milestones: list[NewMilestone] = Field([], max_length=MOST_MILESTONES)
    """For the kind `gauntlet`: the milestones, which make the tournament an assignment with private results.
    Without milestones, all results are public.
    """
    starting_points: list[str] = Field([], max_length=MOST_REFERENCES)
    """For an assignment: the house bots that students may build on, as in `["house:mcts"]`."""
    seeded_from: Id | None = None
    """For a knockout: the id of a finished tournament whose standings give the seeds. By default the
    leaderboard gives them.
    """
    clock: str = ""
    """Each bot's CPU time. `5+0.05` means 5 seconds a game, plus 0.05 for each action. The default is the
    site's standard clock, and games on any other clock do not count for the leaderboard.
    """
    deadline: Time | None = None
    """Authors can enter their bots until this time."""
    entries_per_author: int = 1
    """How many bots each author may enter, up to 100."""
    starts_at: Start | None = None
    """When the tournament starts: a time, or `now`. By default it starts at the deadline, or at once if it
    has no deadline. A time in the last five minutes means now, and an earlier time is refused.
    """
    time_zone: str = "UTC"
    """A zone such as `Europe/London`. The tournament's page shows times in this zone, and times that you send
    without an offset are read in it.
    """

    def applied_to(self, present: setup.Settings) -> setup.Settings:
        """Returns the settings with the sent members changed. The other members keep their values."""
        format, sent = cast(Contest, present.format), self.model_fields_set
        if self.hard and self.variant not in ("", "hard"):
            raise UserError("hard and variant name different variants. Send either hard or variant.")
        if (self.seeded_from or getattr(self, "qualifiers", 0)) and not format.is_seeded:
            raise UserError("seeded_from and qualifiers are only for the kind knockout. Leave them out.")
        values = self.model_dump(include=sent & {*_PLAIN, "against", "variant", "starting_points"})
        if "hard" in sent:
            values["variant"] = "hard" if self.hard else self.variant
        if "players" in sent:
            values["table_sizes"] = self.players or ()
        if "tables" in sent:
            values["tables"] = find_tables(format.game, self.tables)
        if "milestones" in sent:
            values["milestones"] = [one.wanted(format.game) for one in self.milestones]
        own = self.model_dump(include=sent & setup.SCHEDULE)
        if "seeded_from" in sent:
            own["seeded_from"] = seeding.find_source(format.game, self.seeded_from)
        return replace(present, format=changed(format, values), **own)


class NewTournament(TournamentSettings):
    name: str
    game: str
    """A game's name, such as `run`."""
    description: str = ""
    """Markdown, of up to 20,000 characters. HTML in it is shown as plain text."""
    kind: Literal[*CONTESTS] | None = None  # type: ignore[valid-type]
    """The format. In a `gauntlet` every entry plays the same reference bots and no other entry, which is how
    an assignment works. The default is `gauntlet` if you send `against` or `milestones`, and otherwise
    `round_robin`.
    """
    entrants: list[Reference] = Field([], max_length=setup.MOST_ENTRANTS)
    """Locked versions, as version ids or `house:NAME`. Exactly these versions play, whatever their authors
    upload later.
    """
    bots: list[Id] = Field([], max_length=setup.MOST_ENTRANTS)
    """The ids of bots. Each plays the version that was uploaded or activated last before the deadline, or
    else before the start, among the versions that pass the check.
    """
    qualifiers: int = 0
    """For a knockout: this many of the best bots in `seeded_from` are entered, as if they were in `bots`.
    From the leaderboard, only each author's best bot qualifies, and no house bot does.
    """

    def settings(self) -> setup.Settings:
        try:
            game = find_game(self.game)
        except UnknownGame as error:
            raise UserError(str(error)) from None
        format = contest_type(self.kind, has_references=bool(self.against or self.milestones))(game=game)
        settings = replace(
            self.applied_to(setup.Settings(name=self.name, format=format)),
            description=self.description,
            entrants=[find_version(reference, game.name) for reference in self.entrants],
            bots=find_bots(self.bots),
        )
        return setup.with_qualifiers(settings, self.qualifiers)


class PlannedTournament(NewTournament):
    expected: int = 0
    """How many entries you expect by the deadline."""
    hours: float | None = None
    """How many hours the tournament may take. The answer's `fit` then says how many rounds fit."""


class TournamentChange(TournamentSettings):
    """A member that you leave out keeps its value, whatever default is shown here.

    After the start, only `name` and `description` can be changed.
    """

    name: str | None = None
    description: str | None = None

    @property
    def has_settings(self) -> bool:
        return bool(self.model_fields_set - {"name", "description"})
