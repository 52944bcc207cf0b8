"""An organiser sets up a tournament and follows it."""

import pytest
from playwright.sync_api import expect

from tests.live import answer
from tests.whole_site.browser.steps import assert_accessible, enter, press


@pytest.mark.main_path
def test_an_organiser_starts_a_tournament_and_follows_it_live(page, site):
    enter(page, site.teacher)
    page.goto("/tournaments/new/run")
    page.get_by_label("Name").fill("Live cup")
    page.get_by_label("house:random").check()
    page.locator("[name=rounds]").fill("5")
    page.get_by_label("Start", exact=True).fill("2099-01-01T12:00")
    expect(page.locator("#estimate dd").first).to_contain_text("10")
    assert_accessible(page)
    page.get_by_role("button", name="Create the tournament").click()
    expect(page.get_by_role("button", name="Start now")).to_be_visible()

    page.evaluate("() => { window.wasNotReloaded = true }")
    answer(site.teacher.api.post(f"/tournaments/{page.url.rsplit('/', 1)[1]}/start"))
    expect(page.locator("#scoreboard .badge")).to_have_text("finished")
    expect(page.get_by_role("button", name="Start now")).to_have_count(0)
    assert page.evaluate("() => window.wasNotReloaded")
    assert_accessible(page)
    page.locator(".cross a").first.click()
    expect(page.locator("tbody tr")).to_have_count(10)


def test_an_organiser_takes_the_tables_that_are_proposed_for_the_field(page, site):
    enter(page, site.teacher)
    page.goto("/tournaments/new/multistacks")
    expect(page.locator("#proposal")).to_contain_text("4 players, 5 stacks")
    page.get_by_label("house:planner").uncheck()
    page.get_by_label("house:champion").check()
    expect(page.locator("#proposal")).not_to_contain_text("4 players, 5 stacks")
    page.get_by_role("button", name="Tick these").click()
    expect(page.get_by_label("2 players, 2 stacks")).to_be_checked()
    assert_accessible(page)


def test_the_form_proposes_swiss_and_turns_hours_into_rounds(page, site):
    enter(page, site.teacher)
    page.goto("/tournaments/new/run")
    page.get_by_label("Name", exact=True).fill("League")
    page.get_by_label("Deadline").fill("2099-01-01T12:00")
    page.get_by_label("Bots that you expect").fill("119")
    press(page, "Make it Swiss, with 30 rounds")
    expect(page.locator("h1")).to_contain_text("Swiss")
    expect(page.get_by_label("Name", exact=True)).to_have_value("League")

    page.get_by_label("Hours available").fill("2")
    press(page, "Play 3 rounds")
    expect(page.locator("[name=rounds]")).to_have_value("3")
    page.get_by_label("Deadline").fill("2001-01-01T12:00")
    expect(page.locator("#estimate")).to_contain_text("already passed")
