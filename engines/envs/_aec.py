"""One turn-by-turn environment, for any game that has an encoding."""

from random import Random
from types import ModuleType
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from engines import multistacks, run
from engines.multistacks import encoding as multistacks_encoding
from engines.multistacks.cards import variant_of
from engines.protocol import CoopOutcome, Game, IllegalAction
from engines.run import encoding as run_encoding

_RENDER_MODES = ["ansi", "human"]


def run_env(render_mode: str | None = None) -> Any:
    """Returns a PettingZoo environment of Run. `help("engines.envs")` describes its use.

    The only reward comes at the end: 1 for a win, -1 for a loss and 0 for a draw.
    """
    return OrderEnforcingWrapper(_Environment(run.GAME, run_encoding, 2, "", render_mode))


def multistacks_env(
    players: int = 2, hard: bool = False, render_mode: str | None = None, stacks: int | None = None
) -> Any:
    """Returns a PettingZoo environment of Multi-Stacks. `help("engines.envs")` describes its use.

    The only reward comes at the end: every player gets 1 for a win, or -1 for a loss. `hard` allows one stack
    fewer than the standard game. `stacks` sets the limit on stacks directly, and then `hard` is ignored.
    """
    variant = ("hard" if hard else "") if stacks is None else variant_of(players, stacks)
    return OrderEnforcingWrapper(
        _Environment(multistacks.GAME, multistacks_encoding, players, variant, render_mode)
    )


class _Environment(AECEnv):  # type: ignore[misc]
    def __init__(
        self, game: Game[Any], encoding: ModuleType, players: int, variant: str, render_mode: str | None
    ) -> None:
        super().__init__()
        if render_mode is not None and render_mode not in _RENDER_MODES:
            raise ValueError(f"{render_mode!r} is not a render mode. Use one of: {', '.join(_RENDER_MODES)}.")
        self.metadata = {"name": f"{game.name}_v0", "render_modes": _RENDER_MODES, "is_parallelizable": False}
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self._game, self._encoding, self._variant = game, encoding, variant
        self._rng = Random()
        self._state = game.setup(self._rng, players, variant)
        shape, actions = encoding.observe(self._state).shape, len(encoding.ACTIONS)
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, shape, np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    @property
    def position(self) -> Any:
        """The state that a bot's `choose` would be given now."""
        return self._game.view(self._state)

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = Random(int(seed))
        self._state = self._game.setup(self._rng, len(self.possible_agents), self._variant)
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[self._state.player]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, Any]:
        if agent not in self.possible_agents:
            raise ValueError(f"{agent!r} is not an agent. Use one of: {', '.join(self.possible_agents)}.")
        seat = self.possible_agents.index(agent)
        mask = self._encoding.legal_mask(self._state) & (seat == self._state.player)
        return {"observation": self._encoding.observe(self._state, seat), "action_mask": mask.astype(np.int8)}

    def step(self, action: int | None) -> None:
        if self._state.is_over:
            self._was_dead_step(action)
            return
        texts = self._encoding.ACTIONS
        if action is None or not 0 <= action < len(texts):
            raise IllegalAction(
                f"{action} is not an action number. Give a number from 0 to {len(texts) - 1}."
            )
        self._state = self._state.apply(texts[action])
        self.agent_selection = self.possible_agents[self._state.player]
        if self._state.is_over:
            self.rewards = {agent: self._reward(seat) for seat, agent in enumerate(self.agents)}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def _reward(self, seat: int) -> float:
        outcome = self._game.outcome(self._state)
        if isinstance(outcome, CoopOutcome):
            return 1.0 if outcome.won else -1.0
        own, other = outcome.scores[seat], outcome.scores[1 - seat]
        return float((own > other) - (own < other))

    def render(self) -> str | None:
        if self.render_mode != "human":
            return str(self.position)
        print(self.position)
        return None

    def close(self) -> None:
        """There is nothing to release, but PettingZoo asks for this beside `render`."""
