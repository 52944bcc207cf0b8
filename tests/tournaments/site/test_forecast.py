from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from bots.errors import UserError
from engines.registry import find_game
from tests.played import in_hours
from tournaments.formats.round_robin import RoundRobin
from tournaments.site.contests import setup
from tournaments.site.contests.forecast import forecast
from tournaments.site.models import ResultCount, Worker

HOUR = 3600
RUN = find_game("run")


def open_round_robin(**settings):
    deadline = in_hours(24)
    return setup.Settings(**{"name": "Cup", "format": RoundRobin(game=RUN), "deadline": deadline} | settings)


@pytest.mark.real_games
def test_quick_house_bots_say_nothing_of_the_entries_to_come(world):
    played = world.finish(world.tournament("house:random", "house:greedy", rounds=3))
    again, found = forecast(setup.settings_for_clone(played)), forecast(open_round_robin(), expected=49)

    assert (again.cost.games, again.guessed, again.swiss) == (played.games_done, 0, None)
    assert again.cost.seconds == again.cost.longest_seconds < 60
    assert (found.cost.games, found.guessed, found.workers) == (2352, 49, 1)
    assert found.cost.seconds == pytest.approx(6 * HOUR, rel=0.1)
    assert found.cost.longest_seconds == pytest.approx(12 * HOUR, rel=0.1)
    assert (found.swiss.format.rounds, found.swiss.cost.games) == (12, 588)


@pytest.mark.real_games
def test_it_goes_by_each_bot_and_by_the_clock_and_by_the_workers_that_could_play(world):
    quick, slow = world.upload("ada", "Quick"), world.upload("bob", "Slow")
    assert 0 < quick.check_seconds < 1
    quick.check_seconds = 0.1
    ResultCount.objects.create(version=slow, result="win", games=10, cpu_seconds=80)
    settings = setup.Settings(name="Cup", format=RoundRobin(game=RUN, rounds=50), entrants=[quick, slow])

    assert forecast(settings).cost.seconds == pytest.approx(100 * (0.1 + 8), rel=0.02)
    assert forecast(replace(settings, clock="10+0.1")).cost.seconds == pytest.approx(
        100 * (0.1 + 16), rel=0.02
    )

    alive = Worker.objects.values().get()
    long_ago = timezone.now() - timedelta(hours=1)
    for name, more in {
        "a": {},
        "b": {"seen_at": long_ago},
        "c": {"plays_uploads": False},
        "d": {"kinds": "check"},
    }.items():
        Worker.objects.create(**alive | {"name": name} | more)
    assert forecast(settings).cost.seconds == pytest.approx(50 * (0.1 + 8), rel=0.02)
    Worker.objects.all().delete()
    assert forecast(settings).workers == 0


def test_two_hours_become_the_most_rounds_that_fit(world):
    swiss = forecast(open_round_robin(), expected=49, hours=2).swiss

    def cost(rounds):
        return replace(swiss, format=replace(swiss.format, rounds=rounds)).cost

    likely, sure = swiss.fit.likely_rounds, swiss.fit.sure_rounds
    assert cost(likely).seconds <= 0.8 * 2 * HOUR < cost(likely + 1).seconds
    assert cost(sure).longest_seconds <= 2 * HOUR < cost(sure + 1).longest_seconds
    assert 0 < sure <= swiss.format.rounds <= likely


@pytest.mark.parametrize(
    ("settings", "expected", "cause"),
    [
        ({"deadline": timezone.now()}, 5, "already passed"),
        ({"deadline": None}, 5, "at least 2 bots"),
        ({}, 501, "at most 500"),
        ({"format": RoundRobin(game=RUN, rounds=5)}, 500, "the limit is"),
    ],
)
def test_terms_that_would_be_refused_get_no_figures(world, settings, expected, cause):
    with pytest.raises(UserError, match=cause):
        forecast(open_round_robin(**settings), expected)
