import pytest
from django.utils import timezone

from bots.limits import Clock, Limits
from bots.site.models import Bot, Version
from engines.protocol import Table
from engines.registry import find_game
from tests.played import in_hours
from tests.sources import bot_source
from tournaments.play.fixtures import Dealer
from tournaments.ratings import matchmaking
from tournaments.ratings.results_csv import read_results
from tournaments.site.games.matches import schedule
from tournaments.site.install import install_games
from tournaments.site.ladder import fitting, leaderboard, membership
from tournaments.site.models import Job, Match, Rating, SiteGame
from tournaments.site.workers.scheduler import Scheduler


@pytest.fixture(autouse=True)
def quick_ladder(world, monkeypatch, settings):
    """Only the cheap house bots, and few games."""
    Bot.objects.exclude(name__in=["random", "greedy", "planner"]).update(has_ladder_place=False)
    Bot.objects.filter(game="run", name__gt="mark04", name__startswith="mark").update(is_retired=True)
    settings.ARENA_LADDER = True
    monkeypatch.setattr(fitting, "REST_FACTOR", 0)
    monkeypatch.setattr(fitting, "_LEAST_REST_SECONDS", -1)
    monkeypatch.setattr(matchmaking, "PLACEMENT_GAMES", 10)
    for limit in ("MAX_GAMES", "MAX_LINK_GAMES", "BELOW_SCALE_GAMES"):
        monkeypatch.setattr(matchmaking, limit, 24)


def run_until_rest(world):
    """The real scheduler queues every fit and every match."""
    scheduler = Scheduler(wake=str)
    for _ in range(100):
        world.worker.beat()  # No thread does it here, and no fit is queued for a worker that seems dead.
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

    run_until_rest(world)

    assert not any(listed(game).values())
    assert {str(row.version): row.rating for row in leaderboard.leaderboard(game)}[anchor] == 1500
    points = version.rating_points.count()
    world.refit()
    assert version.rating_points.count() == points > 1
    assert not Match.objects.filter(created_at__lt=version.created_at).exists()


def test_an_old_version_brings_back_its_record_but_is_provisional_and_ranks_last(world):
    old = world.upload("ada", "bot")
    run_until_rest(world)
    games = Rating.objects.get(version=old).games
    world.upload("ada", "bot")
    world.refit()
    assert "ada/bot v1" not in listed()

    membership.activate(old, world.user("ada"), timezone.now())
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
    assert "1 new version for each author in 24 hours" in membership.standing_of(second.bot)


def test_a_bot_that_keeps_faulting_is_benched_until_it_is_mended(world):
    broken = world.upload("ada", "bot", bot_source("1 / 0"))
    Version.objects.filter(pk=broken.pk).update(status="ready")  # As if its check had been lucky.
    Bot.objects.filter(pk=broken.bot_id).update(game="run")
    membership.activate(Version.objects.get(pk=broken.pk), world.user("ada"), timezone.now())

    run_until_rest(world)

    assert "ada/bot v1" not in listed()
    assert "paused, because it had an error" in membership.standing_of(Bot.objects.get(pk=broken.bot_id))
    assert membership.standing_of(world.upload("ada", "bot").bot) == ""


def test_a_site_with_no_uploads_plays_nothing_and_lists_the_named_house_bots_as_pinned(world):
    run_until_rest(world)

    assert not Match.objects.exists()
    assert listed() == {"house:greedy": False, "house:random": False}
    assert all(row.is_anchor for row in Rating.objects.all())


def test_a_coop_bot_is_ranked_by_self_play_and_rated_again_with_strangers(world):
    version = world.upload("ada", "bot", bot_source(game="multistacks"))

    run_until_rest(world)

    played = Match.objects.seating([version]).filter(unrated_because="")
    assert {match.lineup for match in played} == {"self", "stranger"}
    assert len({str(match.cast[1]) for match in played.filter(lineup="stranger")}) > 1
    row = leaderboard.leaderboard("multistacks").get(version=version)
    assert row.games == played.filter(lineup="self").count()
    assert row.with_strangers.games == played.filter(lineup="stranger").count()


