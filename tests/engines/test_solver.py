from collections import Counter
from functools import cache
from random import Random

import pytest

from engines.multistacks import CARDS, GAME, ROLES, MultiStacks, solve
from engines.multistacks._postmortem import winnable
from engines.multistacks._ranks import RankGame
from tests.brute_force import brute_force
from tests.random_games import random_game


def small_endgame(rng, players):
    """Cards from a few neighbouring ranks, so that about half of these can be won."""
    lowest = rng.randrange(13)
    near = [card for card in CARDS if (card.rank - lowest) % 13 < 5]
    rng.shuffle(near)
    hard = rng.random() < 0.5
    tops = [near.pop() for _ in range(players + 1 - hard - (rng.random() < 0.25))]
    hands = [[] for _ in range(players)]
    for _ in range(rng.randint(3, 9 - players)):
        rng.choice(hands).append(near.pop())
    roles = rng.sample(ROLES[:2], 2) if players == 2 else rng.sample(ROLES, 4)
    return MultiStacks.parse(
        f"{'/'.join(','.join(hand) or '-' for hand in hands)} {','.join(tops)} - {','.join(roles)} "
        f"{rng.randrange(players)} {rng.choice(['draw', 'play'])} 0 {'hard' if hard else 'standard'}"
    )


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_solver_agrees_with_brute_force_and_its_lines_win(players):
    rng, verdicts = Random(players), Counter()
    for _ in range(150):
        state = small_endgame(rng, players)
        solution = solve(state)
        assert solution.winnable is brute_force(state), state
        verdicts[solution.winnable] += 1
        for action in solution.line:
            state = state.apply(str(action))
        assert state.won is solution.winnable
    assert min(verdicts[True], verdicts[False]) >= 15


def test_the_rank_game_agrees_with_brute_force_all_round_the_ring():
    @cache
    def can_clear(cards, tops, unopened):
        for at, card in enumerate(cards):
            rest = cards[:at] + cards[at + 1 :]
            if unopened and can_clear(rest, tuple(sorted((*tops, card))), unopened - 1):
                return True
            for stack, top in enumerate(tops):
                after = tuple(sorted((*tops[:stack], card, *tops[stack + 1 :])))
                if (card - top) % 13 in (1, 12) and can_clear(rest, after, unopened):
                    return True
        return not cards

    def counts(ranks):
        return sum(1 << 4 * rank for rank in ranks)

    rng, verdicts = Random(0), Counter()
    for _ in range(300):
        ring = list(range(13)) if rng.random() < 0.3 else []
        cards = sorted(ring + [card.rank for card in rng.sample(CARDS, rng.randint(1, 3 if ring else 9))])
        tops, unopened = sorted(rng.choices(range(13), k=rng.randint(1, 2 if ring else 4))), rng.randint(0, 1)
        expected = can_clear(tuple(cards), tuple(tops), unopened)
        assert RankGame().can_clear(counts(cards), counts(tops), unopened, 10**6) is expected
        verdicts[expected] += 1
    assert min(verdicts[True], verdicts[False]) >= 50


def test_the_solver_says_unknown_when_it_runs_out_of_nodes():
    state = MultiStacks.parse("2S,4H,6S/3H,5S,7H AS,AC - same,alternate 0 draw 0 hard")
    assert solve(state).winnable
    assert solve(state, nodes=5)[:2] == (None, ())


def test_only_a_proven_win_passes_for_true():
    won = MultiStacks.parse("2S,4H,6S/3H,5S,7H AS,AC - same,alternate 0 draw 0 hard")
    lost = MultiStacks.parse("7S/9H AS,AC - same,alternate 0 draw 0 hard")
    solutions = [solve(won), solve(won, nodes=5), solve(lost)]

    assert {found.winnable: bool(found) for found in solutions} == {True: True, None: False, False: False}


def test_with_a_pile_only_a_win_without_drawing_is_certain():
    assert solve(MultiStacks.parse("2S/3H AS,AC {9D} same,alternate 0 draw 0 hard")).winnable
    assert solve(MultiStacks.parse("2S/4S AS,AC {3S} same,alternate 0 draw 0 hard")).winnable is None


@pytest.mark.parametrize("players", [2, 3])
def test_the_action_that_threw_a_game_away_is_found(players):
    rng, thrown_away = Random(players), 0
    for _ in range(60):
        states, _ = random_game(rng, small_endgame(rng, players))
        verdicts = GAME.winnable(states)
        assert verdicts == [brute_force(state) for state in states]
        thrown_away += verdicts[0] and not verdicts[-1]
    assert thrown_away >= 5


def test_a_whole_game_is_judged_only_from_the_empty_pile_and_never_wrongly_for_lack_of_nodes():
    rng = Random(1)
    states, _ = random_game(rng, GAME.setup(rng, 4, ""))
    verdicts, hurried = GAME.winnable(states), winnable(states, nodes=3)
    assert [verdict is None for verdict in verdicts] == [state.pile_size > 0 for state in states]
    assert hurried.count(None) > verdicts.count(None)
    assert all(quick in (None, verdict) for quick, verdict in zip(hurried, verdicts, strict=True))
    assert GAME.winnable([]) == []
