"""The Bradley-Terry model with a normal prior, solved by Newton's method. Strengths are in log-odds."""

import numpy as np

from tournaments.ratings._curvature import curvature
from tournaments.ratings._tally import Floats, Matches

_MAX_STEPS = 200
# The fit ends when a step gains less log-posterior than this. That last step is still taken.
_SETTLED = 1e-7


def win_chance(log_odds: Floats) -> Floats:
    chance: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chance


def most_likely_strengths(matches: Matches, precision: float) -> Floats:
    """Returns the posterior's mode. Each group of sides averages zero, so the prior pulls to its mean."""

    def log_posterior(strengths: Floats) -> float:
        log_odds = matches.log_odds(strengths)
        likelihood = matches.points @ log_odds - matches.counts @ np.logaddexp(0, log_odds)
        return float(likelihood - precision * (strengths @ strengths) / 2)

    strengths: Floats = np.zeros(matches.size)
    height = log_posterior(strengths)
    for _ in range(_MAX_STEPS):
        chances = win_chance(matches.log_odds(strengths))
        slope = (matches.points - matches.counts * chances) @ matches.design - precision * strengths
        step = curvature(matches, chances, precision).solve(slope)
        # A full step can overshoot where scores are lopsided.
        while slope @ step > _SETTLED and (reached := log_posterior(strengths + step)) < height:
            step /= 2
        strengths = strengths + step
        if slope @ step <= _SETTLED:
            return strengths
        height = reached
    raise ArithmeticError(f"The ratings did not settle in {_MAX_STEPS} steps. Use a smaller prior_sd.")
