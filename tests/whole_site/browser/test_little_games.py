"""People play the example games with private views by clicking, on a real site."""

import re

import pytest
from playwright.sync_api import expect

from tests.live import QUIET, LiveSite, answer, await_status
from tests.plugins import with_games
from tests.sources import bot_source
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
    page.get_by_role("button", name="Start the game").click()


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


def first_game(site, game, *entrants):
    api, wanted = site.teacher.api, {"name": "Cup", "game": game, "entrants": entrants}
    cup = answer(api.post("/tournaments", json=wanted))["id"]
    await_status(api, f"/tournaments/{cup}", "finished")
    return answer(api.get(f"/matches?tournament={cup}"))["items"][0]


def test_a_replay_hides_nothing_and_can_be_watched_as_one_seat_saw_it(site, page):
    page.goto(f"/matches/{first_game(site, 'liars_dice', 'house:honest', 'house:random')['id']}")
    expect(page.locator(".cup .die")).to_have_count(10)
    expect(page.locator(".cup .face-hidden")).to_have_count(0)

    page.get_by_label("Watch").select_option("1")

    expect(page.locator(".cup .face-hidden")).to_have_count(5)
    assert_accessible(page)


def test_the_referees_actions_are_told_from_those_of_a_bot_that_faulted(site, page):
    source = bot_source("assert len(self.history) < 4\nreturn state.legal_actions()[0]", "light_cycles")
    wanted = {"game": "light_cycles", "source": source}
    match = answer(site.teacher.api.post("/tests", json=wanted))["id"]
    await_status(site.teacher.api, f"/matches/{match}", "finished")
    enter(page, site.teacher)
    page.goto(f"/matches/{match}#5")

    expect(page.locator(".caption")).to_contain_text("at random by the site")
    expect(page.locator(".fault")).to_contain_text("At action 5")
    expect(page.locator(".finisher").last).to_contain_text("4th")
    page.get_by_label("Watch").select_option("1")
    expect(page.locator(".caption")).to_contain_text("hidden")
    assert_accessible(page)


@pytest.mark.parametrize("code", ["export function draw(", "export function draw() { missing(); }"])
def test_a_drawing_that_fails_gives_way_to_the_text_and_says_why(page, expected_errors, code):
    expected_errors.append("Error")
    page.route("**/game-*/board*.js", lambda route: route.fulfill(body=code, content_type="text/javascript"))
    page.goto("/rules/liars_dice")

    expect(page.locator(".board pre").first).to_contain_text(re.compile("board.js, failed: .*Error"))


def test_no_class_of_the_site_styles_an_element_of_a_board(page):
    page.goto("/rules/liars_dice")
    expect(page.locator(".board").first).to_be_visible()

    styled = page.evaluate("""() => {
        const sheets = [...document.styleSheets].filter(({ href }) => !href?.includes("/game-"));
        const text = sheets.flatMap((sheet) => [...sheet.cssRules]).map((rule) => rule.cssText).join();
        const holder = document.querySelector(".board").appendChild(document.createElement("div"));
        const look = (name) => {
            holder.replaceChildren(Object.assign(document.createElement("span"), { className: name }));
            const styles = [null, "::before"].map((part) => getComputedStyle(holder.firstChild, part));
            return styles.flatMap((style) => [...style].filter((key) => !key.startsWith("--"))
                .map((key) => style.getPropertyValue(key))).join();
        };
        const names = new Set(text.match(/(?<=\\.)[a-z][\\w-]*/g));
        return [...names].filter((name) => look(name) !== look(""));
    }""")

    offered = {"tabletop", "plate", "pickable", "picked", "chip", *(f"seat-{seat}" for seat in range(8))}
    assert set(styled) == offered
