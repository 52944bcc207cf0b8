"""Matches between a person and bots. Between turns, nothing runs."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction

from bots.errors import UserError
from bots.faults import BotFault, Fault
from bots.sandbox.seat import Seat
from bots.site.models import Bot, Version
from bots.site.versions import authors_of, require_playable, versions_by_id
from engines import IllegalAction
from engines.protocol import Game, State
from engines.registry import find_game
from tournaments.job_kinds import JobKind
from tournaments.play import referee
from tournaments.play.deals import deal, deal_rng, derive, new_secret, seat_seeds
from tournaments.play.fixtures import check_tables
from tournaments.play.reports import Report
from tournaments.site.jobs import queue
from tournaments.site.jobs.host import Host
from tournaments.site.jobs.waiting import Place, place_for
from tournaments.site.models import Job, Match, Table
from tournaments.site.playing.positions import position_in


def start_table(person: User, game: Game[State], seats: Sequence[Version | None], variant: str = "") -> Table:
    """From the start. `seats` has None where the person sits."""
    check_tables(game, [len(seats)], variant)
    secret = new_secret()
    dealt = deal(game, secret, len(seats), variant, with_opening=False)
    return _seat_everyone(person, game, seats, secret, dealt.setup)


def start_table_from(person: User, match: Match, index: int, seats: Sequence[Version | None]) -> Table:
    """From the position after `index` actions of a finished match."""
    state, game = position_in(match, index), find_game(match.game)
    if len(seats) != match.players:
        raise UserError(f"That game has {match.players} seats. Fill exactly those.")
    secret = new_secret()
    # The replay shows what was hidden, so that is drawn again.
    state = game.reshuffle(state, deal_rng(secret))
    return _seat_everyone(person, game, seats, secret, str(state))


def _require_willing(version: Version, person: User, game: Game[State]) -> None:
    require_playable(version, game.name)
    if (version.bot.is_hidden or version.bot.is_draft) and not version.bot.author.includes(person):
        raise UserError("That bot is not listed. Choose one that is.")


def will_play(version: Version, person: User, game: Game[State]) -> bool:
    try:
        _require_willing(version, person, game)
    except UserError:
        return False
    return True


@transaction.atomic
def _seat_everyone(
    person: User, game: Game[State], seats: Sequence[Version | None], secret: str, setup: str
) -> Table:
    if list(seats).count(None) != 1:
        raise UserError("Take exactly one seat yourself, and give each of the others to a bot.")
    for version in filter(None, seats):
        _require_willing(version, person, game)
    ids = [version and version.pk for version in seats]
    table = Table(
        owner=person, game=game.name, rules_version=game.rules_version, seats=ids, secret=secret, setup=setup
    )
    move_on(table)
    return table


@transaction.atomic
def act(table: Table, text: str, seen: int | None = None) -> Table:
    """The person's action. `seen` is how many actions they had seen, so that a double click counts once."""
    table = Table.objects.select_for_update().get(pk=table.pk)
    state, _ = table.position()
    if table.is_over:
        raise UserError("This game is over.")
    if state.player != table.human_seat or seen not in (None, len(table.actions)):
        raise UserError("It is not your turn, or the game has moved on. Look at the board again.")
    try:
        action = find_game(table.game).view(state).action(text[:200])
    except IllegalAction as error:
        raise UserError(str(error)) from None
    table.actions.append(str(action))
    move_on(table)
    return table


def has_taken(table: Table, text: str, seen: int | None) -> bool:
    """Whether `act` has been given just this before, and did it."""
    if seen is None or seen < 0 or table.actions[seen : seen + 1] != [text]:
        return False
    return table.replay.states()[seen].player == table.human_seat


def retry_bot_turn(table: Table) -> None:
    """Queues again a turn that the platform gave up on. Any other is left as it is."""
    queue.retry(list(Job.objects.filter(table=table).values_list("pk", flat=True)))


def move_on(table: Table) -> None:
    """Save it, and queue the turn of a bot that is to act."""
    state, _ = table.position()
    table.is_over = state.is_over or table.fault is not None
    table.save()
    if not table.is_over and (version := table.seats[state.player]):
        is_trusted = authors_of([version])[version].is_trusted
        job = Job(kind=JobKind.TURN, game=table.game, table=table, is_trusted=is_trusted)
        queue.enqueue([job], Job.Priority.URGENT, f"player {table.owner_id}")


def play_bot_turn(table: Table, host: Host) -> None:
    """A fresh seat with a full clock plays until someone else is to act. `move_on` saves what it did."""
    game = find_game(table.game)
    state, history = table.position()
    number = state.player
    seed = seat_seeds(derive(table.secret, f"turn {len(history)}"), len(table.seats))[number]
    version = table.seats[number]
    sit = partial(Seat, host.launcher, host.folder(version), host.limits, game=game.name)
    try:
        with closing(
            sit(number=number, seed=seed, history=history, is_timed=not host.is_house(version))
        ) as seat:
            referee.await_game(seat, game)
            while not state.is_over and state.player == number:
                history.append(referee.ask(seat, game, state, history))
                state = state.apply(history[-1])
    except BotFault as failure:
        table.fault = asdict(failure.fault)
    table.actions = list(map(str, history))


@dataclass(frozen=True, slots=True)
class TableView:
    """A table as its person may see it."""

    names: list[str]
    # The first position and the present one, as far as the person may know them.
    setup: str = ""
    position: str = ""
    # The person's actions, if it is their turn.
    legal: Sequence[str] = ()
    # None until the end.
    report: Report | None = None
    place: Place | None = None


def view_of(table: Table, sees_secrets: Callable[[Bot], bool]) -> TableView:
    versions = versions_by_id([pk for pk in table.seats if pk])
    names = [str(versions[pk]) if pk else table.owner.username for pk in table.seats]
    if table.replay.obstacle:
        return TableView(names)
    game, (state, _) = find_game(table.game), table.position()
    view = TableView(names, str(game.view(game.parse(table.setup))), str(game.view(state)))
    if (outcome := table.outcome()) is not None:
        fault = Fault(**table.fault) if table.fault else None
        whole = Report(table.replay, outcome, fault, (None,) * len(names), tuple(names))
        shown = [bool(pk) and sees_secrets(versions[pk].bot) for pk in table.seats]
        return replace(view, setup=table.setup, report=whole.showing(shown))
    if state.player == table.human_seat:
        return replace(view, legal=list(map(str, game.view(state).legal_actions())))
    return replace(view, place=place_for(table=table))
