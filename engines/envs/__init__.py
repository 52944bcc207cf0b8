"""Offers Run and Multi-Stacks as PettingZoo environments, with its turn-by-turn (AEC) API.

They need PettingZoo, which the `envs` extra installs. A trained bot does not need it.

- The agents are `player_0`, `player_1` and so on. One agent often acts several times in a row.
- An observation is a dictionary of `observation` and `action_mask`, from the game's `encoding` module.
- An action is its number in that module's `ACTIONS`. An illegal action raises `IllegalAction`.
- `env.position` is the state that a bot would be given.
- With `render_mode="ansi"`, `render` returns the position's text. With "human", each step prints it.
"""

try:
    from engines.envs._aec import multistacks_env, run_env
except ModuleNotFoundError as error:
    if error.name not in ("gymnasium", "pettingzoo"):
        raise
    raise ModuleNotFoundError(
        "The environments need PettingZoo: pip install pettingzoo. A bot needs only the encodings, "
        "engines.run.encoding and engines.multistacks.encoding.",
        name=error.name,
    ) from error

__all__ = ["multistacks_env", "run_env"]
