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
    """As in "80% against greedy: 5 points"."""

    percent: int
    points: float
    against: Reference | None = Field(None, description="In co-op, a partner. Leave it out for self-play.")
    table: tuple[StrictInt, StrictInt | str] | None = Field(None, description="In co-op, as in `[2, 2]`.")

    def wanted(self, game: GameInfo) -> WantedMilestone:
        table = find_tables(game, [self.table])[0] if self.table else None
        return WantedMilestone(self.percent, self.points, self.against, table)


def _member(setting: Setting) -> Any:
    """Declares a setting's JSON member. If it is left out, the tournament's format gives the default."""
    owners = {kind: settings_of(one).get(setting.name) for kind, one in CONTESTS.items()}
    defaults = ", ".join(f"{kind} {json.dumps(one.default)}" for kind, one in owners.items() if one)
    return setting.annotation, Field(setting.default, description=f"{setting.about} By default: {defaults}.")


_PlainSettings = create_model("Plain", __base__=Body, **{name: _member(one) for name, one in _PLAIN.items()})


class TournamentSettings(_PlainSettings):  # type: ignore[valid-type,misc]
    """These can change until the start."""

    tables: Tables = Field(
        [], description="In co-op, as in `[[2, 2], [4, 1]]`. By default, those that suit the field."
    )
    players: list[int] | None = Field(
        None, description="In place of `tables`: the sizes at which `variant` is played."
    )
    hard: bool = False
    variant: str = ""
    against: list[Reference] = Field(
        [], max_length=MOST_REFERENCES, description="A gauntlet's references. In co-op they are partners."
    )
    milestones: list[NewMilestone] = Field(
        [], max_length=MOST_MILESTONES, description="They make a gauntlet an assignment."
    )
    starting_points: list[str] = Field(
        [],
        max_length=MOST_REFERENCES,
        description="House bots that a submission may be built on, as `house:NAME`.",
    )
    seeded_from: Id | None = Field(None, description="A finished tournament. By default, the leaderboard.")
    clock: str = ""
    deadline: Time | None = Field(None, description="Opens it for entries until then.")
    entries_per_author: int = 1
    starts_at: Start | None = Field(None, description="A time that has not passed, or `now`.")
    time_zone: str = Field(
        "UTC", description="For showing times, and for reading those given without an offset."
    )

    def applied_to(self, present: setup.Settings) -> setup.Settings:
        """Returns the settings with the sent members changed. The other members keep their values."""
        format, sent = cast(Contest, present.format), self.model_fields_set
        if self.hard and self.variant not in ("", "hard"):
            raise UserError("hard is short for the variant hard. Give hard or variant, not both.")
        if (self.seeded_from or getattr(self, "qualifiers", 0)) and not format.is_seeded:
            raise UserError("Only the kind knockout takes seeded_from and qualifiers. Leave them out.")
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
    description: str = Field("", description="Markdown. Raw HTML is shown as text.")
    kind: Literal[*CONTESTS] | None = Field(  # type: ignore[valid-type]
        None, description="By default a gauntlet if it has `against` or `milestones`, and else a round robin."
    )
    entrants: list[Reference] = Field(
        [], max_length=setup.MOST_ENTRANTS, description="Version ids, or `house:NAME`. They are pinned."
    )
    bots: list[Id] = Field(
        [],
        max_length=setup.MOST_ENTRANTS,
        description="Bot ids. Each plays its last upload or activation in time.",
    )
    qualifiers: int = Field(
        0,
        description="So many of the best in `seeded_from` enter a knockout too. "
        "With a deadline or a start time, the last upload in time of each plays.",
    )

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
    expected: int = Field(0, description="The entries that you expect by the deadline.")
    hours: float | None = Field(None, description="The time available.")


class TournamentChange(TournamentSettings):
    """A member that is left out keeps its value, whatever default is shown here."""

    name: str | None = None
    description: str | None = None

    @property
    def has_settings(self) -> bool:
        return bool(self.model_fields_set - {"name", "description"})
