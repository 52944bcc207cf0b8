"""Watching a replay."""

import re

import pytest
from playwright.sync_api import expect

from engines.run import GAME as RUN
from tests.live import await_status
from tests.whole_site.browser.conftest import play_out
from tests.whole_site.browser.steps import (
    HOSTILE,
    assert_accessible,
    enter,
)


@pytest.mark.main_path
def test_a_run_replay_steps_links_plays_and_opens_offline(page, site, duel, tmp_path):
    enter(page, site.teacher)
    page.goto(f"/matches/{duel['id']}#3")
    counter, end = page.locator(".counter"), len(duel["actions"])
    expect(page.locator(".piece")).to_have_count(3)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".turns [aria-current]")).to_have_text(RUN.action_in_words(duel["actions"][3]))
    expect(page).to_have_url(re.compile("#4$"))
    index, printed = duel["seat_records"][0]["log"][0]
    page.locator(".turns button").nth(index).click()
    expect(page.locator("[aria-current] + .log")).to_have_text(printed)
    assert_accessible(page)
    page.get_by_label("Position", exact=True).fill(str(end - 2))
    page.get_by_label("Speed").select_option("8")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(counter).to_have_text(f"{end} / {end}")
    expect(page.locator(".pen b")).to_have_text([str(score) for score in reversed(duel["scores"])])

    with page.expect_download() as download:
        page.get_by_role("link", name="HTML that opens offline").click()
    download.value.save_as(tmp_path / "game.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "game.html").as_uri() + "#2")
    expect(page.locator(".piece")).to_have_count(2)
    page.keyboard.press("End")
    expect(counter).to_have_text(f"{end} / {end}")
    expect(page.get_by_role("heading", level=1)).to_contain_text(HOSTILE)
    expect(page.locator(".log").first).to_contain_text(HOSTILE)


def test_hiding_the_result_holds_for_one_replay(page, duel, cards):
    page.goto(f"/matches/{duel['id']}")
    page.get_by_role("button", name="Hide the result").click()

    page.goto(f"/matches/{cards['id']}")
    expect(page.locator(".turns")).to_be_visible()
    page.goto(f"/matches/{duel['id']}")
    expect(page.get_by_role("button", name="Show the result")).to_be_visible()


def test_on_a_phone_a_link_to_an_action_opens_at_the_board_with_whole_names(page, duel, cards):
    page.set_viewport_size({"width": 320, "height": 700})
    for game in (duel, cards):
        page.goto(f"/matches/{game['id']}#9")
        expect(page.locator(".board")).to_be_in_viewport(ratio=0.95)
        names = page.locator(".plate b, .clocks span")
        assert names.evaluate_all("(names) => names.every((name) => name.scrollWidth <= name.clientWidth)")


def test_links_in_a_better_line_lead_to_the_position_on_screen(page, site):
    api = site.newcomer().api
    enter(page, site.teacher)
    [game, _] = play_out(site.teacher.api, game="run", entrants=["house:random", "house:greedy"])
    api.post(f"/matches/{game['id']}/analysis")
    index = await_status(api, f"/matches/{game['id']}/analysis", "done")["mistakes"][0]["index"]
    page.goto(f"/matches/{game['id']}#{index}")
    page.locator(".finding button").nth(1).click()
    position = page.locator(".position").inner_text()

    page.wait_for_url("**-better-1")
    page.reload()
    expect(page.locator(".imagined")).to_be_visible()
    page.get_by_role("link", name="Play from here yourself").click()
    page.get_by_role("button", name="Start the game").click()
    expect(page.locator(".position")).to_have_text(position)

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Resign").click()
    expect(page.get_by_role("status")).to_contain_text("You resigned")
    assert_accessible(page)
    page.get_by_role("link", name=f"game {game['id']}").click()
    expect(page.locator(".position")).to_have_text(position)


def test_space_and_the_arrows_are_the_replays_whatever_was_clicked_but_not_what_was_tabbed_to(page, duel):
    page.goto(f"/matches/{duel['id']}#before-8")
    caption, pause = page.locator(".caption"), page.get_by_role("button", name="Pause")
    expect(caption).to_contain_text(re.compile(f"Action 7, .*: {RUN.action_in_words(duel['actions'][6])}"))
    expect(page.locator(".turns [aria-current]")).to_have_attribute("data-number", "7")
    page.get_by_label("Speed").select_option("0.5")
    for clicked in (
        ".turns button >> nth=2",
        "[aria-label='Next action']",
        "[type=range]",
        ".board",
        "select[aria-label=Speed]",
    ):
        page.locator(clicked).click()
        page.keyboard.press("Escape")  # Closes the menu of speeds.
        for key in ("Home", "ArrowRight", "ArrowRight", "ArrowLeft"):
            page.keyboard.press(key)
        expect(caption).to_contain_text("Action 1,")
        page.keyboard.press("Space")
        expect(pause).to_be_visible()
        page.keyboard.press("Space")
        expect(pause).to_have_count(0)
    expect(page.get_by_label("Speed")).to_have_value("0.5")

    page.keyboard.press("Shift+Tab")
    expect(page.get_by_role("button", name="Last position")).to_be_focused()
    page.keyboard.press("Space")
    expect(page).to_have_url(re.compile(f"#{len(duel['actions'])}$"))

    page.set_viewport_size({"width": 320, "height": 568})
    page.locator(".turns button").last.click()
    expect(page.locator(".board")).to_be_in_viewport(ratio=0.95)

    page.emulate_media(reduced_motion="reduce")
    page.goto("/")
    page.locator(".board > *").click()
    page.keyboard.press("ArrowRight")
    expect(caption).to_contain_text("Action 1,")


def test_a_jack_moves_the_roles_and_the_replay_can_be_played_on(page, site, cards):
    enter(page, site.newcomer())
    jack = next(n for n, action in enumerate(cards["actions"]) if re.match("(play|open) J", action))
    page.goto(f"/matches/{cards['id']}#{jack}")
    roles = page.locator(".role")
    expect(roles).to_have_count(4)
    before = roles.all_inner_texts()
    page.get_by_role("button", name="Next action").click()
    assert all(was != now for was, now in zip(before, roles.all_inner_texts(), strict=True))
    hands = sorted(page.locator(".hand .card").all_text_contents())
    assert_accessible(page)

    page.get_by_role("link", name="Play from here yourself").click()
    # Beside its seat, a phone would cut the proposed bot's name short.
    page.set_viewport_size({"width": 320, "height": 568})
    assert page.locator(".sitter select:visible").first.bounding_box()["width"] > 240
    page.get_by_role("button", name="Start the game").click()
    expect(page.get_by_role("status")).to_contain_text("Your turn")
    assert sorted(page.locator(".hand .card").all_text_contents()) == hands
