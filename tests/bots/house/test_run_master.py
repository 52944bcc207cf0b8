from functools import cache
from random import Random
from statistics import fmean

import pytest

from benchmarks.house import house_bot, pair_scores, play, play_pairs, play_run
from bots.house.run._chase import shadow
from bots.house.run._judge import judge, posse_of
from bots.house.run._lookahead import Lookahead
from bots.house.run._turns import TurnFinder
from engines.run import CELLS, GAME, Run, ahead, cells_of, neighbours

CELL = {cell: cell for cell in CELLS}


def bits(names):
    return sum(CELL[name].bit for name in names.split())


def random_positions(games):
    bot = house_bot("run", "random")
    return [state for seed in range(games) for state in play_run(bot, bot, seed).states[:-1]]


def with_sides_swapped(state):
    board, side, white, brown, scores, phase = str(state).split()
    board = "/".join(reversed(board.translate(str.maketrans("wWbB", "bBwW")).split("/")))
    side = "brown" if side == "white" else "white"
    return Run.parse(f"{board} {side} {brown} {white} {scores[::-1]} {phase}")


@cache
def is_caught(cow, hunter, seat):
    steps = cells_of(ahead(cow.bit, seat))
    return bool(steps) and all(
        step == hunter
        or step in neighbours(hunter)
        or any(is_caught(step, closer, seat) for closer in neighbours(hunter))
        for step in steps
    )


@pytest.mark.parametrize("seat", [0, 1])
def test_a_shadow_holds_the_cows_that_lose_the_race(seat):
    for hunter in CELLS:
        for cow in set(CELLS) - {hunter}:
            assert bool(shadow(hunter, seat) & cow.bit) == is_caught(cow, hunter, seat)


@pytest.mark.parametrize(
    ("attackers", "guards", "wins"),
    [
        ("c3", "", True),
        ("c3", "g3", False),
        ("c3 d2", "g3", True),
        ("c3 d2", "g3 f4", False),
        ("c3 d2 f2", "g3 f4", True),
        ("a3", "", False),
    ],
)
def test_an_exchange_on_e3_is_won_with_more_attackers_than_guards(attackers, guards, wins):
    cells = posse_of(bits(attackers), 0, 0).outnumbers(posse_of(bits(guards), 0, 1))
    assert bool(cells & bits("e3")) is wins


def test_the_judge_gives_whole_numbers_and_favours_neither_colour():
    for state in random_positions(games=3):
        assert type(judge(state)) is int
        assert judge(state) == judge(with_sides_swapped(state))


def test_every_turn_found_is_legal_and_whole():
    finder = TurnFinder(Random(0))
    for state in [Run.start(), *random_positions(games=3)]:
        for turn in finder.find(state, sweeps=4):
            # As plain text, so that the engine checks them.
            middle = state.apply(str(turn.first)) if turn.first else state
            assert middle.player == state.player
            assert middle.apply(str(turn.last)) == turn.after
            assert turn.after.phase in ("new", "over")


def test_the_search_keeps_to_its_nodes():
    for state in random_positions(games=1)[::10]:
        lookahead = Lookahead(Random(0))
        lookahead.best_turn(state, nodes=500)
        assert lookahead.finder.nodes < 650


@pytest.mark.parametrize(
    ("position", "action"),
    [
        pytest.param(
            "b...../...../....../..B../..W.../...../w..... white 0,0 0,0 0-0 new",
            "move e3 f4",
            id="takes an unguarded cowboy",
        ),
        pytest.param(
            "....../...../....../...B./..w.../...../...... white 0,0 0,0 0-0 new",
            "move e3 d4",
            id="runs the last cow away from the hunter",
        ),
        pytest.param(
            "....../...../..w.../...../....../...../..bW.. white 0,0 0,0 0-0 new",
            "move g1 e1",
            id="stops a cow that is about to score",
        ),
    ],
)
def test_the_master_finds_the_only_good_action(position, action):
    master = house_bot("run", "master")
    assert action in play(GAME, Run.parse(position), [master, master], seed=0).actions[:2]


@pytest.mark.parametrize(("stronger", "weaker"), [("mark12", "mark08"), ("mark07", "mark03")])
def test_a_mark_beats_one_well_below_it(stronger, weaker):
    games = play_pairs(house_bot("run", stronger), house_bot("run", weaker), range(1))
    assert fmean(pair_scores(games)) >= 0.75
