"""Nothing is lost: Ctrl-C, --save and --resume."""

import json
import os
import signal
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from arena.cli.interruption import Interruption
from arena.cli.options import Options
from arena.cli.session import Session
from bots.errors import UserError
from bots.sandbox.process import SandboxError
from engines.registry import find_game
from tests.live import ARENA
from tests.sources import bot_source
from tests.winner_stays import WinnerStays
from tournaments.play.local import Task, in_processes
from tournaments.play.save_file import SaveFile
from tournaments.play.saved import read_reports

PLAY = "play run.py house:random --games 4"


@pytest.fixture
def played(monkeypatch):
    """The matches that are really played."""
    tasks, play = [], Task.play
    monkeypatch.setattr(Task, "play", lambda task, **settings: tasks.append(task) or play(task, **settings))
    return tasks


@pytest.fixture
def ctrl_c_after(monkeypatch):
    """It comes at the worst moment: when that game has ended, and is not yet written."""

    def arm(games):
        add, countdown = SaveFile.add, iter(range(games - 1, -1, -1))

        def interrupted_add(*arguments):
            if next(countdown, None) == 0:
                signal.raise_signal(signal.SIGINT)
            add(*arguments)

        monkeypatch.setattr(SaveFile, "add", interrupted_add)

    return arm


def games_in(name):
    return [json.loads(line)["actions"] for line in Path(name).read_text().splitlines()]


@pytest.mark.parametrize(
    ("line", "stop"),
    [
        (PLAY, 1),
        ("play house:greedy run.py --series 7", 1),
        ("tournament run.py house:random house:greedy", 3),
        ("compare run.py house:greedy --gain 400", 3),
        ("place run.py --games 12", 11),
        ("place stacks.py --games 2", 3),
        ("tune house:mark01 --vary slip_chance=0:1 --games 6 --batch 2 --cap 1", 3),
        ("tune house:mark01@slip_chance=0.5 --vary slip_chance=0:1 --games 4 --cap 2", 5),
    ],
)
def test_a_stopped_run_says_what_it_has_and_resumes_to_the_result_of_an_unbroken_one(
    call, ctrl_c_after, played, line, stop
):
    line += " --game run" * ("tune" in line)
    whole = call(f"{line} --seed 3 --json --save whole.jsonl")
    ctrl_c_after(stop)

    so_far = call(f"{line} --seed 3 --json --save cut.jsonl", 130)
    assert (so_far["interrupted"], so_far.keys()) == (True, whole.keys())
    assert games_in("cut.jsonl") == games_in("whole.jsonl")[:stop]

    assert call(f"{line} --json --save cut.jsonl --resume") == whole
    assert games_in("cut.jsonl") == games_in("whole.jsonl")
    assert len(played) == 2 * len(games_in("whole.jsonl"))


def test_pairings_that_depend_on_results_are_resumed(call, played):
    def final_standings(**more):
        options = Options(game=find_game("run"), save=Path("hill.jsonl"), **more)
        with Session(["house:random", "house:greedy", "run.py", "house:mark01"], options) as session:
            return session.play_out(session.format(WinnerStays), range(4))[1]

    whole = final_standings()
    Path("hill.jsonl").write_text(Path("hill.jsonl").read_text().splitlines()[0])

    assert final_standings(resume=True) == whole
    assert len(played) == 3 + 2


def test_a_long_comparison_that_is_looked_at_seldom_still_ends_where_it_was_decided(call, monkeypatch):
    line = "compare house:greedy run.py --gain 200 --seed 1 --json"
    watched = call(line)
    monkeypatch.setattr("arena.cli.driver._CLOSELY_WATCHED_STEPS", 2)

    assert call(f"{line} --save more.jsonl") == watched
    assert len(games_in("more.jsonl")) > len(watched["games"])