@pytest.mark.real_games
def test_a_placement_waits_for_no_fit_and_shows_its_rating(world):
    world.refit()
    SiteGame.objects.update(games_played=10**6, next_fit_at=in_hours(1))
    fitted = SiteGame.objects.get(game="run").fitted_revision
    version = world.upload("ada", "bot")

    run_until_rest(world)

    assert SiteGame.objects.get(game="run").fitted_revision == fitted
    assert listed()["ada/bot v1"] is False
    assert version.rating.low < version.rating.rating < 1300
    chances = [row.better_than_next for row in leaderboard.leaderboard_page("run", 0, 10)]
    assert (min(chances[:-1]) >= 0.5, chances[-1]) == (True, None)


def test_a_bot_is_benched_for_faults_at_tight_tables(world):
    choose = "return state.legal_actions()[0] if state.max_stacks >= state.players else None"
    version = world.upload("ada", "bot", bot_source(choose, game="multistacks"))
    fixtures = [Dealer(str(number)).self_play(version.pk, Table(4, "stacks:2")) for number in range(6)]
    schedule(fixtures, Job.Priority.PLACEMENT, "ada", kind=Match.Kind.LADDER, game="multistacks")

    world.worker.drain()

    assert Match.objects.filter(fault_kind="illegal").count() >= 5
    assert Bot.objects.get(pk=version.bot_id).benched_because


def test_a_new_standard_clock_brings_a_fit_and_a_fresh_placement(world, settings):
    version = world.upload("ada", "bot")
    run_until_rest(world)
    Version.objects.filter(pk=version.pk).update(games_before=10)

    settings.ARENA_LIMITS, settings.ARENA_LADDER = Limits(Clock(6, 0.1)), False
    world.tick()
    run_until_rest(world)
    assert (Rating.objects.get(version=version).games, listed()["ada/bot v1"]) == (0, True)

    settings.ARENA_LADDER = True
    run_until_rest(world)
    assert listed()["ada/bot v1"] is False
    assert Version.objects.get(pk=version.pk).games_before == 0


@pytest.mark.parametrize("name", ["run", "multistacks"])
def test_only_games_under_the_present_rules_count(world, settings, monkeypatch, client, name):
    for limit in ("MAX_GAMES", "MAX_LINK_GAMES", "BELOW_SCALE_GAMES"):
        monkeypatch.setattr(matchmaking, limit, 10)
    game, version = find_game(name), world.upload("ada", "bot", bot_source(game=name))
    run_until_rest(world)
    old = Match.objects.filter(unrated_because="").first()

    def counts():
        row = Rating.objects.get(version=version)
        exported = read_results("".join(leaderboard.export(game)).encode()).results
        return row.games + (row.with_strangers.games if row.with_strangers else 0), len(exported)

    monkeypatch.setattr(game, "rules_version", 2)
    settings.ARENA_LADDER = False
    install_games()
    assert SiteGame.objects.get(game=name).is_stale
    run_until_rest(world)
    assert (counts(), listed(name)["ada/bot v1"]) == ((0, 0), True)
    assert (old.moves_ratings, client.get(f"/api/v1/matches/{old.pk}").json()["rated"]) == (False, False)

    settings.ARENA_LADDER = True
    run_until_rest(world)
    fresh = Match.objects.filter(rules_version=2).count()
    assert (counts(), listed(name)["ada/bot v1"]) == ((fresh, fresh), False)


@pytest.mark.real_games
def test_no_house_bot_is_held_to_the_clock(world):
    world.finish(world.tournament("house:alphabeta", "house:random", clock="0.001+0"))
    assert not Match.objects.exclude(fault_kind="").exists()

    thinker = world.upload("ada", "bot", bot_source("return max(state.legal_actions() * 10_000)"))
    cup = world.finish(world.tournament(thinker, "house:alphabeta", clock="0.001+0"))
    assert {row.player: row.faults for row in cup.rows if row.faults} == {thinker.pk: 2}
