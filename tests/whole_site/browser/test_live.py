"""A live page stays true as a whole, while someone else changes things."""

import pytest
from playwright.sync_api import expect

from tests.live import answer, upload
from tests.sources import bot_source
from tests.whole_site.browser.steps import assert_accessible, enter, press


@pytest.fixture
def cup(site):
    wanted = {
        "name": "Live cup",
        "game": "run",
        "entrants": ["house:random"],
        "deadline": "2090-01-01T12:00:00Z",
    }
    path = f"/tournaments/{answer(site.teacher.api.post('/tournaments', json=wanted))['id']}"
    yield path
    site.teacher.api.post(f"{path}/cancel")


def refresh(page):
    """A page refreshes at once when its window gets the focus, which spares the test the wait."""
    with page.expect_response(lambda response: "arena-stamp" in response.request.headers):
        page.evaluate("dispatchEvent(new Event('focus'))")


def test_every_part_follows_and_what_is_typed_open_and_scrolled_to_stays(page, site, cup):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    page.set_viewport_size({"width": 390, "height": 500})
    enter(page, site.teacher)
    page.goto(cup)
    page.get_by_text("Disqualify a bot").click()
    menu, reason = page.locator("[name=entrant]"), page.get_by_label("Public reason")
    expect(menu).to_have_value("")
    menu.select_option(label="house:random")
    reason.fill("Copied frm")
    reason.press("ArrowLeft")
    top = reason.bounding_box()["y"]

    author = site.newcomer()
    answer(author.api.post(f"{cup}/entries", json={"bot": upload(author.api, "Late", bot_source())["bot"]}))
    answer(site.teacher.api.patch(cup, json={"name": "Renamed cup", "deadline": "2091-02-03T12:00:00Z"}))
    expect(page).to_have_title("Renamed cup · Bot arena")
    expect(page.locator("#scoreboard")).to_contain_text("3 Feb 2091")
    expect(page.locator(".facts")).not_to_contain_text("2090")
    expect(menu).to_contain_text(f"{author.name}/Late")
    assert reason.bounding_box()["y"] == pytest.approx(top, abs=2)
    page.keyboard.type("o")
    press(page, "Disqualify")

    expect(page.locator("#scoreboard")).to_contain_text("Copied from")
    assert_accessible(page)
    refresh(page)
    expect(page.get_by_role("status")).to_contain_text("house:random is disqualified")
    press(page, "Undo")
    expect(page.locator("#scoreboard")).not_to_contain_text("disqualified")
    assert ["house:random" in question for question in asked] == [True, True]


def test_the_front_page_learns_of_a_tournament_and_keeps_its_replay(page, site, duel, request):
    page.goto("/")
    replay = page.locator("game-replay").element_handle()

    cup = request.getfixturevalue("cup")

    expect(page.locator(f"a[href='{cup}']")).to_be_visible()
    assert replay.evaluate("replay => replay.isConnected && replay.childElementCount > 1")


def test_a_page_says_when_it_has_lost_the_server_or_its_log_in(page, site, cup, expected_errors):
    expected_errors.append("ERR_INTERNET_DISCONNECTED")
    enter(page, site.teacher)
    page.goto("/organise/status")
    banner = page.locator("#out-of-date")

    page.context.set_offline(True)
    expect(banner).to_contain_text("does not answer")
    assert_accessible(page)
    page.context.set_offline(False)
    expect(banner).to_have_count(0)

    page.context.clear_cookies(name="sessionid")
    expect(banner.get_by_role("link", name="Log in")).to_be_visible()
