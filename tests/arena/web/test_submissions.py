"""One rule says whose version counts. These tests go through the API, with real checks and games."""

import io
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from arena.course import students, teams
from arena.course.models import Student
from arena.services import erasing
from bots.errors import UserError
from bots.site.models import Bot, Version
from tests.arena.web.test_built_on import holding
from tests.assignments import PLAIN, PUSHOVER, hours
from tests.open_form import OpenForm
from tests.sources import CRASHER, TALKER
from tournaments.site.models import Match, SeatLog, Tournament
from tournaments.site.workers.housekeeping import tidy_up

pytestmark = pytest.mark.slow


@pytest.fixture
def lab(course):
    """Ada and Bob are a team, and Cyd works alone."""
    course.enrol("ada", "1", team="Owls")
    course.enrol("bob", "2", team="Owls")
    course.enrol("cyd", "3")
    course.assignment()
    return course


def hand_in(lab, version):
    return lab.ask("teacher", "post", f"{lab.path}/hand-ins", version=version["id"])


def disqualify(lab, place, reason=""):
    (entry,) = lab.ask("teacher", "get", f"/tournaments/{place}")["entrants"]
    lab.ask("teacher", "post", f"/tournaments/{place}/entrants/{entry['id']}/disqualify", reason=reason)


def test_an_upload_in_time_counts_without_being_entered_and_its_page_says_so(lab, browse):
    lab.upload("cyd", "First", CRASHER)
    last = lab.upload("cyd", "Second")
    lab.upload("cyd", "Broken", "(")
    lab.upload("guest", "Not on the list")

    assert "This version is your submission for Lab 1" in browse("cyd").get(f"/versions/{last['id']}").text
    line = browse("cyd").get(lab.path).text.split('id="submitted"')[1].split("</p>")[0]
    assert all(words in line for words in ("Second v1", "The site received it on", "Your deadline is"))
    assert lab.play().games_done == 20
    assert lab.marks() == {"Ada": (0, True), "Bob": (0, True), "Cyd": (5, True)}


def test_an_upload_from_before_the_assignment_was_set_counts_only_once_it_is_activated(course):
    course.enrol("cyd", "3")
    old = course.upload("cyd", "Old")
    course.assignment()
    assert course.submission("cyd")["submitted"] is None

    course.ask("cyd", "post", f"/versions/{old['id']}/activate")

    assert course.submission("cyd")["submitted"] == old["id"]


def test_the_start_waits_for_the_check_of_an_upload_that_was_not_entered(lab):
    lab.ask("cyd", "post", "/bots", file=PLAIN, name="Bot")

    assert "check of cyd/Bot v1" in lab.ask("teacher", "post", f"{lab.path}/start")["note"]
    lab.world.finish(Tournament.objects.get(pk=lab.id))
    assert lab.marks()["Cyd"] == (5, True)


def test_what_is_submitted_cannot_be_deleted_between_the_deadline_and_the_start(lab):
    version = lab.upload("cyd", "Bot")
    Tournament.objects.filter(pk=lab.id).update(deadline=timezone.now())

    assert "is submitted to" in lab.ask("cyd", "delete", f"/bots/{version['bot']}", 400)["detail"]


def test_an_extension_that_is_not_used_plays_nothing_and_changes_nothing(lab):
    lab.enter("cyd")
    granted = lab.extend("cyd")
    lab.play()

    assert lab.settle(granted).games_done == 0
    assert (
        lab.submission("cyd").items() >= {"mark": 5, "final": True, "note": "", "tournament": lab.id}.items()
    )


@pytest.mark.parametrize("is_checked_first", [True, False])
def test_a_roll_back_counts_even_if_the_abandoned_version_is_checked_after_it(lab, is_checked_first):
    first = lab.enter("cyd")
    lab.ask("cyd", "post", "/bots", file=CRASHER, name="Bot")
    if is_checked_first:
        lab.world.worker.drain()

    lab.ask("cyd", "post", f"/versions/{first['id']}/activate")
    lab.play()

    assert lab.submission("cyd").items() >= {"version": first["id"], "mark": 5}.items()
    assert Bot.objects.get(pk=first["bot"]).active_id == first["id"]


