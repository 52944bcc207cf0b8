"""Simulates ratings, comparisons and the ladder: `python -m benchmarks.ratings [PART...]`.

The parts are coverage, accuracy, comparisons and ladder. The published figures were measured with
OPENBLAS_NUM_THREADS=1.

Simulated duels come in pairs, and in three kinds. Independent games have no draws. Paired games have 20%
draws between equals, and in 40% of openings the luck stays with the colour. In repeated games both halves of
a pair end alike. In co-op, 60% of games take their luck from the deal. True ratings have a spread of 200.

Accuracy is the root mean square error of 40 bots, beside game-by-game Elo with K = 24. The simulated ladders
have 14 house bots, 185 points apart.
"""

import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import chain, count, product
from random import Random
from statistics import fmean, median

import numpy as np

from benchmarks import simulated_games as games
from benchmarks import simulated_ladder as ladders
from tournaments.formats import sprt
from tournaments.modes import AnyMode
from tournaments.modes.coop import USUAL_GAIN as COOP_GAIN
from tournaments.modes.coop import Coop
from tournaments.modes.duel import Duel
from tournaments.modes.rivalry import USUAL_GAIN as DUEL_GAIN
from tournaments.play.results import Result
from tournaments.ratings import ELO_PER_LOGIT, Estimate, fit

Schedule = Callable[[Random, Mapping[int, float]], Iterable[Result]]
DRAWS, BIASED = 0.2, 0.4
PAIRED = {"draws": DRAWS, "biased": BIASED}
ANCHOR = games.PARTNER


def coverage(schedule: Schedule, bots: int, trials: int, anchored: bool = False) -> float:
    """The share of intervals that hold the true rating."""
    rng = Random(1)
    held = []
    for _ in range(trials):
        truth = games.field(rng, bots)
        shift = 1500 - truth[ANCHOR] if anchored else 0
        ratings = fit(schedule(rng, truth), anchor=ANCHOR if anchored else None)
        free = [player for player in ratings if not (anchored and player == ANCHOR)]
        held += [ratings[bot].low <= truth[bot] + shift <= ratings[bot].high for bot in free]
    return fmean(held)


def errors_of_fit_and_elo(games_each: int, trials: int, **style: float) -> tuple[float, float]:
    """Root mean square errors, over 40 bots, of the fit and of game-by-game Elo at K = 24."""
    rng = Random(2)
    fit_misses, elo_misses = [], []
    for _ in range(trials):
        truth = games.field(rng, 40)
        results = list(games.duels(rng, truth, games_each, **style))
        elo = dict.fromkeys(truth, 1500.0)
        for game in results:
            change = 24 * (game.points - games.expected(elo[game.first] - elo[game.second]))
            elo[game.first] += change
            elo[game.second] -= change
        fit_misses += [(rating.rating - truth[player]) ** 2 for player, rating in fit(results).items()]
        elo_misses += [(elo[player] - truth[player]) ** 2 for player in truth]
    return math.sqrt(fmean(fit_misses)), math.sqrt(fmean(elo_misses))


def table_mix(trials: int) -> dict[int, tuple[float, float]]:
    """Mean error and coverage for equal bots that play nine deals in ten at one table size, by that size."""
    rng = Random(3)
    truth = {ANCHOR: 1500.0} | dict.fromkeys(games.DECKS, 1600.0)
    fits = []
    for _ in range(trials):
        results = []
        for deal in range(300):
            seats = 2 + deal % 3
            entrants = [bot for bot in games.DECKS if rng.random() < (0.9 if bot == seats else 0.05)]
            results += games.coop_deal(rng, truth, [ANCHOR, *entrants], seats)
        fits.append(fit(results, anchor=ANCHOR))
    return {
        bot: (
            fmean(ratings[bot].rating - truth[bot] for ratings in fits),
            fmean(ratings[bot].low <= truth[bot] <= ratings[bot].high for ratings in fits),
        )
        for bot in games.DECKS
    }


def fitted_span(trials: int) -> float:
    """The mean fitted distance between the ends of a chain of 9 bots that are truly 2,000 points apart."""
    rng = Random(4)
    spans = []
    for _ in range(trials):
        pairs = (games.duel_pair(rng, bot + 1, bot, 250, **PAIRED) for bot in range(8) for _ in range(100))
        ratings = fit(chain.from_iterable(pairs))
        spans.append(ratings[8].rating - ratings[0].rating)
    return fmean(spans)


