"""The statistics behind "is my new version better?"

It is a generalised sequential probability ratio test. Each deal gives one score from 0 to 1,
which averages a half between equals; for a pair of duels it has five values (the pentanomial model).
Nothing is assumed about its distribution: each hypothesis takes the likeliest one that has its mean.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from tournaments.modes import AnyMode
from tournaments.play.results import Result
from tournaments.ratings import Z_95

DEFAULT_CAP = 600

# Wald's bound for error rates of 4%. The likelihoods are estimated, and this keeps the true rates under 5%.
_BOUND = math.log(0.96 / 0.04)
_INTERVAL_FALL = Z_95**2 / 2
# A perfect score puts no limit on the difference, so the difference is cut off here.
_MAX_ELO = 4000.0
_BISECTIONS = 24
_EVEN = 0.5
# The test stops when the evidence reaches a bound, which luck in that direction helps it to do.
_BIAS = {"better": "be too high", "worse": "be too low", "not_better": "be too low"}


@dataclass(frozen=True, slots=True)
class Verdict:
    finished: bool
    # The answer is "better", "worse", "not_better" (any gain is less than the one sought) or "undecided".
    answer: str
    samples: int
    llr: float
    lower: float
    upper: float
    progress: float
    elo: float
    low: float
    high: float
    # The sentence is the answer alone, and the details are the statistics behind it.
    sentence: str
    details: str = ""

    @property
    def in_full(self) -> str:
        """Words the verdict for a terminal."""
        return f"{self.sentence}\nDetails: {self.details}"

    @property
    def difference(self) -> str:
        return "too large to measure" if abs(self.elo) >= _MAX_ELO else f"{round(self.elo):+} Elo"

    @property
    def interval(self) -> str:
        """Words the 95% interval. An end at the cut-off is no real limit, so it is not shown."""
        has_low, has_high = abs(self.low) < _MAX_ELO, abs(self.high) < _MAX_ELO
        if has_low and has_high:
            return f"{round(self.low):+} to {round(self.high):+}"
        if has_low or has_high:
            return f"{round(self.low):+} or more" if has_low else f"{round(self.high):+} or less"
        return "unlimited" if self.low < self.high else "beyond the scale"


def compare(
    samples: Sequence[Sequence[Result]],
    new: int,
    mode: AnyMode,
    cap: int = DEFAULT_CAP,
    gain_elo: float | None = None,
) -> Verdict:
    """Judges the player `new` by the samples so far. A sample is all the matches of one deal.

    Samples after the deciding one are not looked at, so it does not matter how many more have finished.
    """
    gain = mode.score_gain(gain_elo)
    scores: Counter[float] = Counter()
    llr = llr_of_worse = 0.0
    for sample in samples[:cap]:
        lead = mode.lead(new, sample)
        scores[_EVEN + lead.difference / (len(sample) * mode.entrants_per_match)] += 1
        llr = _log_likelihood_ratio(scores, gain)
        if llr >= _BOUND:
            break
        if llr <= -_BOUND:
            # "Worse" needs as much evidence as "better" does. If that is near, the test goes on.
            llr_of_worse = _log_likelihood_ratio(scores, -gain)
            if not _BOUND / 2 < llr_of_worse < _BOUND:
                break

    used = scores.total()
    if llr >= _BOUND:
        answer = "better"
    elif llr <= -_BOUND and llr_of_worse >= _BOUND:
        answer = "worse"
    elif llr <= -_BOUND and (llr_of_worse <= _BOUND / 2 or used >= cap):
        answer = "not_better"
    else:
        answer = "undecided"

    finished = answer != "undecided" or used >= cap
    elo, low, high = _difference(scores, samples[:used], mode)
    verdict = Verdict(
        finished=finished,
        answer=answer,
        samples=used,
        llr=llr,
        lower=-_BOUND,
        upper=_BOUND,
        progress=1.0 if finished else min(0.99, max(abs(llr) / _BOUND, used / cap)),
        elo=elo,
        low=low,
        high=high,
        sentence="",
    )
    return named(verdict, "The first bot", "the second bot", mode, gain_elo)


def named(verdict: Verdict, new: str, old: str, mode: AnyMode, gain_elo: float | None) -> Verdict:
    """Puts these names in the verdict's sentence. A stored verdict has none, since bots can be renamed."""
    return replace(verdict, sentence=_headline(verdict, new, old), details=_details(verdict, mode, gain_elo))


