"""`arena play` and `arena compare`."""

import json
import subprocess
import sys

import pytest

from tests.sources import bot_source

pytestmark = pytest.mark.usefixtures("sandbox")


def test_play_changes_colours_and_repeats_with_the_seed_on_any_number_of_cores(arena, tmp_path):
    played = arena("play run.py house:greedy --games 3 --seed 7 --jobs 2 --json")

    assert [game["seats"][0] for game in played["games"]] == ["run.py", "house:greedy", "run.py"]
    assert (
        played["games"][0]["actions"][:5]
        == played["games"][1]["actions"][:5]
        != played["games"][2]["actions"][:5]
    )
    assert {"scores", "winner", "fault", "logs"} <= played["games"][0].keys()
    assert all(row["games"] == 3 and row["low"] < row["rating"] < row["high"] for row in played["standings"])
    assert played == arena("play run.py house:greedy --games 3 --seed 7 --jobs 1 --json")
    assert not (tmp_path / "arena-data").exists()


def test_in_co_op_each_bot_is_a_seat(call):
    (game,) = call("play stacks.py house:greedy stacks.py --hard --games 1 --json")["games"]

    assert game["seats"] == ["stacks.py", "house:greedy", "stacks.py"]
    assert game["setup"].endswith("hard")
    assert game["won"] == (game["cards_left"] == 0)


def test_a_fault_is_explained_and_cannot_steer_the_terminal(arena, tmp_path):
    (tmp_path / "bad.py").write_text(
        bot_source(r"print('\x1b[2J[bold]'); raise ValueError('\x1b]0;title\x07')")
    )

    shown = arena("play bad.py house:random --games 1")

    assert "\x1b" not in shown
    assert r"bad.py:7: ValueError: \x1b]0;title\x07" in shown
    assert r"\x1b[2J[bold]" in shown


def test_a_bot_that_does_not_load_still_loses_its_games(call, tmp_path):
    (tmp_path / "bad.py").write_text(bot_source("return ("))

    games = call("play bad.py house:random --json")["games"]

    assert [(game["fault"]["seat"], game["winner"]) for game in games] == [(0, 1), (1, 0)]


def test_a_series_and_a_comparison_stop_by_themselves(call):
    series = call("play house:greedy run.py --series 7 --seed 1 --json")
    verdict = call("compare run.py house:greedy --seed 1 --json")["verdict"]

    assert (series["series"]["winner"], series["series"]["games"]) == (0, len(series["games"]))
    assert (verdict["answer"], verdict["high"] < 0) == ("worse", True)


def test_play_prints_no_elo_and_saves_a_replay_as_one_file(call, tmp_path):
    said = call("play run.py house:random --html game.html")

    assert ("Elo" in said, "arena place" in said) == (False, True)
    assert "place cow" in (tmp_path / "game.html").read_text()


WITHOUT_UNIX = """
import os, sys
del os.fork, os.sched_getaffinity
sys.modules.update(dict.fromkeys(["resource", "fcntl", "termios", "landlockpy", "pyseccomp", "django"]))
"""


@pytest.mark.slow
def test_the_portable_path_needs_nothing_that_windows_lacks(arena, tmp_path):
    """The seats' interpreters lose the same things, by way of their command line."""
    script = f"""{WITHOUT_UNIX}
from bots.sandbox import portable
usual = portable.interpreter_command
portable.interpreter_command = lambda *words: [
    {WITHOUT_UNIX!r} + word if word.startswith("import sys;") else word for word in usual(*words)
]
from arena.cli import main
main()
"""
    line = "play run.py house:greedy --seed 3 --json"
    (tmp_path / "run.py").write_text(bot_source(top="import os; print(hasattr(os, 'fork'))"))

    done = subprocess.run(
        [sys.executable, "-c", script, *line.split()], cwd=tmp_path, capture_output=True, text=True
    )

    assert done.stderr.count("Warning") == 1, done.stderr
    games = json.loads(done.stdout)["games"]
    assert games[0]["logs"][0] == "False\n"
    assert [game["actions"] for game in games] == [game["actions"] for game in arena(line)["games"]]
