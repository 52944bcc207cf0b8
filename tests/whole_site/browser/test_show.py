"""A Swiss tournament, a sealed final of its best, and the show, by the pages alone."""

from playwright.sync_api import expect

from tests.whole_site.browser.steps import assert_accessible, enter

FIELD = ["house:random", "house:greedy"]
LOOKS = """(side) => [side, ...side.querySelectorAll("h2, h2 *, output")]
    .map((part) => getComputedStyle(part)).map((style) => [style.color, style.border, style.background])"""


def click(page, name, role="button"):
    page.get_by_role(role, name=name).click()


def press(page, key, state):
    page.keyboard.press(key)
    expect(page.locator("knockout-show")).to_have_attribute("data-state", state)


def test_a_sealed_final_is_presented_while_a_spectator_follows(page, site, browser):
    settings = {
        "name": "League",
        "game": "run",
        "kind": "swiss",
        "rounds": 2,
        "entrants": [*FIELD, "house:mark01"],
    }
    league = site.teacher.api.post("/tournaments", json=settings).json()["id"]
    enter(page, site.teacher)
    page.goto(f"/tournaments/{league}")
    click(page, "Hold a knockout of the best bots", "link")
    page.get_by_label("Name", exact=True).fill("Final night")
    page.get_by_label("Play each match-up as a series").check()
    page.get_by_label("Total that wins a match-up").fill("2")
    page.get_by_label("Keep the results sealed").check()
    click(page, "Create the tournament")
    page.get_by_role("link", name="Present the show").wait_for()
    spectator = browser.new_page(viewport={"width": 375, "height": 700})
    spectator.goto(page.url)

    click(page, "Present the show", "link")
    page.wait_for_function("() => customElements.get('knockout-show')")
    press(page, "Space", "bracket")
    assert page.evaluate("() => document.fullscreenElement !== null")
    press(page, "Space", "game")
    assert "wins" not in page.locator("main").inner_text()
    assert page.locator(".contender").first.evaluate(LOOKS) == page.locator(".contender").last.evaluate(LOOKS)
    expect(page.locator("output")).to_have_text(["0", "0"])
    expect(spectator.locator("#tie-1 .won")).to_have_count(0)

    press(page, "s", "verdict")
    winner = page.locator("[data-won] h2").inner_text().split()[0]
    expect(page.locator(".verdict")).to_contain_text(f"{winner} house wins")
    expect(spectator.locator("#tie-1 .won")).to_contain_text(winner)
    expect(spectator.locator("#tie-2 .won")).to_have_count(0)

    page.reload()
    for key, state in (
        ("Space", "bracket"),
        ("Space", "game"),
        ("s", "verdict"),
        ("Space", "bracket"),
        ("Space", "podium"),
    ):
        press(page, key, state)
    expect(spectator.locator(".place-1")).to_have_text(page.locator(".place-1").text_content())
    assert_accessible(spectator)

    spectator.locator("#tie-2").click()
    spectator.locator("tr:has-text('deciding') a").click()
    click(spectator, "Hide the result")
    spectator.reload()
    click(spectator, "Full screen")
    expect(spectator.locator("game-replay")).to_have_class("hides-result full-screen")
    for spoiler in (".turns", ".swing", ".result", "[type=range]"):
        expect(spectator.locator(spoiler)).to_be_hidden()
    click(spectator, "Show the result")
    expect(spectator.locator(".swing")).to_be_visible()
    spectator.close()