@pytest.mark.slow
def test_a_real_ctrl_c_on_two_cores_prints_the_standings_and_writes_the_files(arena, sandbox, tmp_path):
    line = "play run.py house:random --games 100000 --jobs 2 --save games.jsonl --html game.html"
    saved = tmp_path / "games.jsonl"
    process = subprocess.Popen(
        [*ARENA, *line.split()], cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    while process.poll() is None and not (saved.exists() and saved.stat().st_size):
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    said = process.communicate()[0]

    assert (process.returncode, "Traceback" in said, "Errors" in said) == (130, False, True)
    assert f" {len(games_in(saved))} game" in said
    assert (tmp_path / "game.html").stat().st_size


def test_ctrl_c_insists_only_when_the_first_has_had_time_to_work(monkeypatch):
    with closing(Interruption()) as interruption:
        for _ in range(10):
            signal.raise_signal(signal.SIGINT)
        assert interruption.has_come

        monkeypatch.setattr("arena.cli.interruption._SECONDS_BEFORE_INSISTING", -1)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_a_worker_that_dies_is_a_failure_of_the_platform():
    with pytest.raises(SandboxError, match="processes was killed"):
        list(in_processes(os._exit, [1], cores=2))


def test_a_reader_that_leaves_the_pipe_costs_no_file(arena, sandbox, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    line = "play run.py house:random --jobs 1 --save games.jsonl --resume --html game.html"
    subprocess.run([*ARENA, *line.split()], cwd=tmp_path, stdout=writing, stderr=writing)
    os.close(writing)

    assert len(games_in(tmp_path / "games.jsonl")) == 2
    assert (tmp_path / "game.html").stat().st_size


def test_the_games_so_far_are_shown_when_the_platform_fails(call, monkeypatch):
    play, failures = Task.play, iter([None, SandboxError("A seat was taken away in mid-game.")])

    def failing(task, **settings):
        if failure := next(failures):
            raise failure
        return play(task, **settings)

    monkeypatch.setattr(Task, "play", failing)

    said = call(f"{PLAY} --save games.jsonl", 1)

    assert "Errors" in said and " 1 game" in said and "taken away" in said


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[:-200],
        lambda data: data[:-1],
        lambda data: data[:5],
        lambda data: data + b"\0" * 99,
        lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["half a line", "no line end", "half the first line", "power cut", "saved in an editor"],
)
def test_a_run_can_be_lengthened_from_a_file_with_a_rough_end(call, spoil):
    call("play run.py house:random --games 3 --seed 1 --save whole.jsonl")
    two = Path("whole.jsonl").read_bytes().splitlines(keepends=True)[:2]
    Path("cut.jsonl").write_bytes(spoil(b"".join(two)))

    call("play run.py house:random --games 3 --seed 1 --save cut.jsonl --resume")

    assert games_in("cut.jsonl") == games_in("whole.jsonl")


def test_the_file_of_another_run_is_refused_and_left_as_it_is(call):
    call(f"{PLAY} --seed 1 --save games.jsonl")
    before = Path("games.jsonl").read_bytes()
    refusals = {
        "play run.py house:greedy --games 6": "house:random",
        f"{PLAY} --seed 2": "seed 1",
        f"{PLAY} --clock 1+0": "--clock 5+0.05",
        f"{PLAY} --no-openings": "opening",
        "play run.py house:random --games 2": "4 games",
        "place run.py": "game 1",
    }

    for line, reason in refusals.items():
        assert reason in call(f"{line} --save games.jsonl --resume", 1)
    Path("run.py").write_text(bot_source("return state.legal_actions()[0]"))
    said = call(f"{PLAY} --save games.jsonl --resume", 1)
    assert "run.py" in said and "house:random" not in said
    assert Path("games.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("one line of notes", "line 1"),
        ('{"seats": ["a", \n{"seats": []}\n', "line "),
        ('{"seats": ["a", "b"]}\n', "seed"),
        ('{"run": 1}\n', "game 1"),
    ],
)
def test_a_file_that_no_run_wrote_is_refused_and_left_as_it_is(call, text, reason):
    Path("notes.txt").write_text(text)

    assert reason in call(f"{PLAY} --save notes.txt --resume", 1)
    assert Path("notes.txt").read_text() == text


@pytest.mark.parametrize("seconds", [float("nan"), float("inf"), -1, None])
def test_cpu_times_that_are_no_times_are_refused(call, seconds):
    line = "play run.py house:random --games 1 --save games.jsonl"
    call(line)
    game = json.loads(Path("games.jsonl").read_text())
    game["run"]["cpu_seconds"][0] = seconds
    Path("games.jsonl").write_text(json.dumps(game))

    assert "game 1" in call(f"{line} --resume", 1)


def test_a_file_that_another_run_is_writing_is_left_to_it(call):
    call("play run.py house:random --games 1 --save games.jsonl")
    late = SaveFile(Path("games.jsonl"), resume=True, warn=print)
    (report,) = read_reports(late.path, print)
    call("play run.py house:random --games 3 --save games.jsonl --resume")

    with pytest.raises(UserError, match=r"games\.jsonl"):
        late.add(report, "1", ["a", "b"])
    assert len(games_in("games.jsonl")) == 3


@pytest.mark.slow
def test_a_set_among_the_values_is_the_same_in_the_next_process(arena, sandbox, tmp_path):
    (tmp_path / "kinds.py").write_text(bot_source(top="KINDS = {1}"))
    line = "play kinds.py@KINDS={'a','b','c','d'} house:random --games 1 --save games.jsonl --resume"

    assert arena(f"{line} --json", PYTHONHASHSEED="1") == arena(f"{line} --json", PYTHONHASHSEED="2")


def test_no_run_is_overwritten(call):
    said = [call(f"play run.py house:random --games 1 --seed {seed} --save games.jsonl") for seed in "abc"]
    call("play run.py house:random --games 1 --html games.jsonl", 2)

    seeds = {path.name: json.loads(path.read_text())["run"]["seed"] for path in Path().glob("*.jsonl")}
    assert seeds == {"games.old.jsonl": "a", "games.old2.jsonl": "b", "games.jsonl": "c"}
    assert "games.old2.jsonl" in said[2]


def test_games_that_are_saved_in_the_bots_folder_do_not_change_the_bot(call):
    Path("stacks.py").unlink()
    call("play . house:random --games 1 --save games.jsonl --html game.html")
    call("play . house:random --games 1 --save games.jsonl")

    assert len(call("play . house:random --games 2 --save games.old.jsonl --resume --json")["games"]) == 2
