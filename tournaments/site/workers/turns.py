"""Plays a bot's turn in a game against a person."""

from contextlib import closing
from dataclasses import asdict
from functools import partial

from bots.faults import BotFault
from bots.sandbox.bot_process import BotProcess
from engines.registry import find_game
from tournaments.play import referee
from tournaments.play.deals import derive, seat_seeds
from tournaments.site.models import HumanGame, Job
from tournaments.site.workers.host import Host


def play_bot_turn(host: Host, job: Job) -> HumanGame:
    """A fresh seat with a full clock plays until someone else is to act. `move_on` saves what it did."""
    human_game = HumanGame.objects.get(pk=job.human_game_id or 0)
    game = find_game(human_game.game)
    state, history = human_game.position()
    number = state.player
    seed = seat_seeds(derive(human_game.secret, f"turn {len(history)}"), len(human_game.seats))[number]
    version = human_game.seats[number]
    sit = partial(BotProcess, host.launcher, host.folder(version), host.limits, game=game.name)
    try:
        with closing(
            sit(number=number, seed=seed, history=history, is_timed=not host.is_house(version))
        ) as seat:
            referee.await_game(seat, game)
            while not state.is_over and state.player == number:
                history.append(referee.ask(seat, game, state, history))
                state = state.apply(history[-1])
    except BotFault as failure:
        human_game.fault = asdict(failure.fault)
    human_game.actions = list(map(str, history))
    return human_game
