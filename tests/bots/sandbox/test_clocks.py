import pytest

from benchmarks.clocks import timeouts_under_load
from bots.limits import Clock, Limits
from bots.sandbox.inside.clock import recorded_readings
from bots.sandbox.portable import PortableLauncher
from tests.sources import bot_source

BURN = """
import time
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
"""


@pytest.mark.slow
def test_a_busy_host_causes_no_timeout(sandbox):
    games = timeouts_under_load(4)

    assert games.timeouts == 0
    assert games.share_used > 0.7


def test_loading_is_not_billed(play):
    choose = "if not self.history: print(self.time_left > 0.19)\nreturn state.legal_actions()[0]"

    record = play(bot_source(choose, top=BURN + "burn(0.5)"), clock=Clock(0.2, 0.002))

    assert (record.fault, record.printed(0)) == (None, "True\n")


def test_a_short_sleep_is_not_billed(play):
    choose = "if not self.history: __import__('time').sleep(0.5)\nreturn state.legal_actions()[0]"

    assert play(bot_source(choose), clock=Clock(0.2, 0.002)).fault is None


def test_the_increment_is_added_after_each_action(play):
    choose = "print(round(self.time_left))\nreturn state.legal_actions()[0]"

    assert play(bot_source(choose), clock=Clock(5, 10)).printed(0).split()[:3] == ["5", "15", "25"]


def test_thinking_out_of_turn_is_billed(play):
    sneaky = """
    import os
    os.write(3, f"A{state.legal_actions()[0]}\\n".encode())
    while True: pass
    """
    slow = "burn(0.2)\nreturn state.legal_actions()[0]"

    fault = play(bot_source(sneaky), bot_source(slow, top=BURN), clock=Clock(1, 0)).fault

    assert (fault.seat, fault.kind) == (0, "timeout")


def test_a_bots_clock_readings_can_be_repeated(play):
    choose = """
    if not self.history:
        seen = [self.time_left for _ in range(50_000)]
        print(sum(seen), len(set(seen)))
    return state.legal_actions()[0]
    """
    record = play(bot_source(choose))

    readings = recorded_readings(record.seats[0].readings[0], 0)
    again = [next(readings) for _ in range(50_000)]
    assert record.printed(0) == f"{sum(again)} {len(set(again))}\n"
    assert len(set(again)) > 10


@pytest.mark.parametrize("game", ["run", "multistacks"])
def test_the_same_seed_gives_the_same_game_in_any_process(play, game):
    choose = """
    actions = list({str(action) for action in state.legal_actions()})
    mix = random.randrange(99) + numpy.random.randint(99) + self.rng.randrange(99) + AT_IMPORT + hash(state)
    return actions[mix % len(actions)]
    """
    source = bot_source(choose, game, "import random, numpy; AT_IMPORT = random.randrange(99)")
    portable = PortableLauncher(Limits().memory_bytes)

    first, second, third = (
        play(source, game=game, **how).replay.actions for how in ({}, {}, {"launcher": portable})
    )

    assert first == second == third
    assert len(first) > 10
    assert play(source, game=game, secret="other").replay.actions != first


@pytest.mark.parametrize(
    ("text", "clock"), [("5+0.05", (5, 0.05)), (" 0,2 + .002", (0.2, 0.002)), ("3", (3, 0))]
)
def test_clocks_are_read_as_people_type_them(text, clock):
    assert Clock.parse(text) == Clock(*clock) == Clock.parse(str(Clock(*clock)))


@pytest.mark.parametrize("text", ["", "0+1", "-1", "nan", "5+", "1e9", "5+0.05+1"])
def test_a_wrong_clock_is_refused_with_an_example(text):
    with pytest.raises(ValueError, match=r"5\+0.05"):
        Clock.parse(text)