def test_a_roll_back_counts_in_any_tournament_and_its_page_names_the_version(course, browse):
    made = course.ask(
        "teacher",
        "post",
        "/tournaments",
        name="Cup",
        game="run",
        deadline=hours(1),
        entrants=["house:random"],
    )
    course.id, course.path = made["id"], f"/tournaments/{made['id']}"
    first, second = course.enter("cyd"), course.upload("cyd", "Bot")
    assert "Bot v2</b></a> will play" in browse("cyd").get(course.path).text

    course.ask("cyd", "post", f"/versions/{first['id']}/activate")
    course.ask("teacher", "post", f"{course.path}/start")
    course.ask("cyd", "post", f"/versions/{second['id']}/activate")

    assert "Bot v1</b></a> plays" in browse("cyd").get(course.path).text


def regrade(lab, *milestones, **more):
    wanted = [{"percent": percent, "points": points, "against": pk} for percent, points, pk in milestones]
    lab.ask("teacher", "post", f"{lab.path}/regrade", milestones=wanted, **more)
    for place in Tournament.objects.filter(status="running"):
        lab.world.finish(place)


def test_grading_again_keeps_the_games_that_apply_and_leaves_an_extension_open(lab):
    lab.enter("ada")
    granted, other = lab.extend("cyd"), lab.upload("teacher", "Other", PUSHOVER)["id"]
    first = set(lab.play().matches.values_list("pk", flat=True))

    regrade(lab, (70, 8, lab.boss["id"]))
    assert lab.marks() == {"Ada": (8, True), "Bob": (8, True), "Cyd": (None, False)}
    assert set(Match.objects.values_list("pk", flat=True)) == first

    lab.upload("cyd", "Bot")
    lab.settle(granted)
    regrade(lab, (70, 3, other))
    assert set(lab.marks().values()) == {(3, True)}
    assert Match.objects.count() == 80

    regrade(lab, (70, 1, other), (70, 6, lab.boss["id"]))
    assert set(lab.marks().values()) == {(7, True)}
    assert Match.objects.count() == 80
    assert [row["games"] for row in lab.sheet()] == ["40"] * 3


def test_grading_again_in_mid_play_plays_each_deal_once(lab):
    lab.enter("cyd")
    other = lab.upload("teacher", "Other", PUSHOVER)["id"]
    lab.ask("teacher", "post", f"{lab.path}/start")
    lab.world.do(lab.world.worker._claim())

    regrade(lab, (70, 1, other), (70, 6, lab.boss["id"]))

    assert lab.marks()["Cyd"] == (7, True)
    assert len({(match.deal, match.seat_ids) for match in Match.objects.all()}) == Match.objects.count() == 40


def test_the_page_grades_again_with_what_was_changed(lab, browse):
    lab.enter("cyd")
    played = lab.play()

    form = OpenForm(browse("teacher"), f"{lab.path}/regrade", "milestone_points")
    assert form.send(milestone_points=["2", "", ""]).status_code == 302

    assert lab.marks()["Cyd"] == (None, False)
    assert (lab.world.finish(played).games_done, lab.marks()["Cyd"]) == (20, (2, True))


@pytest.mark.parametrize(
    ("is_started", "body", "cause"), [(False, {}, "Edit"), (True, {"milestones": []}, "at least one")]
)
def test_grading_again_says_why_it_cannot_be_done(lab, is_started, body, cause):
    if is_started:
        lab.play()

    assert cause in lab.ask("teacher", "post", f"{lab.path}/regrade", 400, **body)["detail"]


def test_a_clone_takes_over_the_submissions_and_an_open_extension(lab):
    lab.enter("ada")
    lab.extend("cyd")
    lab.play()
    teams.assign(lab.world.user("bob"), None)
    lab.upload("cyd", "Bot")

    again = lab.ask("teacher", "post", f"{lab.path}/clone")
    lab.id, lab.path = again["id"], f"/tournaments/{again['id']}"
    lab.settle(again)
    assert lab.marks() == {"Ada": (5, True), "Bob": (5, True), "Cyd": (None, False)}

    lab.settle(lab.ask("cyd", "get", f"/tournaments?parent={lab.id}")["items"][0])
    assert lab.marks()["Cyd"] == (5, True)


