from random import Random

import pytest

from engines.protocol import Mode
from engines.registry import all_games
from tournaments.modes import MODES, mode_of, outcome_from_json, outcome_json


def test_every_mode_has_a_class_and_the_same_words():
    assert MODES.keys() == set(Mode)
    assert len({frozenset(mode.words) for mode in MODES.values()}) == 1


@pytest.mark.parametrize("game", all_games().values(), ids=all_games())
def test_an_outcome_comes_back_whole_from_its_seats_and_from_json(game):
    mode, rng = mode_of(game), Random(0)
    for players in game.table_sizes:
        state = game.setup(rng, players, "")
        while not state.is_over:
            state = state.apply(rng.choice(state.legal_actions()))
        for outcome in (game.outcome(state), *map(game.forfeit, range(players))):
            seats = mode.seat_results(outcome, players)
            assert len(seats) == players
            assert mode.outcome(seats) == outcome_from_json(outcome_json(outcome)) == outcome
            assert tuple(outcome_json(outcome)) == mode.json_members
