"""Improves a bot's numbers by playing nearby values against each other.

It is SPSA (Spall's simultaneous perturbation stochastic approximation) as Fishtest uses it. A trial nudges
every value up or down at random, and plays that bot against its mirror image on one deal. All values then
move a little towards the side that did better. Nudges and moves shrink as the trials go on.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from tournaments.modes import AnyMode
from tournaments.play.deals import derive
from tournaments.play.results import Result

# By default, the last nudge is this share of the range.
USUAL_STEP = 1 / 6

# These are Spall's exponents for the decay of the moves and of the nudges, and his delay of the moves'.
_ALPHA, _GAMMA, _STABILITY = 0.602, 0.101, 0.1
# The usual rate is this over the root of the trials, so that luck carries a value as far in any run.
_RATE_SCALE = 0.9
# The result is the mean over this last share of the trials, which has less luck in it than the last value.
_AVERAGED_SHARE = 0.25
# A win counts 2. Where both teams lose, having less left over is the only hint, and counts this much.
_CLOSER_LOSS = 0.5

Numbers = dict[str, float]


@dataclass(frozen=True, slots=True)
class Range:
    name: str
    low: float
    high: float
    start: float
    is_whole: bool = False
    # The step is the last nudge, which Fishtest calls c_end.
    step: float | None = None

    @property
    def last_nudge(self) -> float:
        nudge = self.step or USUAL_STEP * (self.high - self.low)
        # With a smaller nudge, both sides could be the same whole number.
        return max(nudge, 0.5) if self.is_whole else nudge

    def clamp(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def rounded(self, value: float, chance: float = 0.5) -> float:
        """Rounds the value for a bot. With a random `chance`, a whole number is right on average."""
        if self.is_whole:
            return int(self.clamp(math.floor(value + chance)))
        return float(self.clamp(round(value, 2 - math.floor(math.log10(self.last_nudge)))))


@dataclass(frozen=True, slots=True)
class Trial:
    number: int
    # A range's sign is 1 if `plus` has the higher value, and otherwise -1.
    signs: tuple[int, ...]
    plus: Numbers
    minus: Numbers


class Tuner:
    """Trials may be drawn ahead of their results. The same secret and results give the same values."""

    def __init__(self, ranges: Sequence[Range], trials: int, secret: str, rate: float | None = None) -> None:
        """`rate` is Fishtest's r_end: what share of a nudge the last trial's values move for a won game."""
        self._ranges, self._trials, self._secret = ranges, trials, secret
        self._last_rate = rate or _RATE_SCALE / math.sqrt(max(trials, 100))
        self._path = [[each.clamp(each.start) for each in ranges]]

    @property
    def trials_done(self) -> int:
        return len(self._path) - 1

    @property
    def values(self) -> Numbers:
        recent = self._path[-max(1, round(_AVERAGED_SHARE * self.trials_done)) :]
        return {
            each.name: each.rounded(sum(visited) / len(recent))
            for each, visited in zip(self._ranges, zip(*recent, strict=True), strict=True)
        }

    def trial(self, number: int) -> Trial:
        """Trials count from 1."""
        rng = Random(derive(self._secret, f"nudges {number}"))
        signs = tuple(rng.choice((1, -1)) for _ in self._ranges)
        plus, minus = {}, {}
        for each, value, sign in zip(self._ranges, self._path[-1], signs, strict=True):
            nudge, chance = sign * each.last_nudge * self._widening(number), rng.random()
            plus[each.name] = each.rounded(value + nudge, chance)
            minus[each.name] = each.rounded(value - nudge, chance)
        return Trial(number, signs, plus, minus)

    def learn(self, trial: Trial, lead: float) -> None:
        """`lead` says how far `plus` was ahead, from -2 to 2."""
        delay = _STABILITY * self._trials
        haste = ((delay + self._trials) / (delay + trial.number)) ** _ALPHA
        move = lead * self._last_rate * haste / self._widening(trial.number)
        self._path.append(
            [
                each.clamp(value + move * sign * each.last_nudge)
                for each, value, sign in zip(self._ranges, self._path[-1], trial.signs, strict=True)
            ]
        )

    def _widening(self, number: int) -> float:
        return float((self._trials / number) ** _GAMMA)


def lead_in(mode: AnyMode, plus: int, results: Sequence[Result]) -> float:
    """Returns how far `plus` is ahead in a trial's matches, from -2 to 2."""
    lead = mode.lead(plus, results)
    if not any(lead.points):
        return _CLOSER_LOSS * ((lead.margin > 0) - (lead.margin < 0))
    return 4 * lead.difference / (len(results) * mode.entrants_per_match)
