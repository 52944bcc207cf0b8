"""`arena check`, `arena doctor` and `arena debug`."""

import json
import os
import subprocess
import sys

from tests.sources import bot_source


def test_check_exits_with_the_reason(call, tmp_path):
    (tmp_path / "bad.py").write_text(bot_source("pass"))

    assert "bad.py:7: choose returned None" in call("check bad.py", 1)


def test_check_says_how_a_legacy_encoding_was_read(call, tmp_path):
    (tmp_path / "old.py").write_text(bot_source(top="GREETING = 'Grüße aus Köln'"), encoding="cp1252")

    assert "read as Windows-1252" in call("check old.py")


def test_doctor_lists_the_protections(arena, sandbox):
    said = arena("doctor --data unused")

    assert "ok      Cannot open sockets" in said
    assert "unused (it does not exist yet)" in said


def test_debug_refuses_a_file_that_holds_no_game(arena):
    assert "no game" in arena("debug run.py run.py", 1, PYTHONHASHSEED="0")


def test_debug_reaches_the_decision_with_the_same_seed_and_clock_readings(arena, sandbox, tmp_path):
    choose = """
    self.spins = getattr(self, "spins", 0)
    stop = self.time_left - 0.003
    while self.time_left > stop:
        self.spins += 1
    mark = self.spins, self.rng.random(), next(iter({"a", "b", "c", "d"}))
    if len(self.history) > 30:
        print("MARK", mark)
        1 / 0  # here
    return state.legal_actions()[self.spins % len(state.legal_actions())]
    """
    (tmp_path / "timed.py").write_text(bot_source(choose))
    arena("play house:random timed.py --games 1 --save game.jsonl")
    logged = json.loads((tmp_path / "game.jsonl").read_text())["logs"][1]

    crashed = arena("debug game.jsonl timed.py", 1)
    (tmp_path / "timed.py").write_text(
        bot_source(
            choose.replace("1 / 0  # here", "pass").replace("    mark =", "    breakpoint()\n    mark =")
        )
    )
    stopped = arena("debug game.jsonl timed.py", typed="p self.spins\ncontinue\n")

    assert logged.startswith("MARK") and logged in crashed
    assert "timed.py:14: ZeroDivisionError" in crashed
    assert f"(Pdb) {logged[6:].split(',')[0]}\n" in stopped
    assert "now chooses" not in crashed + stopped


def test_a_python_that_needs_a_library_path_starts_seats(sandbox, needs, tmp_path):
    """A program that cannot be loaded without it, and then becomes this Python."""
    cc, python = [needs("cc"), "-x", "c", "-", "-o"], tmp_path / "python"
    body = f'#include <unistd.h>\nint run(char **v) {{ v[0] = "{sys.executable}"; return execv(v[0], v); }}'
    main = "int run(char **); int main(int c, char **v) { return run(v); }"
    subprocess.run([*cc, tmp_path / "libown.so", "-shared", "-fPIC"], input=body, text=True, check=True)
    subprocess.run([*cc, python, f"-L{tmp_path}", "-lown"], input=main, text=True, check=True)
    doctor = f"import sys; sys.executable = {str(python)!r}; from arena.cli import main; main(['doctor'])"

    done = subprocess.run([python, "-c", doctor], env=os.environ | {"LD_LIBRARY_PATH": str(tmp_path)})

    assert (done.returncode, subprocess.run([python, "-V"]).returncode) == (0, 127)
