from random import Random
from statistics import fmean

import pytest

from tournaments.modes.coop import Coop
from tournaments.modes.duel import Duel
from tournaments.play.results import Result
from tournaments.tuning import Range, Tuner, lead_in


def tuned(ranges, elo_of, trials=500):
    """By games between simulated players."""
    tuner, rng = Tuner(ranges, trials, "secret"), Random(0)
    for number in range(1, trials + 1):
        trial = tuner.trial(number)
        assert all(
            each.low <= side[each.name] <= each.high for each in ranges for side in (trial.plus, trial.minus)
        )
        chance = 1 / (1 + 10 ** ((elo_of(**trial.minus) - elo_of(**trial.plus)) / 400))
        tuner.learn(trial, sum(1 if rng.random() < chance else -1 for _ in range(2)))
    return tuner.values


def test_it_climbs_to_the_best_values_whatever_their_scales():
    ranges = [
        Range("tiny", 0, 0.001, 0.0001),
        Range("huge", -5000, 5000, 4000),
        Range("depth", 1, 6, 1, True),
    ]

    def elo_of(tiny, huge, depth):
        return -800 * ((tiny * 1000 - 0.7) ** 2 + (huge / 10_000 + 0.1) ** 2) - 50 * (depth - 4) ** 2

    assert tuned(ranges, elo_of) == {
        "tiny": pytest.approx(0.0007, abs=0.0001),
        "huge": pytest.approx(-1000, abs=1000),
        "depth": 4,
    }


def test_a_whole_number_with_two_values_can_change():
    assert tuned([Range("switch", 0, 1, 0, True)], lambda switch: 150 * switch, trials=200) == {"switch": 1}


def test_whole_numbers_are_nudged_evenly_to_both_sides():
    trials = map(Tuner([Range("n", 0, 10, 5, True)], 100, "secret").trial, range(1, 101))

    assert fmean(trial.plus["n"] + trial.minus["n"] for trial in trials) == pytest.approx(10, abs=0.3)


@pytest.mark.parametrize(
    ("is_coop", "first", "second", "lead"),
    [
        (False, (1, 3), (0, -1), 2),
        (False, (0.5, 0), (1, 2), -1),
        (False, (0, -1), (0, -7), 0),
        (True, (1, 0), (0, 4), 2),
        (True, (1, 0), (1, 0), 0),
        (True, (0, 9), (0, 4), -0.5),
    ],
)
def test_a_trial_is_led_by_wins_and_between_lost_deals_by_what_is_left(is_coop, first, second, lead):
    pairs = [(0, 0), (1, 1)] if is_coop else [(0, 1), (1, 0)]
    played = zip(pairs, (first, second), strict=True)
    results = [Result(*pair, points, 0, margin=margin) for pair, (points, margin) in played]

    assert lead_in(Coop() if is_coop else Duel(), 0, results) == lead
