from random import Random

import pytest

from benchmarks import open_pile
from benchmarks.house import house_bot, play, play_multistacks
from bots.house.multistacks._ring import ring_of
from bots.house.multistacks._sweep import Sweep
from engines.multistacks import CARDS, GAME, MultiStacks, solve

STRANGERS = ["stranger1", "stranger2", "stranger3", "stranger4"]
LONG_ENDING = (
    "AH,2S,2H,4D,8H/AC,5S,8S,8D,9C,JH/3S,5D,6C,9S,9D,TH/AS,4C,7H,TC,JD,QD,KS,KH QC - "
    "down,up,same,alternate 3 draw 0 stacks:1"
)


def bot(name):
    return house_bot("multistacks", name)


def ending(hands, tops):
    variant = "hard" if "," in tops else "stacks:1"
    return MultiStacks.parse(f"{hands} {tops} - same,alternate 0 draw 0 {variant}")


@pytest.mark.parametrize(
    ("hands", "tops", "has_an_ending"),
    [
        ("2S,3S/4S", "AS", True),
        ("QS/KS", "AS", True),
        ("2S,3S/5S", "AS", False),
        ("2S/KS", "AS", False),
        ("2S,AH/KS", "AS", True),
        ("2S/KS", "AS,AH", True),
        ("2S,7S/8S", "AS,AH", False),
        ("2S,7S/8S", "AS,9H", True),
    ],
)
def test_the_ring_knows_whether_the_ranks_can_all_be_played(hands, tops, has_an_ending):
    assert bool(ring_of(ending(hands, tops)).endings) is has_an_ending


@pytest.mark.parametrize("stacks", [1, 2])
def test_the_ring_never_writes_off_an_ending_that_the_solver_wins(stacks):
    rng, winnable = Random(0), 0
    for _ in range(300):
        cards = rng.sample(CARDS[:12] + CARDS[-8:], 6 + stacks)
        state = ending(f"{','.join(cards[:3])}/{','.join(cards[3:6])}", ",".join(cards[6:]))
        if solve(state).winnable:
            winnable += 1
            assert ring_of(state).endings, state
    assert winnable > 10


def test_a_sweep_wins_an_ending_that_is_too_long_for_the_solver():
    state = MultiStacks.parse(LONG_ENDING)
    assert solve(state, 4_000).winnable is None
    assert open_pile.finds_a_win(state, 30_000)


def test_a_sweep_finds_nothing_in_a_lost_ending():
    assert Sweep(ending("2S,3S/5S", "AS")).run(1_000) == ()


def test_the_master_wins_a_tight_deal_that_the_champion_loses():
    assert play_multistacks(bot("master"), 2, "hard", seed=0).states[-1].won
    assert not play_multistacks(bot("champion"), 2, "hard", seed=0).states[-1].won


def test_the_master_finishes_a_game_beside_strangers():
    seats = [bot(name) for name in ["master", *STRANGERS[1:]]]
    assert play(GAME, GAME.setup(Random(0), 4, "stacks:2"), seats, seed=0).states[-1].is_over


@pytest.mark.parametrize("name", STRANGERS)
def test_a_stranger_plays_one_deal_in_different_ways(name):
    deal = GAME.setup(Random(0), 2, "")
    first, second = (play(GAME, deal, [bot(name)] * 2, seed).actions for seed in (0, 1))
    assert first != second


@pytest.mark.slow
def test_the_open_pile_benchmark_prints_a_line_for_each_table(capsys):
    open_pile.main(["--deals", "1"])
    assert capsys.readouterr().out.count("1 deals: at least") == len(open_pile.TABLES)
