"""The judge's terms, and the weights that `python -m benchmarks.run_weights` fitted to them."""

import json
from collections.abc import Sequence
from itertools import accumulate
from math import tanh
from pathlib import Path

from engines.run import Run

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

COW = 1000  # A margin counts thousandths of a cow.
# A cell as a side sees it: seven rows from its own, and three files from the middle to either edge.
SPOTS = 21
# A side is to act or waiting, at the start of a turn, with the cow due, or with the cowboy due.
ROLES = 6

# How many weights each term has.
SIZES = {
    "cow_by_hunters_and_spot": 3 * SPOTS,
    "cowboy_by_spot": SPOTS,
    "hunting_by_spot": SPOTS,
    "escorting_by_spot": SPOTS,
    "cows_by_posses": 6 * 6,
    "herds": 8 * 8,
    "posse_by_all_cows": 6 * 15,
    "hand": 64,
    "chased_by_hunters": 8 * 6,
    "cow_by_help": 4,
    "cow_by_peril": ROLES * 3 * 4,
    "safe_steps": ROLES * 2 * 4,
    "doomed_cows": ROLES * 3 * 5,
    "doomed_cowboys": ROLES * 3 * 5,
    "doomed_cowboy_per_cow": ROLES,
    "trade": ROLES * 5,
    "room": ROLES,
}
FIRST = dict(zip(SIZES, accumulate(SIZES.values(), initial=0), strict=False))


def fitted() -> tuple[list[int], list[float]]:
    """The weights, and the spread for `expected_result`."""
    by_name = json.loads(WEIGHTS_FILE.read_bytes())
    return [weight for term in SIZES for weight in by_name[term]], by_name["spread"]


def cows_left(state: Run) -> int:
    return sum(len(state.cows(seat)) + state.hand(seat).cows for seat in (0, 1))


def expected_result(margin: float, cows: int, spread: Sequence[float]) -> float:
    """The chance to win less the chance to lose. A margin is surer with fewer cows left."""
    doubt = spread[0] + spread[1] * cows
    return (tanh((margin - 0.5) / doubt) + tanh((margin + 0.5) / doubt)) / 2
