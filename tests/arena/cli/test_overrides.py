"""Values on the command line, entrants of one name, CPU times and profiles."""

import json
import re
from pathlib import Path

import pytest

from arena.cli.references import Reference
from bots.bundle import Bundle
from bots.runtime import own_runtime
from tests.sources import bot_source

SOURCE = """\
from dataclasses import dataclass
from bots.api import Bot

COW = 55  # Für später
HERD = 7 * COW

{decorator}
class Mine(Bot):
    game = "run"
    depth: int = 2
    weight: float = 0.5
    greedy: bool = True
    style: str = "calm"
    pair: tuple = (1,
                   2)
    nodes = 100 * depth

    def choose(self, state, depth=depth):
        if len(self.history) < 8:
            print(self.depth, self.weight, self.greedy, self.style, self.pair, HERD, self.nodes, depth)
        return state.legal_actions()[0]
"""
VALUES = "depth=3.5,weight=2,greedy=false,style=wild,pair=(3,4),COW=-1"
PRINTED = "3.5 2.0 False wild (3, 4) -7 350.0 3.5"


@pytest.fixture(autouse=True)
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE.format(decorator=""), encoding="utf-8")


def first_lines(game):
    return [log.partition("\n")[0] for log in game["logs"]]


@pytest.mark.parametrize("decorator", ["", "@dataclass"])
def test_values_reach_their_own_seat_and_no_other(call, decorator):
    Path("mine.py").write_text(SOURCE.format(decorator=decorator), encoding="utf-8")

    (game,) = call(f"play mine.py@{VALUES} mine.py --games 1 --json")["games"]

    assert game["seats"] == [f"mine.py@{VALUES}", "mine.py"]
    assert first_lines(game) == [PRINTED, "2 0.5 True calm (1, 2) 385 200 2"]


def test_values_are_written_into_the_copy_that_a_site_gets(call, monkeypatch):
    def site(url, token, method, path, data=None, files=None):
        if path == "/site":
            return own_runtime()._asdict()
        Path("sent.py").write_bytes(Bundle.unpack(files["file"][1]).files["mine.py"])
        return {"status": "ready", "label": data["name"], "message": "", "log": ""}

    monkeypatch.setattr("arena.cli.remote.call", site)

    assert call(f"submit mine.py@{VALUES} --token t").startswith("mine is ready")
    assert first_lines(call("play sent.py run.py --games 1 --json")["games"][0])[0] == PRINTED
    assert "COW = -1  # Für später" in Path("sent.py").read_text(encoding="utf-8")


def test_an_attribute_that_no_single_line_sets_can_be_played_but_not_sent(call):
    Path("mine.py").write_text(
        SOURCE.format(decorator="").replace("depth: int = 2", "depth, _ = 2, 0"), "utf-8"
    )

    assert first_lines(call("play mine.py@depth=4 run.py --games 1 --json")["games"][0])[0].startswith("4 ")
    assert "single line" in call("check mine.py@depth=4", 1)


def test_a_house_bot_takes_values_too(call):
    def actions(bot):
        return call(f"play {bot} run.py --games 1 --seed 1 --json")["games"][0]["actions"]

    assert actions("house:mark07@nodes=5") != actions("house:mark07@nodes=10")


@pytest.mark.parametrize(
    ("bot", "advice"),
    [
        ("mine.py@dept=3", "mean depth?"),
        ("mine.py@dept=3", "depth, greedy, nodes, pair, style, weight, COW."),
        ("mine.py@game=nim", "no parameter game"),
        ("mine.py@choose=1", "no parameter choose"),
        ("run.py@depth=3", "Write a line such as depth = 3 inside the class"),
        ("mine.py@depth=deep", "Write a number"),
        ("mine.py@weight=0,5", "such as 3 or 55.5"),
        ("mine.py@weight=1e999", "Write a number"),
        ("mine.py@greedy=maybe", "true or false"),
        ("mine.py@pair=5", "literal"),
        ("mine.py@pair=(1,1e999)", "literal"),
        ("mine.py@depth", "like this"),
        ("mine.py@depth=1,depth=2", "two values"),
        ("gone.py@depth=1", "folder gone.py"),
    ],
)
def test_a_wrong_value_is_refused_before_any_game(call, bot, advice):
    assert advice in call(f"play {bot} house:random", 1)


@pytest.mark.parametrize(
    ("text", "source", "values"),
    [
        ("ada@x=1.py", "ada@x=1.py", ""),
        ("ada@x=1.py@mail=a@b", "ada@x=1.py", "mail=a@b"),
        ("mine.py@depth=3#2", "mine.py", "depth=3"),
        ("HOUSE:Master@nodes=9", "HOUSE:Master", "nodes=9"),
        ("gone@home.py", "gone@home.py", ""),
    ],
)
def test_a_path_that_exists_is_taken_as_it_is(tmp_path, monkeypatch, text, source, values):
    monkeypatch.chdir(tmp_path)
    Path("ada@x=1.py").touch()

    assert Reference.parse(text) == Reference(source, values)


def test_debug_gives_a_bot_the_values_that_it_had_in_the_game(call, arena):
    call(f"play mine.py@{VALUES} run.py --games 1 --no-openings --save game.jsonl")

    assert PRINTED in arena("debug game.jsonl mine.py --at 0", PYTHONHASHSEED="0")


def test_entrants_of_one_name_are_told_apart(call):
    Path("old").mkdir()
    Path("old/run.py").write_text(bot_source())

    cup = call("tournament run.py old/run.py run.py --json")

    assert {row["name"] for row in cup["standings"]} == {"run.py", "old/run.py", "run.py#2"}
    assert all(len(set(game["seats"])) == 2 for game in cup["games"])


def test_the_cpu_table_is_worked_out_from_the_games_and_stays_out_of_json(call):
    line = "play run.py house:random --no-openings --save games.jsonl --resume"
    fresh = call(f"{line} --json")
    games = [json.loads(text) for text in Path("games.jsonl").read_text().splitlines()]
    for game, seconds in zip(games, ([1.5, 0], [0, 0.5]), strict=True):
        game["run"]["cpu_seconds"], game["times_ms"] = seconds, [0] * len(game["actions"])
    games[0]["times_ms"][0] = 1250
    Path("games.jsonl").write_text("\n".join(map(json.dumps, games)))

    assert re.search(r"run.py +1.000 +1.500 +1.250 +3.750", call(line))
    assert call(f"{line} --json") == fresh


def test_a_profile_names_the_slow_function_and_changes_no_game(call):
    top = "def slow():\n    return sum(range(100_000))\n"
    Path("slow.py").write_text(bot_source("slow()\nreturn self.rng.choice(state.legal_actions())", top=top))
    line = "play slow.py run.py --games 1 --seed 1"

    said = call(f"{line} --profile")

    assert re.search(r"Function *\n.*\n.*% +slow \(slow.py:2\)", said)
    assert re.search(r"Code *\n.*\n.*% +slow.py:3 +return sum", said)
    assert call(f"{line} --profile --json") == call(f"{line} --json")


def test_a_profile_leaves_a_bots_own_alarm_alone(call):
    top = "import signal\nsignal.signal(signal.SIGALRM, lambda *_: 1 / 0)"
    Path("alarm.py").write_text(bot_source("sum(range(50_000))\nreturn state.legal_actions()[0]", top=top))

    said = call("play alarm.py house:random --games 1 --profile")

    assert "uses SIGALRM itself" in said and "ZeroDivisionError" not in said
