"""Swiss tournaments and knockouts on the site, where a stage waits for the one before."""

import pytest
from django.utils import timezone

from bots.errors import UserError
from bots.site.versions import find_version
from engines.registry import find_game
from tests.played import in_hours
from tournaments.formats.knockout import Knockout
from tournaments.formats.swiss import Swiss
from tournaments.site import queue
from tournaments.site.contests import controls, entries, seeding, setup
from tournaments.site.models import Job, Rating, Seat
from tournaments.site.queue.shares import Shares

FIELD = ["house:random", "house:mark01", "house:mark02", "house:mark03", "house:greedy"]
RUN = find_game("run")


def games_of(tournament):
    seats = Seat.objects.filter(match__tournament=tournament).order_by("match", "number")
    return list(seats.values_list("match__deal", "version", "points", "score"))


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"kind": Swiss, "rounds": 2}, {"kind": Knockout, "rounds": 1}])
def test_a_pause_a_lost_worker_and_another_order_of_play_change_nothing(world, settings):
    calm = world.finish(world.tournament(*FIELD, secret="same", **settings))
    stormy = world.tournament(*FIELD, secret="same", **settings)
    first_stage = stormy.matches.count()

    lost = Shares().claim(queue.waiting_jobs().filter(tournament=stormy))
    world.worker.drain()
    world.tick()
    assert stormy.matches.count() == first_stage
    controls.pause(stormy)
    queue.release(Job.objects.filter(pk__in=[job.pk for job in lost.jobs]))
    world.tick()
    controls.resume(stormy)
    world.finish(stormy)

    assert games_of(stormy) == games_of(calm)
    assert stormy.summary == calm.summary
    assert (
        stormy.games_done
        == stormy.games_total
        == stormy.matches.filter(unrated_because="").count()
        > first_stage
    )


def test_a_swiss_tournament_goes_on_without_a_bot_that_is_disqualified_in_mid_round(world):
    swiss = world.tournament(*FIELD[:4], kind=Swiss, rounds=2)
    world.worker.drain()
    world.tick()
    out = swiss.entrants.first()
    entries.disqualify(out, "It copied.")

    rows = world.finish(swiss).rows

    assert [row.games for row in rows] == [4, 4, 4]
    assert out.version_id not in [row.player for row in rows]


def test_seeds_come_from_the_source_then_from_ratings_and_a_new_upload_goes_by_its_bot(world):
    ada, bob, eve = (world.upload(name, "Bot") for name in ("ada", "bob", "eve"))
    source = world.finish(world.tournament(ada, "house:greedy", "house:mark03", rounds=2))
    order = [row.player for row in source.rows]
    Rating.objects.update_or_create(
        version=eve,
        defaults={"rating": 2000, "low": 1900, "high": 2100, "games": 50, "is_provisional": False},
    )
    random, later = find_version("house:random", "run"), in_hours(24)
    settings = setup.Settings(
        name="Final",
        format=Knockout(game=RUN),
        entrants=[bob, random, eve],
        seeded_from=source,
        starts_at=later,
    )
    final = setup.create(None, setup.with_qualifiers(settings, 3))
    better = world.upload("ada", "Bot", ada.bundle.unpack().sources()["bot.py"] + "# Better.\n")
    controls.start_now(final, timezone.now())

    seeded = list(final.entrants.order_by("seed").values_list("version", flat=True))
    assert seeded == [*(better.pk if pk == ada.pk else pk for pk in order), eve.pk, random.pk, bob.pk]
    assert seeding.qualifiers(RUN, None, 1) == [eve]
    with pytest.raises(UserError, match="only 3 can"):
        seeding.qualifiers(RUN, source, 4)
    with pytest.raises(UserError, match="seeds"):
        seeding.find_source(RUN, final.pk)
