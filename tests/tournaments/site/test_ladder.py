import pytest

from bots.site.models import Bot, Version
from tests.sources import bot_source
from tournaments.ratings import matchmaking
from tournaments.site.jobs.scheduler import Scheduler
from tournaments.site.ladder import fitting, leaderboard, places
from tournaments.site.models import Job, Match, Rating


@pytest.fixture(autouse=True)
def quick_ladder(world, monkeypatch, settings):
    """Only the cheap house bots, and few games."""
    Bot.objects.exclude(name__in=["random", "greedy", "planner"]).update(has_ladder_place=False)
    settings.ARENA_LADDER = True
    monkeypatch.setattr(fitting, "REST_FACTOR", 0)
    monkeypatch.setattr(fitting, "_LEAST_REST_SECONDS", -1)
    monkeypatch.setattr(matchmaking, "PLACEMENT_GAMES", 10)
    monkeypatch.setattr(matchmaking, "MAX_GAMES", 24)


def run_until_rest(world, game="run"):
    """The real scheduler queues every fit and every match. The other game's bots sit out."""
    Bot.objects.exclude(game=game).update(has_ladder_place=False)
    scheduler = Scheduler(wake=str)
    scheduler._rng.seed(0)
    for _ in range(100):
        scheduler.tick()
        if not Job.objects.exists():
            return
        world.worker.drain()
    raise AssertionError("The ladder never rests.")


def listed(game="run"):
    return {str(row.version): row.is_provisional for row in leaderboard.leaderboard(game)}


@pytest.mark.parametrize(("game", "anchor"), [("run", "house:greedy"), ("multistacks", "house:planner")])
def test_a_new_version_is_placed_and_then_the_workers_rest(world, game, anchor):
    version = world.upload("ada", "bot", bot_source(game=game))
    world.refit()
    assert listed(game)["ada/bot v1"] is True

    run_until_rest(world, game)

    assert not any(listed(game).values())
    assert {str(row.version): row.rating for row in leaderboard.leaderboard(game)}[anchor] == 1500
    assert version.rating_points.count() > 1
    assert not Match.objects.filter(created_at__lt=version.created_at).exists()


def test_an_old_version_brings_back_its_record_but_is_provisional_and_ranks_last(world):
    old = world.upload("ada", "bot")
    run_until_rest(world)
    games = Rating.objects.get(version=old).games
    world.upload("ada", "bot")
    world.refit()
    assert "ada/bot v1" not in listed()

    places.activate(old)
    world.refit()
    assert list(listed().items())[-1] == ("ada/bot v1", True)
    assert Rating.objects.get(version=old).games == games

    run_until_rest(world)
    assert listed()["ada/bot v1"] is False
    assert Rating.objects.get(version=old).games >= games + 10


def test_with_the_ladder_off_a_bot_with_no_games_ranks_below_one_that_has_lost_them_all(world, settings):
    settings.ARENA_LADDER = False
    world.upload("ada", "bot")
    world.finish(world.tournament("house:random", "house:greedy"))

    assert list(listed()) == ["house:greedy", "house:random", "ada/bot v1"]


def test_placements_are_limited_per_day(world, settings):
    settings.ARENA_PLACEMENTS_PER_DAY = 1
    world.upload("ada", "bot")
    run_until_rest(world)
    second = world.upload("ada", "bot")

    run_until_rest(world)

    assert Rating.objects.get(version=second).games == 0
    assert "1 in 24 hours" in places.standing_of(second.bot)


def test_a_bot_that_keeps_faulting_is_benched_until_it_is_mended(world):
    broken = world.upload("ada", "bot", bot_source("1 / 0"))
    Version.objects.filter(pk=broken.pk).update(status="ready")  # As if its check had been lucky.
    Bot.objects.filter(pk=broken.bot_id).update(game="run")
    places.activate(Version.objects.get(pk=broken.pk))

    run_until_rest(world)

    assert "ada/bot v1" not in listed()
    assert places.standing_of(Bot.objects.get(pk=broken.bot_id)).startswith("Benched: it faulted")
    assert places.standing_of(world.upload("ada", "bot").bot) == ""
