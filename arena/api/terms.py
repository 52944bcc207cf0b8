"""A tournament's terms as the API takes them."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal

from ninja import Field
from pydantic import BeforeValidator, StrictInt

from arena.api.common import Body, Id, Reference, Tables
from arena.course.assignments import WantedMilestone, with_references
from bots.errors import UserError
from bots.site.versions import find_bots, find_version
from engines.protocol import GameInfo
from engines.registry import UnknownGame, find_game
from tournaments.formats.gauntlet import MOST_MILESTONES, MOST_REFERENCES, Gauntlet
from tournaments.formats.milestones import USUAL_MOST_GAMES
from tournaments.formats.round_robin import RoundRobin
from tournaments.play.table_names import find_tables, table_pair
from tournaments.site.organising import setup


def _with_time_of_day(value: object) -> object:
    if isinstance(value, str) and ":" not in value:
        raise ValueError("Give the time of day too, as in 2030-05-17T23:59.")
    return value


Time = Annotated[datetime, BeforeValidator(_with_time_of_day)]


class NewMilestone(Body):
    """As in "80% against greedy: 5 points"."""

    percent: int
    points: float
    against: Reference | None = Field(None, description="In co-op, a partner. Leave it out for self-play.")
    table: tuple[StrictInt, StrictInt | str] | None = Field(None, description="In co-op, as in `[2, 2]`.")


class TournamentTerms(Body):
    """Those that can change until the start."""

    rounds: int = 1
    tables: Tables = Field(
        [], description="In co-op, as in `[[2, 2], [4, 1]]`. Self-play at these decides the rank."
    )
    players: int | list[int] | None = Field(
        None, description="Without `tables`: one size or several. All by default."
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
    clock: str = ""
    deadline: Time | None = Field(None, description="Opens it for entries until then.")
    entries_per_author: int = 1
    starts_at: Time | None = None
    time_zone: str = Field(
        "UTC", description="For showing times, and for reading those given without an offset."
    )

    def terms_for(self, name: str, kind: str, game: GameInfo, kept: Collection[int] = ()) -> setup.Terms:
        own = ("deadline", "entries_per_author", "starts_at", "time_zone", "clock")
        return setup.Terms(
            name=name, format=self._format(kind, game, kept), **{term: getattr(self, term) for term in own}
        )

    def _format(self, kind: str, game: GameInfo, kept: Collection[int]) -> RoundRobin | Gauntlet:
        shared: dict[str, Any] = {
            "game": game,
            "rounds": self.rounds,
            "openings": self.openings,
            "tables": find_tables(game, self.tables),
            "table_sizes": [self.players] if isinstance(self.players, int) else self.players or [],
            "variant": "hard" if self.hard else self.variant,
        }
        if kind == RoundRobin.kind:
            if self.against or self.milestones or self.most_games != USUAL_MOST_GAMES:
                raise UserError("Only the kind gauntlet takes against, milestones and most_games.")
            return RoundRobin(cross_play=self.cross_play, **shared)
        if self.cross_play:
            raise UserError("A gauntlet's entrants never meet. Leave out cross_play.")
        milestones = [
            WantedMilestone(
                one.percent, one.points, one.against, one.table and find_tables(game, [one.table])[0]
            )
            for one in self.milestones
        ]
        return with_references(Gauntlet(most_games=self.most_games, **shared), self.against, milestones, kept)


class NewTournament(TournamentTerms):
    name: str
    game: str
    description: str = Field("", description="Markdown. Raw HTML is shown as text.")
    kind: Literal["round_robin", "gauntlet"] | None = Field(
        None, description="By default a gauntlet if it has `against` or `milestones`, and else a round robin."
    )
    entrants: list[Reference] = Field(
        [], max_length=setup.MOST_ENTRANTS, description="Version ids, or `house:NAME`. They are pinned."
    )
    bots: list[Id] = Field(
        [], max_length=setup.MOST_ENTRANTS, description="Bot ids. The last upload in time of each plays."
    )

    def terms(self) -> setup.Terms:
        try:
            game = find_game(self.game)
        except UnknownGame as error:
            raise UserError(str(error)) from None
        kind = self.kind or (Gauntlet.kind if self.against or self.milestones else RoundRobin.kind)
        return replace(
            self.terms_for(self.name, kind, game),
            description=self.description,
            entrants=[find_version(reference, game.name) for reference in self.entrants],
            bots=find_bots(self.bots),
        )


class TournamentChange(TournamentTerms):
    """A member that is left out keeps its value, whatever default is shown here."""

    name: str | None = None
    description: str | None = None

    @property
    def sent_terms(self) -> dict[str, Any]:
        return self.model_dump(include=self.model_fields_set - {"name", "description"})

    def applied_to(self, terms: setup.Terms) -> setup.Terms:
        format, sent = terms.format, self.sent_terms
        kept = {term: getattr(terms, term) for term in ("deadline", "starts_at", "time_zone", "clock")}
        kept |= {"entries_per_author": terms.entries_per_author, "openings": format.openings}
        if isinstance(format, RoundRobin | Gauntlet):
            kept["rounds"] = format.rounds
            # Tables are named in one of two ways, and the way that is sent replaces the other.
            if not sent.get("tables"):
                kept |= {"players": format.table_sizes, "variant": "" if "hard" in sent else format.variant}
            if not any(map(sent.get, ("players", "hard", "variant"))):
                kept["tables"] = [table_pair(format.game, table) for table in format.tables]
        if isinstance(format, RoundRobin):
            kept["cross_play"] = format.cross_play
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
        return TournamentTerms(**kept | sent).terms_for(
            terms.name, format.kind, format.game, terms.references
        )
