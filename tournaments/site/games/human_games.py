"""Matches between a person and bots. Between turns, nothing runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from bots.errors import UserError
from bots.faults import Fault, Resignation
from bots.site.models import Bot, Version
from bots.site.versions import authors_of, require_playable, versions_by_id
from engines import IllegalAction
from engines.protocol import Game, State
from engines.registry import find_game
from tournaments.job_kinds import JobKind
from tournaments.play.deals import deal, deal_rng, new_secret, require_playing_on
from tournaments.play.fixtures import require_tables
from tournaments.play.reports import Report
from tournaments.site import queue
from tournaments.site.games.positions import position_in
from tournaments.site.models import HumanGame, Job, Match, known_game
from tournaments.site.queue.waiting import QueueStatus, queue_status_for


def start_human_game(
    person: User, game: Game[State], seats: Sequence[Version | None], variant: str = ""
) -> HumanGame:
    """Starts a person's game from the first position. `seats` has None where the person sits."""
    require_tables(game, [len(seats)], variant)
    secret = new_secret()
    dealt = deal(game, secret, len(seats), variant, with_opening=False)
    return _seat_everyone(person, game, seats, secret, dealt.setup)


def start_human_game_from(
    person: User, match: Match, index: int, seats: Sequence[Version | None], better: int = 0
) -> HumanGame:
    """Starts a person's game from a position of a finished match, as `position_in` finds it."""
    state, game = position_in(match, index, better), find_game(match.game)
    if len(seats) != match.players:
        raise UserError(
            f"That game has {match.players} players. Choose exactly that many, yourself included."
        )
    require_playing_on(game)
    secret = new_secret()
    # The replay shows what was hidden from the person's seat, so that is drawn again.
    state = game.reshuffle_for(state, _own_seat(seats), deal_rng(secret))
    return _seat_everyone(
        person, game, seats, secret, str(state), source=match, source_index=index, source_better=better
    )


def _own_seat(seats: Sequence[Version | None]) -> int:
    if seats.count(None) != 1:
        raise UserError("Play as exactly one of the players, and choose a bot for each of the others.")
    return seats.index(None)


def _require_willing(version: Version, person: User, game: Game[State]) -> None:
    require_playable(version, game.name)
    if (version.bot.is_hidden or version.bot.is_draft) and not version.bot.author.includes(person):
        raise UserError("That bot is not public. Choose a bot from the list.")


def will_play(version: Version, person: User, game: Game[State]) -> bool:
    try:
        _require_willing(version, person, game)
    except UserError:
        return False
    return True


@transaction.atomic
def _seat_everyone(
    person: User,
    game: Game[State],
    seats: Sequence[Version | None],
    secret: str,
    setup: str,
    **source: object,
) -> HumanGame:
    _own_seat(seats)
    for version in filter(None, seats):
        _require_willing(version, person, game)
    ids = [version and version.pk for version in seats]
    human_game = HumanGame(
        owner=person,
        game=game.name,
        rules_version=game.rules_version,
        seats=ids,
        secret=secret,
        setup=setup,
        **source,
    )
    move_on(human_game)
    return human_game


@transaction.atomic
def act(human_game: HumanGame, text: str, seen: int | None = None) -> HumanGame:
    """Takes the person's action. `seen` counts the actions they had seen, so a double click counts once."""
    human_game = HumanGame.objects.select_for_update().get(pk=human_game.pk)
    state = human_game.resumed().state
    if human_game.is_over:
        raise UserError("This game is over.")
    if state.player != human_game.human_seat or seen not in (None, len(human_game.actions)):
        raise UserError("It is not your turn, or the game has moved on. Look at the board again.")
    try:
        action = find_game(human_game.game).view_for(state, state.player).action(text[:200])
    except IllegalAction as error:
        raise UserError(str(error)) from None
    human_game.actions.append(str(action))
    move_on(human_game)
    return human_game


