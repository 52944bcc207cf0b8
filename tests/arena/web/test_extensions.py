"""Extensions, and files that the staff submit for a student, with real games."""

import io
import zipfile
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from arena.course import teams
from arena.course.models import Student
from bots.site.models import Version
from tests.assignments import hours
from tests.sources import CRASHER
from tournaments.site.models import Match, Tournament


def test_an_extension_holds_no_one_up_and_is_marked_later_on_deals_of_its_own(course):
    for name, number in [("ada", "1"), ("bob", "2"), ("cyd", "3")]:
        course.enrol(name, number)
    course.assignment()
    course.enter("ada", source=CRASHER)
    course.ask("tutor", "post", f"{course.path}/extensions", 400, author="ada", deadline=hours(0.5))
    granted = course.ask("tutor", "post", f"{course.path}/extensions", author="ADA", deadline=hours(2))
    assert (
        course.ask("tutor", "post", f"{course.path}/extensions", author="1", deadline=hours(3))["id"]
        == granted["id"]
    )
    course.ask("tutor", "post", f"{course.path}/extensions", author="cyd", deadline=hours(3))
    course.play()
    assert course.marks() == {"Ada": (0, False), "Bob": (0, True), "Cyd": (None, False)}
    assert [row["Lab 1"] for row in course.sheet("gradebook.csv")] == ["", "0", ""]

    mended = course.upload("ada", "Bot")
    assert [(one["id"], one["plays"]) for one in mended["tournaments"]] == [(granted["id"], True)]
    course.enter("cyd")
    course.ask("bob", "post", f"{course.path}/entries", 400, bot=course.upload("bob", "Late")["bot"])
    late = course.play(granted["id"])
    waiting = course.ask("cyd", "get", f"/tournaments?parent={course.id}")["items"]
    course.ask("tutor", "delete", f"{course.path}/extensions/{waiting[0]['id']}", 204)

    assert course.marks() == {"Ada": (5, True), "Bob": (0, True), "Cyd": (0, True)}
    assert Match.objects.filter(deal__in=late.matches.values("deal")).count() == late.games_done == 20
    sources = zipfile.ZipFile(io.BytesIO(course.ask("tutor", "get", f"{course.path}/sources.zip").getvalue()))
    assert f"ada/Bot-v2-{mended['id']}-EXTENSION/bot.py" in sources.namelist()
    course.ask("bob", "get", f"/tournaments/{late.pk}", status=404)
    logs = {who: course.ask(who, "get", f"{course.path}/changes")["items"] for who in ("bob", "cyd")}
    assert [(line["made_by"], line["author"]) for line in logs["bob"]] == [("teacher", None)]
    assert [(line["made_by"], line["text"][:9]) for line in logs["cyd"] if line["author"]] == [
        ("tutor", "Granted a"),
        ("tutor", "Cancelled"),
    ]


def test_the_staff_find_a_student_by_their_real_name_unless_two_share_it(course, browse):
    for name, number in [("ada", "1001"), ("bob", "1002"), ("cyd", "1003")]:
        course.enrol(name, number)
    Student.objects.filter(student_id="1001").update(full_name="Bảo Nguyen")
    Student.objects.exclude(student_id="1001").update(full_name="Sam Lee")
    course.assignment()
    teacher, page = browse("teacher", organiser=True), f"{course.path}/extensions"

    assert "Give Bảo Nguyen (1001) more time" in teacher.get(page, {"author": "bảo nguyen"}).text
    assert "2 students are called" in teacher.get(page, {"author": "Sam Lee"}).text
    assert '<option value="1003" label="Sam Lee">' in teacher.get(page).text


def test_a_version_that_waits_under_an_extension_is_shown_no_earlier_grade(course, browse):
    course.enrol("ada", "1001")
    course.assignment()
    course.enter("ada", source=CRASHER)
    course.extend("ada")
    course.play()
    ada, teacher = browse("ada"), browse("teacher", organiser=True)
    assert "Your grade so far is 0" in ada.get(course.path).text

    course.upload("ada", "Bot")

    assert "Your grade" not in ada.get(course.path).text
    assert "not graded yet" in teacher.get(f"{course.path}/marks").text
    submission = teacher.get(f"{course.path}/submissions/{course.world.user('ada').pk}").text
    assert ("Not graded yet" in submission, "automatic grade is" in submission) == (True, False)


