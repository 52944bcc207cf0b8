from datetime import datetime
from typing import Literal

from django.http import FileResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router
from pydantic import field_validator

from arena.accounts import access, actions
from arena.api import documents, downloads, shapes
from arena.api.common import Body, Id, Json, Page, Paging, PublicRequest, Reference, Request, anyone, page
from bots.errors import UserError
from bots.site.versions import find_version, game_played_by
from engines.registry import UnknownGame, find_game
from tournaments.formats.round_robin import RoundRobin
from tournaments.site.models import Tournament
from tournaments.site.organising import entries, marking, setup, steering

router = Router(tags=["tournaments"])


class NewTournament(Body):
    name: str
    game: str
    entrants: list[Reference] = Field(
        [], max_length=setup.MOST_ENTRANTS, description="Version ids, or `house:NAME`."
    )
    rounds: int = 1
    players: int | list[int] | None = Field(None, description="One table size or several. All by default.")
    hard: bool = False
    variant: str = ""
    cross_play: bool | None = None
    openings: bool = True
    clock: str = ""
    deadline: datetime | None = Field(None, description="Opens it for entries until then.")
    entries_per_author: int = 1
    starts_at: datetime | None = None
    time_zone: str = Field(
        "UTC", description="For showing times, and for reading those given without an offset."
    )

    @field_validator("deadline", "starts_at", mode="before")
    @classmethod
    def _has_a_time_of_day(cls, value: object) -> object:
        if isinstance(value, str) and ":" not in value:
            raise ValueError("Give the time of day too, as in 2030-05-17T23:59.")
        return value

    def terms(self) -> setup.Terms:
        try:
            game = find_game(self.game)
        except UnknownGame as error:
            raise UserError(str(error)) from None
        format = RoundRobin(
            game=game,
            rounds=self.rounds,
            openings=self.openings,
            table_sizes=[self.players] if isinstance(self.players, int) else self.players or [],
            variant="hard" if self.hard else self.variant,
            cross_play=self.cross_play,
        )
        return setup.Terms(
            name=self.name,
            format=format,
            entrants=[find_version(reference, game.name) for reference in self.entrants],
            deadline=self.deadline,
            entries_per_author=self.entries_per_author,
            starts_at=self.starts_at,
            time_zone=self.time_zone,
            clock=self.clock,
        )


class NewComparison(Body):
    new: Id
    old: Reference


class NewSeries(Body):
    game: str
    entrants: tuple[Reference, Reference]
    target: int = 7


class Entry(Body):
    bot: Id


class Disqualification(Body):
    reason: str = ""


@router.post("/tournaments", response=shapes.Tournament)
def create_tournament(request: Request, wanted: NewTournament) -> Json:
    """Organisers only. With no deadline and no start time, it starts at once."""
    access.require_organiser(request.auth)
    return documents.tournament_json(setup.create(request.auth, wanted.terms()))


@router.post("/tournaments/estimate")
def estimate_tournament(request: Request, wanted: NewTournament) -> Json:
    """How many games it would make, and about how many seconds they would take."""
    access.require_organiser(request.auth)
    games, seconds = setup.estimate(wanted.terms())
    return {"games": games, "seconds": seconds}


@router.post("/comparisons", response=shapes.Tournament)
def create_comparison(request: Request, wanted: NewComparison) -> Json:
    """Is your version `new` better than `old`? Follow it as a tournament."""
    new = access.own_version(request.auth, wanted.new)
    return documents.tournament_json(
        actions.compare(request.auth, new, find_version(wanted.old, game_played_by(new)))
    )


@router.post("/series", response=shapes.Tournament)
def create_series(request: Request, wanted: NewSeries) -> Json:
    one, other = (find_version(entrant, access.game_or_404(wanted.game).name) for entrant in wanted.entrants)
    return documents.tournament_json(actions.series(request.auth, one, other, wanted.target))


@router.get("/tournaments", response=Page[shapes.TournamentBrief], auth=anyone)
def list_tournaments(
    request: PublicRequest, paging: Query[Paging], game: str = "", status: Tournament.Status | None = None
) -> Json:
    found = Tournament.objects.defer("summary").order_by("-pk")
    if game:
        found = found.filter(game=access.game_or_404(game).name)
    if status:
        found = found.filter(status=status)
    return page(map(documents.tournament_brief, found[paging.window]), found.count())


@router.get("/tournaments/{int:id}", response=shapes.Tournament, auth=anyone)
def get_tournament(request: PublicRequest, id: int) -> Json:
    """Organisers also get `same_as`: the entries that equal another or a house bot."""
    tournament = access.visible_tournament(request.auth, id)
    flags = {"same_as": marking.lookalikes(tournament)} if request.auth.is_staff else {}
    return documents.tournament_json(tournament) | flags


@router.post("/tournaments/{int:id}/entries", response=shapes.Tournament)
def enter_tournament(request: Request, id: int, entry: Entry) -> Json:
    tournament = access.visible_tournament(request.auth, id)
    entries.enter(tournament, access.own_bot(request.auth, entry.bot))
    return documents.tournament_json(tournament)


@router.delete("/tournaments/{int:id}/entries/{int:bot}", response=shapes.Tournament)
def withdraw_entry(request: Request, id: int, bot: int) -> Json:
    tournament = access.visible_tournament(request.auth, id)
    entries.withdraw(tournament, access.own_bot(request.auth, bot))
    return documents.tournament_json(tournament)


@router.post("/tournaments/{int:id}/entrants/{int:entrant}/disqualify", response=shapes.Tournament)
def disqualify_entrant(request: Request, id: int, entrant: int, why: Disqualification) -> Json:
    tournament = access.managed_tournament(request.auth, id)
    entries.disqualify(get_object_or_404(tournament.entrants, pk=entrant), why.reason)
    return documents.tournament_json(tournament)


@router.get("/tournaments/{int:id}/games.csv", auth=anyone)
def export_games(request: PublicRequest, id: int) -> StreamingHttpResponse:
    return downloads.tournament_games(access.visible_tournament(request.auth, id))


@router.get("/tournaments/{int:id}/replays.jsonl", auth=anyone)
def export_replays(request: PublicRequest, id: int) -> StreamingHttpResponse:
    return downloads.tournament_replays(request.auth, access.visible_tournament(request.auth, id))


@router.get("/tournaments/{int:id}/marks.csv")
def export_marks(request: Request, id: int) -> StreamingHttpResponse:
    access.require_organiser(request.auth)
    return downloads.tournament_marks(access.visible_tournament(request.auth, id))


@router.get("/tournaments/{int:id}/sources.zip")
def export_sources(request: Request, id: int) -> FileResponse:
    access.require_organiser(request.auth)
    return downloads.tournament_sources(access.visible_tournament(request.auth, id))


@router.post("/tournaments/{int:id}/clone", response=shapes.Tournament)
def clone_tournament(request: Request, id: int) -> Json:
    """The same again, at once, with new deals and each bot's active version."""
    access.require_organiser(request.auth)
    return documents.tournament_json(setup.clone(request.auth, access.visible_tournament(request.auth, id)))


@router.post("/tournaments/{int:id}/{verb}", response=shapes.Tournament)
def steer_tournament(request: Request, id: int, verb: Literal["start", "pause", "resume", "cancel"]) -> Json:
    tournament = access.managed_tournament(request.auth, id)
    steering.VERBS[verb](tournament)
    tournament.refresh_from_db()
    return documents.tournament_json(tournament)
