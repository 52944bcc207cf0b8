"""People play the example games with private views by clicking, on a real site."""

import pytest
from playwright.sync_api import expect

from tests.live import QUIET, LiveSite
from tests.plugins import with_games
from tests.whole_site.browser.steps import assert_accessible, enter


@pytest.fixture(scope="module")
def site(tmp_path_factory, sandbox, little_games):
    settings = QUIET | with_games(little_games) | {"ARENA_GAMES": "liars_dice,light_cycles"}
    with LiveSite(tmp_path_factory.mktemp("site"), "--workers", "1", settings=settings) as site:
        yield site
    assert "Traceback" not in site.output


def sit_down(site, page, game):
    page.goto(f"/rules/{game}")
    expect(page.locator("figure .tabletop").first).to_be_visible()
    assert_accessible(page)
    enter(page, site.newcomer())
    page.goto(f"/play/{game}")
    page.get_by_role("button", name="Sit down").click()


def test_a_person_bids_and_sees_only_their_own_dice(site, page):
    sit_down(site, page, "liars_dice")
    expect(page.locator(".cup .face-hidden")).to_have_count(5)
    assert_accessible(page)

    page.get_by_role("button", name="bid 10 dice of face 6").click()

    expect(page.locator(".news")).to_contain_text("Red loses a die")
    expect(page.locator(".cup .face-hidden")).to_have_count(5)
    expect(page.locator(".shown .die")).to_have_count(10)


def test_a_person_steers_and_all_four_riders_move(site, page):
    sit_down(site, page, "light_cycles")
    expect(page.locator(".steer.pickable").first).to_be_visible()
    assert_accessible(page)

    page.locator(".steer.pickable").first.click()

    expect(page.locator(".plate small")).to_have_text(["1 point"] * 4)
