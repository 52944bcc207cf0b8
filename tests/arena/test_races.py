"""Two requests at once end as they would one after the other. Only PostgreSQL lets them overlap."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.utils import timezone

from arena.accounts import people
from arena.course import decisions, forming, teams
from arena.services import erasing, submitting, uploading
from arena.services.deleting import delete_bot
from bots.errors import UserError
from bots.site.models import Author, Version
from tests.assignments import Course
from tests.course import import_list
from tests.live import wait_for
from tests.sources import bot_source
from tournaments.site.models import Match, Tournament

pytestmark = pytest.mark.django_db(transaction=True)


def someone_waits_for_a_lock():
    if connection.vendor == "sqlite":  # There every writer waits, and nothing tells of it.
        time.sleep(0.1)
        return True
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        )
        return bool(cursor.fetchone())


def overlapping(first, second):
    """The second begins once the first has done all but commit. Returns what the second gave or raised."""

    def run_second():
        with closing(connection):
            return second()

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            first()
            later = pool.submit(run_second)
            wait_for(lambda: later.done() or someone_waits_for_a_lock(), "the second request")
        return later.exception() or later.result()


def upload(person):
    return uploading.submit_source(person, "Mine", bot_source(), timezone.now())


@pytest.fixture(params=["import", "leaving"])
def last_member(request):
    """The only member of a team with no bots, and what takes them out of it."""
    if request.param == "import":
        person = import_list("Name,ID,Team\nAda Lovelace,1,Owls\nGrace Hopper,2,Larks")[0].user
        return person, lambda: import_list("Name,ID,Team\nAda Lovelace,1,Larks\nGrace Hopper,2,Larks")
    people.set_policy(team_size=2)
    team = forming.found(person := people.create_user("ada"), "Owls")
    return person, lambda: forming.leave(person, team)


def test_an_upload_follows_a_person_whose_team_is_being_deleted(last_member):
    person, leave = last_member

    version = overlapping(leave, lambda: upload(person))

    assert version.bot.author == Author.objects.of(person)
    assert teams.team_called("Owls") is None


def test_a_team_that_is_getting_its_first_bot_is_not_deleted(last_member):
    person, leave = last_member

    assert not isinstance(overlapping(lambda: upload(person), leave), Exception)

    assert (
        Version.objects.get(bot__name="Mine").bot.author == teams.team_called("Owls") != teams.team_of(person)
    )


@pytest.mark.parametrize("second", [erasing.erase_person, upload])
def test_nothing_is_left_of_a_person_who_is_being_erased(second):
    ada = people.create_user("ada")
    Author.objects.personal(ada)

    assert isinstance(overlapping(lambda: erasing.erase_person(ada), lambda: second(ada)), UserError)

    assert [author.name.partition(":")[0] for author in Author.objects.exclude(kind="house")] == ["erased"]
    assert not Version.objects.exclude(bot__author__kind="house").exists()


@pytest.mark.parametrize("order", [1, -1])
def test_deleting_a_bot_leaves_the_files_of_an_equal_upload(order):
    bot, bob = upload(people.create_user("ada")).bot, people.create_user("bob")

    outcome = overlapping(*[lambda: delete_bot(bot), lambda: upload(bob)][::order])

    assert not isinstance(outcome, Exception)
    kept = Version.objects.get(bot__name="Mine")
    assert (kept.sent_by, list(kept.bundle.unpack().files)) == (bob, ["bot.py"])


@pytest.mark.parametrize("is_file", [False, True])
def test_the_same_hand_in_twice_at_once_is_graded_once(world, is_file):
    lab = Course(world)
    lab.enrol("ada", "1")
    lab.assignment()
    played, teacher = lab.play(), world.user("teacher")
    version = world.upload("ada", "Bot")

    def hand_in():
        contest, author, now = Tournament.objects.get(pk=played.pk), world.author("ada"), timezone.now()
        if is_file:
            file = SimpleUploadedFile("bot.py", f"{bot_source()}#".encode())
            return submitting.submit_file(teacher, contest, author, "Bot", file, now)
        return decisions.choose_version(contest, author, version, teacher, now)

    assert overlapping(hand_in, hand_in) == played.children.get()
    assert world.finish(played.children.get()).games_done == Match.objects.count() == 20