def test_the_form_of_a_clone_names_no_entrants_and_takes_them_over(lab, browse):
    version = lab.upload("cyd", "Bot")
    lab.play()

    form = OpenForm(browse("teacher"), f"/tournaments/new/run?like={lab.id}", "rounds")
    assert form.send(deadline="2090-01-01T00:00").status_code == 302

    assert list(Tournament.objects.latest("pk").entrants.values_list("bot", "version")) == [
        (version["bot"], None)
    ]


def test_the_right_file_counts_after_a_late_entry_was_disqualified(lab):
    lab.play()
    wrong = lab.upload("cyd", "Bot")
    disqualify(lab, lab.settle(hand_in(lab, wrong)).pk)
    assert lab.marks()["Cyd"] == (0, True)
    assert (
        "disqualified"
        in lab.ask("teacher", "post", f"{lab.path}/hand-ins", 400, version=wrong["id"])["detail"]
    )

    lab.settle(
        lab.ask("teacher", "post", f"{lab.path}/hand-ins/file", file=f"{PLAIN}#", author="cyd", name="Bot")
    )

    assert lab.marks()["Cyd"] == (5, True)


@pytest.mark.parametrize("when", ["before she leaves", "after she leaves"])
def test_a_student_who_has_left_her_team_gets_the_time(lab, when):
    lab.enter("ada", source=CRASHER)
    lab.play()
    if when == "before she leaves":
        lab.extend("ada")
    teams.assign(lab.world.user("ada"), None)
    if when == "after she leaves":
        assert lab.extend("ada")["author"] == "ada"
        assert lab.marks()["Bob"] == (0, True)

    lab.upload("ada", "Mine")
    for granted in lab.ask("tutor", "get", f"/tournaments?parent={lab.id}")["items"]:
        lab.settle(granted)

    assert lab.marks() == {"Ada": (5, True), "Bob": (0, True), "Cyd": (0, True)}


def test_under_her_own_extension_only_her_uploads_to_the_teams_bot_count_and_only_for_her(lab):
    lab.enter("ada", source=CRASHER)
    granted = lab.extend("ada", alone=True)
    lab.play()

    hers, his = lab.upload("ada", "Bot"), lab.upload("bob", "Bot", f"{CRASHER}#")

    assert [(one["id"], one["reason"]) for one in hers["tournaments"]] == [(granted["id"], "plays")]
    assert [(one["id"], one["reason"]) for one in his["tournaments"]] == [(lab.id, "too_late")]
    lab.settle(granted)
    assert lab.marks() == {"Ada": (5, True), "Bob": (0, True), "Cyd": (0, True)}
    lab.ask("bob", "get", f"/tournaments/{granted['id']}", 404)


def test_no_one_can_join_a_team_whose_grade_is_known_unless_the_staff_change_it(lab):
    lab.enter("ada")
    granted = lab.extend("Owls")
    lab.play()
    teams.assign(lab.world.user("cyd"), "Owls")
    lab.upload("ada", "Bot")
    lab.settle(granted)
    assert lab.marks()["Cyd"] == (0, True)

    lab.submission("cyd", "patch", 403, team="Owls")
    assert lab.submission("cyd", "patch", by="teacher", team="owls")["mark"] == 5


def test_an_extension_of_her_own_gives_no_way_into_another_teams_grade(lab):
    theirs = lab.enter("ada")
    granted = lab.extend("cyd")
    lab.play()
    teams.assign(lab.world.user("cyd"), "Owls")

    lab.ask("cyd", "post", f"/versions/{theirs['id']}/activate")
    assert "not in Owls" in lab.ask("cyd", "post", f"{lab.path}/entries", 400, bot=theirs["bot"])["detail"]
    lab.settle(granted)

    assert lab.marks()["Cyd"] == (0, True)


