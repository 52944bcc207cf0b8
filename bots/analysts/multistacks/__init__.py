"""The analyst of Multi-Stacks: which action lost the deal, and whether the team could have seen it."""

from bots.analysts.multistacks.analyst import analyse

__all__ = ["analyse"]
