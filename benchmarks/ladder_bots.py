"""What the ladder's benchmark uploads: a dozen bots for each game, from worse than random to the master."""

import re
from typing import NamedTuple

from bots.bundle import Bundle
from bots.house import house_bundle
from bots.starter import starter_source
from engines.registry import find_game
from tests.sources import bot_source


class Upload(NamedTuple):
    bundle: Bundle
    # Slow bots are placed only once.
    is_slow: bool = False


def written(source):
    return Upload(Bundle({"bot.py": source.encode()}))


def copied(game, name, changes=(), is_slow=False):
    """A house bot, with each pattern in its own file replaced."""
    files = dict(house_bundle(game, name).files)
    source = files[f"{name}.py"].decode()
    for pattern, replacement in dict(changes).items():
        source, count = re.subn(pattern, replacement, source, count=1)
        if not count:
            raise ValueError(f"house:{name} has no {pattern!r}.")
    return Upload(Bundle(files | {f"{name}.py": source.encode()}), is_slow)


def run_bots():
    scorer = """
        actions = state.legal_actions()
        return self.rng.choice([action for action in actions if action.kind == "score"] or actions)
        """
    return {
        "saboteur": copied("run", "greedy", {r"max\(actions": "min(actions"}),
        "random": written(bot_source()),
        "scorer": written(bot_source(scorer)),
        "starter": written(starter_source(find_game("run"))),
        "greedy": copied("run", "greedy"),
        "alphabeta 20": copied("run", "alphabeta", {r"NODES = \d+": "NODES = 20"}),
        "alphabeta 100": copied("run", "alphabeta", {r"NODES = \d+": "NODES = 100"}),
        "mcts 20": copied("run", "mcts", {r"PLAYOUTS = \d+": "PLAYOUTS = 20"}),
        "champion 20": copied("run", "champion", {r"NODES = \d+": "NODES = 20"}),
        "champion 200": copied("run", "champion", {r"NODES = \d+": "NODES = 200"}, is_slow=True),
        "champion": copied("run", "champion", is_slow=True),
        "master": copied("run", "master", is_slow=True),
    }


def multistacks_bots():
    game = "multistacks"
    hasty = {r"CANDIDATES = \d+": "CANDIDATES = 1"}
    return {
        "greedy": copied(game, "greedy"),
        "random": written(bot_source(game=game)),
        "starter": written(starter_source(find_game(game))),
        "planner 5": copied(game, "planner", {r"POSITIONS = \d+": "POSITIONS = 5"}),
        "planner": copied(game, "planner"),
        "planner without gifts": copied(game, "planner", {r"useful_gift\(state, actions\) or ": ""}),
        "planner for even ranks": copied(game, "planner", {r"UNEVEN_RANKS = \d+": "UNEVEN_RANKS = 4"}),
        "stranger": copied(game, "stranger1"),
        "champion with one turn": copied(game, "champion", hasty),
        "champion with one pile": copied(game, "champion", {r"SAMPLES = \d+": "SAMPLES = 1"}, is_slow=True),
        "champion": copied(game, "champion", is_slow=True),
        "master": copied(game, "master", is_slow=True),
    }


def nim_bots():
    """For a game that has only an anchor. They play perfectly, apart from their slips."""
    choose = """
        if state.stones % 4 and self.rng.random() >= {slips}:
            return f"take {{state.stones % 4}}"
        return self.rng.choice(state.legal_actions())
        """
    return {
        f"slips {slips}": written(bot_source(choose.format(slips=slips), "nim"))
        for slips in (0, 0.02, 0.05, 0.1)
    }


BOTS = {"run": run_bots, "multistacks": multistacks_bots, "nim": nim_bots}
