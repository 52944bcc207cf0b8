from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from benchmarks.house import house_bot, play_multistacks
from bots.analysts import Analysis, Blame
from bots.analysts.multistacks import analyse
from bots.analysts.multistacks.ring import Ring
from bots.analysts.multistacks.search import Search
from bots.errors import UserError
from engines.multistacks import CARDS, GAME, ROLES, MultiStacks
from engines.multistacks._ranks import RankGame, rank_counts
from tests.brute_force import brute_force
from tests.random_games import random_game


def small_position(rng, players):
    """Cards from a few neighbouring ranks, some of them in the pile, so that many of these can be won."""
    lowest = rng.randrange(13)
    near = [card for card in CARDS if (card.rank - lowest) % 13 < 5]
    rng.shuffle(near)
    stacks = rng.randint(1, players - 1)
    tops = [near.pop() for _ in range(max(1, stacks - (rng.random() < 0.3)))]
    hands = [[] for _ in range(players)]
    for _ in range(rng.randint(2, 7 - players)):
        rng.choice(hands).append(near.pop())
    pile = near[: rng.randint(0, 3)]
    roles = rng.sample(ROLES[:2], 2) if players == 2 else rng.sample(ROLES, 4)
    return MultiStacks.parse(
        f"{'/'.join(','.join(hand) or '-' for hand in hands)} {','.join(tops)} {','.join(pile) or '-'} "
        f"{','.join(roles)} {rng.randrange(players)} {rng.choice(['draw', 'play'])} 0 stacks:{stacks}"
    )


def replayed(state, actions):
    states = [state]
    for action in actions:
        states.append(states[-1].apply(str(action)))
    return states


def analysed(position, *actions):
    return analyse(replayed(MultiStacks.parse(position), actions), actions)


def test_the_ring_agrees_with_a_search_of_the_ranks():
    rng, verdicts = Random(0), Counter()
    for _ in range(400):
        cards = rng.sample(CARDS, rng.randint(6, 20))
        stacks = rng.randint(1, 4)
        tops, held = (
            rank_counts(sum(card.bit for card in part)) for part in (cards[:stacks], cards[stacks:])
        )
        unopened = rng.randint(0, min(2, 5 - stacks))
        expected = RankGame().can_clear(held, tops, unopened, 10**6)
        assert Ring().can_clear(held, tops, unopened) is expected, (cards, stacks, unopened)
        verdicts[expected] += 1
    assert min(verdicts[True], verdicts[False]) >= 80


@pytest.mark.parametrize(("players", "games"), [(2, 150), (3, 40), (4, 25)])
def test_every_value_and_mistake_agrees_with_brute_force(players, games):
    rng, thrown_away = Random(players), 0
    for _ in range(games):
        states, actions = random_game(rng, small_position(rng, players))
        truth = [brute_force(state) for state in states]
        analysis = analyse(states, actions)
        for state, judged in zip(states[:-1], analysis.positions, strict=True):
            assert (judged.value, judged.exact) == (1 if brute_force(state) else -1, True), state
            assert brute_force(state.apply(judged.best)) is brute_force(state)
        turned = [index for index, (before, after) in enumerate(pairwise(truth)) if before != after]
        assert [mistake.index for mistake in analysis.mistakes] == turned
        for mistake in analysis.mistakes:
            state = states[mistake.index]
            assert (mistake.seat, mistake.played, mistake.loss) == (state.player, actions[mistake.index], 2)
            assert replayed(state, [mistake.better, *mistake.line])[-1].won
            thrown_away += 1
    assert thrown_away >= 5


def test_a_win_may_leave_cards_in_the_pile_that_could_never_be_played():
    state = MultiStacks.parse("2S/4S AS 3H,9D,9H same,alternate 0 draw 0 stacks:1")
    assert Search(state).solve(state, 1_000).line == ("play 2S 0", "end", "draw", "play 3H 0", "play 4S 0")


def test_the_search_says_unknown_when_it_runs_out_of_nodes():
    state = GAME.setup(Random(0), 2, "")
    assert Search(state).solve(state, 50)[:2] == (None, ())
    assert replayed(state, Search(state).solve(state, 50_000).line)[-1].won


def test_passing_up_a_win_that_needs_no_draw_is_avoidable():
    (mistake,) = analysed("2S/3H AS 9D,3S,4S same,alternate 0 draw 0 stacks:1", "draw").mistakes
    assert (mistake.blame, mistake.better) == (Blame.AVOIDABLE, "play 2S 0")
    assert "draw" not in mistake.line


def test_a_match_without_actions_has_no_findings():
    assert analyse([GAME.setup(Random(0), 3, "")], []) == Analysis((), ())


def test_a_match_that_a_fault_cut_short_could_still_be_won():
    played = play_multistacks(house_bot("multistacks", "planner"), 3, "", seed=0)
    analysis = analyse(played.states[:21], played.actions[:20])
    assert {(judged.value, judged.exact) for judged in analysis.positions} == {(1, True)}
    assert not analysis.mistakes


def test_a_match_without_the_order_of_its_pile_is_refused():
    with pytest.raises(UserError, match="order"):
        analysed("2S/4S AS {3H,9D} same,alternate 0 draw 0 stacks:1", "play 2S 0")


def test_what_is_not_proven_is_a_guess_that_falls_towards_the_loss():
    played = play_multistacks(house_bot("multistacks", "planner"), 2, "hard", seed=1)
    full, hurried = (analyse(played.states, played.actions, nodes) for nodes in (10**6, 300))
    guesses = [judged.value for judged in hurried.positions if not judged.exact]
    assert 1 > guesses[0] > guesses[-1] > -1
    assert guesses == sorted(guesses, reverse=True)
    assert not hurried.mistakes
    for state, quick, sure in zip(played.states, hurried.positions, full.positions, strict=False):
        assert quick.best in state.legal_actions()
        assert sure.exact
        assert quick.value == sure.value or not quick.exact


@pytest.mark.parametrize(
    ("players", "variant", "nodes"), [(2, "stacks:1", 17607), (3, "stacks:2", 6644), (4, "", 8687)]
)
def test_the_search_takes_the_same_path_compiled_and_plain(players, variant, nodes):
    state = GAME.setup(Random(0), players, variant)
    assert Search(state).solve(state, 100_000).nodes == nodes
