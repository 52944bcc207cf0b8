from typing import Literal

from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router

from arena.api.common import Body, Id, Reference, Tables, WithLogs, anyone, paged
from arena.api.schemas.tournaments import (
    ChangeOut,
    EstimateOut,
    TournamentBriefOut,
    TournamentDetailOut,
    TournamentOut,
)
from arena.api.tournament_settings import NewTournament, PlannedTournament, TournamentChange
from arena.course import cloning, decisions
from arena.operations.receipts import received_at
from arena.services import access, actions, downloads, submitting
from arena.services.access import Request, Role, requires
from bots.site.versions import find_version, game_played_by
from engines.registry import find_game
from tournaments.play.table_names import find_tables
from tournaments.site.contests import controls, editing, entries, reinstating, revealing, setup
from tournaments.site.contests.forecast import forecast
from tournaments.site.models import Change, Tournament

router = Router(tags=["tournaments"])


class NewComparison(Body):
    new: Id
    """The id of one of your versions."""
    old: Reference
    """The version to compare it with: a version's id or `house:NAME`."""
    tables: Tables = []
    """In co-op, the difficulties, each as players and stacks: `[[2, 2], [4, 1]]`. By default the site chooses
    difficulties that suit the two versions.
    """
    gain: float | None = None
    """The smallest improvement to look for, from 25 to 1,000 Elo. Looking for half the improvement takes four
    times as many games.
    """


class NewSeries(Body):
    game: str
    """A game's name, such as `run`."""
    entrants: tuple[Reference, Reference]
    """The two bots, each as a version's id or `house:NAME`."""
    target: int = 7
    """The total score that wins the series."""


class NewEntry(Body):
    bot: Id
    """A bot's id."""


class Disqualification(Body):
    reason: str = ""
    """Up to 200 characters. The reason is public, except in an assignment."""


class NewReason(Body):
    reason: str
    """Up to 200 characters. The reason is public, except in an assignment."""


class Revelation(Body):
    ties: int
    """How many match-ups are public afterwards, counted from the first. To reveal them all, send a number
    that is at least as high as the last match-up's.
    """


@router.post("/tournaments", response=TournamentOut)
@requires(Role.ORGANISER)
def create_tournament(request: Request, wanted: NewTournament) -> Tournament:
    """Create a tournament or an assignment.

    For organisers. With neither `deadline` nor `starts_at`, the tournament starts as soon as its `bots` have
    been checked. A tournament can have up to 500 entries and 1,000,000 games, and an assignment up to 5,000
    entries.

    What `rounds` counts depends on `kind`. In a two-player game, a round is a pair of games with the sides
    swapped: against every other entry in a `round_robin`, against one opponent in a `swiss`, in each match-up
    of a `knockout`, and against each reference bot in a `gauntlet`. In co-op, a round of a `round_robin` or a
    `gauntlet` is 12 deals.
    """
    return setup.create(request.user, wanted.settings())


@router.post("/tournaments/estimate", response=EstimateOut)
@requires(Role.ORGANISER)
def estimate_tournament(request: Request, wanted: PlannedTournament) -> EstimateOut:
    """Estimate how long a tournament would take.

    For organisers. Nothing is created. Settings that `POST /tournaments` would refuse are refused here too,
    with the same reason.
    """
    return EstimateOut.of(forecast(wanted.settings(), wanted.expected, wanted.hours))


@router.post("/comparisons", response=TournamentOut)
def create_comparison(request: Request, wanted: NewComparison) -> Tournament:
    """Find out whether one of your versions is better than another version.

    For the owner of `new`, and organisers. The answer is the comparison, which is a tournament: repeat
    `GET /tournaments/{id}` until it has finished, and read its `verdict`. If the same comparison was asked
    for before and was not cancelled, you get that earlier comparison. For more certainty, ask with a smaller
    `gain`.
    """
    new = access.own_version(request.user, wanted.new)
    game = find_game(game_played_by(new))
    old, tables = find_version(wanted.old, game.name), find_tables(game, wanted.tables)
    return actions.compare(request.user, new, old, tables, wanted.gain)


@router.post("/series", response=TournamentOut)
def create_series(request: Request, wanted: NewSeries) -> Tournament:
    """Start a series between two bots.

    For any account. The bots play until one of them reaches the total score `target`, for at most 100 games.
    The games change no rating. The answer is the series, which is a tournament: follow it with
    `GET /tournaments/{id}`.
    """
    one, other = (find_version(entrant, access.game_or_404(wanted.game).name) for entrant in wanted.entrants)
    return actions.series(request.user, one, other, wanted.target)


