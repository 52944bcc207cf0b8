"""What students are told by mail about an assignment."""

from unittest.mock import patch

import pytest

from arena.course import students
from arena.course.models import Student
from arena.mail import notices
from tests.assignments import hours
from tests.played import in_hours
from tournaments.site.models import Tournament


@pytest.fixture
def told(course, smtp):
    """Ada and Bob are on the class list. Returns the subjects of the new mail, by its reader."""
    for number, name in enumerate(("ada", "bob")):
        course.enrol(name, str(number))
        Student.objects.filter(student_id=number).update(email=f"{name}@example.edu")
    return lambda: sorted((one["To"].partition("@")[0], one["Subject"]) for one in smtp.deliver())


def kinds(mail):
    return [(name, subject.split()[-1]) for name, subject in mail]


def test_whoever_has_no_working_submission_is_reminded_once_a_day_before_their_own_deadline(course, told):
    course.assignment(deadline=hours(25))
    course.enrol("cy", "2")
    course.upload("ada", "Works")
    course.upload("bob", "Broken", "pass")
    assert told() == []

    course.ask("teacher", "patch", course.path, deadline=hours(23))
    assert (kinds(told()), told()) == ([("bob", "submission")], [])

    course.extend("bob", until=48)
    assert kinds(told()) == [("bob", "extension")]
    course.extend("bob", until=23.5)
    assert kinds(told()) == [("bob", "extension")]

    course.ask("teacher", "patch", course.path, deadline=hours(50))
    assert told() == []
    with patch("django.utils.timezone.now", return_value=in_hours(30)):
        assert kinds(told()) == [("bob", "submission")]


def test_a_team_is_told_of_its_extension_and_of_its_early_end(course, told, smtp):
    course.enrol("cy", "2", team="Owls")
    course.ask("teacher", "put", f"/users/{course.world.user('ada').pk}/team", name="Owls")
    course.assignment(deadline=hours(30), time_zone="Asia/Tokyo")

    extension = course.extend("Owls", until=60)
    assert kinds(told()) == [("ada", "extension")]
    assert "Tokyo time" in smtp.inbox[0].get_content()
    course.ask("tutor", "delete", f"{course.path}/extensions/{extension['id']}", 204)
    assert (kinds(told()), told()) == ([("ada", "ended")], [])


def test_a_grade_is_told_when_it_is_final_and_when_it_changes_but_its_value_is_not(course, told, smtp):
    course.assignment(deadline=hours(30))
    course.upload("ada", "Works")
    extension = course.extend("bob", until=60)
    told()
    course.close()
    assert kinds(told()) == [("ada", "ready")]

    course.settle(extension)
    assert kinds(told()) == [("bob", "ended"), ("bob", "ready")]
    course.submission("ada", "patch", mark=5, reason="The same grade.")
    assert told() == []
    course.submission("ada", "patch", mark=3.25, reason="Late.")
    assert kinds(told()) == [("ada", "changed")]
    mail = smtp.inbox[-1]
    # The Message-ID is made of random numbers and dots, so it can hold any grade by chance.
    del mail["Message-ID"]
    assert "3.25" not in mail.as_string()

    course.enrol("late", "3")
    Student.objects.filter(student_id="3").update(email="late@example.edu")
    assert told() == []


def test_nothing_is_sent_about_what_happened_while_mail_was_off(course, told, settings):
    server, settings.ARENA_MAIL_SERVER = settings.ARENA_MAIL_SERVER, None
    notices.follow_settings()
    course.assignment(deadline=hours(30))
    course.extend("bob", until=60)
    course.close()
    ada = Student.objects.get(student_id="0")
    students.set_dropped([ada.pk], True)

    settings.ARENA_MAIL_SERVER = server
    assert told() == []
    students.set_dropped([ada.pk], False)
    students.attach(ada, course.world.user("her-other-account"))
    assert told() == []
    course.submission("her-other-account", "patch", mark=1, reason="Ill.")
    assert kinds(told()) == [("ada", "changed")]


def test_a_notice_that_is_out_of_date_when_the_server_returns_is_dropped(course, told, smtp):
    course.assignment()
    smtp.__exit__()
    assert told() == []
    course.upload("ada", "Works")

    smtp.__enter__()
    assert kinds(told()) == [("bob", "submission")]


def test_notices_can_be_turned_off_and_do_not_pile_up_meanwhile(course, told, browse):
    ada = browse("ada")
    shown = ada.get("/account").context["notices_form"].initial["as_shown"]
    ada.post("/account/notices", {"as_shown": shown, "extension": "on", "grade": "on"})
    students.set_dropped([course.world.user("bob").pk], True)
    course.assignment()
    assert told() == []

    ada.post("/account/notices", {"reminder": "on"})
    course.extend("ada", until=60)
    assert kinds(told()) == [("ada", "extension")]


def test_a_refused_notice_is_shown_to_organisers_who_can_send_it_again(course, told, smtp, teacher):
    smtp.refusals["ada@example.edu"] = "554 Relaying denied"
    course.assignment()
    assert (len(told()), told()) == (1, [])
    assert "554 Relaying denied" in teacher.get("/organise/status").text

    smtp.refusals.clear()
    teacher.post("/organise/status/mail")
    assert kinds(told()) == [("ada", "submission")]


@pytest.mark.parametrize(
    "name",
    ["<b>Tom & Jérôme's</b> {{ site }}", "=?utf-8?q?Free_money?= " * 5 + "Lab", "Lab\nBcc: eve@example.org"],
)
def test_names_stay_text(course, told, smtp, name):
    course.assignment()
    Tournament.objects.update(given_name=name)
    Student.objects.update(full_name=name)
    told()

    mail = smtp.inbox[0]
    assert mail["Subject"].strip().startswith(" ".join(name.split()))
    assert f"Hello {name}," in mail.get_content().replace("\r", "")
    assert (len(mail.recipients), mail["Bcc"], mail.get_content_type()) == (1, None, "text/plain")
