"""Whatever takes a seat refuses one that the game does not have."""

from functools import partial
from random import Random

import numpy as np
import pytest

from engines import multistacks, run
from engines.multistacks import encoding as multistacks_encoding
from engines.run import encoding as run_encoding

WHITE_TO_ACT = run.Run.start()
BROWN_TO_ACT = WHITE_TO_ACT.apply("place cow c1")


def run_calls(state):
    return [
        *(state.hand, state.cows, state.cowboys, state.bitboards, run.GAME.seat_name, run.GAME.forfeit),
        partial(run.ahead, run.ROWS[4]),
        partial(run_encoding.observe, state),
    ]


def multistacks_calls(players):
    state = multistacks.GAME.setup(Random(0), players, "")
    return [state.hand, state.playable, partial(multistacks_encoding.observe, state)]


every_table = pytest.mark.parametrize(
    ("players", "calls"),
    [
        (2, run_calls(WHITE_TO_ACT)),
        (2, run_calls(BROWN_TO_ACT)),
        *((players, multistacks_calls(players)) for players in (2, 3, 4)),
    ],
)


@every_table
def test_a_seat_that_does_not_exist_is_named_in_an_error(players, calls):
    for call in calls:
        for seat in (-1, players, 2**70, 0.5, "brown", "0"):
            with pytest.raises(ValueError, match=f"{seat!r} .*seat"):
                call(seat)


@every_table
def test_numpys_numbers_and_a_negated_seat_are_seats(players, calls):
    for call in calls:
        assert np.array_equal(call(np.intp(players - 1)), call(players - 1))
        assert np.array_equal(call(not 0), call(1))


def test_the_winner_of_a_game_that_goes_on_is_no_seat():
    with pytest.raises(ValueError, match=r"None .*seat"):
        BROWN_TO_ACT.hand(BROWN_TO_ACT.winner)
