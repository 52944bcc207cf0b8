"""Assignments, extensions and marks through the API, with real games."""

import io
import re
import zipfile
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from arena.accounts import people
from arena.course import teams
from arena.course.models import Student
from bots.site.models import Author, Membership, Version
from tests.assignments import PLAIN, hours
from tests.course import enrol
from tests.open_form import OpenForm
from tests.sources import CRASHER, bot_source
from tournaments.site.models import Match, Participation, Tournament


def test_every_student_has_a_row_with_the_mark_of_their_team_at_the_deadline(course):
    course.enrol("cyd", "003", "B", "Otters")
    course.enrol("ada", "001", "B", "Otters")
    course.enrol("bob", "002", "A")
    course.enrol("dee", "004", "A")
    course.assignment()
    course.enter("ada")
    course.enter("guest", source=CRASHER)
    course.ask("tutor", "get", f"{course.path}/gradebook.csv", status=400)
    played = course.play()
    Membership.objects.filter(user__username="cyd").update(left_at=timezone.now())
    Membership.objects.create(user=course.world.user("dee"), team=Author.objects.get(name="Otters"))

    rows = course.sheet()

    assert played.games_done == played.games_total == 40
    assert [(row["section"], row["student_id"], row["author"], row["mark"]) for row in rows[:4]] == [
        ("A", "002", "bob", "0"),
        ("A", "004", "dee", "0"),
        ("B", "001", "Otters", "5"),
        ("B", "003", "Otters", "5"),
    ]
    assert [bool(row["note"]) for row in rows[:4]] == [True, True, False, False]
    assert (rows[4]["author"], rows[4]["mark"], len(rows)) == ("guest", "0", 5)
    assert rows[2]["80% against teacher/Pushover v1: score"] == "100.0"
    assert {row["Student number"]: row["Lab 1"] for row in course.sheet("gradebook.csv")} == {
        "001": "5",
        "002": "0",
        "003": "5",
        "004": "0",
    }
    # One who has left still sees the mark that they got, and one who joined later does not.
    assert course.ask("dee", "get", course.path)["gauntlet"]["scorecards"] == []
    again = course.ask("teacher", "post", f"{course.path}/clone")
    course.world.finish(Tournament.objects.get(pk=again["id"]))
    marked_again = course.ask("tutor", "get", f"/tournaments/{again['id']}/marks")["items"]
    assert [line["mark"] for line in marked_again] == [0, 0, 5, 5, 0]
    assert [card["mark"] for card in course.ask("cyd", "get", course.path)["gauntlet"]["scorecards"]] == [5]


def test_students_see_only_their_own_result_and_a_hidden_reference_only_once_it_is_revealed(course, browse):
    course.assignment(hidden=True)
    own, boss = course.enter("ada"), course.boss
    course.enter("bob")
    course.play()
    course.world.refit()
    game = Match.objects.seating([own["id"]]).first().pk
    closed = [
        f"/bots/{boss['bot']}",
        f"/versions/{boss['id']}",
        f"/matches/{game}",
        f"/matches/{game}/analysis",
    ]
    lists = [
        "/bots",
        "/matches",
        "/tournaments",
        course.path,
        f"{course.path}/games.csv",
        f"{course.path}/replays.jsonl",
    ]
    lists += [
        f"/matches?tournament={course.id}",
        f"/matches?version={boss['id']}",
        f"/matches?bot={own['bot']}",
    ]
    pages = [
        *lists,
        "/",
        "/leaderboards/run",
        "/play/run",
        "/write/run",
        f"/versions/{own['id']}",
    ]

    def seen_by(who):
        client = browse(who)
        texts = [client.get(path).getvalue() for path in pages]
        client = course.world.api(who)
        texts += [client.get(f"/api/v1{path}").getvalue() for path in [*lists, "/ratings/run"]]
        return b"".join(texts).decode()

    assert "Pushover" not in seen_by("ada") and "Pushover" in seen_by("tutor")
    for path in closed:
        course.ask("ada", "get", path, status=404)
        assert browse("ada").get(path).status_code == 404
    course.ask("ada", "post", "/tests", status=400, version=own["id"], other=boss["id"])
    course.ask("ada", "post", "/comparisons", status=400, new=own["id"], old=boss["id"])
    course.ask("ada", "post", "/tables", status=400, game="run", seats=[None, boss["id"]])
    course.ask("teacher", "post", "/comparisons", status=400, new=boss["id"], old="house:random")
    course.ask("teacher", "patch", f"/bots/{boss['bot']}", status=400, on_ladder=True)
    shown = course.ask("ada", "get", course.path)
    assert [row["version"] for row in shown["standings"]] == [own["id"]] and shown["against"] == [None]
    assert course.ask(None, "get", course.path)["gauntlet"]["scorecards"] == []
    assert not Participation.objects.exists() and not Match.objects.filter(unrated_because="").exists()

    course.ask("teacher", "post", f"/bots/{boss['bot']}/reveal")

    for path in closed:
        course.ask("ada", "get", path)
    assert course.ask("ada", "get", f"/matches?tournament={course.id}")["count"] == 20
    course.ask("bob", "get", f"/matches/{game}", status=404)


