"""The learner that `arena new` writes, and the code in the page on training."""

import runpy
import subprocess
import sys
from functools import cache
from importlib import import_module
from statistics import fmean
from unittest.mock import Mock

import numpy as np
import pytest
from click.testing import CliRunner

from arena import lab
from arena.cli import main
from benchmarks.house import house_bot, pair_scores, play, play_pairs
from bots.intake import read_path
from bots.limits import Clock
from engines.run import GAME, Run
from tests.docs.pages import CHECKOUT, listings

TORCH_TRAINER, ONNX_BOT, IN_PETTINGZOO, POLICY_BOT = listings("authors/training.md")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A new learner, whose modules the test can import."""
    folder = tmp_path / "learner"
    assert CliRunner().invoke(main, ["new", "run", str(folder), "--from", "learner"]).exit_code == 0
    monkeypatch.syspath_prepend(folder)
    # The trainer sets this as it is imported.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setenv("PYTHONPATH", str(CHECKOUT))
    yield folder
    for path in folder.glob("*.py"):
        sys.modules.pop(path.stem, None)


def train(folder, *options):
    return subprocess.run([sys.executable, folder / "train.py", *options], capture_output=True, text=True)


def score_against_random(bot, monkeypatch):
    monkeypatch.setattr(bot, "most_batches", 1)
    return fmean(pair_scores(play_pairs(bot, house_bot("run", "random"), range(10))))


def random_game(seed):
    return play(GAME, Run.start(), [house_bot("run", "random")] * 2, seed=seed).states


def test_an_untrained_learner_says_how_to_train_it_and_a_saved_one_does_not(folder, capsys):
    learner = import_module("bot").Learner
    weights = learner().weights
    assert "train.py" in capsys.readouterr().out

    import_module("train").save({**weights, "bias": weights["bias"] + 1}, rounds=1)

    assert np.array_equal(learner().weights["bias"], weights["bias"] + 1)
    assert not capsys.readouterr().out


def test_weights_for_another_network_are_refused_and_kept(folder, monkeypatch):
    network, trainer = import_module("network"), import_module("train")
    trainer.save(network.new_weights(np.random.default_rng(0)), rounds=1)
    before = network.WEIGHTS_FILE.read_bytes()
    monkeypatch.setattr(network, "HIDDEN_UNITS", 8)
    monkeypatch.setattr(sys, "argv", ["train.py"])

    with pytest.raises(SystemExit, match="delete weights"):
        trainer.main()
    assert network.WEIGHTS_FILE.read_bytes() == before


def test_a_save_that_is_cut_short_keeps_the_last_weights_and_adds_nothing_to_the_upload(folder, monkeypatch):
    def interrupted(path, **_):
        path.write_bytes(b"PK")
        raise KeyboardInterrupt

    save = import_module("train").save
    save({}, rounds=1)
    before = read_path(folder).files
    monkeypatch.setattr(np, "savez", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save({}, rounds=2)

    assert read_path(folder).files == before


def test_the_gradients_are_the_slopes_of_the_error(folder):
    network, rng = import_module("network"), np.random.default_rng(0)
    weights = {name: values.astype(float) for name, values in network.new_weights(rng).items()}
    inputs, targets = rng.random((8, network.INPUTS)), rng.random(8)

    def error(weights):
        return ((network.predict(weights, inputs) - targets) ** 2).mean() / 2

    for name, gradient in import_module("train").gradients(weights, inputs, targets).items():
        nudge = 1e-7 * rng.standard_normal(gradient.shape)
        change = error({**weights, name: weights[name] + nudge}) - error(weights)
        assert change == pytest.approx((gradient * nudge).sum(), rel=1e-3)


@pytest.mark.parametrize(
    "ending",
    [
        "....../...../..w.../....B/....../...../...... white 0,0 0,0 1-1 new",
        "....../...../....../.w.../..b.../...../W..... brown 0,0 0,0 0-2 new",
    ],
)
def test_a_search_to_the_end_agrees_with_plain_minimax_whatever_the_network_says(folder, ending):
    @cache
    def lead(state):
        if state.is_over:
            return state.scores[0] - state.scores[1]
        return (min if state.player else max)(lead(state.apply(each)) for each in state.legal_actions())

    state = Run.parse(ending)
    search = import_module("search").Search(
        lambda inputs: 3 * np.sin(inputs @ np.arange(inputs.shape[1])), state
    )
    while search.grow():
        pass

    assert search.root.value == lead(state) == lead(state.apply(search.best_action()))


@pytest.mark.parametrize("text", ["5+0.05", "5+0", "0.3+0", "0.2+2"])
def test_the_learner_uses_its_clock_and_never_runs_out(folder, monkeypatch, text):
    """The clock is simulated: an action's first batch takes 1 ms, and each later one 30 ms."""
    bot, clock = import_module("bot"), Clock.parse(text)
    left, lowest = clock.base, clock.base

    class Costly(bot.Search):
        def grow(self):
            nonlocal left
            left -= 0.03 if self.root.children else 0.001
            return bool(self.root.children) or super().grow()

    monkeypatch.setattr(bot, "Search", Costly)
    learner = bot.Learner()
    learner._read_clock, learner.increment = lambda: left, clock.increment
    # Few games give one player 100 actions.
    for state in random_game(0)[:100]:
        assert learner.choose(state) in state.legal_actions()
        lowest = min(lowest, left)
        left += clock.increment

    assert 0 < lowest < max(0.2, clock.base / 4)