def test_under_an_extension_another_bot_counts_only_if_it_is_entered(lab):
    entered = lab.enter("ada")
    lab.extend("ada", alone=True)
    lab.play()

    other = lab.upload("ada", "Scratch")
    assert lab.submission("ada")["submitted"] == entered["id"]
    lab.ask("ada", "post", f"{lab.path}/entries", bot=other["bot"])

    assert (lab.submission("ada")["submitted"], lab.submission("bob")["submitted"]) == (
        other["id"],
        entered["id"],
    )


def test_what_is_done_about_a_teammate_leaves_a_students_own_extension_alone(lab):
    first = lab.enter("ada")
    lab.play()
    late = lab.extend("ada", alone=True)
    lab.upload("ada", "Bot")
    lab.settle(late)
    lab.extend("bob", alone=True)
    his = lab.upload("bob", "Bot")

    disqualify(lab, late["id"])
    hand_in(lab, first)

    assert lab.submission("bob")["submitted"] == his["id"]


def test_a_move_to_another_account_waits_for_what_was_sent_under_an_extension(lab):
    granted = lab.extend("cyd")
    lab.play()
    lab.upload("cyd", "Bot")
    student, account = Student.objects.get(student_id="3"), lab.world.user("cyd2")

    with pytest.raises(UserError, match="after the extension has ended"):
        students.attach(student, account)
    lab.settle(granted)
    students.attach(student, account)

    assert lab.marks()["Cyd"] == (5, True)


def test_a_move_to_another_account_drops_none_of_several_entries(course):
    course.enrol("cyd", "3")
    course.assignment(entries_per_author=2)
    course.enter("cyd", "First")
    course.enter("cyd", "Second", CRASHER)

    with pytest.raises(UserError, match="several entries"):
        students.attach(Student.objects.get(), course.world.user("cyd2"))


def test_an_extension_lets_a_student_replace_the_file_that_the_staff_submitted(lab):
    Tournament.objects.filter(pk=lab.id).update(deadline=timezone.now())
    lab.ask("teacher", "post", f"{lab.path}/hand-ins/file", file=CRASHER, author="cyd", name="Bot")
    lab.extend("cyd")

    better = lab.upload("cyd", "Bot")

    assert lab.submission("cyd")["submitted"] == better["id"]


def test_an_unused_extension_does_not_revive_what_her_team_has_replaced(lab):
    lab.enter("ada")
    lab.play()
    granted = lab.extend("Owls")
    lab.upload("ada", "Bot", CRASHER)
    lab.upload("bob", "Bot", f"{PLAIN}#")
    lab.settle(granted)

    lab.settle(lab.extend("ada", alone=True))

    assert lab.marks()["Ada"] == (5, True)


def test_disqualifying_the_entry_of_an_open_extension_ends_it(lab):
    lab.play()
    granted = lab.extend("cyd")
    lab.enter("cyd")

    disqualify(lab, granted["id"])

    assert lab.marks()["Cyd"] == (0, True)


def test_a_clone_with_a_deadline_takes_over_what_was_sent_under_an_open_extension(lab, browse):
    lab.play()
    lab.extend("cyd")
    lab.upload("cyd", "Bot")

    form = OpenForm(browse("teacher"), f"/tournaments/new/run?like={lab.id}", "rounds")
    assert form.send(deadline="2090-01-01T00:00").status_code == 302

    assert Tournament.objects.latest("pk").entrants.get().bot.author.name == "cyd"


def test_an_entrant_cannot_become_a_reference_by_grading_again(lab):
    yardstick = lab.enter("teacher", "Yardstick")
    lab.play()

    lab.ask("teacher", "post", f"{lab.path}/regrade", 400, against=[yardstick["id"]])


