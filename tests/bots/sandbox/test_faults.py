"""A bot that misbehaves loses that game, and is told why. The shared launcher must survive all of it."""

import os
import re
import signal

import pytest

from bots.limits import Clock
from bots.sandbox import portable
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.process import SandboxError
from tests.sources import bot_source

TIGHT = {"clock": Clock(0.3, 0.002), "sleep_seconds": 0.5, "load_seconds": 2.0}

AT_THE_RECURSION_LIMIT = """
def dive():
    try:
        dive()
    except RecursionError:
        while True: pass
dive()
"""
DEEP_IN_A_LIBRARY = """
import copy
nest = [[0] * 10**6] * 2
for _ in range(300):
    nest = [nest]
copy.deepcopy([nest, *([[0] * 10**6] for _ in range(9))])
"""
# Any bot misses the signal that asks for its line, if it comes just before the bot waits for a request.
MISSES_A_SIGNAL = """
from signal import SIGUSR1, signal
usual = signal(SIGUSR1, lambda *_: signal(SIGUSR1, usual))
return 'x'
"""

EVERYWHERE = [
    ("return 1 / 0", "crash", "mine.py:7: ZeroDivisionError"),
    ("return self.choose(state)", "crash", "mine.py:7: RecursionError"),
    ("raise SystemExit", "crash", "Do not exit"),
    ("import os; os._exit(3)", "crash", "mine.py:7: The bot's process exited with status 3"),
    ("import ctypes; ctypes.string_at(8)", "crash", "Segmentation fault"),
    ("return input('Move? ')", "crash", "mine.py:7: input()"),
    ("breakpoint()", "crash", "arena debug"),
    ("return list(state.legal_actions)[0]", "crash", "forgotten the ()"),
    ("pass", "illegal", "mine.py:7: choose returned None"),
    (
        "if state.is_over:\n    return 'a'\nif True:\n    return 'b'\nreturn 'c'",
        "illegal",
        "mine.py:10: choose",
    ),
    ("try:\n    return 'b'\nexcept OSError:\n    return 'c'", "illegal", "mine.py:8: choose returned 'b'"),
    ("return state.legal_actions()", "illegal", "Return one action"),
    ("return 'place cow a7'", "illegal", "Position: ....../"),
    ("return 'x' * 10**7", "illegal", "choose returned 'xxx"),
    ("return 'place\\0\\ud800\\nA'", "illegal", "Legal"),
    ("while True: pass", "timeout", "mine.py:7: The bot had 0.300 CPU seconds"),
    ("while True: print('spam' * 100)", "timeout", "CPU seconds left"),
    ("import time; time.sleep(60)", "timeout", "mine.py:7: The bot waited"),
    ("return bytes(2**30)", "memory", "mine.py:7: MemoryError"),
    ("import numpy; numpy.zeros(2**27)", "memory", "512 MiB"),
]
CONFINED = [
    ("open('notes.txt', 'w')", "crash", "mine.py:7: PermissionError"),
    ("import threading; threading.Thread(target=int).start()", "crash", "start threads"),
    ("import multiprocessing; multiprocessing.Pool(2)", "crash", "threads or processes"),
    ("import os; os.abort()", "crash", "mine.py:7: The bot's process died"),
    ("pass\nimport ctypes; ctypes.string_at(8)", "crash", "mine.py:8: The bot's process died"),
    ("pass\nsum(range(10**12))", "timeout", "mine.py:8: The bot had"),
    ("import re\nre.match('(a+)+$', 'a' * 60 + 'b')", "timeout", "mine.py:8: The bot had"),
    (AT_THE_RECURSION_LIMIT, "timeout", "mine.py:11: The bot had"),
    (DEEP_IN_A_LIBRARY, "timeout", "mine.py:11: The bot had"),
    (MISSES_A_SIGNAL, "illegal", "mine.py:9: choose returned 'x'"),
    ("import os; os.close(3); return state.legal_actions()[0]", "protocol", "closed its connection"),
    ("import os; os.close(4); return state.legal_actions()[0]", "protocol", "closed its connection"),
    ("import os, time; os.close(3); time.sleep(60)", "protocol", "closed its connection"),
    ("import os\nwhile True: os.write(3, b'A' * 4096)", "protocol", "far too long"),
    ("import os\nwhile True: os.write(3, b'T1:1,\\n' * 500)", "protocol", "far too much"),
    ("import os, time; os.write(3, b'Aplace'); time.sleep(60)", "protocol", "half written"),
    ("import os; os.write(3, b'{\"winner\": 0}\\n')", "protocol", "not an answer"),
    ("import os; os.write(3, b'Aplace cow a1\\n' * 2)", "protocol", "out of turn"),
    ("import os; os.write(3, b'Sforged\\n')", "protocol", "out of turn"),
    ("import time\nwhile True: print(1, flush=True); time.sleep(0.01)", "timeout", "The bot waited"),
    ("import signal; signal.signal(10, signal.SIG_IGN)\nwhile True: pass", "timeout", "The bot had"),
]


