"""A tournament's terms as the API takes them."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal

from django.utils import timezone
from ninja import Field
from pydantic import BeforeValidator, StrictInt

from arena.api.common import Body, Id, Reference, Tables
from arena.services.assignments import WantedMilestone, with_references
from bots.errors import UserError
from bots.site.versions import find_bots, find_version
from engines.protocol import GameInfo
from engines.registry import UnknownGame, find_game
from tournaments.formats import Contest
from tournaments.formats.gauntlet import MOST_MILESTONES, MOST_REFERENCES, Gauntlet
from tournaments.formats.knockout import Knockout
from tournaments.formats.milestones import USUAL_MOST_GAMES
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.swiss import Swiss
from tournaments.play.table_names import find_tables, table_pair
from tournaments.site.contests import seeding, setup
from tournaments.times import lacks_time_of_day

# The members that one kind alone takes.
_OWN_TERMS = {
    RoundRobin.kind: ("cross_play",),
    Gauntlet.kind: ("against", "milestones", "most_games"),
    Knockout.kind: ("target", "third_place", "sealed", "seeded_from", "qualifiers"),
}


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


class TournamentSettings(Body):
    """Those that can change until the start."""

    rounds: int = Field(
        1,
        description=f"In a Swiss tournament, pairs of games a bot, and {Swiss.rounds} if it is left out. "
        f"In a knockout, pairs of games a tie, and {Knockout.rounds} if it is left out.",
    )
    tables: Tables = Field(
        [], description="In co-op, as in `[[2, 2], [4, 1]]`. By default, those that suit the field."
    )
    players: list[int] | None = Field(
        None, description="In place of `tables`: the sizes at which `variant` is played."
    )
    hard: bool = False
    variant: str = ""
    cross_play: bool | None = None
    openings: bool = True
    against: list[Reference] = Field(
        [], max_length=MOST_REFERENCES, description="A gauntlet's references. In co-op they are partners."
    )
    milestones: list[NewMilestone] = Field(
        [], max_length=MOST_MILESTONES, description="They make a gauntlet an assignment."
    )
    most_games: int = Field(USUAL_MOST_GAMES, description="For an entry whose milestone stays in doubt.")
    target: int | None = Field(None, description="A knockout's ties are then series to this total.")
    third_place: bool = False
    sealed: bool = Field(False, description="A knockout is played in secret, and revealed tie by tie.")
    seeded_from: Id | None = Field(None, description="A finished tournament. By default, the leaderboard.")
    clock: str = ""
    deadline: Time | None = Field(None, description="Opens it for entries until then.")
    entries_per_author: int = 1
    starts_at: Start | None = Field(None, description="A time that has not passed, or `now`.")
    time_zone: str = Field(
        "UTC", description="For showing times, and for reading those given without an offset."
    )

    def settings_for(
        self, name: str, kind: str, game: GameInfo, kept: Collection[int] = ()
    ) -> setup.Settings:
        self._require_kind(kind)
        if self.hard and self.variant not in ("", "hard"):
            raise UserError("hard is short for the variant hard. Give hard or variant, not both.")
        own = ("deadline", "entries_per_author", "starts_at", "time_zone", "clock")
        return setup.Settings(
            name=name,
            format=self._format(kind, game, kept),
            seeded_from=seeding.find_source(game, self.seeded_from),
            **{term: getattr(self, term) for term in own},
        )

    def _require_kind(self, kind: str) -> None:
        for owner, settings in _OWN_TERMS.items():
            for term in settings if owner != kind else ():
                if (value := getattr(self, term, None)) and value != type(self).model_fields[term].default:
                    raise UserError(f"Only the kind {owner} takes {term}. Leave it out.")

    def _format(self, kind: str, game: GameInfo, kept: Collection[int]) -> Contest:
        shared: dict[str, Any] = {
            "game": game,
            "openings": self.openings,
            "tables": find_tables(game, self.tables),
            "table_sizes": self.players or [],
            "variant": "hard" if self.hard else self.variant,
            **self.model_dump(include={"rounds"}, exclude_unset=True),
        }
        if kind == RoundRobin.kind:
            return RoundRobin(cross_play=self.cross_play, **shared)
        if kind == Swiss.kind:
            return Swiss(**shared)
        if kind == Knockout.kind:
            return Knockout(target=self.target, third_place=self.third_place, sealed=self.sealed, **shared)
        milestones = [
            WantedMilestone(
                one.percent, one.points, one.against, one.table and find_tables(game, [one.table])[0]
            )
            for one in self.milestones
        ]
        return with_references(Gauntlet(most_games=self.most_games, **shared), self.against, milestones, kept)


class NewTournament(TournamentSettings):
    name: str
    game: str
    description: str = Field("", description="Markdown. Raw HTML is shown as text.")
    kind: Literal["round_robin", "swiss", "knockout", "gauntlet"] | None = Field(
        None, description="By default a gauntlet if it has `against` or `milestones`, and else a round robin."
    )
    entrants: list[Reference] = Field(
        [], max_length=setup.MOST_ENTRANTS, description="Version ids, or `house:NAME`. They are pinned."
    )
    bots: list[Id] = Field(
        [], max_length=setup.MOST_ENTRANTS, description="Bot ids. The last upload in time of each plays."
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
        kind = self.kind or (Gauntlet.kind if self.against or self.milestones else RoundRobin.kind)
        settings = replace(
            self.settings_for(self.name, kind, game),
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
    def sent_settings(self) -> dict[str, Any]:
        return self.model_dump(include=self.model_fields_set - {"name", "description"})

    def applied_to(self, settings: setup.Settings) -> setup.Settings:
        format, sent = settings.format, self.sent_settings
        kept = {term: getattr(settings, term) for term in ("deadline", "starts_at", "time_zone", "clock")}
        kept |= {"entries_per_author": settings.entries_per_author, "openings": format.openings}
        if isinstance(format, Contest):
            kept["rounds"] = format.rounds
            # Tables are named in one of two ways, and the way that is sent replaces the other.
            if not sent.get("tables"):
                kept |= {"players": format.table_sizes, "variant": "" if "hard" in sent else format.variant}
            if not any(map(sent.get, ("players", "hard", "variant"))):
                kept["tables"] = [table_pair(format.game, table) for table in format.tables]
        if isinstance(format, RoundRobin):
            kept["cross_play"] = format.cross_play
        if isinstance(format, Knockout):
            kept |= {term: getattr(format, term) for term in ("target", "third_place", "sealed")}
            kept["seeded_from"] = settings.seeded_from and settings.seeded_from.pk
        if isinstance(format, Gauntlet):
            # A reference that only a milestone brought in goes with that milestone.
            implied = {one.reference for one in format.milestones}
            kept["against"] = [pk for pk in format.against if "milestones" not in sent or pk not in implied]
            kept["most_games"] = format.most_games
            kept["milestones"] = [
                NewMilestone(
                    percent=percent,
                    points=points,
                    against=against,
                    table=table and table_pair(format.game, table),
                )
                for percent, points, against, table in format.milestones
            ]
        return TournamentSettings(**kept | sent).settings_for(
            settings.name, format.kind, format.game, settings.references
        )
