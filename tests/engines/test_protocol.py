"""What our own games promise beyond the protocol, which `arena game check` holds them to."""

import copy
import json
import os
import pickle
import subprocess
import sys
from functools import cache
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines import IllegalAction
from engines.protocol import GameInfo
from engines.registry import UnknownGame, all_games, find_game
from tests.random_games import random_game

ROOT = Path(__file__).parents[2]
TABLES = [
    pytest.param(game, players, variant, id=f"{game.name}-{players}-{variant or 'standard'}")
    for game in all_games().values()
    for players in game.table_sizes
    for variant in ("", *game.variants)
]
every_table = pytest.mark.parametrize(("game", "players", "variant"), TABLES)


@cache
def random_states(game, players, variant, seed):
    rng = Random(seed)
    return random_game(rng, game.setup(rng, players, variant))[0]


def fresh_python(code):
    environment = {**os.environ, "PYTHONHASHSEED": "0"}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@every_table
def test_an_action_is_the_engines_own_object_and_none_follows_the_end(game, players, variant):
    states, rng = random_states(game, players, variant, seed=1), Random(0)
    for state in states[:-1]:
        action = rng.choice(state.legal_actions())
        assert state.action(f" {action.swapcase().replace(' ', '  ')}\n") is action
        assert state.apply(str(action)) == state.apply(action) != state
        assert game.parse(str(state)) == pickle.loads(pickle.dumps(state)) == copy.copy(state) == state
        assert json.loads(json.dumps(game.picture(state))) == game.picture(game.view(state))
    with pytest.raises(IllegalAction, match="over"):
        states[-1].apply(str(states[-2].legal_actions()[0]))


@every_table
def test_an_action_of_another_position_is_refused_with_its_rule(game, players, variant):
    states = random_states(game, players, variant, seed=1)[:-1]
    texts = sorted({str(action) for state in states for action in state.legal_actions()})
    for state in states[::3]:
        legal = state.legal_actions()
        for text in set(texts) - set(legal):
            with pytest.raises(IllegalAction) as refusal:
                state.apply(text)
            assert "is not an action" not in str(refusal.value)
            assert ", ".join(sorted(legal)) in str(refusal.value)


WORDS = "place move score remove cow cowboy e3 c1 start draw play open give end 7H 0 9 -1 ² ٣ \0 \ud800"
JUNK = st.text(st.characters(codec=None)) | st.lists(st.sampled_from(WORDS.split()), max_size=4).map(" ".join)


@pytest.mark.parametrize("game", all_games().values(), ids=all_games())
@settings(max_examples=200, derandomize=True, deadline=None)
@given(junk=JUNK | st.sampled_from([None, 3, b"draw", ["end"], "move " + "x" * 10**5 + " a1"]))
def test_junk_gets_a_short_printable_refusal(game, junk):
    for state in random_states(game, 2, "", seed=2)[:40:13]:
        try:
            assert state.action(junk) in state.legal_actions()
        except IllegalAction as refusal:
            assert str(refusal).isprintable()
            assert len(str(refusal)) < 1200


@pytest.mark.parametrize("game", all_games().values(), ids=all_games())
@settings(max_examples=300, derandomize=True, deadline=None)
@given(data=st.data())
def test_a_damaged_position_is_refused_or_can_be_played_to_its_end(game, data):
    text = str(data.draw(st.sampled_from(random_states(game, 2, "", seed=3))))
    at = data.draw(st.integers(0, len(text) - 1))
    damaged = text[:at] + data.draw(st.text("0123579wWbB.,/-{}*: AKSH", max_size=2)) + text[at + 1 :]
    try:
        state = game.parse(damaged)
    except ValueError as refusal:
        assert str(refusal)
        return
    state = game.reshuffle(state, Random(0))
    rng = Random(0)
    while not state.is_over:
        state = state.apply(rng.choice(state.legal_actions()))
    assert game.parse(str(state)) == state


