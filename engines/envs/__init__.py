"""Both games as PettingZoo environments. They need the `envs` extra; a trained bot does not."""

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
