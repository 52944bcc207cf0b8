"""Runs the code in the pages for bot authors."""

import doctest
import re
import sys
from pathlib import Path
from statistics import fmean
from types import ModuleType

import numpy as np
import pytest

from benchmarks.house import bot_in, house_bot, pair_scores, play, play_multistacks, play_pairs
from engines import run
from engines.promises import check_promises
from examples import train_run
from examples.learner.bot import predict

DOCS = Path(__file__).parents[2] / "docs"


def listings(page):
    return re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.M | re.S)


def load(source, path="mine.py"):
    module = ModuleType("mine")
    module.__file__ = str(path)
    exec(compile(source, path, "exec"), vars(module))
    return module


def score_against(name, bot, pairs):
    return fmean(pair_scores(play_pairs(bot, house_bot("run", name), range(pairs))))


def test_the_run_tutorial_ends_with_a_bot_that_beats_greedy():
    first, second, third, searching = (bot_in(load(source)) for source in listings("tutorial-run.md"))
    assert score_against("greedy", first, 10) < score_against("greedy", second, 10)
    assert score_against("greedy", third, 3) >= 0.8
    assert score_against("greedy", searching, 1) >= 0.75


def test_the_multistacks_tutorial_ends_with_a_bot_that_beats_greedy():
    def wins(bot, deals=24):
        games = [play_multistacks(bot, 2 + seed % 3, "", seed) for seed in range(deals)]
        return sum(game.states[-1].won for game in games)

    *steps, searching = (bot_in(load(source)) for source in listings("tutorial-multistacks.md"))
    first, second, third = map(wins, steps)
    assert first <= second < third
    assert third >= wins(house_bot("multistacks", "greedy")) + 8
    assert wins(searching, deals=6) >= 4


def test_the_example_of_testing_a_bot_passes(monkeypatch):
    bot, tests = listings("bots.md")
    monkeypatch.setitem(sys.modules, "careful", load(bot))
    examples = [test for name, test in vars(load(tests)).items() if name.startswith("test_")]

    assert len(examples) == 2
    for example in examples:
        example()


def test_the_examples_of_playing_from_python_run(borrowed_sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr("arena.cli.session.proven_launcher", lambda *_, **__: borrowed_sandbox)
    monkeypatch.chdir(tmp_path)
    notebook = load("\n".join(listings("python.md")))
    examples = [test for name, test in vars(notebook).items() if name.startswith("test_")]

    assert (len(examples), len((tmp_path / "games.jsonl").read_text().splitlines())) == (2, 10)
    for example in examples:
        example()


def test_the_simultaneous_game_keeps_its_promises_and_paper_wraps_rock(monkeypatch):
    (source,) = (listing for listing in listings("games.md") if "SimultaneousGame" in listing)
    monkeypatch.setitem(sys.modules, "mine", module := ModuleType("mine"))
    exec(source, vars(module))

    assert not check_promises(module.Signs(), cpu_seconds=0).doubts
    assert module.Match(9, 0).after({0: "paper", 1: "rock"}).lead == 1


def test_the_examples_in_the_engine_reference_print_what_they_show():
    results = doctest.testfile(str(DOCS / "engines.md"), module_relative=False, encoding="utf-8")
    assert results.attempted > 0
    assert results.failed == 0


def test_a_policy_from_the_environment_plays_the_same_game_as_a_bot(tmp_path, monkeypatch):
    pytest.importorskip("pettingzoo")
    monkeypatch.chdir(tmp_path)
    training, playing = listings("training.md")
    in_environment = load(training).env.position
    bot = bot_in(load(playing, tmp_path / "bot.py"))
    assert play(run.GAME, run.Run.start(), [bot, bot], seed=0).states[-1] == in_environment


@pytest.mark.slow
def test_a_little_training_writes_a_bot_that_has_learnt(tmp_path):
    def score_after(rounds):
        folder = tmp_path / f"after-{rounds}"
        train_run.main([str(folder), "--rounds", str(rounds)])
        return score_against("random", bot_in(load((folder / "bot.py").read_text(), folder / "bot.py")), 10)

    assert score_after(6) > max(0.5, score_after(0))


def test_training_never_overwrites_a_folder(tmp_path, capsys):
    with pytest.raises(SystemExit):
        train_run.main([str(tmp_path)])
    assert "exists already" in capsys.readouterr().err


def test_the_examples_gradients_are_the_slopes_of_its_error():
    rng = np.random.default_rng(0)
    weights = {name: values.astype(float) for name, values in train_run.new_weights(rng).items()}
    inputs, targets = rng.random((8, len(weights["direct"]))), rng.random(8)

    def error(weights):
        return ((predict(weights, inputs) - targets) ** 2).mean() / 2

    for name, gradient in train_run.gradients(weights, inputs, targets).items():
        nudge = 1e-7 * rng.standard_normal(gradient.shape)
        change = error({**weights, name: weights[name] + nudge}) - error(weights)
        assert change == pytest.approx((gradient * nudge).sum(), rel=1e-3)
