"""`arena retry`, and the tally of `arena analyse`."""

import json
from dataclasses import replace

import pytest

from bots.analysts import Analysis, Blame, Judgement, Mistake
from engines.registry import find_game
from tests.sources import bot_source
from tournaments.play import analysis as analysts
from tournaments.play.saved import checked_report

# An analyst's verdicts on this file's games can be worked out by hand: a pick below 2 is a mistake.
SETUP = "123/"
PICKS = [0, 3, 1, 1, 0, 3]


def judge_picks(states, actions):
    low = [(index, action) for index, action in enumerate(actions) if action < "pick 2"]
    return Analysis(
        tuple(Judgement(0, False, "pick 3") for _ in actions),
        tuple(Mistake(index, states[index].player, action, "pick 3", 0.5) for index, action in low),
    )


def crowd_match(names):
    game = find_game("crowd")
    state, actions = game.parse(SETUP), [f"pick {pick}" for pick in PICKS]
    for action in actions:
        state = state.apply(action)
    outcome = game.outcome(state)
    header = {"format": 1, "game": "crowd", "setup": SETUP, "opening": 0, "clock": "5+0.05"}
    return header | {"actions": actions, "seats": names, "scores": outcome.scores, "places": outcome.places}


@pytest.fixture
def crowd(other_games, monkeypatch):
    monkeypatch.setattr(analysts, "analyst_of", lambda _: judge_picks)
    monkeypatch.setattr("arena.cli.analyse.usable_cores", lambda: 1)


@pytest.fixture
def retry(call, crowd, tmp_path):
    def retry(choose, names=("old.py", "house:high", "house:high"), line="new.py", status=0):
        (tmp_path / "new.py").write_text(bot_source(choose, game="crowd"))
        (tmp_path / "games.jsonl").write_text(json.dumps(crowd_match(names)))
        return call(f"retry {line} games.jsonl", status)

    return retry


@pytest.mark.parametrize(
    ("choose", "verdicts"),
    [
        ("return 'pick 2'", ["avoided", "avoided"]),
        ("return 'pick 0'", ["repeated", "other_mistake"]),
        ("return 'pick 3' if self.history else 'pick 9'", ["fault", "avoided"]),
    ],
)
def test_only_an_action_that_is_no_mistake_is_an_avoidance(retry, choose, verdicts):
    found = retry(choose, line="--json new.py")

    assert [position["verdict"] for position in found["positions"]] == verdicts
    assert (found["mistakes"], found["avoided"]) == (2, verdicts.count("avoided"))


def test_the_bot_knows_only_its_seats_view_and_history_and_cannot_steer_the_terminal(retry):
    said = retry(
        r"raise ValueError(f'\x1b {self.seat} {state} {self.history}')", ["house:a", "old.py", "house:a"]
    )

    assert r"\x1b 1 ?2?/?3?? [None, 'pick 3', None, None]" in said
    assert "avoids 0 of the 1 mistake that old.py made" in said


def test_an_instance_plays_along_only_while_it_chooses_what_was_played(retry):
    choose = "self.calls = getattr(self, 'calls', 0) + 1\nreturn f'pick {self.calls + FIRST - 1}'"

    same, changed = (retry(choose.replace("FIRST", first), line="--json new.py") for first in "02")

    assert [position["action"] for position in same["positions"]] == ["pick 0", "pick 1"]
    assert [position["action"] for position in changed["positions"]] == ["pick 2", "pick 2"]


@pytest.mark.parametrize(
    ("names", "line", "seats"),
    [
        (["a.py", "b.py", "house:high"], "new.py", [0, 0, 1]),
        (["a.py", "v1/new.py", "house:high"], "new.py", [1]),
        (["a.py", "new.py", "new.py#2"], "new.py", [2, 1]),
        (["a.py", "new.py", "house:high"], "new.py --of house:high", [2]),
        (["house:high", "a.py", "house:high"], "house:high", [1]),
        (["house:random"] * 3, "new.py", [0, 2, 0, 1]),
    ],
)
def test_whose_mistakes_count(retry, names, line, seats):
    found = retry("return 'pick 3'", names, f"--json {line}")

    assert [position["seat"] for position in found["positions"]] == seats


def test_a_name_that_is_not_in_the_file_is_refused_with_those_that_are(retry):
    assert "house:high, old.py" in retry("pass", line="new.py --of typo.py", status=1)


def test_the_tally_counts_each_bots_mistakes_by_kind(call, crowd, tmp_path):
    (tmp_path / "games.jsonl").write_text(json.dumps(crowd_match(["a.py", "b.py", "a.py"])))

    assert call("analyse games.jsonl --json")["tally"] == [
        {"bot": "a.py", "kind": "the wrong pick", "mistakes": 3, "loss": 1.5},
        {"bot": "b.py", "kind": "the wrong pick", "mistakes": 1, "loss": 0.5},
    ]
    assert "the wrong pick" in call("analyse games.jsonl").splitlines()[-2]


def test_bad_luck_is_neither_counted_nor_retried(retry, call, monkeypatch):
    def unlucky(*match):
        found = judge_picks(*match)
        return replace(found, mistakes=tuple(replace(made, blame=Blame.LUCK) for made in found.mistakes))

    monkeypatch.setattr(analysts, "analyst_of", lambda _: unlucky)

    assert retry("pass", line="--json new.py")["mistakes"] == 0
    assert call("analyse games.jsonl --json")["tally"] == []


@pytest.mark.parametrize(
    ("after", "verdict"),
    [
        (Judgement(1, True, ""), "avoided"),
        (Judgement(0, True, ""), "other_mistake"),
        (Judgement(1, False, ""), "unclear"),
    ],
)
def test_a_proved_mistake_is_avoided_only_by_an_action_that_is_proved_to_keep_the_value(
    other_games, monkeypatch, after, verdict
):
    monkeypatch.setattr(analysts, "analyst_of", lambda _: lambda *_: Analysis((after, after), ()))
    made = Mistake(0, 0, "pick 0", "pick 3", 2)
    analysis = Analysis((Judgement(1, True, "pick 3"), Judgement(-1, True, "")), (made,))

    assert analysts.judge_instead(checked_report(crowd_match([*"abc"])), analysis, made, "pick 2") == verdict


@pytest.mark.slow
def test_in_run_an_unchanged_bot_avoids_nothing_and_a_strong_bot_does(arena, tmp_path):
    (tmp_path / "late.txt").write_text("w...../...../....../...../....../b..../.W.... white 0,0 0,0 2-2 new")
    arena("play run.py house:greedy --positions late.txt --games 8 --seed 1 --save games.jsonl")

    same = arena("retry run.py games.jsonl --json --jobs 2")
    strong = arena("retry house:champion games.jsonl --json --jobs 1")

    assert 0 == same["avoided"] < strong["avoided"] <= strong["mistakes"] == same["mistakes"]
    assert "games of run" in arena("retry stacks.py games.jsonl", status=1)
