import json
import subprocess
import sys
from collections import Counter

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


def test_in_co_op_each_bot_is_a_seat(arena):
    (game,) = arena("play stacks.py house:greedy stacks.py --hard --games 1 --json")["games"]

    assert game["seats"] == ["stacks.py", "house:greedy", "stacks.py"]
    assert game["setup"].endswith("hard")
    assert game["won"] == (game["cards_left"] == 0)


def test_a_tournament_of_either_game_has_standings(arena):
    duels = arena("tournament run.py house:random house:greedy --json")
    teams = arena("tournament stacks.py --players 2 --json")

    assert (len(duels["games"]), [row["games"] for row in duels["standings"]]) == (6, [4, 4, 4])
    assert sum(row["rating"] for row in duels["standings"]) == pytest.approx(4500)
    assert [(row["name"], row["games"]) for row in teams["standings"]] == [("stacks.py", 12)]


def test_a_gauntlets_entrants_meet_only_its_references_and_on_the_same_openings(arena):
    cup = arena("tournament run.py house:random --against house:random --against house:greedy --json")
    openings = Counter(tuple(game["actions"][: game["opening"]]) for game in cup["games"])

    assert {(row["name"], row["games"]) for row in cup["standings"]} == {("run.py", 4), ("house:random", 4)}
    assert list(openings.values()) == [4, 4]


def test_co_op_is_played_at_the_tables_that_are_named_and_then_ranked_by_self_play(arena):
    (tight,) = arena("play stacks.py stacks.py stacks.py --stacks 2 --games 1 --json")["games"]
    cup = arena("tournament stacks.py house:planner --table 4:5 --table 2:1 --no-cross-play --json")

    assert tight["setup"].endswith("stacks:2")
    assert Counter((len(game["seats"]), game["setup"].split()[-1]) for game in cup["games"]) == {
        (4, "standard"): 12,
        (2, "stacks:1"): 12,
    }
    assert all(len(set(game["seats"])) == 1 for game in cup["games"])
    assert [row["better_than_next"] is None for row in cup["standings"]] == [False, True]


def test_a_fault_is_explained_and_cannot_steer_the_terminal(arena, tmp_path):
    (tmp_path / "bad.py").write_text(
        bot_source(r"print('\x1b[2J[bold]'); raise ValueError('\x1b]0;title\x07')")
    )

    shown = arena("play bad.py house:random --games 1")

    assert "\x1b" not in shown
    assert r"bad.py:7: ValueError: \x1b]0;title\x07" in shown
    assert r"\x1b[2J[bold]" in shown


def test_a_bot_that_does_not_load_still_loses_its_games(arena, tmp_path):
    (tmp_path / "bad.py").write_text(bot_source("return ("))

    games = arena("play bad.py house:random --json")["games"]

    assert [(game["fault"]["seat"], game["winner"]) for game in games] == [(0, 1), (1, 0)]


@pytest.mark.parametrize(
    ("line", "status", "advice"),
    [
        ("play house:random house:greedy", 2, "--game run or --game multistacks"),
        ("play run.py", 2, "for 2 players"),
        ("play run.py run.py --hard", 2, "no hard variant"),
        ("play run.py run.py --stacks 1", 2, "no limit"),
        ("play stacks.py stacks.py --stacks 4", 2, "1 to 3"),
        ("tournament stacks.py --table 2:2 --hard", 2, "those two"),
        ("play run.py run.py --clock soon", 2, "5+0.05"),
        ("play stacks.py stacks.py --series 7", 2, "no series"),
        ("play run.py stacks.py", 1, "for multistacks"),
        ("play run.py house:planner", 1, "house:greedy"),
        ("play missing.py house:random", 1, "folder missing.py"),
        ("play run.py house:random --save run.py", 2, "overwrite run.py"),
        ("play run.py run.py --games 99999999999999999999", 2, "--games"),
        ("new chess", 2, "run, multistacks"),
        ("new run run.py", 1, "already there"),
        ("rate run.py", 1, "white"),
        ("debug run.py run.py", 1, "holds no game"),
        ("submit run.py", 2, "ARENA_TOKEN"),
    ],
)
def test_a_wrong_call_exits_with_2_and_a_refusal_with_1(arena, line, status, advice):
    assert advice in arena(line, status)


@pytest.mark.parametrize("name", ["URL", "DATABASE_URL", "TIME_ZONE", "LOG_LEVEL", "CLOCK", "MEMORY_MIB"])
def test_a_wrong_setting_is_named(arena, name):
    assert f"Error: ARENA_{name}" in arena("migrate", 1, **{f"ARENA_{name}": "arena.example"})


@pytest.mark.parametrize("game", ["run", "multistacks"])
def test_a_new_starter_passes_the_check(arena, game):
    arena(f"new {game}")

    assert arena(f"check my_{game}_bot.py --json")["status"] == "ready"


def test_check_exits_with_the_reason(arena, tmp_path):
    (tmp_path / "bad.py").write_text(bot_source("pass"))

    assert "bad.py:7: choose returned None" in arena("check bad.py", 1)


def test_a_series_and_a_comparison_stop_by_themselves(arena):
    series = arena("play house:greedy run.py --series 7 --seed 1 --json")
    verdict = arena("compare run.py house:greedy --seed 1 --json")["verdict"]

    assert (series["series"]["winner"], series["series"]["games"]) == (0, len(series["games"]))
    assert (verdict["answer"], verdict["high"] < 0) == ("worse", True)


def test_rate_reads_a_spreadsheets_file_and_refuses_its_dates(arena, tmp_path):
    (tmp_path / "a.csv").write_text("Cup\n\nWhite;Brown;Result\nAda;Bob;1-0\nBob;Ada;1/2-1/2\n", "utf-8-sig")
    (tmp_path / "b.csv").write_text("white,brown,result\nAda,Bob,1-0\nBob,Ada,01-Jan\n")

    best, pinned = arena("rate a.csv --anchor bob --json")["standings"]

    assert (best["name"], best["rating"] > 1500, pinned["rating"]) == ("Ada", True, 1500)
    assert "date" in (refusal := arena("rate b.csv", 1))
    assert "ow 3" in refusal


def test_doctor_lists_the_protections(arena):
    assert "ok      Cannot open sockets" in arena("doctor")


def test_debug_reaches_the_decision_with_the_same_seed_and_clock_readings(arena, tmp_path):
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


def test_play_saves_a_replay_as_one_file(arena, tmp_path):
    arena("play run.py house:random --html game.html")

    assert "place cow" in (tmp_path / "game.html").read_text()


WITHOUT_UNIX = """
import os, sys
del os.fork, os.sched_getaffinity
sys.modules.update(dict.fromkeys(["resource", "fcntl", "termios", "landlockpy", "pyseccomp", "django"]))
"""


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


def test_check_says_how_a_legacy_encoding_was_read(arena, tmp_path):
    (tmp_path / "old.py").write_text(bot_source(top="GREETING = 'Grüße aus Köln'"), encoding="cp1252")

    assert "read as Windows-1252" in arena("check old.py")
