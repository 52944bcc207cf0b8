"""A person sits down and plays whole games."""

import re

import pytest
from playwright.sync_api import expect

from tests.whole_site.browser.steps import (
    assert_accessible,
    enter,
)


def take_one_action(page, use):
    """Whichever is marked first. False once the game is over."""
    status, counter = page.get_by_role("status"), page.locator(".counter")
    expect(status).to_contain_text(re.compile("Your turn|is over"))
    if "over" in status.inner_text():
        return False
    before = counter.inner_text()
    use(page.locator(".pickable, .prompt .primary").first)
    if page.locator(".picked").count():
        use(page.locator(".pickable, .prompt .primary").first)
    expect(counter).not_to_have_text(before)
    return True


def sit_down(page, game, bot):
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"/play/{game}")
    page.locator("[name=bot]").select_option(label=bot)
    page.get_by_role("button", name="Start the game").click()
    page.get_by_label("Speed").select_option("8")


def click(target):
    # Cards overlap, so their middle may be covered.
    box = target.bounding_box()
    target.click(position={"x": box["width"] / 4, "y": box["height"] / 2})


@pytest.mark.main_path
def test_a_person_plays_run_by_mouse_and_keyboard_to_the_end(page, site, duel):
    enter(page, site.newcomer())
    sit_down(page, "run", "house:greedy")
    page.locator("[data-pick=cow]").click()
    expect(page.locator(".cell.pickable")).to_have_count(6)
    assert_accessible(page)
    page.locator("[data-pick=e1]").click()
    expect(page.locator(".piece")).to_have_count(3)
    assert take_one_action(page, lambda target: target.press("Enter"))

    page.goto(f"/play/run?match={duel['id']}&index={len(duel['actions']) - 2}")
    page.get_by_role("button", name="Start the game").click()
    page.get_by_label("Speed").select_option("8")
    while take_one_action(page, click):
        pass
    expect(page.locator(".result")).to_contain_text("cow")


def test_a_person_plays_multistacks_to_the_end(page, site):
    enter(page, site.newcomer())
    sit_down(page, "multistacks", "house:random")
    assert take_one_action(page, click)
    expect(page.get_by_role("status")).to_contain_text("Your turn")
    assert_accessible(page)
    while take_one_action(page, click):
        pass
    expect(page.locator(".result")).to_contain_text("The team")


def test_a_game_with_no_board_is_played_from_the_list_of_actions(page, site):
    enter(page, site.newcomer())
    page.route("**/game-run/board.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    sit_down(page, "run", "house:random")
    page.get_by_role("button", name="place a cow on a1").click()
    expect(page.locator(".board")).to_contain_text("/w..... white")
