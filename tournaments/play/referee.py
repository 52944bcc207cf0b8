"""Plays one match. Only the referee holds the real state, and it believes nothing that a seat says."""

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from bots.faults import REPORTED, BotFault, Fault, wrong_game_message
from bots.limits import Limits
from bots.overrides import AS_WRITTEN, Overrides
from bots.sandbox.bot_process import BotProcess
from bots.sandbox.process import Launcher
from engines import IllegalAction
from engines.protocol import Game, State
from engines.registry import all_games, find_game
from tournaments.play.deals import Deal
from tournaments.play.live import LiveMatch
from tournaments.play.replays import Replay
from tournaments.play.reports import Report, SeatReport


def play(
    deal: Deal,
    folders: Sequence[Path],
    launcher: Launcher,
    limits: Limits,
    untimed: Collection[int] = (),
    overrides: Sequence[Overrides] = (),
    profiled: Collection[int] = (),
    libraries: Sequence[Collection[str]] = (),
    start_bot: Callable[..., BotProcess] | None = None,
) -> Report:
    """Plays the bots in `folders`, by seat. The platform's failure raises, and a bot's is in the report.

    `untimed` are the house bots' seats. They count nodes, so a slow machine must not make them weaker.
    `overrides` are given by seat, if any bot is not to play as written. So are the `libraries` that
    `check.identify` has found, if any bot has some.
    """
    game = find_game(deal.game)
    live = LiveMatch(game, deal.setup, deal.opening, len(folders), deal.stand_in)
    spent_ms: dict[int, int] = {}
    cpu_seconds = [0.0] * len(folders)
    with ExitStack() as stack:
        sit = partial(start_bot or BotProcess, launcher, limits=limits, game=game.name)
        seats = [
            stack.enter_context(
                closing(
                    sit(
                        folder,
                        libraries=libraries[number] if libraries else (),
                        number=number,
                        seed=seed,
                        history=live.histories[number],
                        is_timed=number not in untimed,
                        overrides=overrides[number] if overrides else AS_WRITTEN,
                        want_profile=number in profiled,
                    )
                )
            )
            for number, (folder, seed) in enumerate(zip(folders, deal.seeds, strict=True))
        ]
        for seat in seats:
            try:
                await_game(seat, game)
            except BotFault as failure:
                live.note(failure.fault)
                seat.close()
            if live.is_over:
                break
        while live.awaits_a_choice():
            seat = seats[live.state.player]
            try:
                action = ask(seat, live)
            except BotFault as failure:
                cpu_seconds[seat.number] += seat.spent_seconds * (failure.fault.kind == "timeout")
                live.note(failure.fault)
                seat.close()
            else:
                cpu_seconds[seat.number] += seat.spent_seconds
                spent_ms[len(live.actions)] = round(seat.spent_seconds * 1000)
                live.take(action)
    return Report(
        Replay(
            game.name,
            deal.setup,
            tuple(map(str, live.actions)),
            len(deal.opening),
            tuple(spent_ms.get(index, 0) for index in range(len(live.actions))),
            str(limits.clock),
            game.rules_version,
        ),
        live.outcome(),
        tuple(live.faults),
        tuple(
            SeatReport(deal.seeds[seat.number], seat.log.entries(), seat.readings, seat.charts)
            for seat in seats
        ),
        cpu_seconds=tuple(cpu_seconds),
        profiles={seat.number: seat.profile for seat in seats if seat.profile},
    )


def await_game(seat: BotProcess, game: Game[State]) -> None:
    if (claimed := seat.await_ready()) != game.name:
        detail = f'The bot has the line game = "{claimed[:40]}", but this is a game of {game.name}.'
        kind, message = REPORTED["no_game"]
        if meant := all_games().get(claimed):
            message = wrong_game_message(meant, game)
        raise BotFault(Fault(seat.number, kind, message, detail))


def ask(seat: BotProcess, live: LiveMatch) -> str:
    """Returns the seat's legal action, or raises `BotFault`."""
    game, state = live.game, live.state
    view = game.view_for(state, seat.number)
    hides_nothing = view is state and not game.hides_actions
    answer = seat.choose(view, live.histories[seat.number], hides_nothing)
    try:
        # The answer is judged on the view, so that the explanation cannot tell more than the seat knew.
        action = view.action(answer)
    except IllegalAction as error:
        detail = f"{seat.where()}choose returned {answer!r}. {error}\nPosition: {view}"
        raise BotFault(Fault(seat.number, *REPORTED["illegal"], detail)) from None
    # A view's action may carry less than the state needs, so the state looks its own up by the text.
    return state.action(str(action)) if game.hides_actions else action
