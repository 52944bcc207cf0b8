"""A match's members depend on its game and on whether it is over, so the routes leave out unset members."""

from dataclasses import replace
from typing import Annotated

from arena.api.schemas import Schema, one_of
from arena.services import access
from arena.services.access import Viewer
from bots.faults import FaultKind
from engines.protocol import Score
from tournaments.modes import outcome_json
from tournaments.play.replays import Json
from tournaments.play.reports import SeatReport
from tournaments.play.results import Lineup
from tournaments.site.models import HumanGame, Match
from tournaments.site.queue.waiting import QueueStatus


class FaultOut(Schema):
    """An error that a bot made in a game."""

    seat: int
    """The player who made the error, counted from 0."""
    kind: FaultKind
    """`illegal` is an illegal action, `memory` is running out of memory, and `protocol` is interfering with
    the connection to the referee.
    """
    message: str
    """What happened, in words that anyone may read."""
    detail: str
    """The file, the line and how to fix the error. Only the bot's owner and the staff get this text."""
    index: int | None = None
    """In a free-for-all, the referee played in the bot's place from the action with this index on."""


class _OutcomeOut(Schema):
    """The members of a result depend on the kind of game."""

    id: int
    game: str
    """The game's name, such as `run`."""
    seats: list[str]
    """The players' names, in order."""
    scores: list[Score] | None = None
    """The result of a two-player game, by side, or of a free-for-all, by player. Scores can be negative, and
    need not be whole.
    """
    places: list[int] | None = None
    """In a free-for-all, each player's place. The best place is 1, and equal scores share a place."""
    winner: int | None = None
    """In a two-player game, the side that won, 0 or 1. It is null for a draw."""
    won: bool | None = None
    """In co-op, whether the players won."""
    cards_left: int | None = None
    """In co-op, what was left over at the end, such as the cards still in hand."""
    fault: FaultOut | None
    """The first error that a bot made, or null."""
    faults: list[FaultOut] = []
    """Every error that a bot made. Only a finished free-for-all has this member."""
    queue: QueueStatus | None = None
    """While the game waits for the site: how it is getting on."""


class MatchOut(_OutcomeOut):
    """A game between bots.

    Downloads and the files of `--save` hold games in the same shape. The boards are not stored: the engine
    works them out from `game`, `setup` and `actions`. The members from `format` on appear once the game has
    been played.

    A file of `--save` lacks the members that only a site knows, such as `id`. It has one more member, `run`,
    which `--resume` reads: the `seed`, and for each player a hash of the `code` and the `cpu_seconds`.
    """

    actions: list[str]
    """The text of every action, in order."""
    status: Annotated[str, one_of(Match.Status)]
    """`waiting` until the game has been played. `error` means that the site could not play the game: no bot
    has lost, and an organiser can try it again.
    """
    kind: Annotated[str, one_of(Match.Kind)]
    """Why the game was played. `ladder` is a leaderboard game."""
    tournament: int | None
    versions: list[int]
    """The id of each player's version."""
    labels: list[str]
    """The full name of each player's version, such as `ada/Scorer v2`."""
    lineup: Lineup
    """Who plays with whom. `duel` is a two-player game, and `ranked` a free-for-all. In co-op, `self` is
    self-play, `partner` has a chosen partner, `stranger` has unknown partners, and `cross` is cross-play
    between two entries.
    """
    variant: str
    """The game's variant. It is empty for the standard game."""
    deal: int
    """Identifies the deal or the opening. Games with the same value began in the same way."""
    rated: bool
    """Whether the game counts for the leaderboard."""
    void: bool
    """Whether the game does not count for anyone, as after a disqualification."""
    finished_at: str | None
    rules_version: int | None
    """The version of the rules that the game was played under. A file without it has version 1."""
    logs: list[str]
    """What each player printed. Only a bot's owner and the staff get its log, and others get an empty
    string.
    """
    # The members below appear once the match is played.
    format: int | None = None
    """The version of this shape, which is 1."""
    setup: str | None = None
    """The text of the first position."""
    opening: int | None = None
    """How many of the first actions were made for the bots, and not chosen by them."""
    times_ms: list[int] | None = None
    """The CPU time of each action, in milliseconds."""
    clock: str | None = None
    """Each bot's CPU time. `5+0.05` means 5 seconds a game, plus 0.05 for each action."""
    seat_records: list[SeatReport | None] | None = None
    """For each player, what `arena debug` needs to repeat its decisions. An item is null unless you are that
    bot's owner or one of the staff.
    """


class TableOut(_OutcomeOut):
    """A game that you play yourself. Until it is over, you see only what your player may see."""

    actions: list[str | None]
    """The text of every action so far. An action that is hidden from you is null until the game is over."""
    your_seat: int
    """Which player you are, counted from 0."""
    setup: str
    """The text of the first position."""
    position: str
    """The text of the present position."""
    legal: list[str]
    """The actions that you can take now. The list is empty when it is not your turn."""
    over: bool
    resigned: bool
    match: int | None
    """The id of the game that you play on from. It is null for a new game, and if that game has been
    deleted.
    """
    index: int | None
    """You took that game over after this many of its actions."""
    better: int
    """This many actions of the analysis's better line were played before you took over."""


def human_game_json(viewer: Viewer, human_game: HumanGame) -> Json:
    """Returns the members of `TableOut`."""
    view = access.human_game_view(viewer, human_game)
    ending: Json = {"fault": None}
    if report := view.report:
        by_bots = tuple(fault for fault in report.faults if not fault.is_resignation)
        ending = outcome_json(report.outcome) | replace(report, faults=by_bots).faults_json()
    return {
        "id": human_game.pk,
        "game": human_game.game,
        "seats": view.names,
        "your_seat": human_game.human_seat,
        "setup": view.setup,
        "actions": view.actions,
        "position": view.position,
        "legal": view.legal,
        "over": human_game.is_over,
        "queue": view.queue_status,
        "resigned": human_game.has_resigned,
        "match": human_game.source_id,
        "index": human_game.source_index,
        "better": human_game.source_better,
        **ending,
    }
