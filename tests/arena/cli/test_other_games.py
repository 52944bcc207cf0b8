"""The local commands, at a free-for-all and at two against two, both with hidden actions."""

import json
import shutil
from pathlib import Path

import pytest

from engines.parts import part_path
from tests.sources import bot_source
from tournaments.ratings import anchors

pytestmark = pytest.mark.usefixtures("other_games")
TELLS = "print(state, *self.history)\nreturn 'pick 3'"
FAILS_SECOND = "assert len(self.history) < 3\nreturn 'pick 3'"


@pytest.fixture
def write(tmp_path):
    return lambda name, choose, game="crowd", top="": (tmp_path / name).write_text(
        bot_source(choose, game, top)
    )


def test_a_single_bot_takes_all_seats_and_learns_only_its_own_secrets(call, write):
    write("mine.py", TELLS)
    (game,) = call("play mine.py --games 1 --json")["games"]

    bonus = game["setup"][1]
    assert game["logs"][1].splitlines() == [
        f"?{bonus}??????/? None",
        f"?{bonus}??????/?3??????? None pick 3" + " None" * 7,
    ]
    assert len(game["scores"]) == len(game["places"]) == 8


def test_the_referee_plays_on_for_each_bot_that_faults(call, write, tmp_path):
    write("late.py", FAILS_SECOND)
    write("never.py", "return 'pick 3'", top="1 / 0")
    games = call("play late.py house:random never.py --seed 1 --save games.jsonl --json")["games"]

    first = games[0]
    assert [(fault["seat"], fault["index"]) for fault in first["faults"]] == [(2, 0), (0, 3)]
    assert (first["fault"], first["places"], len(first["actions"])) == (first["faults"][0], [2, 1, 2], 6)
    assert [game["seats"].index("late.py") for game in games] == [0, 1, 2]
    again = call("play late.py house:random never.py --save games.jsonl --resume --json")["games"]
    assert again == games == call("play late.py house:random never.py --seed 1 --json")["games"]


@pytest.mark.parametrize(
    ("options", "said"), [("", "AssertionError"), ("--action 6", "No bot chose action 6")]
)
def test_debug_stops_at_the_bots_own_fault_and_never_at_the_referees_action(
    call, write, monkeypatch, options, said
):
    write("late.py", FAILS_SECOND)
    write("never.py", "return 'pick 3'", top="1 / 0")
    call("play late.py house:random never.py --games 1 --save games.jsonl")
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    # Loading a bot in this process would give every later `Bot` its seat.
    monkeypatch.setattr("bots.api._seat", {})
    monkeypatch.setattr("bots.sandbox.inside.runner.find_bot", lambda *_: _bot_class(FAILS_SECOND))

    assert said in call(f"debug games.jsonl late.py {options}", status=1)


def _bot_class(choose):
    names = {}
    exec(bot_source(choose, "crowd"), names)
    return names["Mine"]


def test_each_side_of_two_against_two_is_copies_of_one_bot(call, write):
    write("mine.py", TELLS, "pairs")
    run = call("play mine.py house:random --seed 1 --json")

    assert [[name == "mine.py" for name in game["seats"]] for game in run["games"]] == [
        [True, False, False, True],
        [False, True, True, False],
    ]
    assert run["games"][0]["logs"][3].splitlines()[0].endswith("pick 3 None None")
    margins = [game["scores"][side] - game["scores"][1 - side] for side, game in enumerate(run["games"])]
    assert {row["name"]: row["margin"] for row in run["standings"]}["mine.py"] == sum(margins)
    assert "two bots" in call("play mine.py mine.py house:random house:random", status=2)


def test_negative_scores_are_not_joined_by_a_dash(call, write):
    write("mine.py", "return 'no'", "pairs")

    assert "house:random wins by 0 points to -14" in call("play mine.py house:random --games 1")


@pytest.mark.parametrize("game", ["crowd", "pairs"])
def test_a_better_bot_is_checked_placed_and_found_better(call, write, game):
    write("mine.py", "return 'pick 3'", game)

    assert call("check mine.py --json")["status"] == "ready"
    assert call("place mine.py --games 24 --seed 1 --json")["rating"] > 1500
    assert call("compare mine.py house:random --gain 200 --seed 1 --json")["verdict"]["answer"] == "better"


@pytest.mark.slow
@pytest.mark.parametrize("game", ["crowd", "pairs"])
def test_tuning_finds_that_higher_picks_are_better(call, tmp_path, game):
    source = bot_source("return f'pick {self.number}'", game).replace(
        "    game =", "    number = 0\n    game ="
    )
    (tmp_path / "mine.py").write_text(source)

    assert call("tune mine.py --vary number=0:3 --games 300 --cap 5 --seed 1 --json")["values"]["number"] > 0


def test_the_house_fills_a_small_field_and_a_knockout_is_refused(call):
    run = call("tournament house:high house:random --game crowd --players 4 --json")

    assert [(row["name"], row["games"]) for row in run["standings"]] == [
        ("house:high", 4),
        ("house:random", 4),
    ]
    assert "free-for-all" in call(
        "tournament house:high house:random --game crowd --format knockout", status=2
    )


def test_a_position_must_show_what_the_player_to_act_knows(call, write, tmp_path):
    write("mine.py", TELLS)
    (tmp_path / "own.txt").write_text("?5?/?")
    (tmp_path / "other.txt").write_text("5??/2")

    (game,) = call("play mine.py --positions own.txt --games 1 --json")["games"]
    assert ("?" in game["setup"], game["setup"][1]) == (False, "5")
    assert "line 1: The position hides" in call("play mine.py --positions other.txt", status=1)


@pytest.mark.parametrize("name", ["crowd", "pairs"])
def test_calibrating_fixes_the_house_bots_ratings(call, other_games, tmp_path, monkeypatch, name):
    game = getattr(other_games, name)
    shutil.copytree(part_path(game.house), tmp_path / f"house_of_{name}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(game, "house", f"house_of_{name}")
    monkeypatch.setattr("arena.cli.calibrate._WIDEST_REACH", 1000)

    said = call(f"game calibrate {name} --games 20")

    (pool,) = anchors._measured.__wrapped__(name)
    assert pool.bots["random"] == 1500 < pool.bots["high"]
    assert str(pool.bots["high"]).removesuffix(".0") in said
    assert "calibrate" in json.loads(Path(game.house, "ruler.json").read_text())["measured by"]