def test_the_staff_see_who_has_submitted_and_no_0_for_a_rejected_bot_under_an_extension(course, browse):
    for name, number, team in [("ada", "1001", "Owls"), ("bob", "1002", "Owls"), ("cyd", "1003", None)]:
        course.enrol(name, number, team=team)
    course.assignment()
    course.upload("ada", "Bot")
    course.enter("cyd", source="not Python")
    course.extend("cyd")
    teacher = browse("teacher", organiser=True)
    assert "<b>2 of 3</b> students have submitted" in teacher.get(course.path).text

    course.play()

    page = teacher.get(course.path).text
    assert ("See the grades" in page, "concerns <b>Cyd (1003)" in page) == (True, True)
    assert "except for 1 extension" in page
    own = browse("cyd").get(course.path).text
    assert all(words in own for words in ("concerns <b>cyd<", "You have an extension, so", "Fix your bot"))
    assert course.marks()["Cyd"] == (None, False)
    assert "Not graded yet" in teacher.get(f"{course.path}/submissions/{course.world.user('cyd').pk}").text
    assert "Likely range" in browse("ada").get(course.path).text.partition("<summary>Details")[2]
    assert '"lab-1-grades.csv"' in teacher.get(f"{course.path}/marks.csv")["Content-Disposition"]
    course.world.refit()
    form = teacher.get("/tournaments/new/run?kind=gauntlet")
    assert (form.context["form"]["expected"].value(), "house:random (rated " in form.text) == (2, True)


def test_an_entry_that_waits_in_an_extension_is_not_said_to_be_missing(course):
    course.enrol("ada", "001")
    course.assignment()
    course.enter("bob")
    course.ask("tutor", "post", f"{course.path}/extensions", author="ada", deadline=hours(9))
    course.play()
    assert "nothing" in course.sheet()[0]["note"]

    course.ask("teacher", "post", f"{course.path}/hand-ins", version=course.upload("ada", "Bot")["id"])

    assert "extension" in course.sheet()[0]["note"]


def test_staff_hand_in_that_very_version_after_the_deadline_and_a_rejected_one_changes_nothing(course):
    course.assignment()
    course.enter("ada", source=CRASHER)
    course.play()
    just_late = course.upload("ada", "Bot")
    course.upload("ada", "Bot", CRASHER)

    place = course.ask("teacher", "post", f"{course.path}/hand-ins", version=just_late["id"])
    course.world.finish(Tournament.objects.get(pk=place["id"]))
    assert course.marks() == {"ada": (5, True)}

    place = course.ask(
        "teacher", "post", f"{course.path}/hand-ins/file", file="nonsense(", author="ada", name="Bot"
    )
    course.world.worker.drain()
    course.world.tick()
    assert Tournament.objects.get(pk=place["id"]).status == "cancelled"
    assert course.marks() == {"ada": (5, True)}
    assert Version.objects.latest("pk").sent_by.username == "teacher"
    again = course.ask("teacher", "post", f"{course.path}/clone")
    assert [entrant["version"] for entrant in again["entrants"]] == [just_late["id"]]


def test_before_the_deadline_a_hand_in_is_an_ordinary_entry_and_cannot_lose_the_one_before(course):
    course.assignment()
    course.enter("ada", "Old")

    refused = course.ask(
        "teacher", "post", f"{course.path}/hand-ins/file", 400, "(", author="ada", name="New"
    )
    assert "Give that bot's name" in refused["detail"]
    place = course.ask(
        "teacher", "post", f"{course.path}/hand-ins", version=course.upload("ada", "New")["id"]
    )

    assert place["id"] == course.id
    assert [(one["name"], one["pinned"]) for one in place["entrants"]] == [("New", False)]


