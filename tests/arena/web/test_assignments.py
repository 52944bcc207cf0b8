"""Assignments and their grades through the API, with real games."""

import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from arena.accounts import people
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


def test_a_reference_stays_one_when_its_author_leaves_the_staff(course):
    course.assignment(against=[course.upload("tutor", "Boss")["id"]])
    people.set_assistant(course.world.user("tutor"), False)

    assert len(course.ask("teacher", "patch", course.path, deadline=hours(2))["against"]) == 2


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
