"""Bots of Run that carry really trained models. Each checks its model's answers against those of training."""

import io
import pickle
from functools import cache
from random import Random

import numpy as np
import pytest

from bots.libraries import find_library
from engines.run import GAME
from engines.run.encoding import observe

BOT = """
import numpy as np
from bots.api import Bot
from engines.run.encoding import observe
{top}

class Trained(Bot):
    game = "run"

    def __init__(self):
        known = np.load("known.npz")
        assert np.allclose(value(known["seen"]), known["values"], atol=1e-3)

    def choose(self, state):
        actions = state.legal_actions()
        after = [state.apply(action) for action in actions]
        signs = [1 if each.player == state.player else -1 for each in after]
        return actions[np.argmax(value(np.array([observe(each) for each in after], np.float32)) * signs)]
"""

NETWORK = """
import torch

def network(hidden):
    return torch.nn.Sequential(
        torch.nn.LazyConv2d(8, 3, padding=1), torch.nn.ReLU(), torch.nn.Flatten(),
        torch.nn.Linear(8 * 77, hidden), torch.nn.ReLU(), torch.nn.Linear(hidden, 1),
    )
"""


@cache
def examples():
    """Returns positions of random games, and how the player to act stands in each."""
    rng, states = Random(0), []
    while len(states) < 300:
        state = GAME.setup(rng, 2, "")
        while not (state := state.apply(rng.choice(state.legal_actions()))).is_over:
            states.append(state)
    leads = [GAME.swing(state) * (1 - 2 * state.player) for state in states]
    return np.array([observe(state) for state in states], np.float32), np.array(leads, np.float32)


def _bot(top, predict, **files):
    seen, known = examples()[0][::8], io.BytesIO()
    np.savez_compressed(known, seen=seen, values=predict(seen))
    return {"bot.py": BOT.format(top=top).encode(), "known.npz": known.getvalue(), **files}


def _flat(seen):
    return seen.reshape(len(seen), -1)


def scikit_learn_bot():
    """The bot's code never names scikit-learn: only its pickle does. The models ask for every core."""
    from sklearn import ensemble, neighbors

    seen, leads = examples()
    members = {
        "forest": ensemble.RandomForestRegressor(5, max_depth=4, max_features=20, n_jobs=-1, random_state=0),
        "boosted": ensemble.HistGradientBoostingRegressor(max_iter=3),
        "nearest": neighbors.KNeighborsRegressor(weights="distance", n_jobs=-1),
    }
    model = ensemble.VotingRegressor(list(members.items())).fit(_flat(seen), leads)
    top = """
import pickle
model = pickle.load(open("model", "rb"))
value = lambda seen: model.predict(seen.reshape(len(seen), -1))
"""
    return _bot(top, lambda seen: model.predict(_flat(seen)), model=pickle.dumps(model))


def scipy_bot():
    """It fits its filter's weights again as it loads, and imports SciPy only inside functions."""
    top = """
def features(seen):
    from scipy import signal
    return signal.convolve(seen, np.ones((1, 1, 2, 2)), "valid", "fft")[:, :, ::3, ::3].reshape(len(seen), -1)

def value(seen):
    return features(seen) @ weights
"""
    from scipy import linalg

    seen, leads = examples()
    exec(top, scope := {"np": np})
    scope["weights"] = linalg.lstsq(scope["features"](seen), leads, cond=1e-3)[0]
    return _bot(f"{top}\nweights = np.array({scope['weights'].tolist()})", scope["value"])


def numba_bot():
    seen, leads = examples()
    weights = np.linalg.lstsq(_flat(seen), leads, rcond=1e-2)[0]
    top = f"""
import numba
WEIGHTS = np.array({weights.tolist()})

@numba.njit(cache=True, parallel=True)
def product(rows, weights):
    found = np.zeros(len(rows))
    for row in numba.prange(len(rows)):
        for column in range(len(weights)):
            found[row] += rows[row, column] * weights[column]
    return found

value = lambda seen: product(seen.reshape(len(seen), -1), WEIGHTS)
"""
    return _bot(top, lambda seen: _flat(seen) @ weights)


def onnx_bot(hidden=16):
    """The network is convolutional. Its last layer is fitted, and the others are random."""
    from onnx import TensorProto, helper, numpy_helper
    from onnx.reference import ReferenceEvaluator

    (seen, leads), rng = examples(), np.random.default_rng(0)
    shapes = {"filters": (8, seen.shape[1], 3, 3), "wide": (8 * 77, hidden), "last": (hidden,)}
    weights = {name: rng.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    nodes = [
        helper.make_node("Conv", ["seen", "filters"], ["filtered"], pads=[1] * 4),
        helper.make_node("Relu", ["filtered"], ["active"]),
        helper.make_node("Flatten", ["active"], ["flat"]),
        helper.make_node("MatMul", ["flat", "wide"], ["hidden"]),
        helper.make_node("MatMul", ["hidden", "last"], ["value"]),
    ]

    def model():
        ends = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in ("seen", "value"))
        stored = [numpy_helper.from_array(array, name) for name, array in weights.items()]
        graph = helper.make_graph(nodes, "value", *ends, stored)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)

    (features,) = ReferenceEvaluator(model()).run(["hidden"], {"seen": seen})
    weights["last"] = np.linalg.lstsq(features, leads, rcond=1e-2)[0]
    top = """
import onnxruntime
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 4
session = onnxruntime.InferenceSession("model", options)
value = lambda seen: session.run(None, {"seen": seen})[0]
"""
    trained = ReferenceEvaluator(model())
    return _bot(top, lambda seen: trained.run(None, {"seen": seen})[0], model=model().SerializeToString())


def torch_bot(hidden=16):
    import torch

    exec(NETWORK, scope := {})
    torch.manual_seed(0)
    model, saved = scope["network"](hidden), io.BytesIO()
    seen, leads = map(torch.from_numpy, examples())
    for _ in range(5):
        model.zero_grad()
        torch.nn.functional.mse_loss(model(seen)[:, 0], leads).backward()
        for parameter in model.parameters():
            parameter.data -= 0.1 * parameter.grad
    torch.save(model.state_dict(), saved)
    top = f"""{NETWORK}
torch.set_num_threads(4)
model = network({hidden})
model.load_state_dict(torch.load("model"))
value = lambda seen: model(torch.from_numpy(seen))[:, 0].detach().numpy()
"""
    return _bot(
        top, lambda seen: model(torch.from_numpy(seen))[:, 0].detach().numpy(), model=saved.getvalue()
    )


BY_LIBRARY = {
    "onnxruntime": onnx_bot,
    "scikit-learn": scikit_learn_bot,
    "scipy": scipy_bot,
    "numba": numba_bot,
    "torch": torch_bot,
}


def require_library(name):
    if not find_library(name):
        pytest.skip(f"{name} is not installed.")
