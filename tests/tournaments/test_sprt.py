import json
from dataclasses import asdict
from random import Random
from statistics import fmean, median

import numpy as np
import pytest

from benchmarks import ratings as simulate
from tournaments.formats.sprt import DEFAULT_CAP, compare
from tournaments.modes import coop, duel, rivalry
from tournaments.play.results import Lineup, Result

DUEL, COOP = duel.Duel(), coop.Coop()
NEW, OLD = 1, 2


def pair(as_first, as_second):
    return [Result(NEW, OLD, as_first, 0), Result(OLD, NEW, 1 - as_second, 0)]


def deal(new_points, old_points):
    return [
        Result(player, mate, points, 0, lineup)
        for player, points in ((NEW, new_points), (OLD, old_points))
        for mate, lineup in ((player, Lineup.SELF), (0, Lineup.PARTNER))
    ]


@pytest.mark.parametrize(
    ("sample", "mode", "answer", "sign"),
    [
        (pair(1, 1), DUEL, "better", 1),
        (pair(0, 0), DUEL, "worse", -1),
        (pair(1, 0), DUEL, "not_better", 0),
        (pair(0.5, 0.5), DUEL, "not_better", 0),
        (deal(1, 0), COOP, "better", 1),
        (deal(0, 1), COOP, "worse", -1),
        (deal(1, 1), COOP, "not_better", 0),
        (deal(0, 0), COOP, "not_better", 0),
    ],
)
def test_the_same_outcome_every_time_stops_early(sample, mode, answer, sign):
    verdict = compare([sample] * 100, NEW, mode, DEFAULT_CAP)
    assert (verdict.finished, verdict.answer, verdict.progress) == (True, answer, 1)
    assert 10 < verdict.samples < 50
    assert verdict.low < verdict.elo < verdict.high
    assert np.sign(verdict.elo) == sign
    assert (verdict.low < 0 < verdict.high) == (sign == 0)
    assert json.loads(json.dumps(asdict(verdict), allow_nan=False)) == asdict(verdict)


def test_samples_after_the_deciding_one_change_nothing():
    samples = [pair(1, 1)] * 40 + [pair(0, 0)] * 200
    verdict = compare(samples, NEW, DUEL, DEFAULT_CAP)
    assert compare(samples[: verdict.samples], NEW, DUEL, DEFAULT_CAP) == verdict
    before = compare(samples[: verdict.samples - 1], NEW, DUEL, DEFAULT_CAP)
    assert not before.finished
    assert 0.9 < before.progress < 1


def test_no_samples_give_no_answer():
    verdict = compare([], NEW, DUEL, DEFAULT_CAP)
    assert (verdict.finished, verdict.answer, verdict.progress) == (False, "undecided", 0)


def test_the_cap_ends_it_undecided_and_the_details_give_the_interval():
    verdict = compare([pair(1, 1), pair(0, 0)] * 20, NEW, DUEL, cap=10)
    assert (verdict.finished, verdict.answer, verdict.samples) == (True, "undecided", 10)
    assert "too close" in verdict.sentence
    assert all(fact in verdict.details for fact in ("+0 Elo", "-222", "+222", "10 pairs"))


@pytest.mark.parametrize(
    ("points", "cap", "warning"),
    [(1, 99, "too high"), (0, 99, "too low"), (0.5, 99, "too low"), (1, 3, "")],
)
def test_a_test_that_stopped_early_says_which_way_its_figure_errs(points, cap, warning):
    details = compare([pair(points, points)] * 99, NEW, DUEL, cap).details
    assert (warning in details, "stopped as soon" in details) == (True, bool(warning))


@pytest.mark.parametrize(
    ("sample", "mode", "gain"),
    [(pair(1, 0), DUEL, "50 Elo"), (deal(1, 1), COOP, "8 extra wins in 100 games")],
)
def test_the_answer_comes_first_and_holds_no_statistics(sample, mode, gain):
    answer, details = compare([sample] * 100, NEW, mode).in_full.splitlines()
    assert answer == "The first bot is not clearly better than the second bot."
    assert details.startswith("Details: After ")
    assert details.endswith(f"smaller than {gain}.")


def test_the_likelihood_ratio_is_that_of_a_coin_when_there_are_two_outcomes():
    chance = 1 / (1 + 10 ** (-rivalry.USUAL_GAIN / 400))
    verdict = compare([pair(1, 1)] * 7 + [pair(0, 0)] * 3, NEW, DUEL, DEFAULT_CAP)
    assert verdict.llr == pytest.approx(7 * np.log(2 * chance) + 3 * np.log(2 * (1 - chance)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sample", "mode", "wrong"),
    [
        (simulate.duel_sample(0, **simulate.PAIRED), DUEL, {"better"}),
        (simulate.duel_sample(rivalry.USUAL_GAIN, **simulate.PAIRED), DUEL, {"not_better", "worse"}),
        (simulate.coop_sample(0), COOP, {"better"}),
        (simulate.coop_sample(coop.USUAL_GAIN), COOP, {"not_better", "worse"}),
    ],
)
def test_wrong_answers_are_at_most_one_in_twenty(sample, mode, wrong):
    # The true rates are near 4%, which fewer trials cannot tell from the limit.
    verdicts = simulate.comparisons(sample, mode, trials=1000)
    assert fmean(verdict.answer in wrong for verdict in verdicts) <= 0.05


def test_a_clear_improvement_is_known_in_tens_of_pairs():
    verdicts = simulate.comparisons(simulate.duel_sample(150, **simulate.PAIRED), DUEL, trials=50)
    assert {verdict.answer for verdict in verdicts} == {"better"}
    assert median(verdict.samples for verdict in verdicts) < 50


def test_the_coop_difference_is_on_the_scale_of_the_ratings():
    rng = Random(0)
    truth = {0: 1500, NEW: 1650, OLD: 1500}
    runs = [
        [simulate.games.coop_deal(rng, truth, [NEW, OLD], 2 + n % 3, with_partner=False) for n in range(30)]
        for _ in range(100)
    ]
    assert median(compare(run, NEW, COOP, 30).elo for run in runs) == pytest.approx(150, abs=25)
