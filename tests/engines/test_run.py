from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines import IllegalAction
from engines.run import CELLS, GAME, ROWS, Run, ahead, around, cells_of, distance, neighbours

#   7   .   .   w   .   .   B
#   6     .   .   .   .   .
#   5   .   .   .   .   .   .
#   4     .   b   w   .   .
#   3   .   .   w   .   .   .
#   2     .   W   .   .   .
#   1   W   .   .   .   .   b
BOARD = "..w..B/...../....../.bw../..w.../.W.../W....b"


def pieces(state, seat):
    hand = state.hand(seat)
    return len(state.cows(seat)) + hand.cows + state.scores[seat], len(state.cowboys(seat)) + hand.cowboys


@settings(max_examples=40, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_pieces_leave_only_by_capture_or_removal_and_every_game_ends(seed):
    rng, state = Random(seed), Run.start()
    counts = [[7, 5], [7, 5]]
    # Each of the 14 cows acts at most 8 times; a side without cows adds one action to each such turn.
    for _ in range(14 * 8 * 3 + 1):
        action = rng.choice(state.legal_actions())
        if action.kind == "remove":
            counts[state.player][action.piece == "cowboy"] -= 1
        elif action.target and (victim := state.piece_at(action.target)):
            assert (action.kind, action.piece, victim[0]) == ("move", "cowboy", 1 - state.player)
            counts[victim[0]][victim[1] == "cowboy"] -= 1
        state = state.apply(action)
        assert [list(pieces(state, seat)) for seat in (0, 1)] == counts
        occupied = [cell for seat in (0, 1) for cell in state.cows(seat) + state.cowboys(seat)]
        assert len(set(occupied)) == len(occupied)
        if state.is_over:
            break
    assert state.is_over
    assert state.winner == GAME.outcome(state).winner


def test_the_board_has_39_cells_and_no_step_wraps_round_an_edge():
    assert [len(cells_of(ROWS[row])) for row in range(1, 8)] == [6, 5, 6, 5, 6, 5, 6]
    assert set(neighbours("e3")) == {"c3", "g3", "d2", "f2", "d4", "f4"}
    for cell in CELLS:
        touching = {
            other
            for other in CELLS
            if (abs(cell.row - other.row), abs(cell.column - other.column)) in [(0, 2), (1, 1)]
        }
        assert set(neighbours(cell)) == touching
        assert set(cells_of(ahead(cell.bit, 0))) == {other for other in touching if other.row > cell.row}
        assert set(cells_of(ahead(cell.bit, 1))) == {other for other in touching if other.row < cell.row}


def test_distance_counts_a_cowboys_steps():
    for cell in CELLS:
        reached = cell.bit
        for steps in range(9):
            assert set(cells_of(reached)) == {other for other in CELLS if distance(cell, other) <= steps}
            reached |= around(reached)


def test_a_position_can_be_read_without_parsing_text():
    state = Run.parse(f"{BOARD} brown 1,2 0,3 2-1 cow*")
    assert (state.player, state.phase, state.scores, state.winner) == (1, "cow*", (2, 1), None)
    assert (state.cows(0), state.cowboys(0), state.cows(1)) == (
        ("e3", "f4", "e7"),
        ("a1", "d2"),
        ("k1", "d4"),
    )
    assert (state.hand(0).cows, state.hand(0).cowboys, state.hand(1)) == (1, 2, (0, 3))
    assert [state.piece_at(cell) for cell in ("k7", "e3", "g5")] == [(1, "cowboy"), (0, "cow"), None]
    move = state.action("move d4 c3")
    assert (move.kind, move.piece, move.source, move.target.row) == ("move", "cow", "d4", 3)
    with pytest.raises(ValueError, match=r"'b1' .*cell"):
        state.piece_at("b1")


def test_the_picture_names_the_occupied_cells():
    state = Run.start().apply("place cow c1").apply("place cowboy k7")
    expected = {"cells": {"c1": "w", "k7": "B"}, "hands": [[6, 5], [7, 4]], "scores": [0, 0], "phase": "cow*"}
    assert GAME.picture(state) == expected


def test_the_swing_favours_the_side_that_is_ahead():
    white_leads, brown_leads = (Run.parse(f"{BOARD} white 0,0 0,0 {score} new") for score in ("4-0", "0-5"))
    assert GAME.swing(brown_leads) < GAME.swing(Run.start()) == 0 < GAME.swing(white_leads)


@pytest.mark.parametrize(
    ("rest", "text", "reason"),
    [
        ("0,0 0,0 0-0 new", "fly e3", "'fly e3'"),
        ("0,0 0,0 0-0 new", "move e3 to f4", "without 'to': move e3 f4"),
        ("0,0 0,0 0-0 new", "move e3 e4", "'e4' .*cell"),
        ("0,0 0,0 0-0 new", "move d4 c3", "no piece.* d4"),
        ("0,0 0,0 0-0 new", "move e3 e5", "e5 .*touch e3"),
        ("0,0 0,0 0-0 new", "move e3 g3", "forward"),
        ("0,0 0,0 0-0 new", "move e3 d4", "cows never capture"),
        ("0,0 0,0 0-0 new", "move d2 e3", "e3 .*your own"),
        ("0,0 0,0 0-0 new", "score f4", "farthest row"),
        ("0,0 0,0 0-0 new", "score d2", "Only cows score"),
        ("0,0 0,0 0-0 new", "remove e3", "no other"),
        ("0,0 0,0 0-0 new", "place cow c1", "in hand"),
        ("0,0 0,0 0-0 cow", "move d2 f2", "cow action.* due"),
        ("1,0 0,0 0-0 new", "place cow c7", "start row"),
        ("1,0 0,0 0-0 new", "place cow k1", "placing never captures"),
        ("1,0 0,0 0-0 new", "score e7", "placement"),
        ("1,1 0,0 0-0 cowboy", "move d2 f2", "placement"),
    ],
)
def test_a_refusal_names_the_rule(rest, text, reason):
    with pytest.raises(IllegalAction, match=reason):
        Run.parse(f"{BOARD} white {rest}").apply(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not a position"),
        (f"{BOARD}. white 0,0 0,0 0-0 new", "not a position"),
        (f"{BOARD} white 3,0 0,0 2-0 new", "more than 7 cows"),
        (f"{BOARD} white 0,0 0,5 0-0 new", "more than 5 cowboys"),
        (f"{BOARD} white 0,0 0,0 0-0 over", "no cow"),
        (f"{BOARD} white 0,0 0,0 0-0 opening", "first position"),
        ("....../...../....../...../....../...../W..... white 0,0 0,0 0-0 new", "no cow"),
        ("....../...../....../...../....../...../w..... brown 0,0 0,0 0-0 new", "no piece"),
        ("....../...../....../...../....../...../w..... white 0,0 0,0 0-0 cowboy", "no piece"),
    ],
)
def test_an_impossible_position_is_refused(text, reason):
    with pytest.raises(ValueError, match=reason):
        Run.parse(text)