def test_milestones_can_be_edited_after_a_disqualification(lab):
    lab.enter("ada")
    first = lab.upload("cyd", "Bot")
    lab.upload("cyd", "Bot", f"{PLAIN}#")
    hand_in(lab, first)
    owls = Tournament.objects.get(pk=lab.id).entrants.get(bot__author__name="Owls")
    lab.ask("teacher", "post", f"{lab.path}/entrants/{owls.pk}/disqualify")

    two = [{"percent": percent, "points": 1, "against": lab.boss["id"]} for percent in (50, 60)]
    lab.ask("teacher", "patch", lab.path, milestones=two)

    assert [row["mark"] for row in lab.sheet()] == ["0", "0", ""]


def test_a_grade_from_an_erased_version_is_not_lowered_by_games_that_it_cannot_play(lab):
    lab.enter("bob")
    other = lab.upload("teacher", "Other", PUSHOVER)["id"]
    lab.play()
    teams.assign(lab.world.user("ada"), None)
    erasing.erase_person(lab.world.user("bob"))
    assert lab.marks()["Ada"] == (5, True)

    regrade(lab, (70, 1, other), (70, 4, lab.boss["id"]))

    assert lab.marks()["Ada"] == (4, False)


def test_a_late_grading_can_be_cancelled_after_a_second_grading(lab):
    lab.play()
    regrade(lab, (70, 4, lab.boss["id"]))
    late = hand_in(lab, lab.upload("cyd", "Bot"))

    lab.ask("teacher", "post", f"/tournaments/{late['id']}/cancel")

    assert lab.marks()["Cyd"] == (0, True)


def test_a_second_grading_cannot_be_cancelled_and_plays_no_erased_bot(lab):
    lab.enter("ada")
    lab.enter("cyd")
    played, other = lab.play(), lab.upload("teacher", "Other", PUSHOVER)["id"]
    erasing.erase_person(lab.world.user("cyd"))

    lab.ask("teacher", "post", f"{lab.path}/regrade", against=[other])

    assert "again instead" in lab.ask("teacher", "post", f"{lab.path}/cancel", 400)["detail"]
    assert lab.world.finish(played).games_done == 60


@pytest.mark.parametrize("is_graded_first", [True, False])
def test_a_student_keeps_their_submission_on_another_account(lab, is_graded_first):
    lab.upload("cyd", "Bot")
    if is_graded_first:
        lab.play()

    students.attach(Student.objects.get(student_id="3"), lab.world.user("cyd2"))
    if not is_graded_first:
        lab.play()

    assert lab.marks()["Cyd"] == (5, True) and lab.submission("cyd2")["mark"] == 5


def test_the_same_hand_in_twice_is_graded_once(lab):
    lab.play()
    version, path = lab.upload("cyd", "Bot"), f"{lab.path}/hand-ins/file"

    by_id = [hand_in(lab, version) for _ in range(2)]
    as_file = [lab.ask("teacher", "post", path, file=PLAIN, author="Owls", name="Bot") for _ in range(2)]

    for first, second in (by_id, as_file):
        assert first["id"] == second["id"]
        lab.settle(first)
    assert (Match.objects.count(), Version.objects.filter(bot__name="Bot").count()) == (40, 2)


def test_choosing_a_version_that_was_graded_brings_its_grade_back_without_a_game(lab):
    first = lab.enter("cyd")
    lab.play()
    lab.settle(hand_in(lab, lab.upload("cyd", "Bot", CRASHER)))
    assert lab.marks()["Cyd"] == (0, True)

    assert hand_in(lab, first)["id"] == lab.id
    lab.settle(lab.extend("cyd"))

    assert (lab.marks()["Cyd"], Match.objects.count()) == ((5, True), 40)


def test_cancelling_a_late_grading_brings_back_the_earlier_grade_and_the_team(lab):
    lab.enter("ada")
    lab.play()
    late = lab.ask(
        "teacher", "post", f"{lab.path}/hand-ins/file", file=CRASHER, author="ada", name="Own", alone=True
    )
    lab.world.worker.drain()
    lab.world.tick()
    assert lab.marks()["Ada"] == (None, False)

    lab.ask("teacher", "post", f"/tournaments/{late['id']}/cancel")

    assert lab.submission("ada").items() >= {"mark": 5, "final": True, "author": "Owls"}.items()


