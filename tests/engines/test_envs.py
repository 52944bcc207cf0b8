from random import Random
from zlib import crc32

import numpy as np
import pytest

from engines import IllegalAction, multistacks
from engines.envs._aec import multistacks_env, run_env
from engines.multistacks import encoding as multistacks_encoding
from engines.run import Run
from engines.run import encoding as run_encoding

pettingzoo_test = pytest.importorskip("pettingzoo.test")

MAKERS = {
    "run": run_env,
    "two players": multistacks_env,
    "three players, hard": lambda: multistacks_env(3, hard=True),
    "four players, one stack": lambda: multistacks_env(4, stacks=1),
    "four players": lambda: multistacks_env(4),
}


def play_at_random(env, seed):
    """The final reward of each agent."""
    env.reset(seed=seed)
    rng, rewards = np.random.default_rng(seed), {}
    for agent in env.agent_iter():
        observation, rewards[agent], terminated, _, _ = env.last()
        env.step(None if terminated else rng.choice(np.flatnonzero(observation["action_mask"])))
    return [rewards[agent] for agent in env.possible_agents]


# PettingZoo warns about observations that carry an action mask, unless the game is one of its own.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_pettingzoo_accepts_the_environment(make):
    pettingzoo_test.api_test(make(), num_cycles=300)
    pettingzoo_test.seed_test(make, num_cycles=50)


def test_the_winner_of_run_is_rewarded():
    env, winners = run_env(), set()
    for seed in range(15):
        assert play_at_random(env, seed) == {0: [1, -1], 1: [-1, 1], None: [0, 0]}[env.position.winner]
        winners.add(env.position.winner)
    assert winners >= {0, 1}


def test_a_team_is_rewarded_together():
    env = multistacks_env(3)
    assert play_at_random(env, seed=0) == [1 if env.position.won else -1] * 3


@pytest.mark.parametrize(
    ("make", "encoding"), [(run_env, run_encoding), (multistacks_env, multistacks_encoding)]
)
def test_a_bot_can_compute_what_its_policy_saw_in_training(make, encoding):
    env, rng = make(render_mode="ansi"), Random(0)
    env.reset(seed=0)
    while not (state := env.position).is_over:
        seen = env.last()[0]
        assert np.array_equal(seen["observation"], encoding.observe(state))
        assert {encoding.ACTIONS[n] for n in np.flatnonzero(seen["action_mask"])} == set(
            state.legal_actions()
        )
        assert env.render() == str(state)
        env.step(encoding.action_number(rng.choice(state.legal_actions())))


@pytest.mark.parametrize("number", [-1, 261, None, run_encoding.action_number("score e7")])
def test_an_illegal_action_is_refused(number):
    env = run_env()
    env.reset()
    with pytest.raises(IllegalAction):
        env.step(number)


def test_action_numbers_stay_as_they_are_so_that_trained_weights_keep_working():
    listings = [",".join(encoding.ACTIONS).encode() for encoding in (run_encoding, multistacks_encoding)]
    assert [crc32(listing) for listing in listings] == [1336248674, 1114545372]


def test_run_is_observed_from_the_seat_asked_for():
    state = Run.start().apply("place cow c1").apply("place cowboy k7")
    brown, white = (
        dict(zip(run_encoding.PLANES, run_encoding.observe(state, s), strict=True)) for s in (1, 0)
    )
    assert np.argwhere(white["my cows"]).tolist() == np.argwhere(brown["their cows"]).tolist() == [[0, 2]]
    assert np.argwhere(brown["my cowboys"]).tolist() == [[6, 10]]
    assert brown["my cowboys in hand"][0, 0] == pytest.approx(4 / 5)
    assert (brown["I am to act"].sum(), white["I am to act"].sum()) == (39, 0)
    assert (brown["a cow action is due"].max(), brown["a cowboy action is due"].max()) == (1, 0)


def test_multistacks_observations_differ_exactly_when_the_views_do():
    rng = Random(0)
    state, seen = multistacks.GAME.setup(rng, 3, ""), []
    while not state.is_over:
        seen.append(multistacks_encoding.observe(state).tobytes())
        assert multistacks_encoding.observe(state.sample(rng)).tobytes() == seen[-1]
        state = state.apply(rng.choice(state.legal_actions()))
    assert len(set(seen)) == len(seen)


def test_an_agent_that_is_not_at_the_table_observes_nothing():
    env = multistacks_env(2)
    env.reset(seed=0)

    with pytest.raises(ValueError, match="player_0, player_1"):
        env.observe("player_2")
