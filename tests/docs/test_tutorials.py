"""The tutorials' bots are as strong as the manual says."""

import sys
from statistics import fmean
from types import ModuleType

from benchmarks.house import bot_in, house_bot, pair_scores, play_multistacks, play_pairs
from engines.promises import check_promises
from tests.docs.pages import listings


def load(source, path="mine.py"):
    module = ModuleType("mine")
    module.__file__ = str(path)
    exec(compile(source, path, "exec"), vars(module))
    return module


def score_against(name, bot, pairs):
    return fmean(pair_scores(play_pairs(bot, house_bot("run", name), range(pairs))))


def test_the_run_tutorial_ends_with_a_bot_that_beats_greedy():
    first, second, third, searching = (bot_in(load(source)) for source in listings("authors/tutorial-run.md"))
    assert score_against("greedy", first, 10) < score_against("greedy", second, 10)
    assert score_against("greedy", third, 3) >= 0.8
    assert score_against("greedy", searching, 1) >= 0.75


def test_the_multistacks_tutorial_ends_with_a_bot_that_beats_greedy():
    def wins(bot, deals=24):
        games = [play_multistacks(bot, 2 + seed % 3, "", seed) for seed in range(deals)]
        return sum(game.states[-1].won for game in games)

    *steps, searching = (bot_in(load(source)) for source in listings("authors/tutorial-multistacks.md"))
    first, second, third = map(wins, steps)
    assert first <= second < third
    assert third >= wins(house_bot("multistacks", "greedy")) + 8
    assert wins(searching, deals=6) >= 4


def test_the_simultaneous_game_keeps_its_promises_and_paper_wraps_rock(monkeypatch):
    (source,) = (listing for listing in listings("game-makers/engine.md") if "SimultaneousGame" in listing)
    monkeypatch.setitem(sys.modules, "mine", module := ModuleType("mine"))
    exec(source, vars(module))

    assert not check_promises(module.Signs(), cpu_seconds=0).doubts
    assert module.Match(9, 0).after({0: "paper", 1: "rock"}).lead == 1