@pytest.mark.parametrize(
    ("is_confined", "choose", "kind", "detail"),
    [(True, *case) for case in EVERYWHERE + CONFINED] + [(False, *case) for case in EVERYWHERE],
)
def test_a_fault_loses_the_game_and_is_explained(play, sandbox, is_confined, choose, kind, detail):
    record = play(bot_source(choose), launcher=sandbox if is_confined else PortableLauncher(2**29), **TIGHT)

    assert (record.fault.seat, record.fault.kind, record.outcome.scores) == (0, kind, (0, 7))
    assert detail in record.fault.detail
    assert re.match(r"mine\.py:\d+: ", record.fault.detail)
    assert "sandbox/" not in record.fault.detail
    assert len(record.fault.detail) < 2500


def test_a_portable_seat_that_is_slow_to_start_is_not_asleep(play, monkeypatch):
    usual = portable.interpreter_command

    def slow(*words):
        return [word.replace("import sys;", "import sys, time; time.sleep(1.5);") for word in usual(*words)]

    monkeypatch.setattr(portable, "interpreter_command", slow)

    assert play(bot_source(), launcher=PortableLauncher(2**29), sleep_seconds=0.5).fault is None


@pytest.mark.slow
def test_memory_filled_in_small_pieces_is_a_memory_fault(play):
    hoard = "self.kept = []\nfor n in range(10**7): self.kept.append([n] * 20)"

    assert play(bot_source(hoard), clock=Clock(60, 0)).fault.kind == "memory"


def test_memory_under_the_limit_is_fine(play):
    assert play(bot_source(top="kept = bytes(480 * 2**20)")).fault is None


@pytest.mark.parametrize(
    ("top", "message"), [("while True: pass", "to load"), ("import time; time.sleep(60)", "Slept")]
)
def test_a_hang_at_import_is_a_timeout_with_its_line(play, top, message):
    fault = play(bot_source(top=top), **TIGHT).fault

    assert (fault.kind, message in fault.message, fault.detail[:10]) == ("timeout", True, "mine.py:2:")


def test_an_illegal_action_comes_with_the_rule_the_position_and_the_legal_actions(play):
    detail = play(bot_source("return 'place cow e3'")).fault.detail

    assert "start row" in detail
    assert "place cowboy k1" in detail
    assert "white 7,5 7,5 0-0 opening" in detail


def test_a_bot_cannot_choose_the_public_message(play):
    fault = play(bot_source("import os; os.write(3, b'Frude words\\n')")).fault

    assert (fault.message, fault.detail) == ("Crashed.", "words")


def test_a_fault_in_co_op_loses_with_every_card_left(play):
    outcome = play(bot_source("return None", "multistacks"), game="multistacks").outcome

    assert (outcome.won, outcome.left) == (False, 52)


def test_the_log_keeps_its_start_and_its_end(play):
    choose = "print(f'<{len(self.history)}>', 'x' * 5000)\nreturn state.legal_actions()[0]"

    record = play(bot_source(choose, top="print('loading')"))

    log = record.seats[0].log
    assert record.fault is None
    assert 60_000 < len(record.printed(0)) <= 64 * 1024
    assert "bytes left out" in record.printed(0)
    assert log[0] == (-1, "loading\n")
    assert log[-1][0] > 50
    assert all(text.startswith(f"<{index}>") for index, text in log[1:4] + log[-4:])


def test_closing_the_log_is_harmless(play):
    assert play(bot_source(top="import os, sys; sys.stdout.close(); os.close(1); os.close(2)")).fault is None


@pytest.mark.parametrize("victim", ["seat", "template"])
def test_a_seat_killed_from_outside_is_the_platforms_failure(play, sandbox, victim):
    class Killing:
        def start(self, kit, folder, log, native_code):
            process = sandbox.start(kit, folder, log, native_code)
            send = process.send

            def kill_and_send(request):
                if log.action_index == 0:
                    os.kill(
                        process.pid if victim == "seat" else sandbox._templates[kit]._process.pid,
                        signal.SIGKILL,
                    )
                return send(request)

            process.send = kill_and_send
            return process

    with pytest.raises(SandboxError):
        play(bot_source("import time; time.sleep(5)"), launcher=Killing())
    assert play(bot_source()).fault is None