def test_a_bot_that_has_played_in_public_cannot_be_hidden_and_a_students_cannot_be_a_reference(course):
    known, theirs = course.upload("teacher", "Known"), course.upload("ada", "Theirs")
    course.world.tournament(Version.objects.get(pk=known["id"]), "house:random")

    assert (
        "new name" in course.ask("teacher", "post", "/bots", 400, PLAIN, name="Known", hidden=True)["detail"]
    )
    assert Version.objects.filter(bot=known["bot"]).count() == 1
    course.ask("ada", "post", "/bots", 403, PLAIN, name="Sly", hidden=True)
    settings = {"name": "Lab", "game": "run", "kind": "gauntlet", "entrants": [known["id"]]}
    assert (
        "staff member's"
        in course.ask("teacher", "post", "/tournaments", 400, against=[theirs["id"]], **settings)["detail"]
    )
    assert (
        "also be an entry"
        in course.ask("teacher", "post", "/tournaments", 400, against=[known["id"]], **settings)["detail"]
    )


def test_a_practice_run_is_private_and_has_deals_of_its_own(course):
    secret = course.upload("teacher", "Secret", hidden=True)["id"]
    course.assignment()
    milestones = [
        {"percent": 80, "points": points, "against": pk}
        for points, pk in [(5, course.boss["id"]), (3, secret)]
    ]
    course.ask("teacher", "patch", course.path, milestones=milestones, rounds=1)
    own = course.enter("ada")

    run = course.ask("ada", "post", f"{course.path}/practice", version=own["id"])
    tried = course.world.finish(Tournament.objects.get(pk=run["id"]))

    shown = course.ask("ada", "get", f"/tournaments/{tried.pk}")["gauntlet"]
    assert ([one["points"] for one in shown["milestones"]], shown["scorecards"][0]["mark"]) == ([5], 5)
    # It began with one pair, which settles nothing.
    assert tried.games_done == tried.games_total == 20
    course.ask("bob", "get", f"/tournaments/{tried.pk}", status=404)
    course.ask("bob", "get", f"/matches/{tried.matches.first().pk}", status=404)
    assert course.ask("bob", "get", f"/tournaments?parent={course.id}")["count"] == 0
    assert course.marks() == {"ada": (None, False)}
    course.ask("teacher", "post", f"{course.path}/start")
    deals = Match.objects.values_list("deal", flat=True)
    assert not set(deals.filter(tournament=course.id)) & set(deals.filter(tournament=tried))
    assert (
        "has passed" in course.ask("ada", "post", f"{course.path}/practice", 400, version=own["id"])["detail"]
    )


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


def test_a_contest_of_house_bots_offers_no_grading(world, browse):
    cup = world.tournament("house:random", "house:greedy")

    assert "Submissions and grades" not in browse("teacher", True).get(cup.get_absolute_url()).text


def test_the_class_list_warns_of_links_that_work_only_on_the_server(db, browse, settings):
    enrol()
    teacher = browse("teacher", organiser=True)

    for settings.ARENA_URL, is_warned in [("http://127.0.0.1:8000", True), ("https://lab.example", False)]:
        assert ("only on this computer" in teacher.get("/organise/class").text) is is_warned


def test_a_bot_whose_only_version_was_rejected_is_not_called_submitted(course, browse):
    course.enrol("ada", "1001")
    course.assignment()
    broken = course.upload("ada", "Bot", bot_source("return 1 / 0"))

    page = browse("ada").post(f"{course.path}/enter", {"bot": broken["bot"]}, follow=True).text

    assert ("is submitted" in page, "no working version" in page) == (False, True)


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


def test_a_reference_stays_one_when_its_author_leaves_the_staff(course):
    course.assignment(against=[course.upload("tutor", "Boss")["id"]])
    people.set_assistant(course.world.user("tutor"), False)

    assert len(course.ask("teacher", "patch", course.path, deadline=hours(2))["against"]) == 2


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


