"""Plays a bot's turn in a game against a person."""

from contextlib import closing
from functools import partial

from bots.faults import BotFault
from bots.sandbox.bot_process import BotProcess
from tournaments.play import referee
from tournaments.play.deals import derive, seat_seeds
from tournaments.site.models import HumanGame, Job
from tournaments.site.workers.host import Host


def play_bot_turn(host: Host, job: Job) -> HumanGame:
    """A fresh seat with a full clock plays until someone else is to act. `move_on` saves what it did."""
    human_game = HumanGame.objects.get(pk=job.human_game_id or 0)
    live = human_game.resumed()
    number = live.state.player
    seed = seat_seeds(derive(human_game.secret, f"turn {len(live.actions)}"), len(human_game.seats))[number]
    version, history = human_game.seats[number], live.histories[number]
    sit = partial(
        BotProcess,
        host.launcher,
        host.folder(version),
        host.limits,
        game=human_game.game,
        libraries=job.libraries.split(),
    )
    try:
        with closing(
            sit(number=number, seed=seed, history=history, is_timed=not host.is_house(version))
        ) as seat:
            referee.await_game(seat, live.game)
            while not live.is_over and live.state.player == number:
                live.take(referee.ask(seat, live))
    except BotFault as failure:
        live.note(failure.fault)
    human_game.take_in(live)
    return human_game