@transaction.atomic
def resign(human_game: HumanGame) -> HumanGame:
    """Ends a duel or a co-op game as a loss. In a free-for-all the person is last, and the bots play on.

    Resigning again changes nothing.
    """
    # A worker locks its job before the game. The same order here prevents a deadlock.
    turns = Job.objects.filter(human_game=human_game)
    list(turns.select_for_update().values_list("pk"))
    human_game = HumanGame.objects.select_for_update().get(pk=human_game.pk)
    if human_game.has_resigned:
        return human_game
    if human_game.is_over:
        raise UserError("This game is over.")
    # A turn that a bot is playing just now is not stored without its job.
    turns.delete()
    live = human_game.resumed()
    live.note(Fault(human_game.human_seat, Resignation.RESIGNED, "Resigned."))
    human_game.take_in(live)
    move_on(human_game)
    return human_game


def has_taken(human_game: HumanGame, text: str, seen: int | None) -> bool:
    """Tells whether `act` has already taken this very action."""
    if seen is None or seen < 0 or human_game.actions[seen : seen + 1] != [text]:
        return False
    return human_game.replay.states()[seen].player == human_game.human_seat


def retry_bot_turn(human_game: HumanGame) -> None:
    """Queues again a turn that the platform gave up on. Any other turn is left as it is."""
    queue.retry(list(Job.objects.filter(human_game=human_game).values_list("pk", flat=True)))


def move_on(human_game: HumanGame) -> None:
    """Saves the person's game, and queues a turn if a bot is to act."""
    human_game.take_in(live := human_game.resumed())
    human_game.save()
    if not human_game.is_over and (version := human_game.seats[live.state.player]):
        is_trusted = authors_of([version])[version].is_trusted
        job = Job(kind=JobKind.TURN, game=human_game.game, human_game=human_game, is_trusted=is_trusted)
        job.libraries = Version.objects.values_list("libraries", flat=True).get(pk=version)
        queue.enqueue([job], Job.Priority.URGENT, f"player {human_game.owner_id}")


@dataclass(frozen=True, slots=True)
class HumanGameView:
    """A person's game, as far as the person may see it."""

    names: list[str]
    # Until the end, the actions and the first and the present position show only what the person may know.
    actions: Sequence[str | None]
    setup: str = ""
    position: str = ""
    # The person's legal actions are listed only on their turn.
    legal: Sequence[str] = ()
    report: Report | None = None
    queue_status: QueueStatus | None = None


def view_of(human_game: HumanGame, sees_secrets: Callable[[Bot], bool]) -> HumanGameView:
    versions = versions_by_id([pk for pk in human_game.seats if pk])
    names = [str(versions[pk]) if pk else human_game.owner.username for pk in human_game.seats]
    if human_game.replay.obstacle:
        is_secret = known_game(human_game.game).hides_actions and not human_game.is_over
        return HumanGameView(names, [None if is_secret else action for action in human_game.actions])
    live, seat = human_game.resumed(), human_game.human_seat
    game, seen = live.game, live.game.view_for(live.state, seat)
    if human_game.is_over:
        whole = Report(
            human_game.replay, live.outcome(), human_game.faults, (None,) * len(names), tuple(names)
        )
        shown = [bool(pk) and sees_secrets(versions[pk].bot) for pk in human_game.seats]
        return HumanGameView(
            names, human_game.actions, human_game.setup, str(seen), report=whole.showing(shown)
        )
    actions = [action and str(action) for action in live.histories[seat]]
    view = HumanGameView(names, actions, str(game.view_for(game.parse(human_game.setup), seat)), str(seen))
    if live.state.player == seat:
        return replace(view, legal=list(map(str, seen.legal_actions())))
    return replace(view, queue_status=queue_status_for(human_game=human_game))


def human_games_with(versions: QuerySet[Version]) -> QuerySet[HumanGame]:
    ids = set(versions.values_list("pk", flat=True))
    seated = HumanGame.objects.filter(game__in=versions.values("bot__game")).values_list("pk", "seats")
    return HumanGame.objects.filter(pk__in=[pk for pk, seats in seated if not ids.isdisjoint(seats)])
