"""A course with one assignment, driven through the API."""

import csv
import io

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from arena.accounts import people
from arena.course.models import Student
from bots.site.models import Author, Membership
from tests.played import in_hours
from tests.sources import bot_source
from tournaments.site.models import Tournament

PLAIN = bot_source()
# It crashes as CRASHER does, but only at its second action, so CRASHER loses to it from either side.
PUSHOVER = bot_source(
    """
    assert self.time_left < 50 or not hasattr(self, "has_acted")
    self.has_acted = True
    return state.legal_actions()[0]
    """
)


def hours(count):
    return in_hours(count).isoformat()


class Course:
    def __init__(self, world):
        self.world = world
        world.user("teacher", organiser=True)
        people.set_assistant(world.user("tutor"), True)

    def ask(self, who, method, path, status=200, file=None, **body):
        client, path = self.world.api(who) if who else Client(), f"/api/v1{path}"
        if file:
            response = client.post(path, body | {"file": SimpleUploadedFile("bot.py", file.encode())})
        else:
            response = getattr(client, method)(path, body, content_type="application/json")
        assert response.status_code == status, response.getvalue()
        return (
            response.json() if response.get("Content-Type", "").startswith("application/json;") else response
        )

    def upload(self, who, name, source=PLAIN, **more):
        version = self.ask(who, "post", "/bots", file=source, name=name, **more)
        self.world.worker.drain()
        return version

    def assignment(self, **settings):
        """Whoever does not crash beats its one reference in all 20 games."""
        self.boss = self.upload("teacher", "Pushover", PUSHOVER, hidden=settings.pop("hidden", False))
        milestones = [{"percent": 80, "points": 5, "against": self.boss["id"]}]
        usual = {
            "name": "Lab 1",
            "game": "run",
            "clock": "99",
            "deadline": hours(1),
            "rounds": 10,
            "most_games": 20,
        }
        made = self.ask("teacher", "post", "/tournaments", **usual | {"milestones": milestones} | settings)
        self.id, self.path = made["id"], f"/tournaments/{made['id']}"
        return made

    def enter(self, who, name="Bot", source=PLAIN):
        version = self.upload(who, name, source)
        self.ask(who, "post", f"{self.path}/entries", bot=version["bot"])
        return version

    def play(self, pk=None):
        self.ask("teacher", "post", f"/tournaments/{pk or self.id}/start")
        return self.world.finish(Tournament.objects.get(pk=pk or self.id))

    def enrol(self, name, number, section="", team=None):
        user = self.world.user(name)
        Student.objects.create(user=user, student_id=number, full_name=name.title(), section=section)
        if team:
            Membership.objects.create(user=user, team=Author.objects.get_or_create(kind="team", name=team)[0])

    def sheet(self, name="marks.csv"):
        text = self.ask("tutor", "get", f"{self.path}/{name}").getvalue().decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    def close(self):
        """The deadline passes, and the scheduler has the assignment graded."""
        Tournament.objects.filter(pk=self.id).update(deadline=timezone.now(), starts_at=timezone.now())
        return self.world.finish(Tournament.objects.get(pk=self.id))

    def extend(self, author, until=2, **more):
        path = f"{self.path}/extensions"
        return self.ask("tutor", "post", path, author=author, deadline=hours(until), **more)

    def settle(self, place):
        """Ends an extension's time, if it has any left, and has what is new in it graded."""
        if place["status"] == "open":
            self.ask("teacher", "post", f"/tournaments/{place['id']}/start")
        found = Tournament.objects.get(pk=place["id"])
        return found if found.is_over else self.world.finish(found)

    def submission(self, who, method="get", status=200, by=None, **body):
        path = f"{self.path}/submissions/{self.world.user(who).pk}"
        return self.ask(by or (who if method == "get" else "tutor"), method, path, status, **body)

    def marks(self):
        found = self.ask("tutor", "get", f"{self.path}/marks")["items"]
        return {line["full_name"] or line["author"]: (line["mark"], line["final"]) for line in found}