@pytest.mark.slow
def test_training_carries_on_after_ctrl_c_as_if_never_stopped_and_learns(folder, monkeypatch):
    learner = import_module("bot").Learner
    untrained = score_against_random(learner, monkeypatch)
    assert train(folder, "--rounds", "6").returncode == 0
    unbroken = learner().weights
    (folder / "weights.npz").unlink()

    # Ctrl-C comes as the trainer reports its first round.
    monkeypatch.setattr(sys, "argv", ["train.py", "--rounds", "6"])
    with pytest.raises(SystemExit, match="carry on"):
        runpy.run_path(str(folder / "train.py"), {"print": Mock(side_effect=KeyboardInterrupt)}, "__main__")
    second = train(folder, "--rounds", "6").stdout

    assert ("Round 1 " in second, "Round 6 " in second) == (False, True)
    assert all(np.array_equal(values, unbroken[name]) for name, values in learner().weights.items())
    assert score_against_random(learner, monkeypatch) > max(0.5, untrained)


@pytest.mark.slow
def test_a_model_from_pytorch_learns_and_plays_through_onnx(folder, monkeypatch, offer, sandbox):
    pytest.importorskip("torch")
    probe = "probe = rng.random((5, INPUTS), dtype=np.float32)\nnp.savez('probe', probe, network(probe))\n"
    (folder / "train_torch.py").write_text(TORCH_TRAINER.replace("ROUNDS = 200", "ROUNDS = 6") + probe)
    (folder / "onnx_bot.py").write_text(ONNX_BOT)

    subprocess.run([sys.executable, folder / "train_torch.py"], cwd=folder.parent, check=True)

    bot = import_module("onnx_bot").OnnxLearner
    inputs, by_pytorch = np.load(folder.parent / "probe.npz").values()
    assert bot().network(inputs) == pytest.approx(by_pytorch, abs=1e-4)
    assert score_against_random(bot, monkeypatch) > 0.5
    offer("onnxruntime")
    assert lab.play(folder, "house:random", clock="0.5+0.005").faults == ()


def test_a_policy_from_the_environment_plays_the_same_game_as_a_bot(tmp_path, monkeypatch):
    pytest.importorskip("pettingzoo")
    monkeypatch.chdir(tmp_path)
    exec(IN_PETTINGZOO, training := {})
    exec(POLICY_BOT, playing := {"__file__": tmp_path / "bot.py"})

    ending = play(GAME, Run.start(), [playing["Policy"]] * 2, seed=0).states[-1]

    assert ending == training["env"].position