def test_a_coop_assignment_is_marked_at_its_tables(course):
    milestones = [{"percent": 50, "points": 2, "table": [2, 1]}]
    settings = {
        "game": "multistacks",
        "entrants": ["house:random"],
        "milestones": milestones,
        "most_games": 20,
    }
    made = course.ask("teacher", "post", "/tournaments", name="Lab", **settings)

    played = course.world.finish(Tournament.objects.get(pk=made["id"]))

    assert made["gauntlet"]["milestones"][0]["title"] == "in self-play (2 players, 1 stack)"
    assert [(card.scores[0].games, card.mark, card.is_in_doubt) for card in played.scorecards.values()] == [
        (20, 0, False)
    ]


def test_the_deadline_moves_with_its_start_and_each_change_is_logged(course):
    course.assignment(time_zone="Europe/Berlin", deadline="2040-05-01T12:00")
    extension = course.ask(
        "tutor", "post", f"{course.path}/extensions", author="tutor", deadline="2040-05-02T12:00"
    )

    changed = course.ask(
        "teacher", "patch", course.path, deadline="2040-05-03T12:00", rounds=11, name="Lab one"
    )

    assert changed["deadline"] == changed["starts_at"] == "2040-05-03T10:00:00+00:00"
    assert (changed["clock"], changed["against"]) == ("99+0", [course.boss["id"]])
    assert course.ask("tutor", "get", f"/tournaments/{extension['id']}")["status"] == "cancelled"
    name, deadline, rounds = log = course.ask(None, "get", f"{course.path}/changes")["items"]
    assert {line["made_by"] for line in log} == {"teacher"}
    assert "name" in name["text"]
    assert re.search("1 May 2040, 12:00 Berlin time.* 3 May 2040, 12:00", deadline["text"])
    assert "10 to 11" in rounds["text"]


def test_a_change_starts_nothing_and_after_the_start_only_words_change(course):
    course.assignment(starts_at=hours(5))
    course.enter("ada")
    for settings in ({"deadline": hours(-1)}, {"deadline": None}, {"rounds": 0}, {"starts_at": hours(-1)}):
        course.ask("teacher", "patch", course.path, 400, name="Half", **settings)
    assert course.ask(None, "get", course.path)["name"] == "Lab 1"

    # A deadline that has passed can move while the start is still to come.
    Tournament.objects.update(deadline=F("deadline") - timedelta(hours=2))
    course.world.tick()
    assert course.ask("teacher", "patch", course.path, rounds=2)["status"] == "scheduled"
    assert course.ask("teacher", "patch", course.path, deadline=hours(1))["status"] == "open"

    course.ask("teacher", "post", f"{course.path}/start")
    assert "extension" in course.ask("teacher", "patch", course.path, 400, deadline=hours(9))["detail"]
    assert course.ask("teacher", "patch", course.path, description="# Hi", rounds=2)["description"] == "# Hi"


def test_a_description_is_markdown_with_no_html_and_nothing_from_another_host(course, browse):
    text = (
        "**Bold** <script>a()</script> [x](javascript:a()) ![y](http://example.org/y.png)\n\n|a|\n|-:|\n|1|"
    )
    course.assignment(description=text)

    page = browse().get(course.path).content.decode().split('aria-label="Description"')[1].split("</div>")[0]

    assert "<strong>Bold</strong> &lt;script&gt;" in page and "<td>1</td>" in page
    assert "<img" not in page and 'href="javascript' not in page


@pytest.mark.parametrize(
    "settings",
    [
        {
            "game": "run",
            "milestones": [{"percent": 80, "points": 2.5, "against": "house:greedy"}],
            "against": ["house:random"],
        },
        {
            "game": "multistacks",
            "milestones": [{"percent": 50, "points": 2, "table": [2, 1]}],
            "tables": [[3, 2]],
        },
        {"game": "multistacks", "players": [2, 3], "hard": True, "cross_play": False},
        {"game": "run", "openings": False, "starts_at": "2041-01-01T10:00:30", "time_zone": "Asia/Tokyo"},
    ],
)
def test_saving_the_form_as_it_came_changes_nothing(course, browse, settings):
    made = course.ask(
        "teacher", "post", "/tournaments", name="Lab", deadline="2040-01-01T10:00:30", **settings
    )
    teacher, path = browse("teacher"), f"/tournaments/{made['id']}"

    assert OpenForm(teacher, f"{path}/edit", "rounds").send().status_code == 302

    assert course.ask("teacher", "get", f"{path}/changes")["items"] == []


def test_a_gauntlet_without_milestones_shows_everyone_each_entrants_scores(course, browse):
    course.assignment(milestones=[], against=["house:random"], rounds=1)
    course.enter("ada")
    course.enter("bob", source=CRASHER)
    course.play()

    shown = browse().get(course.path).context

    assert [card.version for card in shown["cards"]] == [line.version for line in shown["lines"]]
    assert [card.lines[0].score.faults for card in shown["cards"]] == [0, 2]