def distance_from_choix(bots: int, games_each: int) -> float:
    """The largest difference in Elo. choix knows no draws, so it gets each game as two halves."""
    import choix

    rng = Random(5)
    results = list(games.duels(rng, games.field(rng, bots), games_each, **PAIRED))
    wins = []
    for game in results:
        halves = int(2 * game.points)
        wins += [(game.first, game.second)] * halves + [(game.second, game.first)] * (2 - halves)
    theirs = choix.ilsr_pairwise(bots, wins, tol=1e-12)
    ours = [rating.rating for rating in fit(results, prior_sd=1e6).values()]
    return float(np.abs(1500 + ELO_PER_LOGIT * (theirs - theirs.mean()) - ours).max())


def comparisons(sample: Callable[[Random], list[Result]], mode: AnyMode, trials: int) -> list[sprt.Verdict]:
    """Verdicts on player 1."""
    rng = Random(6)
    verdicts = []
    for _ in range(trials):
        samples = [sample(rng) for _ in range(200)]
        while not (verdict := sprt.compare(samples, 1, mode, sprt.cap_for(mode, None))).finished:
            samples += [sample(rng) for _ in range(200)]
        verdicts.append(verdict)
    return verdicts


def duel_sample(lead: float, **style: float) -> Callable[[Random], list[Result]]:
    return lambda rng: games.duel_pair(rng, 1, 2, lead, **style)


def coop_sample(gain: float) -> Callable[[Random], list[Result]]:
    """Deals on which player 1 wins a share of its games that is `gain` above player 2's."""

    def win_rate(rating: float) -> float:
        return fmean(games.expected(rating - deck) for deck in games.DECKS.values())

    rating = next(tenths / 10 for tenths in count(15000) if win_rate(tenths / 10) >= win_rate(1500) + gain)
    truth = {ANCHOR: 1500.0, 1: rating, 2: 1500.0}
    return lambda rng: games.coop_deal(rng, truth, [1, 2], rng.choice(list(games.DECKS)), with_partner=False)


def ladder_trials(ratings: Callable[[Random], list[float]], coop: bool, trials: int) -> dict[str, list]:
    """Each bot's estimate and true rating, after 80 games and when the ladder rests."""
    rng, found = Random(7), {"after 80 games": [], "at rest": []}
    for _ in range(trials):
        truth = ratings(rng)
        placed = ladders.on_anchors(rng, truth, coop)
        placed.place_all(until=80)
        for when, fitted in zip(
            found, (placed.fit(), ladders.on_anchors(rng, truth, coop).run_to_rest()), strict=True
        ):
            found[when] += [(fitted[bot], rating) for bot, rating in enumerate(truth)]
    return found


def share_held(found: list[tuple[Estimate, float]]) -> float:
    return fmean(estimate.low <= rating <= estimate.high for estimate, rating in found)


def spread_by(spread: float) -> Callable[[Random], list[float]]:
    """Thirty bots round the ruler's middle. Some may lie beyond its ends."""
    return lambda rng: [rng.gauss(fmean(ladders.ANCHORS.values()), spread) for _ in range(30)]


def at_the_ends(rng: Random) -> list[float]:
    ends = min(ladders.ANCHORS.values()), max(ladders.ANCHORS.values())
    return [end + rng.uniform(-200, 200) for end in ends for _ in range(10)]


def far_from_the_anchor(rng: Random, gap: float, coop: bool) -> ladders.Ladder:
    """A game with no ruler, and ten bots of which the weakest is `gap` above its anchor."""
    tables = {-2: 1700.0, -3: 2100.0, -4: 2500.0} if coop else {}
    truth = {bot: 1500 + gap + 60 * bot for bot in range(10)} | {-1: 1500.0} | tables
    return ladders.Ladder(rng, truth, {-1: 1500.0}, tuple(tables))


