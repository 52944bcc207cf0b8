"""A site that offers libraries, whose workers may lack them, and that may lose them."""

from random import Random

import pytest

from bots.site.models import Bot, CodePolicy
from engines.run import GAME as RUN
from tests.sources import bot_source
from tournaments.ratings.anchors import pools_of
from tournaments.site import queue
from tournaments.site.games import human_games
from tournaments.site.install import install_games
from tournaments.site.ladder import membership, placing
from tournaments.site.ladder.pairing import queue_pairings
from tournaments.site.ladder.players import LadderPlayers
from tournaments.site.models import Job, SiteLibrary, Worker

API = "/api/v1"
NEEDY = bot_source(top="import dicebag")


@pytest.fixture
def world(offer, world):
    offer("dice-bag")
    install_games()
    world.worker.beat()
    return world


@pytest.fixture
def teacher(world):
    return world.api(world.user("teacher", organiser=True).username)


def work(world):
    for _ in range(3):
        world.worker.beat()
        world.tick()
        world.worker.drain()


def test_the_site_lists_its_libraries_with_their_versions(world, client, teacher, offer):
    offer("dice-bag,numba")
    install_games()
    client.force_login(world.user("ada"))

    assert client.get(f"{API}/site").json()["libraries"] == {"dice-bag": "1.0"}
    for path in ("/rules/run", "/upload", "/write/run"):
        assert "dice-bag 1.0" in client.get(path).text
    assert teacher.get(f"{API}/status").json()["library_problems"] == [
        "Bots cannot import numba until you allow compiled code under Organise > Access."
    ]
    CodePolicy.objects.create(native_code=True)
    assert list(client.get(f"{API}/site").json()["libraries"]) == ["dice-bag", "numba"]


def test_a_bot_with_a_library_plays_tournaments_and_people(world):
    version = world.upload("ada", "needy", NEEDY)
    cup = world.finish(world.tournament(version, "house:random"))
    game = human_games.start_human_game(world.user("bob"), RUN, [version, None])
    world.worker.drain()
    game.refresh_from_db()

    assert (version.libraries, [(row.games, row.faults) for row in cup.rows]) == ("dice-bag", [(2, 0)] * 2)
    assert (bool(game.actions), game.faults) == (True, ())


@pytest.mark.parametrize("trouble", ["lacks it", "has another version"])
def test_a_worker_leaves_to_others_what_it_cannot_play_as_the_site_would(world, offer, teacher, trouble):
    played = world.upload("ada", "needy", NEEDY)
    if trouble == "lacks it":
        offer("")
    else:
        SiteLibrary.objects.update(version="2.0")
    cup, plain = world.tournament(played, "house:random"), world.submit("cy", "plain")
    waiting = world.submit("bob", "needy", NEEDY)
    work(world)

    for each in (cup, plain, waiting):
        each.refresh_from_db()
    assert (cup.games_done, plain.status, waiting.status) == (0, "ready", "pending")
    assert not Job.objects.filter(failures__gt=0).exists()
    assert "A worker lacks dice-bag" in Worker.objects.get().problem
    assert (
        "needs dice-bag, which the site does not have"
        in teacher.get(f"{API}/versions/{waiting.pk}").json()["queue"]["text"]
    )

    offer("dice-bag")
    install_games()
    work(world)
    waiting.refresh_from_db()
    assert (world.finish(cup).games_done, waiting.status) == (2, "ready")


def test_no_bot_loses_by_a_library_that_was_removed_and_the_ladder_goes_on(world, offer, teacher):
    needy = world.upload("ada", "needy", NEEDY)
    placing.place_newcomers(RUN, Random(0))
    assert needy.pk in LadderPlayers.of(RUN).authors

    offer("")
    install_games()
    plain = world.upload("bob", "plain")
    placing.place_newcomers(RUN, Random(0))
    work(world)

    games = {one: teacher.get(f"{API}/matches?version={one.pk}").json()["count"] for one in (needy, plain)}
    assert (games[needy], games[plain] > 0, needy.pk in LadderPlayers.of(RUN).authors) == (0, True, False)
    (told,) = teacher.get(f"{API}/status").json()["library_problems"]
    assert "no longer offers dice-bag. That leaves 1 active bot unable" in told
    assert "no longer offers dice-bag" in membership.standing_of(Bot.objects.get(pk=needy.bot_id))
    assert "No module named 'dicebag'" in world.upload("cy", "late", NEEDY).detail


def test_a_plain_bot_is_placed_although_one_of_its_games_waits_for_a_library(world, offer):
    needy, plain = world.upload("ada", "needy", NEEDY), world.upload("bob", "plain")
    pairings, lane = [(plain.pk, needy.pk)], queue.author_lane(plain.bot.author_id)
    queue_pairings(RUN, LadderPlayers.of(RUN), pools_of(RUN)[0], pairings, Job.Priority.PLACEMENT, lane)
    offer("")
    install_games()
    world.worker.beat()

    placing.place_newcomers(RUN, Random(0))

    assert Job.objects.filter(lane=lane, libraries="").exists()


def test_the_organiser_is_told_for_as_long_as_games_wait(world, offer, teacher):
    world.tournament(world.upload("ada", "needy", NEEDY), "house:random")
    offer("")
    install_games()

    world.upload("ada", "needy")

    (told,) = teacher.get(f"{API}/status").json()["library_problems"]
    assert "0 active bots unable to play, and 2 jobs waiting" in told