@pytest.mark.parametrize("game", all_games().values(), ids=all_games())
def test_states_and_actions_cannot_be_changed_and_actions_exist_once(game):
    state = game.setup(Random(0), 2, "")
    action = state.legal_actions()[0]
    for target, name in [(state, "player"), (state, "is_over"), (state, "note"), (action, "kind")]:
        with pytest.raises(AttributeError):
            setattr(target, name, 1)
    state.legal_actions().clear()
    assert state.legal_actions()[0] is action
    assert pickle.loads(pickle.dumps(action)) is copy.copy(action) is copy.deepcopy(action) is action


@every_table
def test_a_forfeit_is_never_better_than_playing_on(game, players, variant):
    outcome = game.outcome(random_states(game, players, variant, seed=4)[-1])
    for seat in range(players):
        forfeit = game.forfeit(seat)
        if not game.is_coop:
            assert forfeit.winner == 1 - seat
            assert forfeit.scores[seat] <= outcome.scores[seat]
        else:
            assert not forfeit.won
            assert forfeit.left > outcome.left


@pytest.mark.parametrize("game", all_games().values(), ids=all_games())
@pytest.mark.parametrize(("players", "variant"), [(1, ""), (5, ""), (2, "easy")])
def test_a_table_that_the_game_lacks_is_refused(game, players, variant):
    with pytest.raises(ValueError, match=r"players|variant"):
        game.setup(Random(0), players, variant)


def test_hashes_are_alike_in_every_process_and_numpy_stays_unloaded():
    code = """
import random, sys
from engines.registry import all_games
for game in all_games().values():
    state = game.setup(random.Random(0), 2, "")
    print(hash(state), hash(game.view(state)), hash(state.legal_actions()[0]))
assert "numpy" not in sys.modules
"""
    assert fresh_python(code) == fresh_python(code) != ""


def test_games_are_found_however_they_are_spelt():
    assert find_game("Multi-Stacks") is all_games()["multistacks"]
    with pytest.raises(UnknownGame, match="run, multistacks"):
        find_game("chess")


@pytest.mark.parametrize("game", all_games().values(), ids=all_games())
def test_forged_actions_and_pickles_raise_or_give_nonsense_but_never_crash(game):
    """A crash would only end the forger's own seat, but compiled code should not offer it memory either."""
    rng = Random(0)
    junk = [None, -1, 2**31 - 1, 2**62, 2**70, "", b"\xff", (), (-5,) * 9, ("up",), [], 0.5]
    state, refused = game.setup(rng, 2, ""), 0
    actions = list(type(state.legal_actions()[0])._made)
    for _ in range(3000):
        restore, fields = state.__reduce__()
        forged = [rng.choice(junk) if rng.random() < 0.15 else field for field in fields]
        try:
            wrong = restore(*forged)
            for _ in range(12):
                wrong = wrong.apply(rng.choice(actions))
            hash(wrong), str(wrong), wrong.legal_actions()
        except Exception:
            refused += 1
        state = state.apply(rng.choice(state.legal_actions()))
        state = game.setup(rng, 2, "") if state.is_over else state

    assert 0 < refused < 3000
    with pytest.raises((TypeError, AttributeError)):
        type(state).legal_actions(None)


@pytest.mark.parametrize("game", all_games().values(), ids=all_games())
def test_a_bot_may_add_to_a_states_class(game, monkeypatch):
    first = game.setup(Random(0), 2, "")
    states = [first.apply(action) for action in first.legal_actions()]

    monkeypatch.setattr(type(first), "__lt__", lambda one, other: str(one) < str(other), raising=False)

    assert sorted(states) == sorted(states, key=str)


@pytest.mark.parametrize("game", all_games().values(), ids=all_games())
def test_parse_can_be_sent_to_another_process(game):
    state = game.setup(Random(0), 2, "")

    assert pickle.loads(pickle.dumps(type(state).parse))(str(state)) == state


@pytest.mark.parametrize(
    ("score", "text"),
    [
        (0, "0 points"),
        (-1, "-1 points"),
        (100, "100 points"),
        (-2.5, "-2.5 points"),
        (1.001, "1 point"),
        (1 / 3, "0.333 points"),
        (1e-5, "0.00001 points"),
        (-1e-9, "0 points"),
    ],
)
def test_a_score_is_written_as_people_write_it(score, text):
    assert GameInfo().amount(score) == text