def test_an_extension_begins_with_the_entry_that_counts_and_ends_when_the_deadline_passes_it(course):
    course.assignment(starts_at=hours(9))
    course.enter("ada", "Old")
    Tournament.objects.update(deadline=F("deadline") - timedelta(hours=2))
    granted = course.ask("tutor", "post", f"{course.path}/extensions", author="ada", deadline=hours(1))
    course.ask("teacher", "post", f"/tournaments/{granted['id']}/start", 400)
    course.ask("teacher", "post", f"{course.path}/hand-ins", version=course.upload("ada", "New")["id"])

    moved = course.ask("teacher", "patch", course.path, deadline=hours(2))

    assert [entrant["name"] for entrant in moved["entrants"]] == ["New"]
    course.play()
    late = course.ask(
        "teacher", "post", f"{course.path}/hand-ins", version=course.upload("ada", "Last")["id"]
    )
    course.world.finish(Tournament.objects.get(pk=late["id"]))
    course.extend("ada")
    assert course.upload("ada", "Last")["id"] == course.submission("ada")["submitted"]


def test_a_persons_own_extension_stays_theirs_when_teams_are_made_after_the_deadline(course):
    course.enrol("ada", "a1")
    course.enrol("bob", "b2")
    course.assignment()
    course.ask("tutor", "post", f"{course.path}/extensions", 400, author="a\0\ud800", deadline=hours(2))
    course.ask("tutor", "post", f"{course.path}/extensions", author="A1", deadline=hours(2))
    # No one hands in on time.
    Tournament.objects.filter(pk=course.id).update(deadline=timezone.now(), starts_at=timezone.now())
    course.world.finish(Tournament.objects.get(pk=course.id))
    for name in ("ada", "bob"):
        teams.assign(course.world.user(name), "Otters")

    granted = course.ask("tutor", "post", f"{course.path}/extensions", author="a1", deadline=hours(3))
    assert course.enter("ada")["author"] == granted["author"] == "ada"
    course.play(granted["id"])

    assert [row["Lab 1"] for row in course.sheet("gradebook.csv")] == ["5", "0"]
    assert course.upload("ada", "Next")["author"] == "Otters"


def test_a_members_earlier_entry_is_the_teams_and_staff_can_mark_one_member_apart(course):
    for name in ("ada", "bob", "cyd"):
        course.enrol(name, name)
    course.assignment()
    course.enter("ada")
    for name in ("ada", "bob", "cyd"):
        teams.assign(course.world.user(name), "Otters")
    course.play()

    place = course.ask(
        "teacher", "post", f"{course.path}/hand-ins/file", file=CRASHER, author="cyd", name="Bot", alone=True
    )
    course.world.finish(Tournament.objects.get(pk=place["id"]))

    assert course.marks() == {"Ada": (5, True), "Bob": (5, True), "Cyd": (0, True)}
    assert [card["mark"] for card in course.ask("bob", "get", course.path)["gauntlet"]["scorecards"]] == [5]


def test_a_coop_round_robin_can_be_extended_before_its_start(course):
    made = course.ask("teacher", "post", "/tournaments", name="Cup", game="multistacks", deadline=hours(1))

    granted = course.ask(
        "tutor", "post", f"/tournaments/{made['id']}/extensions", author="tutor", deadline=hours(2)
    )

    assert (granted["tables"], granted["against"]) == (made["tables"], [])


def test_an_extension_of_a_round_robin_plays_the_field_and_leaves_its_standings_alone(course):
    made = course.ask(
        "teacher", "post", "/tournaments", name="Cup", game="run", clock="99", deadline=hours(1)
    )
    course.id, course.path = made["id"], f"/tournaments/{made['id']}"
    for name in ("ada", "bob", "cyd"):
        course.enter(name, source=CRASHER)
    granted = course.ask("tutor", "post", f"{course.path}/extensions", author="ada", deadline=hours(2))
    standings = course.play().summary
    course.upload("ada", "Bot")

    assert course.play(granted["id"]).games_done == 4

    assert course.marks() == {"ada": (100, True), "bob": (50, True), "cyd": (50, True)}
    assert Tournament.objects.get(pk=course.id).summary == standings
    assert [row["rank"] for row in course.sheet()] == ["", "1", "1"]
