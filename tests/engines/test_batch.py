import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines import IllegalAction
from engines.run import CELLS, Run
from engines.run.batch import Batch
from engines.run.encoding import ACTIONS, action_number, legal_mask, observe

VECTORS = json.loads((Path(__file__).parent / "vectors" / "run.json").read_text())
RARE_POSITIONS = [Run.parse(case["position"]) for case in VECTORS["positions"]]


@st.composite
def positions(draw):
    """Any position at all, crowded on the start rows, where the rare rules apply."""
    cells = draw(
        st.permutations(draw(st.sampled_from([CELLS, CELLS[:17] + CELLS[-6:], CELLS[-17:] + CELLS[:6]])))
    )
    marks, held = {}, []
    for letter, most in zip("wWbB", (7, 5, 7, 5), strict=True):
        on_board = draw(st.integers(0, min(most, len(cells))))
        marks |= {cells.pop(): letter for _ in range(on_board)}
        held.append(draw(st.integers(0, most - on_board)))
    rows = "/".join(
        "".join(marks.get(cell, ".") for cell in CELLS if cell.row == row) for row in range(7, 0, -1)
    )
    side = draw(st.sampled_from(["white", "brown"]))
    phase = draw(st.sampled_from(["new", "cow", "cow*", "cowboy", "cowboy*"]))
    try:
        return Run.parse("{} {} {},{} {},{} 0-0 {}".format(rows, side, *held, phase))
    except ValueError:
        return Run.start()


def assert_every_action_agrees(states):
    batch = Batch.of(states)
    mask = batch.legal_mask()
    assert np.array_equal(mask, [legal_mask(state) for state in states])
    games, numbers = np.nonzero(mask)
    expected = [states[game].apply(ACTIONS[number]) for game, number in zip(games, numbers, strict=True)]
    assert list(batch.take(games).step(numbers)) == expected


@settings(max_examples=60, derandomize=True, deadline=None)
@given(states=st.lists(positions(), min_size=4, max_size=8))
def test_any_position_has_the_plain_engines_actions_and_results(states):
    assert_every_action_agrees(states)


def test_the_rare_rules_agree_with_the_plain_engine():
    assert_every_action_agrees(RARE_POSITIONS)


@settings(max_examples=3, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_whole_games_agree_with_the_plain_engine(seed):
    rng, batch, states = np.random.default_rng(seed), Batch.start(20), [Run.start()] * 20
    while not batch.is_over.all():
        numbers = batch.random_actions(rng)
        batch = batch.step(numbers)
        states = [
            state if state.is_over else state.apply(ACTIONS[number])
            for state, number in zip(states, numbers, strict=True)
        ]
        assert list(batch) == states
        assert np.array_equal(batch.legal_mask(), [legal_mask(state) for state in states])
        assert np.array_equal(batch.observe(), [observe(state) for state in states])
        assert batch.player.tolist() == [state.player for state in states]
        assert batch.is_over.tolist() == [state.is_over for state in states]
    assert batch.scores.tolist() == [list(state.scores) for state in states]


def test_random_actions_are_even():
    state = Run.parse("..w..B/...../....../.bw../..w.../.W.../W....b white 1,1 0,0 0-0 new")
    legal = legal_mask(state)
    copies = Batch.of([state]).take(np.zeros(2000 * legal.sum(), dtype=int))
    counts = np.bincount(copies.random_actions(np.random.default_rng(0)), minlength=len(ACTIONS))
    assert not counts[~legal].any()
    assert np.abs(counts[legal] - 2000).max() < 200


def test_a_playout_ends_each_game_in_its_place_and_leaves_the_batch_as_it_was():
    states = [
        Run.parse(f"....../...../..w.../...../....../...../...... white 0,0 0,0 {white}-{brown} new")
        for white in range(7)
        for brown in range(8)
    ]
    # More games than are played out in one part, and of very different lengths.
    order = np.arange(9000) % (len(states) + 1)
    batch = Batch.of([*states, Run.start()]).take(order)
    ends = batch.playout(np.random.default_rng(0))
    assert ends.is_over.all()
    short = order < len(states)
    assert np.array_equal(ends.scores[short], batch.scores[short] + [1, 0])
    assert len(np.unique(ends.scores[~short], axis=0)) > 10
    assert batch[0] == states[0]


@pytest.mark.parametrize(
    ("number", "reason"),
    [
        (action_number("place cow c7"), "start row"),
        (-1, "action number"),
        (261, "action number"),
    ],
)
def test_an_illegal_step_names_the_game_and_the_rule(number, reason):
    with pytest.raises(IllegalAction, match=f"Game 1: .*{reason}"):
        Batch.start(2).step([action_number("place cow c1"), number])


@pytest.mark.parametrize("numbers", [[1], [1.0, 2.0], 3])
def test_a_step_needs_one_whole_number_for_each_game(numbers):
    with pytest.raises(ValueError, match="2 games"):
        Batch.start(2).step(numbers)


def test_an_empty_batch_works():
    batch, rng = Batch.start(0), np.random.default_rng(0)
    assert len(batch.step(batch.random_actions(rng)).playout(rng)) == len(Batch.of([])) == 0
    assert (batch.legal_mask().shape, batch.observe().shape) == ((0, 261), (0, 15, 7, 11))
