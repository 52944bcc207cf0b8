from itertools import pairwise
from random import Random

import pytest

from bots.analysts.run._judge import Judge
from bots.analysts.run._review import Budget, RunAnalyst, analyse
from bots.analysts.run._search import Search
from bots.analysts.run._terms import COW, fitted
from engines.run import Run
from tests.bots.analysts.run_endings import plain_value
from tests.random_games import random_game

QUICK = Budget(estimate=60, proof=20_000)


def small_ending(seed):
    """One cow and up to two cowboys a side, near their goals, with level scores."""
    rng = Random(seed)
    cells = ["."] * 39
    for piece, places in zip("wbWBWB", [range(17), range(22, 39), *[range(39)] * 4], strict=True):
        if piece.islower() or rng.random() < 0.6:
            cells[rng.choice([place for place in places if cells[place] == "."])] = piece
    rows = "/".join("".join(cells[low:high]) for low, high in pairwise([0, 6, 11, 17, 22, 28, 33, 39]))
    return Run.parse(f"{rows} {rng.choice(['white', 'brown'])} 0,0 0,0 2-2 new")


def test_exact_values_are_those_of_brute_force_and_each_change_is_marked():
    changes = 0
    for seed in range(25):
        states, actions = random_game(Random(seed), small_ending(seed))
        truth = [plain_value(state, 10**6) for state in states]

        analysis = analyse(states, actions, QUICK._replace(proof=10**6))

        assert [(judged.exact, judged.value) for judged in analysis.positions] == [
            (True, v) for v in truth[:-1]
        ]
        expected = [(index, abs(one - two)) for index, (one, two) in enumerate(pairwise(truth)) if one != two]
        assert [(made.index, made.loss) for made in analysis.mistakes] == expected
        for made in analysis.mistakes:
            state = states[made.index]
            assert (made.seat, made.played) == (state.player, actions[made.index])
            for action in (made.better, *made.line):
                state = state.apply(action)
                assert plain_value(state, 10**6) == truth[made.index]
        changes += len(expected)
    assert changes > 10


def test_a_proof_that_runs_out_of_nodes_leaves_nothing_false_behind():
    for seed in range(25):
        state, solver = small_ending(seed), RunAnalyst().solver
        truth = plain_value(state, 10**6) * (-1 if state.player else 1)

        answers = [solver.solve(state, nodes) for nodes in (1, 10, 30, 100, 300, 10**6)]

        assert set(answers) - {None} == {answers[-1]} == {truth}


def test_a_whole_game_gets_a_legal_best_action_and_a_value_everywhere():
    states, actions = random_game(Random(3), Run.start())

    analysis = analyse(states, actions, QUICK._replace(proof=2000))

    assert analysis == analyse(states, actions, QUICK._replace(proof=2000))
    assert {judged.exact for judged in analysis.positions} == {True, False}
    for state, judged in zip(states[:-1], analysis.positions, strict=True):
        assert judged.best in state.legal_actions()
        assert judged.value in (-1, 0, 1) if judged.exact else abs(judged.value) < 1
    assert analysis.mistakes
    result = plain_value(states[-1], 1)
    for made in analysis.mistakes:
        assert made.better == analysis.positions[made.index].best != made.played
        before, after = ([judged.value for judged in analysis.positions] + [result])[made.index :][:2]
        assert made.loss == pytest.approx(after - before if made.seat else before - after)


def test_a_cowboy_that_is_given_away_is_a_mistake_and_saving_it_is_not():
    state = Run.parse("bbbBbB/.bb../..B.B./...../.W..../wWwWw/ww.wW. white 0,0 0,0 0-0 cowboy")

    def mistakes(action):
        return analyse([state, state.apply(action)], [action], Budget(1500, 100)).mistakes

    (made,) = mistakes("move c3 d4")
    assert (made.index, made.seat, made.played) == (0, 0, "move c3 d4")
    assert mistakes(made.better) == ()


@pytest.mark.parametrize("length", [0, 7])
def test_a_game_that_a_fault_cut_short(length):
    states, actions = random_game(Random(0), Run.start())

    assert len(analyse(states[: length + 1], actions[:length], Budget(60, 100)).positions) == length


def test_the_terms_that_are_fitted_are_those_that_the_judge_weighs():
    weights, _ = fitted()
    judge = Judge(weights)
    for state in random_game(Random(1), Run.start())[0][:-1]:
        lead = state.scores[state.player] - state.scores[1 - state.player]
        weighed = sum(weight * times for weight, times in zip(weights, judge.terms(state), strict=True))
        assert judge.margin(state) == COW * lead + weighed


def test_the_search_takes_the_same_path_compiled_and_plain():
    states, _ = random_game(Random(1), Run.start())

    assert Search(Judge(fitted()[0])).estimate(states[40], 20_000) == (-471, "remove j2")