def cap_for(mode: AnyMode, gain_elo: float | None) -> int:
    """Returns a limit that the test seldom reaches. Half the gain takes four times the samples."""
    ratio = mode.score_gain(None) / mode.score_gain(gain_elo)
    # A deal tells twice as much where both bots are in both of its matches.
    return round(DEFAULT_CAP * 2 / mode.entrants_per_match * max(1, ratio**2))


def _log_likelihood_ratio(scores: Mapping[float, int], gain: float) -> float:
    """Returns the evidence that the mean score is `gain` above even, rather than even."""
    return _misfit(scores, _EVEN) - _misfit(scores, _EVEN + gain)


def _misfit(scores: Mapping[float, int], mean: float) -> float:
    """Returns the log-likelihood that is lost by the best distribution on [0, 1] with this mean.

    By Lagrange duality that is the maximum over t of sum(log(1 + t * (score - mean))), where t keeps the
    bracket positive for scores of 0 and 1, seen or not. So a run of equal scores is finite evidence.
    """
    gaps = [(score - mean, count) for score, count in scores.items() if score != mean]
    if not gaps:
        return 0.0
    lowest, highest, tilt = -1 / (1 - mean), 1 / mean, 0.0
    while highest - lowest > 1e-9 * (1 + abs(tilt)):
        slope = bend = 0.0
        for gap, count in gaps:
            term = gap / (1 + tilt * gap)
            slope += count * term
            bend += count * term * term
        if slope * slope <= 1e-12 * bend:
            break
        lowest, highest = (tilt, highest) if slope > 0 else (lowest, tilt)
        newton = tilt + slope / bend
        tilt = newton if lowest < newton < highest else (lowest + highest) / 2
    return sum(count * math.log1p(tilt * gap) for gap, count in gaps)


def _difference(
    scores: Counter[float], samples: Sequence[Sequence[Result]], mode: AnyMode
) -> tuple[float, float, float]:
    if not samples:
        return 0.0, -_MAX_ELO, _MAX_ELO
    results = [result for sample in samples for result in sample]
    mean = fmean(scores.elements())
    expected_score = mode.score_curve(results)

    def elo_of(score: float) -> float:
        if score in (0, _EVEN, 1):
            return 2 * (score - _EVEN) * _MAX_ELO
        return round(_last(lambda elo: expected_score(elo) <= score, -_MAX_ELO, _MAX_ELO), 1)

    low, high = (_last(lambda score: _misfit(scores, score) < _INTERVAL_FALL, mean, end) for end in (0, 1))
    # One imagined draw keeps the estimate of a perfect score finite.
    estimate = (mean * len(results) + _EVEN) / (len(results) + 1)
    return elo_of(estimate), elo_of(low), elo_of(high)


def _last(holds: Callable[[float], bool], start: float, end: float) -> float:
    """Finds by bisection the last value from `start` towards `end` for which `holds` is true."""
    if start == end:
        return end
    for _ in range(_BISECTIONS):
        middle = (start + end) / 2
        start, end = (middle, end) if holds(middle) else (start, middle)
    return start


def _headline(verdict: Verdict, new: str, old: str) -> str:
    if verdict.answer == "not_better":
        return f"{new} is not clearly better than {old}."
    if verdict.answer != "undecided":
        return f"{new} is {verdict.answer} than {old}."
    if not verdict.finished:
        return "It is too early to say which bot is better."
    if verdict.low <= 0 <= verdict.high:
        return f"{new} and {old} are too close to tell which is better."
    seeming = "better" if verdict.low > 0 else "worse"
    return f"{new} seems {seeming} than {old}, but the comparison ran out of games before it was sure."


def _details(verdict: Verdict, mode: AnyMode, gain_elo: float | None) -> str:
    if not verdict.samples:
        return "No games have finished."
    played = f"{verdict.samples:,} {mode.words['pair' if verdict.samples == 1 else 'pairs']}"
    sentences = [
        f"After {played}, the difference in rating is {verdict.difference}.",
        f"Its likely range (a 95% interval) is {verdict.interval}.",
    ]
    if bias := _BIAS.get(verdict.answer):
        sentences.append(f"The comparison stopped as soon as it had an answer, so this figure may {bias}.")
    if verdict.answer == "not_better":
        sentences.append(f"Any real gain is very likely smaller than {mode.gain_text(gain_elo)}.")
    return " ".join(sentences)
