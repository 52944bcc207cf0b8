"""Times the pages of the largest assignment: before its deadline, after it, and when it is graded again.

Each of 5,000 students has uploaded five versions, and 200 have an extension. Games get made-up results.
"""

import json
import sys
import tempfile
import time
from datetime import timedelta
from importlib import import_module

from benchmarks import history

STUDENTS, UPLOADS, EXTENSIONS = 5000, 5, 200


def set_up(teacher):
    from django.utils import timezone

    from arena.course import extensions
    from bots.bundle import Bundle
    from bots.site.models import Author, Bot, StoredBundle, Version
    from bots.site.versions import find_version
    from engines.registry import find_game
    from tests.course import import_list
    from tournaments.formats.gauntlet import Gauntlet
    from tournaments.formats.milestones import Milestone
    from tournaments.site.contests import setup

    rows = (f'"Family{n}, Given",{n + 10},{n:08},user{n},Lab {n // 60}\n' for n in range(STUDENTS))
    users = [one.user for one in import_list("Student,ID,SIS User ID,SIS Login ID,Section\n" + "".join(rows))]
    boss, deadline = find_version("house:greedy", "run").pk, timezone.now() + timedelta(days=1)
    format = Gauntlet(game=find_game("run"), rounds=10, against=[boss], milestones=[Milestone(80, 5, boss)])
    lab = setup.create(teacher, setup.Settings(name="Lab", format=format, deadline=deadline))
    authors = Author.objects.bulk_create(
        Author(kind="person", name=user.username, user=user) for user in users
    )
    bots = Bot.objects.bulk_create(Bot(author=author, name="Bot", game="run") for author in authors)
    bundles = [Bundle({"bot.py": f"# {bot.pk}\n".encode() * 100}) for bot in bots]
    StoredBundle.objects.bulk_create(StoredBundle(bundle.digest, bundle.pack()) for bundle in bundles)
    Version.objects.bulk_create(
        Version(
            bot=bot,
            number=number + 1,
            bundle_id=bundle.digest,
            status="ready",
            fingerprint=str(max(bot.pk, 1500)),
        )
        for bot, bundle in zip(bots, bundles, strict=True)
        for number in range(UPLOADS)
    )
    lab.entrants.model.objects.bulk_create(lab.entrants.model(tournament=lab, bot=bot) for bot in bots[::2])
    for author in authors[:EXTENSIONS]:
        extensions.grant(lab, author, deadline + timedelta(days=1), teacher)
    return lab, users[0]


def play_out(lab):
    """Does what the scheduler and the workers would, and has every student win every game."""
    from django.db.models import F

    from tournaments.site.contests import progress
    from tournaments.site.models import Match, Seat

    progress.start_if_due(lab.pk)
    while lab.jobs.exists() or progress.queue_next_matches(lab.pk):
        queued = list(lab.jobs.values_list("match", flat=True))
        Seat.objects.filter(match__in=queued).update(points=1, score=1)
        Seat.objects.filter(match__in=queued, version__in=lab.format.against).update(points=0, score=0)
        Match.objects.filter(pk__in=queued).update(status="finished")
        lab.jobs.all().delete()
        type(lab).objects.filter(pk=lab.pk).update(
            games_done=F("games_done") + len(queued), revision=F("revision") + 1
        )
    lab.refresh_from_db()
    progress.summarise(lab)
    progress.finish(lab.pk)


def measure():
    # This sets Django up as the web server does.
    import_module("arena.wsgi")
    from django.core.management import call_command
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from arena.accounts import people, tokens
    from tests.open_form import OpenForm
    from tournaments.site.install import install_games

    call_command("migrate", verbosity=0)
    install_games()
    teacher = people.create_user("teacher", is_organiser=True)
    lab, user = set_up(teacher)
    bearer = {"Authorization": f"Bearer {tokens.make_token(teacher, 'x')[1]}"}
    staff, student = Client(SERVER_NAME="localhost", headers=bearer), Client(SERVER_NAME="localhost")
    staff.force_login(teacher)
    student.force_login(user)
    path, figures = lab.get_absolute_url(), {}

    def timed(label, send):
        connection.queries_log.clear()
        with CaptureQueriesContext(connection) as queries:
            started = time.process_time()
            response = send()
            response.getvalue()
            figures[label] = time.process_time() - started, len(queries)
        assert response.status_code in (200, 302), (label, response.status_code)

    def visit(when, *pages):
        for page in pages:
            timed(f"{when}: {page}", lambda page=page: staff.get(page.replace("{}", path)))
        timed(f"{when}: a student's page", lambda: student.get(path))

    pages = ["{}", "{}/marks", f"{{}}/submissions/{user.pk}", "{}/edit", "{}/extensions", "{}/copying"]
    pages += ["{}/marks.csv", "/api/v1{}", "/api/v1{}/marks", "{}/sources.zip"]
    visit("open", *pages)
    form = OpenForm(staff, f"{path}/edit", "rounds")
    timed(
        "open: saving a new deadline", lambda: form.send(deadline=f"{lab.deadline:%Y-%m-%dT%H:%M}", clock="9")
    )
    timed("open: Start now", lambda: staff.post(f"{path}/start"))
    play_out(lab)
    visit("graded", *pages, "{}/gradebook.csv", "{}/regrade", f"/tournaments/new/run?like={lab.pk}")
    form = OpenForm(staff, f"{path}/regrade", "milestone_points")
    timed("graded: Grade again", lambda: form.send(milestone_points=["7", "", ""]))
    started = time.process_time()
    play_out(lab)
    figures["the scheduler's part of grading again"] = time.process_time() - started, 0
    assert lab.submissions.filter(earned=7).count() == STUDENTS and lab.matches.count() == 20 * STUDENTS
    print(json.dumps(figures))


def main():
    with tempfile.TemporaryDirectory() as data:
        figures = history.in_site(data, "benchmarks.assignment", "measure")
    print(f"{'':50} CPU seconds; queries")
    for label, (seconds, queries) in figures.items():
        print(f"{label.replace('{}', '/tournaments/ID'):50} {seconds:5.2f} {queries or '':>4}")


if __name__ == "__main__":
    measure() if sys.argv[1:] else main()
