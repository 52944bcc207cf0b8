"""Seeded simulations of ratings, comparisons and the ladder: `python -m benchmarks.ratings [PART...]`."""

import math
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, count
from random import Random
from statistics import fmean, median

import numpy as np

from benchmarks import simulated_games as games
from tournaments.formats import sprt
from tournaments.play.results import Result
from tournaments.ratings import ELO_PER_LOGIT, Estimate, fit, matchmaking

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
        if anchored:
            del ratings[ANCHOR]
        held += [rating.low <= truth[player] + shift <= rating.high for player, rating in ratings.items()]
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


def comparisons(sample: Callable[[Random], list[Result]], coop: bool, trials: int) -> list[sprt.Verdict]:
    """Verdicts on player 1."""
    rng = Random(6)
    verdicts = []
    for _ in range(trials):
        samples = [sample(rng) for _ in range(200)]
        while not (verdict := sprt.compare(samples, 1, coop)).finished:
            samples += [sample(rng) for _ in range(200)]
        verdicts.append(verdict)
    return verdicts


def duel_sample(lead: float, **style: float) -> Callable[[Random], list[Result]]:
    return lambda rng: games.duel_pair(rng, 1, 2, lead, **style)


def coop_sample(gain: float) -> Callable[[Random], list[Result]]:
    """Deals on which player 1 wins a share of its games that is `gain` above player 2's."""

    def win_rate(rating: float) -> float:
        return fmean(
            games.expected(1500 + (rating - 1500) * share - deck)
            for seats, deck in games.DECKS.items()
            for share in (1, 1 / seats)
        )

    rating = next(tenths / 10 for tenths in count(15000) if win_rate(tenths / 10) >= win_rate(1500) + gain)
    truth = {ANCHOR: 1500.0, 1: rating, 2: 1500.0}
    return lambda rng: games.coop_deal(rng, truth, [1, 2], rng.choice(list(games.DECKS)))


def run_ladder(truth: Mapping[int, float], house: int, coop: bool) -> dict[int, Estimate]:
    """Place the bots one by one, then play spare games until none is asked for. The lowest ids are house."""
    rng = Random(7)
    results: list[Result] = []

    def standing(size: int) -> list[matchmaking.Contender]:
        return [
            matchmaking.Contender(
                player=bot,
                author=-1 if bot < house else bot // 2,
                is_house=bot < house,
                rating=rated.rating,
                low=rated.low,
                high=rated.high,
                games=rated.games,
                fresh_games=rated.games,
                pending=0,
            )
            for bot, rated in fit(results, range(size), ANCHOR).items()
        ]

    def play(one: int, other: int) -> None:
        if coop:
            results.extend(games.coop_deal(rng, truth, [one], rng.choice(list(games.DECKS))))
        else:
            results.extend(games.duel_pair(rng, one, other, truth[one] - truth[other], **PAIRED))

    for bot in range(house, len(truth)):
        while matchmaking.is_provisional((field := standing(bot + 1))[bot].fresh_games):
            for opponent in matchmaking.placement(field[bot], field, rng, coop):
                play(bot, opponent)
    while pairings := matchmaking.spare_pairings(standing(len(truth)), 50, rng, coop, ANCHOR):
        for pairing in pairings:
            play(*pairing)
    return fit(results, anchor=ANCHOR)


def _report_speed() -> None:
    rng = Random(8)
    truth = games.field(rng, 1000)
    stored = np.fromiter(
        (game[:4] for game in games.duels(rng, truth, 2000, **PAIRED)), dtype="i8,i8,f8,i8", count=1_000_000
    )

    defaults = tuple(Result._field_defaults.values())

    def rows() -> Iterator[Result]:
        for block in np.array_split(stored, 500):
            yield from (row + defaults for row in block.tolist())

    start = time.process_time()
    total = sum(1 for _ in rows())
    making = time.process_time() - start
    start = time.process_time()
    fit(rows(), anchor=ANCHOR)
    seconds = time.process_time() - start
    peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"1,000 versions, {total:,} games: {seconds:.2f} CPU s, of which {making:.2f} s makes the rows")
    print(f"peak memory of the whole process: {peak_mib:.0f} MiB")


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
        (f"duel, {name}, {lead:+} Elo", duel_sample(lead, **style), False)
        for name, style in (("independent", {}), ("paired", PAIRED))
        for lead in (0, sprt.DUEL_GAIN)
    ]
    cases += [(f"duel, paired, {lead:+} Elo", duel_sample(lead, **PAIRED), False) for lead in (150, -150)]
    cases += [(f"co-op, {gain:+.0%}", coop_sample(gain), True) for gain in (0, sprt.COOP_GAIN, 0.2)]
    for name, sample, coop in cases:
        verdicts = comparisons(sample, coop, trials=2000)
        answers = Counter(verdict.answer for verdict in verdicts)
        shares = ", ".join(
            f"{answer} {times / len(verdicts):.1%}" for answer, times in sorted(answers.items())
        )
        print(f"{name}: {shares}; median {median(verdict.samples for verdict in verdicts):.0f} samples")


def _report_ladder() -> None:
    truth = {ANCHOR: 1500.0, 1: 1000.0, 2: 1800.0}
    truth |= {bot + 3: rating for bot, rating in games.field(Random(9), 30).items()}
    for name, coop in (("duel", False), ("co-op", True)):
        ratings = run_ladder(truth, house=3, coop=coop)
        played = [rating.games for rating in ratings.values()]
        error = math.sqrt(fmean((ratings[bot].rating - truth[bot]) ** 2 for bot in truth))
        print(f"{name} ladder rests at a median of {median(played)} games a bot; error {error:.0f} Elo")


def main() -> None:
    # Speed comes first, while the peak of memory is still its own.
    parts = {
        "speed": _report_speed,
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
