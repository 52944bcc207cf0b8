"""The answers, as the API's docs describe them. Members that depend on the game's format come on top."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class Place(BaseModel):
    state: Literal["waiting", "running", "paused", "error"]
    position: int | None
    text: str


class Bot(_Open):
    id: int
    name: str
    author: str
    game: str
    summary: str
    active_version: int | None
    published: bool
    retired: bool
    on_ladder: bool
    benched: bool


class Version(_Open):
    id: int
    bot: int
    name: str
    number: int
    game: str
    status: Literal["pending", "ready", "rejected"]
    message: str
    log: str
    active: bool
    queue: Place | None


class Standing(_Open):
    """`low` and `high` bound the rating's 95% interval."""

    rank: int
    name: str
    author: str
    label: str
    bot: int
    version: int
    games: int
    rating: float
    low: float
    high: float


class TournamentBrief(_Open):
    id: int
    kind: Literal["round_robin", "comparison", "series"]
    name: str
    game: str
    status: Literal["open", "scheduled", "running", "paused", "finished", "cancelled"]
    games_done: int
    games_total: int
    seconds_left: float | None


class Tournament(TournamentBrief):
    """A comparison has a `verdict`, and a series its score in `series`."""

    entrants: list[dict[str, Any]]
    standings: list[Standing]
    verdict: dict[str, Any] | None
    series: dict[str, Any] | None


class Fault(BaseModel):
    seat: int
    kind: Literal["crash", "illegal", "timeout", "memory", "protocol"]
    message: str
    detail: str


class Match(_Open):
    """A duel has `scores` and `winner`; a co-operative game `won` and `cards_left`.

    A seat's log and fault `detail` are empty except for its owner and organisers.
    """

    id: int
    status: Literal["waiting", "finished", "error"]
    game: str
    tournament: int | None
    seats: list[str]
    versions: list[int]
    actions: list[str]
    fault: Fault | None
    logs: list[str]


class Table(_Open):
    id: int
    game: str
    seats: list[str]
    your_seat: int
    position: str
    actions: list[str]
    legal: list[str]
    over: bool
    fault: Fault | None
    queue: Place | None
