"""Plays one match. Only the referee holds the real state, and it believes nothing that a seat says."""

from collections.abc import Collection, Sequence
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
) -> Report:
    """Plays the bots in `folders`, by seat. The platform's failure raises, and a bot's is in the report.

    `untimed` are the house bots' seats. They count nodes, so a slow machine must not make them weaker.
    `overrides` are given by seat, if any bot is not to play as written.
    """
    game = find_game(deal.game)
    state, history = resume(game, deal.setup, deal.opening)
    times_ms = [0] * len(history)
    cpu_seconds = [0.0] * len(folders)
    fault = None
    with ExitStack() as stack:
        sit = partial(BotProcess, launcher, limits=limits, game=game.name, history=history)
        seats = [
            stack.enter_context(
                closing(
                    sit(
                        folder,
                        number=number,
                        seed=seed,
                        is_timed=number not in untimed,
                        overrides=overrides[number] if overrides else AS_WRITTEN,
                        want_profile=number in profiled,
                    )
                )
            )
            for number, (folder, seed) in enumerate(zip(folders, deal.seeds, strict=True))
        ]
        try:
            for seat in seats:
                await_game(seat, game)
            while not state.is_over:
                seat = seats[state.player]
                action = ask(seat, game, state, history)
                cpu_seconds[seat.number] += seat.spent_seconds
                times_ms.append(round(seat.spent_seconds * 1000))
                history.append(action)
                state = state.apply(action)
        except BotFault as failure:
            fault = failure.fault
            cpu_seconds[fault.seat] += seats[fault.seat].spent_seconds * (fault.kind == "timeout")
    return Report(
        Replay(
            game.name,
            deal.setup,
            tuple(map(str, history)),
            len(deal.opening),
            tuple(times_ms),
            str(limits.clock),
            game.rules_version,
        ),
        game.forfeit(fault.seat) if fault else game.outcome(state),
        fault,
        tuple(
            SeatReport(deal.seeds[seat.number], seat.log.entries(), seat.readings, seat.charts)
            for seat in seats
        ),
        cpu_seconds=tuple(cpu_seconds),
        profiles={seat.number: seat.profile for seat in seats if seat.profile},
    )


def resume(game: Game[State], setup: str, actions: Sequence[str]) -> tuple[State, list[str]]:
    """Returns the position after these actions, and the actions as the engine's own objects."""
    state, history = game.parse(setup), []
    for text in actions:
        history.append(state.action(text))
        state = state.apply(history[-1])
    return state, history


def await_game(seat: BotProcess, game: Game[State]) -> None:
    if (claimed := seat.await_ready()) != game.name:
        detail = f'It says game = "{claimed[:40]}", but this is a game of {game.name}.'
        kind, message = REPORTED["no_game"]
        if meant := all_games().get(claimed):
            message = wrong_game_message(meant, game)
        raise BotFault(Fault(seat.number, kind, message, detail))


def ask(seat: BotProcess, game: Game[State], state: State, history: Sequence[str]) -> str:
    """Returns the seat's legal action, or raises `BotFault`."""
    view = game.view(state)
    answer = seat.choose(view, history, hides_nothing=view is state)
    try:
        # The answer is judged on the view, so that the explanation cannot tell more than the seat knew.
        action = view.action(answer)
    except IllegalAction as error:
        detail = f"{seat.where()}choose returned {answer!r}. {error}\nPosition: {view}"
        raise BotFault(Fault(seat.number, *REPORTED["illegal"], detail)) from None
    return action