@router.get("/tournaments", response=list[TournamentBriefOut], auth=anyone)
@paged
def list_tournaments(
    request: HttpRequest, game: str = "", status: Tournament.Status | None = None, parent: Id | None = None
) -> QuerySet[Tournament]:
    """List tournaments.

    For anyone. The newest comes first. `game` and `status` filter the list. With a tournament's id as
    `parent`, the list has that tournament's extensions and practice runs instead: students get their own, and
    the staff get all.
    """
    found = (
        access.visible_tournaments(request.user)
        .filter(parent=parent)
        .with_names()
        .select_related("author")
        .order_by("-pk")
    )
    if game:
        found = found.filter(game=access.known_game_or_404(game).name)
    if status:
        found = found.filter(status=status)
    return found


@router.get("/tournaments/{int:id}", response=TournamentDetailOut, auth=anyone)
def get_tournament(request: HttpRequest, id: int) -> Tournament:
    """Get a tournament, with its progress and standings.

    For anyone. An extension or a practice run is only for its authors and the staff.
    """
    return access.visible_tournament(request.user, id)


@router.patch("/tournaments/{int:id}", response=TournamentOut)
@requires(Role.ORGANISER)
def change_tournament(request: Request, id: int, change: TournamentChange) -> Tournament:
    """Change a tournament's name, description or settings.

    For organisers. If the tournament starts at its deadline, moving the deadline moves the start too.
    """
    tournament = access.visible_tournament(request.user, id)
    new_settings = change.applied_to if change.has_settings else None
    editing.edit(tournament, request.user, change.name, change.description, new_settings)
    return tournament


@router.get("/tournaments/{int:id}/changes", response=list[ChangeOut], auth=anyone)
@paged
def list_changes(request: HttpRequest, id: int) -> QuerySet[Change]:
    """List the changes that were made to a tournament.

    For anyone. The oldest comes first. A change that concerns one author is listed only for that author and
    the staff.
    """
    return access.visible_changes(request.user, access.visible_tournament(request.user, id))


@router.post("/tournaments/{int:id}/entries", response=TournamentOut)
def enter_tournament(request: Request, id: int, entry: NewEntry) -> Tournament:
    """Enter a bot in a tournament, or submit it for an assignment.

    For the bot's owner and organisers, until the deadline.
    """
    tournament = access.visible_tournament(request.user, id)
    submitting.enter(request.user, tournament, access.own_bot(request.user, entry.bot), received_at(request))
    return tournament


@router.delete("/tournaments/{int:id}/entries/{int:bot}", response=TournamentOut)
def withdraw_entry(request: Request, id: int, bot: int) -> Tournament:
    """Withdraw a bot from a tournament.

    For the bot's owner and organisers, until the deadline. `bot` is the bot's id. A disqualified entry cannot
    be withdrawn.
    """
    tournament = access.visible_tournament(request.user, id)
    submitting.withdraw(request.user, tournament, access.own_bot(request.user, bot), received_at(request))
    return tournament


@router.post("/tournaments/{int:id}/entrants/{int:entrant}/disqualify", response=TournamentOut)
def disqualify_entrant(request: Request, id: int, entrant: int, why: Disqualification) -> Tournament:
    """Disqualify an entry.

    For organisers. `entrant` is the `id` of an item of the tournament's `entrants`. The entry's games stop
    counting in the standings and the ratings, for its opponents too. Only a free-for-all keeps those games in
    the other bots' standings. To change the reason later, use `PATCH /tournaments/{id}/entrants/{entrant}`.
    """
    tournament = access.managed_tournament(request.user, id)
    decisions.disqualify(get_object_or_404(tournament.entrants, pk=entrant), why.reason, request.user)
    return tournament


@router.post("/tournaments/{int:id}/entrants/{int:entrant}/reinstate", response=TournamentOut)
@requires(Role.ORGANISER)
def reinstate_entrant(request: Request, id: int, entrant: int) -> Tournament:
    """Undo a disqualification.

    For organisers. The bot's games count again, and it plays the games that it missed. The request is refused
    if later games were arranged without the bot, as in the next round of a Swiss tournament.
    """
    tournament = access.managed_tournament(request.user, id)
    reinstating.reinstate(get_object_or_404(tournament.entrants, pk=entrant), request.user)
    return tournament


