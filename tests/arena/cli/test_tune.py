import json
from pathlib import Path

import pytest

from tests.sources import bot_source

CHOOSE = """
actions = state.legal_actions()
self.rng.shuffle(actions)
{}
"""
DUELLIST = """
assert type(PATIENCE) is int
return max(actions, key=lambda action: (action.kind == "score") - (action.kind == "remove")
           + (LUST * 4 - 2) * bool(action.target and state.piece_at(action.target)))
"""


def test_it_finds_that_captures_are_good_and_checks_that_on_fresh_games(call):
    top = "LUST = 0.4\nPATIENCE = 3"
    Path("meek.py").write_text(bot_source(CHOOSE.format(DUELLIST), top=top))
    ranges = "--vary LUST=0:1 --vary PATIENCE=1:4"

    tuned = call(f"tune meek.py {ranges} --games 24 --gain 300 --seed 1 --save games.jsonl --json")

    games = [json.loads(line) for line in Path("games.jsonl").read_text().splitlines()]
    assert tuned["values"]["LUST"] > 0.5 and tuned["values"]["PATIENCE"] in (1, 2, 3, 4)
    assert (tuned["start"], tuned["verdict"]["answer"]) == ({"LUST": 0.4, "PATIENCE": 3}, "better")
    assert games[24]["seats"] == [tuned["bot"], "meek.py"]
    assert not any(game["fault"] for game in games)
    assert len({tuple(game["actions"][:5]) for game in games}) == len(games) / 2


def test_in_co_op_both_sides_of_a_trial_play_the_same_deal_with_copies_of_themselves(call):
    Path("team.py").write_text(bot_source(game="multistacks", top="UNUSED = 1.0"))

    said = call("tune team.py --vary UNUSED=0:2 --games 4 --table 2:2 --table 3:4 --save games.jsonl")

    games = [json.loads(line) for line in Path("games.jsonl").read_text().splitlines()]
    assert games[0]["setup"] == games[1]["setup"] != games[2]["setup"] == games[3]["setup"]
    assert [len(game["seats"]) for game in games] == [3, 3, 2, 2]
    assert [len(set(game["seats"])) for game in games] == [1] * 4
    assert games[0]["seats"] != games[1]["seats"]
    assert "2 of 4 games: UNUSED=1.0" in said and "nothing to check" in said


@pytest.mark.parametrize(
    ("options", "status", "advice"),
    [
        ("--vary A=3:1", 2, "weight=20:80"),
        ("--vary A=0:nan", 2, "weight=20:80"),
        ("--vary A=0:5e-324", 2, "weight=20:80"),
        ("--vary A=0:1,B=0:1", 2, "Repeat --vary"),
        ("--vary A=0:1:5", 2, "a step"),
        ("--vary A=0:1 --vary A=0:2", 2, "two ranges"),
        ("--vary A=0:1 --gain nan", 2, "not a number"),
        ("--vary A=0:1 --no-openings", 2, "Leave out --no-openings"),
        ("--vary A=0:1 --resume", 2, "--save FILE --resume"),
        ("--vary C=0:1", 1, "Its parameters are: A, B."),
        ("--vary B=0:1", 1, "finite"),
    ],
)
def test_a_wrong_call_is_explained(call, options, status, advice):
    Path("mine.py").write_text(bot_source(top="A = 1\nB = True"))

    assert advice in call(f"tune mine.py {options}", status)
