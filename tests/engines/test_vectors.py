import json
from pathlib import Path

import pytest

from engines.multistacks import MultiStacks
from engines.run import Run

VECTORS = Path(__file__).parent / "vectors"
RUN = json.loads((VECTORS / "run.json").read_text())
DEALS = json.loads((VECTORS / "multistacks.json").read_text())["deals"]


def perft(state, depth):
    actions = state.legal_actions()
    return len(actions) if depth == 1 else sum(perft(state.apply(action), depth - 1) for action in actions)


def perfts(state, deepest):
    return [perft(state, depth) for depth in range(1, deepest + 1)]


def dealt(deal):
    return MultiStacks.deal(deal["players"], deal["deck"].split(), deal["roles"], deal["hard"])


def test_run_counts_the_action_sequences_from_the_start():
    # The benchmark checks the deeper ones.
    assert perfts(Run.start(), 6) == RUN["perft"][:6]


@pytest.mark.parametrize("case", RUN["positions"], ids=lambda case: case["shows"])
def test_run_position(case):
    state = Run.parse(case["position"])
    assert str(state) == case["position"]
    assert sorted(state.legal_actions()) == sorted(case["legal"])
    assert str(state.apply(case["action"])) == case["after"]
    assert perfts(state, len(case["perft"])) == case["perft"]


@pytest.mark.parametrize("game", RUN["games"])
def test_run_game(game):
    state = Run.start()
    for text in game["actions"]:
        state = state.apply(text)
    assert str(state) == game["final"]


@pytest.mark.parametrize("deal", DEALS)
def test_multistacks_counts_the_action_sequences_from_the_deal(deal):
    assert perfts(dealt(deal), len(deal["perft"])) == deal["perft"]


@pytest.mark.parametrize("deal", DEALS)
def test_multistacks_game(deal):
    state, legal = dealt(deal), []
    for text in deal["actions"]:
        legal.append(", ".join(sorted(state.legal_actions())))
        state = state.apply(text)
    assert state.is_over
    assert (state.won, state.cards_left) == (deal["won"], deal["cards_left"])
    assert [*state.roles, *filter(None, [state.spare])] == deal["final_roles"]
    if "legal" in deal:
        assert legal == deal["legal"]
