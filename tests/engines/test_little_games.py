"""The rules of Liar's Dice and Light Cycles. `arena game check` tests their promises."""

import pkgutil
from collections import Counter
from random import Random

import pytest

from engines.protocol import IllegalAction


@pytest.fixture
def load(little_games, monkeypatch):
    monkeypatch.syspath_prepend(little_games)
    return lambda name: pkgutil.resolve_name(f"little_games.{name}.engine:GAME")


@pytest.mark.parametrize(
    ("bid", "sizes", "starter"), [("5x5", [3, 2], 1), ("6x5", [2, 3], 0), ("2x6", [3, 2], 1)]
)
def test_ones_are_wild_and_whoever_was_wrong_loses_a_die_and_bids_next(load, bid, sizes, starter):
    state = load("liars_dice").parse(f"155/135 1 {bid} - ff").apply("liar")

    assert ([*map(len, state.hands)], state.player, state.bids) == (sizes, starter, ())
    assert state.showdown.hands == ((1, 5, 5), (1, 3, 5))


@pytest.mark.parametrize(
    ("bids", "action"),
    [("-", "liar"), ("-", "bid 1 1"), ("2x4", "bid 2 4"), ("2x4", "bid 1 6"), ("-", "bid 7 2")],
)
def test_a_bid_must_rise_and_fit_the_dice(load, bids, action):
    with pytest.raises(IllegalAction, match="1 to 6 dice"):
        load("liars_dice").parse(f"155/135 1 {bids} - ff").apply(action)


def test_the_dice_are_fair(load):
    deals = (load("liars_dice").setup(Random(seed), 2, "") for seed in range(300))
    counts = Counter(die for state in deals for hand in state.hands for die in hand)

    assert sorted(counts) == [1, 2, 3, 4, 5, 6]
    assert all(430 < count < 570 for count in counts.values())


@pytest.mark.parametrize(
    ("grid", "moves", "riding", "scores"),
    [
        ("a1 c1 a9 k9", "right left up up", (2, 3), (0, 0, 1, 1)),
        ("a1 c1 b2 k9", "right left up up", (3,), (0, 0, 0, 2)),
        ("b1 e5 a9 k9 a2", "left up up up", (1, 2, 3), (1, 1, 1, 1)),
    ],
)
def test_riders_crash_in_one_cell_or_are_boxed_in(load, grid, moves, riding, scores):
    state = load("light_cycles").parse(f"{grid} |?;?;?;?|0123|")
    for move in moves.split():
        state = state.apply(move)

    assert (state.position.riding, state.position.scores()) == (riding, scores)
    assert state.is_over == (len(riding) < 2)


def test_riders_begin_in_many_ways_and_never_boxed_in(load):
    starts = {load("light_cycles").setup(Random(seed), 4, "") for seed in range(200)}

    assert len(starts) > 180
    assert {state.movers for state in starts} == {(0, 1, 2, 3)}
