"""A small course, from its class list to its grades, by the pages alone."""

import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.disguises import disguised, rename
from tests.live import PASSWORD, LiveSite
from tests.whole_site.browser.steps import assert_accessible, enter, press

BOTS = Path(__file__).parents[3] / "benchmarks/independent_bots"
# It beats house:random nearly always.
SOURCE = (BOTS / "run_rules_of_thumb.py").read_text()
MOODLE = """\
First name,Last name,ID number,Email address,Groups
Ada,Lovelace,0012345,ada@example.org,"Lab B, Team Otters"
José,Núñez,0012346,jose@example.org,"Lab B, Team Otters"
Grace,Hopper,0012347,grace@example.org,"Lab A, Team Larks"
Alan,Turing,0012348,alan@example.org,Lab A
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, sandbox):
    """A class list changes a site for good, so the course has a site of its own."""
    with LiveSite(tmp_path_factory.mktemp("course"), "--workers", "1") as site:
        yield site
    assert "Traceback" not in site.output


def choose_file(page, name, text):
    page.locator("[type=file]").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    )


def download(page, name, role):
    with page.expect_download() as started:
        press(page, name, role)
    return list(csv.DictReader(Path(started.value.path()).read_text("utf-8-sig").splitlines()))


def follow_password_link(page, link):
    page.context.clear_cookies()
    page.goto(link)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Set the password")


def submit_for(page, assignment, source):
    page.goto("/upload")
    page.get_by_label("Name").fill("Herder")
    choose_file(page, "bot.py", source)
    press(page, "Upload")
    expect(page.get_by_text("active", exact=True)).to_be_visible()
    page.goto(assignment)
    expect(page.locator("#submitted")).to_contain_text("Herder v1 is submitted")


def test_a_lecturer_runs_a_course_from_the_class_list_to_the_grades(page, site):
    page.on("dialog", lambda dialog: dialog.accept())
    enter(page, site.teacher)

    def as_lecturer(address):
        enter(page, site.teacher)
        page.goto(address)

    page.goto("/organise")
    press(page, "import a class list", "link")
    choose_file(page, "participants.csv", MOODLE)
    press(page, "Preview")
    expect(page.get_by_text("export from Moodle")).to_be_visible()
    for team in ("Team Otters", "Team Larks"):
        page.get_by_label(team).check()
    press(page, "Update the preview")
    assert_accessible(page)
    press(page, "Import 4 people")
    links = {
        row["student_id"]: row["link"] for row in download(page, "Download the password links", "button")
    }

    press(page, "New assignment", "link")
    page.get_by_label("Name", exact=True).fill("Lab 1")
    page.get_by_label("Description").fill("Beat **random**.")
    press(page, "Add a milestone")
    page.get_by_label("Score needed, %").last.fill("50")
    menu = page.locator("[name=milestone_against]").last
    menu.select_option(menu.locator("option", has_text="house:random").get_attribute("value"))
    page.locator("[name=milestone_points]").last.fill("5")
    page.get_by_label("Deadline").fill("2090-01-10T23:59")
    assert_accessible(page)
    press(page, "Create the assignment")
    expect(page.locator(".description strong")).to_have_text("random")
    assignment = page.url

    follow_password_link(page, links["0012345"])
    submit_for(page, assignment, SOURCE)
    press(page, "Try it")
    expect(page.locator(".verdict")).to_have_text("5 of 5 points")

    as_lecturer(f"{assignment}/marks")
    press(page, "Grace Hopper", "link")
    press(page, "Grant an extension, or submit a file", "link")
    page.get_by_label("New deadline").fill("2090-01-17T12:00")
    press(page, "Grant the extension")
    page.goto(assignment)
    press(page, "Close and grade now")
    expect(page.locator(".badge.finished")).to_be_visible()

    # The others are graded, and the team with more time submits their code under other names.
    follow_password_link(page, links["0012347"])
    submit_for(page, assignment, disguised(SOURCE, [rename])["bot.py"])
    as_lecturer(f"{assignment}/extensions")
    press(page, "End now and grade")
    expect(page.locator(".badge.finished")).to_be_visible()

    page.goto(assignment)
    press(page, "Look for copying", "link")
    press(page, "Compare the code")
    expect(page.get_by_role("row", name="flagged")).to_contain_text("Team Larks/Herder")

    page.goto(assignment)
    press(page, "Grade again", "link")
    page.locator("[name=milestone_points]").first.fill("8")
    assert_accessible(page)
    press(page, "Grade again")
    expect(page.locator(".badge.finished")).to_be_visible()
    press(page, "Submissions and grades", "link")
    press(page, "Ada Lovelace", "link")
    page.get_by_label("Grade out of 8").fill("6.5")
    page.get_by_label("Reason").first.fill("She shared her code.")
    press(page, "Set the grade")
    assert_accessible(page)
    press(page, "All submissions", "link")
    assert_accessible(page)
    assert [list(row.values()) for row in download(page, "For the gradebook, CSV", "link")] == [
        ["Alan", "Turing", "0012348", "alan@example.org", "Lab A", "0"],
        ["Grace", "Hopper", "0012347", "grace@example.org", "Lab A, Team Larks", "8"],
        ["Ada", "Lovelace", "0012345", "ada@example.org", "Lab B, Team Otters", "6.5"],
        ["José", "Núñez", "0012346", "jose@example.org", "Lab B, Team Otters", "8"],
    ]

    follow_password_link(page, links["0012346"])
    page.goto(assignment)
    expect(page.get_by_text("Your grade is 8 of 8.")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("Larks")
    assert_accessible(page)