@pytest.mark.parametrize("is_started", [False, True])
def test_only_the_staff_and_its_authors_learn_of_a_disqualification_which_ends_an_extension(
    lab, browse, is_started
):
    lab.enter("cyd")
    granted = lab.extend("cyd")
    if is_started:
        lab.play()

    disqualify(lab, lab.id, "hush-reason")

    for who, is_told in [(None, False), ("ada", False), ("cyd", True), ("tutor", True)]:
        assert ("hush-reason" in str(lab.ask(who, "get", lab.path))) is is_told
        assert ("hush-reason" in browse(who).get(lab.path).text) is is_told
    assert lab.ask("tutor", "get", f"/tournaments/{granted['id']}")["status"] == "cancelled"


def test_a_set_grade_needs_a_reason_stands_through_a_second_grading_and_is_in_the_history(lab, browse):
    lab.enter("ada")
    lab.play()
    lab.submission("ada", "patch", 400, mark=3)
    lab.submission("ada", "patch", 400, mark=6, reason="Too much.")

    lab.submission("ada", "patch", mark=3, reason="<b>Shared</b> code.")
    regrade(lab, (80, 4, lab.boss["id"]))

    assert [row["Lab 1"] for row in lab.sheet("gradebook.csv")] == ["3", "4", "0"]
    assert "&lt;b&gt;Shared" in browse("ada").get(lab.path).text
    assert "Shared" not in browse("bob").get(lab.path).text
    lab.submission("ada", status=404, by="bob")
    assert lab.submission("ada", "patch", mark=None)["mark"] == 4
    history = lab.ask("tutor", "get", f"{lab.path}/submissions/{lab.world.user('ada').pk}/history")["items"]
    assert [(line["made_by"], line["text"].split()[0]) for line in history] == [
        *(("ada", "Uploaded"), (None, "This"), ("teacher", "Started"), (None, "Graded")),
        *(("tutor", "Set"), ("teacher", "Graded"), (None, "Graded"), ("tutor", "Took")),
    ]


@pytest.mark.parametrize("remedy", ["accept", "allow"])
def test_a_submission_that_is_built_on_a_house_bot_waits_for_the_staff(lab, browse, remedy):
    version = lab.upload("ada", "Copy", holding("mcts"))
    for page in (f"/versions/{version['id']}", lab.path):
        assert "no grade until the staff accept it" in browse("ada").get(page).text
    lab.play()
    assert lab.marks()["Bob"] == (None, False)
    assert [row["Lab 1"] for row in lab.sheet("gradebook.csv")] == ["", "", "0"]
    assert browse("tutor").get(f"{lab.path}/marks").context["counts"]["held"] == 2

    if remedy == "accept":
        lab.submission("ada", "patch", accepted=True)
    else:
        regrade(lab, (80, 5, lab.boss["id"]), starting_points=["house:mcts"])

    assert lab.marks()["Bob"] == (5, True)


def test_the_logs_of_graded_games_do_not_expire(lab):
    talker = lab.enter("cyd", source=TALKER)
    lab.ask("cyd", "post", "/tests", version=talker["id"])
    lab.play()
    SeatLog.objects.update(created_at=timezone.now() - timedelta(days=999))

    tidy_up()

    assert set(SeatLog.objects.values_list("match__tournament", flat=True)) == {lab.id}


def test_a_group_of_equal_entries_is_named_once_and_the_zip_holds_what_was_not_entered(course):
    for name in "abcd":
        course.enrol(name, name)
    course.assignment(rounds=1)
    for name in "abcd":
        course.upload(name, "Bot", f"{CRASHER}# {name}")
    sources = zipfile.ZipFile(io.BytesIO(course.ask("tutor", "get", f"{course.path}/sources.zip").getvalue()))
    course.ask("teacher", "post", f"{course.path}/start")

    assert sorted(name[0] for name in sources.namelist()) == list("abcd")
    assert [row["same_as"] for row in course.sheet()] == ["b/Bot v1, c/Bot v1, d/Bot v1", *["a/Bot v1"] * 3]
