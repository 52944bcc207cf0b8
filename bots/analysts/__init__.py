"""The analysts judge finished matches. They are not in `engines`, which every seat can read.

A game names its own as `Game.analyst`: a module with a function `analyse`, which is an `Analyst`.
"""

from bots.analysts.findings import Analysis, Analyst, Blame, Judgement, Mistake

__all__ = ["Analysis", "Analyst", "Blame", "Judgement", "Mistake"]
