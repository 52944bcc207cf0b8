"""Every click does what was meant, and does it once."""

import pytest
from playwright.sync_api import expect

from tests.live import PASSWORD, answer, upload
from tests.sources import bot_source
from tests.whole_site.browser.steps import enter

HOUSE = {"game": "run", "entrants": ["house:random", "house:greedy"]}


@pytest.fixture
def teacher(page, site):
    """Logged in on the page. This is their client for the API."""
    return enter(page, site.teacher).api


def lose_the_first_answer(page, address):
    """As a second click does: the server has done it, and the browser sends it again."""

    def send_twice(route):
        if route.request.method == "POST":
            route.fetch(max_redirects=0)
        route.continue_()

    page.route(address, send_twice)


def test_signing_up_twice_from_play_it_yourself_leads_to_the_table(page):
    page.goto("/rules/")
    page.get_by_role("link", name="Play it yourself").click()
    page.locator("main").get_by_role("link", name="Sign up").click()
    lose_the_first_answer(page, "**/sign-up?*")
    page.get_by_label("Name").fill("twice")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").dblclick()

    page.wait_for_url("**/play/run")
    expect(page.get_by_role("navigation", name="Account")).to_contain_text("twice")


@pytest.mark.main_path
def test_an_impatient_second_click_sends_nothing_so_the_new_token_is_shown(page, teacher):
    page.goto("/account")
    page.locator("[name=label]").fill("laptop")
    # The second click comes once the first request is on its way, and its answer is held back until then.
    held = []
    page.route("**/account/tokens", lambda route: held.append(route))

    with page.expect_event("console", lambda message: message.text == "clicked twice"):
        page.evaluate("""() => {
            const button = document.querySelector("[action$=tokens] button");
            setTimeout(() => button.click());
            setTimeout(() => button.click(), 200);
            setTimeout(() => console.log("clicked twice"), 400);
        }""")
    held[-1].continue_()

    expect(page.locator("#secret")).to_contain_text("arena_")
    assert len(held) == 1


def test_a_reload_repeats_nothing_and_a_form_that_is_meant_anew_is_done_anew(page, teacher, expected_errors):
    expected_errors.append("409")
    page.goto("/organise")
    page.get_by_role("button", name="Make an invitation link").click()
    expect(page.locator("#secret")).to_contain_text("/link/")
    assert page.reload().status == 409
    page.go_back()
    page.get_by_role("button", name="Make an invitation link").click()
    expect(page.get_by_role("button", name="Withdraw")).to_have_count(2)

    page.goto("/write/run")
    opened, games = page.get_by_role("link", name="Open this game"), set()
    for _ in range(2):
        page.get_by_role("button", name="Test", exact=True).click()
        games.add(opened.get_attribute("href"))
    assert len(games) == 2

    lose_the_first_answer(page, "**/write/run")
    page.get_by_label("Your bot's name").fill("Once")
    page.get_by_label("Plain text box").press("Enter")
    page.get_by_role("button", name="Submit").dblclick()
    expect(page.get_by_role("heading", level=1)).to_contain_text("v1")


def test_enter_in_a_field_creates_nothing_and_a_clone_asks_first(page, teacher):
    asked, sent = [], []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda one: one.is_navigation_request() and one.method == "POST" and sent.append(one))
    page.goto("/tournaments/new")
    page.get_by_label("Name", exact=True).fill("Open cup")
    page.get_by_role("button", name="House bots").click()
    for field in ("name", "rounds", "hours", "entrants"):
        page.locator(f"[name={field}]").first.press("Enter")
    expect(page.locator("#estimate dd").first).to_be_visible()
    page.get_by_label("Deadline").fill("2090-01-01T12:00")
    page.get_by_role("button", name="Create the tournament").dblclick()
    page.get_by_role("button", name="Copy and start").click()

    assert (len(asked), len(sent)) == (1, 1)
    made = [one for one in answer(teacher.get("/tournaments"))["items"] if "Open cup" in one["name"]]
    assert [one["status"] for one in made] == ["open"]


def test_enter_in_the_find_box_only_finds(page, site, teacher):
    sent = []
    page.on("request", lambda one: one.is_navigation_request() and one.method == "POST" and sent.append(one))
    # The box comes with the thirteenth choice.
    author = site.newcomer()
    for name in ("Zoë", *"ABCDEF"):
        upload(author.api, name, bot_source())
    page.goto("/tournaments/new/run")
    page.get_by_label("Name", exact=True).fill("Too soon")
    page.get_by_role("button", name="House bots").click()

    page.get_by_label("Find a bot").fill("ZOE")
    page.keyboard.press("Enter")

    expect(page.locator("label:has([name=entrants]):visible")).to_have_text([f"{author.name}/Zoë v1"])
    expect(page.locator("#estimate dd").first).to_be_visible()
    assert sent == []