def _report_coverage() -> None:
    cases: list[tuple[str, Schedule, int, int]] = [
        ("40 bots, 80 games, independent", partial(games.duels, games_each=80), 40, 300),
        (
            "40 bots, 80 games, paired",
            partial(games.duels, games_each=80, draws=DRAWS, biased=BIASED),
            40,
            300,
        ),
        (
            "40 bots, 400 games, paired",
            partial(games.duels, games_each=400, draws=DRAWS, biased=BIASED),
            40,
            100,
        ),
        (
            "40 bots, 80 games, repeated",
            partial(games.duels, games_each=80, draws=DRAWS, repeated=1),
            40,
            300,
        ),
        (
            "8 bots, one round, paired",
            partial(games.round_robin, rounds=1, draws=DRAWS, biased=BIASED),
            8,
            600,
        ),
        (
            "8 bots, three rounds, paired",
            partial(games.round_robin, rounds=3, draws=DRAWS, biased=BIASED),
            8,
            600,
        ),
        (
            "2 bots, 50 pairs, paired",
            partial(games.round_robin, rounds=50, draws=DRAWS, biased=BIASED),
            2,
            1000,
        ),
        ("co-op, 10 bots, 12 deals", partial(games.coop_tournament, deals=12), 10, 600),
        ("co-op, 10 bots, 120 deals", partial(games.coop_tournament, deals=120), 10, 300),
    ]
    for name, schedule, bots, trials in cases:
        alone, anchored = (coverage(schedule, bots, trials, anchored) for anchored in (False, True))
        print(f"{name}, {trials} trials: coverage {alone:.1%}, with an anchor {anchored:.1%}")


def _report_accuracy() -> None:
    for games_each, trials in ((80, 300), (400, 100)):
        for name, style in (("independent", {}), ("paired", PAIRED)):
            ours, elo = errors_of_fit_and_elo(games_each, trials, **style)
            print(f"{games_each} games, {name}: error {ours:.1f}, Elo's {elo:.1f}, ratio {ours / elo:.3f}")
    for seats, (error, held) in table_mix(300).items():
        print(f"mostly at tables of {seats}: mean error {error:+.1f}, coverage {held:.1%}")
    print(f"a true span of 2000 is fitted as {fitted_span(200):.0f}")
    print(f"largest difference from choix: {distance_from_choix(40, 400):.5f} Elo")


def _report_comparisons() -> None:
    cases = [
        (f"duel, {name}, {lead:+} Elo", duel_sample(lead, **style), Duel())
        for name, style in (("independent", {}), ("paired", PAIRED))
        for lead in (0, DUEL_GAIN)
    ]
    cases += [(f"duel, paired, {lead:+} Elo", duel_sample(lead, **PAIRED), Duel()) for lead in (150, -150)]
    cases += [(f"co-op, {gain:+.0%}", coop_sample(gain), Coop()) for gain in (0, COOP_GAIN, 0.2)]
    for name, sample, mode in cases:
        verdicts = comparisons(sample, mode, trials=2000)
        answers = Counter(verdict.answer for verdict in verdicts)
        shares = ", ".join(
            f"{answer} {times / len(verdicts):.1%}" for answer, times in sorted(answers.items())
        )
        print(f"{name}: {shares}; median {median(verdict.samples for verdict in verdicts):.0f} samples")


def _report_ladder() -> None:
    fields = {"a spread of 200": spread_by(200), "a spread of 800": spread_by(800), "the ends": at_the_ends}
    for coop, (name, ratings) in product((False, True), fields.items()):
        for when, found in ladder_trials(ratings, coop, trials=40).items():
            reaches = sorted(estimate.reach for estimate, _ in found)
            print(
                f"{'co-op' if coop else 'duel'}, {name}, {when}: "
                f"{share_held(found):.1%} of {len(found)} held; median ±{median(reaches):.0f} "
                f"after {median(estimate.games for estimate, _ in found)} games; "
                f"19 in 20 within ±{reaches[len(reaches) * 19 // 20]:.0f}"
            )
    for coop, gap in product((False, True), (400, 700)):
        rng = Random(9)
        ladder = [far_from_the_anchor(rng, gap, coop) for _ in range(20)]
        found = [
            (fitted[bot], one.truth[bot])
            for one in ladder
            for fitted in [one.run_to_rest()]
            for bot in range(10)
        ]
        print(
            f"{'co-op' if coop else 'duel'}, no ruler, {gap} above the anchor: {share_held(found):.1%} held; "
            f"median ±{median(estimate.reach for estimate, _ in found):.0f} "
            f"after {median(len(one.results) for one in ladder)} games in all"
        )


def main() -> None:
    parts = {
        "coverage": _report_coverage,
        "accuracy": _report_accuracy,
        "comparisons": _report_comparisons,
        "ladder": _report_ladder,
    }
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part called {min(unknown)!r}. Choose from {', '.join(parts)}.")
    for name, report in parts.items():
        if name in (sys.argv[1:] or parts):
            report()


if __name__ == "__main__":
    main()