@router.patch("/tournaments/{int:id}/entrants/{int:entrant}", response=TournamentOut)
@requires(Role.STAFF)
def change_reason(request: Request, id: int, entrant: int, why: NewReason) -> Tournament:
    """Change the reason for a disqualification.

    For the staff.
    """
    tournament = access.visible_tournament(request.user, id)
    entries.change_reason(get_object_or_404(tournament.entrants, pk=entrant), why.reason, request.user)
    return tournament


@router.get("/tournaments/{int:id}/games.csv", auth=anyone)
def export_games(request: HttpRequest, id: int) -> StreamingHttpResponse:
    """Download the results of a tournament's games.

    For anyone. The answer is a CSV file that `arena rate` can read, with the games that you may see. A game
    that does not count is marked `void`.
    """
    return downloads.tournament_games(request.user, access.visible_tournament(request.user, id))


@router.get("/tournaments/{int:id}/replays.jsonl", auth=anyone)
def export_replays(request: HttpRequest, id: int, logs: WithLogs = True) -> StreamingHttpResponse:
    """Download a tournament's games in full.

    For anyone. The answer is a JSON Lines file with the games that you may see. Each line is one game, in the
    shape that `GET /matches/{id}` gives.
    """
    return downloads.tournament_replays(request.user, access.visible_tournament(request.user, id), logs)


@router.get("/tournaments/{int:id}/marks.csv")
@requires(Role.STAFF)
def export_marks(request: Request, id: int) -> StreamingHttpResponse:
    """Download a tournament's grades in full.

    For the staff. The answer is a CSV file with each student's results and milestones. The column `mark` is
    the grade, and `status` says whether the grade is final. `built_on` names a house bot whose code the entry
    holds. `same_as` names the entries and house bots whose code differs only in comments and layout. Entries
    that give no student a grade come last.
    """
    return downloads.tournament_grades(access.visible_tournament(request.user, id))


@router.get("/tournaments/{int:id}/sources.zip")
@requires(Role.STAFF)
def export_sources(request: Request, id: int) -> FileResponse:
    """Download the source of a tournament's entries.

    For the staff. The answer is a zip with a folder for every version that is or was submitted. A folder's
    name has `-EXTENSION` if the version came late. It ends in `-REJECTED` if none of the bot's uploads passed
    the check, and in `-UNCHECKED` while an upload waits for the check.
    """
    return downloads.tournament_sources(access.visible_tournament(request.user, id))


class CloneOut(TournamentOut):
    left_out: str
    """A sentence that names the bots which the clone leaves out, and says why. It is empty if no bot is left
    out.
    """


@router.post("/tournaments/{int:id}/clone", response=CloneOut)
@requires(Role.ORGANISER)
def clone_tournament(request: Request, id: int) -> Tournament:
    """Play a tournament again, as a new tournament.

    For organisers. The clone starts at once, with the same settings, new deals and each bot's active version.
    It leaves out bots that are retired, disqualified, erased or not ready. An assignment's clone takes over
    the submissions and the open extensions.
    """
    source = access.visible_tournament(request.user, id)
    made = cloning.clone(request.user, source)
    vars(made)["left_out"] = setup.left_out_of_clone(source)
    return made


@router.post("/tournaments/{int:id}/reveal", response=TournamentOut)
@requires(Role.ORGANISER)
def reveal_ties(request: Request, id: int, wanted: Revelation) -> Tournament:
    """Reveal match-ups of a sealed knockout.

    For organisers, once the knockout has been played. Match-ups are revealed in the order of their `number`.
    A sealed game gets its `id` and its `finished_at` when it is revealed. You cannot undo this.
    """
    tournament = access.visible_tournament(request.user, id)
    revealing.reveal(tournament, wanted.ties, request.user)
    return tournament


@router.post("/tournaments/{int:id}/{verb}", response=TournamentOut)
def steer_tournament(
    request: Request, id: int, verb: Literal["start", "pause", "resume", "cancel", "unrate", "rate"]
) -> Tournament:
    """Start, pause, resume or cancel a tournament, or change whether it is rated.

    For organisers. Whoever started a comparison or a series, and their team, may also call it for that
    comparison or series.

    `start` closes the entries and starts now. `pause` lets the running games finish and starts no more, until
    you `resume`. `cancel` drops the unplayed games, and the played games stay visible but leave the ratings.

    `unrate` takes a finished tournament's games out of the ratings, and keeps its standings, grades and
    replays. `rate` puts the games back.
    """
    tournament = access.managed_tournament(request.user, id)
    controls.control(tournament, verb, received_at(request), request.user)
    tournament.refresh_from_db()
    return tournament
