import ast
import sys
from importlib import import_module
from pathlib import Path
from random import Random
from statistics import fmean
from zlib import crc32

import pytest

from benchmarks.house import (
    bot_in,
    house_bot,
    pair_scores,
    play,
    play_multistacks,
    play_pairs,
    play_run,
    share,
)
from bots.house.run._search import WIN, Search
from bots.house.run.alphabeta import judge
from engines import multistacks, run
from engines.registry import all_games

BOTS = Path(__file__).parents[3] / "bots"
FILES = sorted(path for game in ("run", "multistacks") for path in BOTS.glob(f"house/{game}/*.py"))
HOUSE = [(path.parent.name, path.stem) for path in FILES if not path.name.startswith("_")]

ENDINGS = {
    "run": "....../..B../.w..../...../....b./...../W..... brown 0,0 0,0 2-2 cowboy",
    "multistacks": "2S,7H,9D/3C,TS/AS,KC 8S,JD,5H 4C,QH up,same,down,alternate 0 play 0 hard",
}


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_house_bot_imports_only_what_an_upload_may(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            for name in [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]:
                assert name == "bots.api" or name.split(".")[0] in {
                    "engines",
                    "numpy",
                    *sys.stdlib_module_names,
                }
                assert name != "time"
                assert "._" not in name


@pytest.mark.parametrize(("game_name", "name"), HOUSE)
def test_a_house_bot_joins_in_mid_turn_and_repeats_its_game_from_the_seed(game_name, name):
    game, bot = all_games()[game_name], house_bot(game_name, name)
    assert bot.game == game_name
    assert bot.__doc__.splitlines()[0].endswith(".")
    state = game.parse(ENDINGS[game_name])
    seats = [bot] * getattr(state, "players", 2)
    assert play(game, state, seats, seed=1).actions == play(game, state, seats, seed=1).actions


@pytest.mark.parametrize("game", all_games().values(), ids=all_games())
def test_the_starter_plays_whole_games(game):
    starter = bot_in(import_module(f"bots.starters.{game.name}"))
    assert starter.game == game.name
    for players in game.table_sizes:
        assert play(game, game.setup(Random(0), players, ""), [starter] * players, seed=0).states[-1].is_over


def fingerprint(games):
    return crc32(";".join(",".join(game.actions) for game in games).encode())


def test_the_anchors_play_as_they_always_have():
    """Every rating is measured against them. If this fails, undo the change, not the numbers."""
    greedy, planner = house_bot("run", run.GAME.anchor), house_bot("multistacks", multistacks.GAME.anchor)
    assert fingerprint(play_run(greedy, greedy, seed) for seed in range(20)) == 732752437
    tables = [(players, variant) for players in (2, 3, 4) for variant in ("", "hard")]
    assert (
        fingerprint(play_multistacks(planner, *table, seed) for seed, table in enumerate(tables))
        == 1547067271
    )


@pytest.mark.parametrize(
    ("stronger", "weaker", "pairs"),
    [
        ("greedy", "random", 20),
        ("mcts", "greedy", 1),
        ("alphabeta", "greedy", 1),
        ("champion", "alphabeta", 1),
    ],
)
@pytest.mark.slow
def test_each_rung_of_run_beats_a_lower_one(stronger, weaker, pairs):
    games = play_pairs(house_bot("run", stronger), house_bot("run", weaker), range(pairs))
    assert fmean(pair_scores(games)) >= 0.75


@pytest.mark.slow
def test_each_rung_of_multistacks_wins_more_deals_than_the_one_below():
    def wins(name):
        bot = house_bot("multistacks", name)
        return sum(play_multistacks(bot, 2, "", seed).states[-1].won for seed in range(12))

    assert wins("greedy") < wins("planner") < wins("champion")


def minimax(state, depth):
    if state.is_over:
        lead = state.scores[state.player] - state.scores[1 - state.player]
        return lead + WIN * ((lead > 0) - (lead < 0))
    if depth == 0:
        return judge(state)
    results = [state.apply(action) for action in state.legal_actions()]
    return max(minimax(after, depth - 1) * (1 if after.player == state.player else -1) for after in results)


def test_alpha_beta_finds_the_minimax_value_though_one_side_acts_twice():
    random_bot = house_bot("run", "random")
    for state in play_run(random_bot, random_bot, seed=0).states[::7]:
        search = Search(judge)
        search.nodes_left = 10**6
        for depth in (1, 2, 3):
            assert search.value(state, depth, -2 * WIN, 2 * WIN) == minimax(state, depth)


def test_the_published_intervals_are_wilsons():
    assert share([1] * 100) == "100.0% (96.3 to 100.0)"
    assert share([0, 1] * 500) == "50.0% (46.9 to 53.1)"
