"""A person's table: what it says, and what it does when things go wrong."""

import re

import pytest
from playwright.sync_api import expect

from tests.live import PASSWORD, answer
from tests.whole_site.browser.steps import assert_accessible, enter

# White's cow on a7 can score.
SCORING = "w...../...../....../...../.....b/...../..W... white 0,0 0,0 0-0 new"
# White's only cow, on a5, faces a brown cowboy.
BLOCKED = "....../B..../w...../...../.....b/...../..W... white 0,0 0,0 0-0 new"


@pytest.fixture(scope="module")
def player(site):
    return site.newcomer()


@pytest.fixture
def api(player):
    return player.api


@pytest.fixture(scope="module")
def prepared(site, player):
    """The addresses of tables that play would reach only by chance."""
    addresses = site.python(f"""
        from arena.accounts.people import find_user
        from bots.site.versions import find_version
        from tournaments.site.models import HumanGame, Job
        ada, seats = find_user({player.name!r}), [None, find_version("house:random", "run").pk]
        for setup in ({SCORING!r}, {BLOCKED!r}, {SCORING.replace("white", "brown")!r}):
            game = HumanGame.objects.create(owner=ada, game="run", rules_version=1, seats=seats, setup=setup)
            print(game.get_absolute_url())
        urgent = Job.Priority.URGENT
        Job.objects.create(kind="turn", game="run", human_game=game, state="aside", priority=urgent)
        """)
    return dict(zip(("scoring", "blocked", "given up"), addresses.split(), strict=True))


@pytest.fixture
def page(page, player):
    enter(page, player)
    page.emulate_media(reduced_motion="reduce")
    return page


def deal(page, api, players=2):
    """Opens a table of Multi-Stacks, and returns what reads its actions from the server."""
    seats = [None, *["house:random"] * (players - 1)]
    table = f"/tables/{answer(api.post('/tables', json={'game': 'multistacks', 'seats': seats}))['id']}"
    page.goto(table)
    return lambda: answer(api.get(table))["actions"]


def test_run_says_how_to_score_why_a_piece_is_blocked_and_why_a_click_does_not_fit(
    page, prepared, expected_errors
):
    prompt = page.get_by_role("status")
    page.goto(prepared["scoring"])
    expect(prompt).to_contain_text("far row")
    page.locator("[data-pick=a7]").click()
    expect(prompt).to_contain_text("Click your pen")
    page.keyboard.press("Escape")
    expect(page.locator(".picked")).to_have_count(0)

    expected_errors.append("400")
    page.locator("[data-pick=e1]").click()
    page.locator("[data-pick=e5]").click()
    expect(page.get_by_role("alert")).to_contain_text("touch e1")
    expect(page.locator(".picked")).to_have_attribute("data-pick", "e1")
    page.locator("[data-pick=a7]").click()
    page.get_by_role("button", name="Score this cow").click()
    expect(prompt).to_contain_text("your cowboy action")
    page.locator("h1").click()
    page.keyboard.press("Space")
    expect(page.locator(".counter")).to_have_text("1 / 1")
    expect(page.get_by_role("button", name="Pause")).to_have_count(0)
    page.keyboard.press("ArrowLeft")
    page.get_by_role("button", name="Back to the game").click()
    expect(prompt).to_contain_text("Your turn")

    page.goto(prepared["blocked"])
    expect(prompt).to_contain_text("cannot place or move a cow")
    page.locator("[data-pick=a5]").press("Space")
    expect(page.get_by_role("button", name="Remove it")).to_be_focused()


def test_a_phone_shows_four_seats_in_order_with_the_prompt(page, api):
    page.set_viewport_size({"width": 320, "height": 568})
    deal(page, api, players=4)
    expect(page.get_by_role("status")).to_contain_text("choose who begins")
    tops = [page.locator(f"[data-pick='seat {seat}']").bounding_box()["y"] for seat in (1, 2, 3, 0)]
    assert tops == sorted(set(tops))
    for part in (".board", ".prompt"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.get_by_text("All legal actions").click()
    page.get_by_role("button", name="let player 1 begin").click()
    expect(page.get_by_role("button", name="Draw a card", exact=True)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".board")).to_be_in_viewport(ratio=0.95)
    assert_accessible(page)


def test_a_tap_in_the_list_of_legal_actions_brings_the_board_back(page, api):
    page.set_viewport_size({"width": 320, "height": 568})
    deal(page, api)
    page.get_by_text("All legal actions").click()
    page.locator(".legal").evaluate("(list) => list.scrollIntoView()")
    expect(page.locator(".board")).not_to_be_in_viewport()
    page.get_by_role("button", name="let player 1 begin").click()
    expect(page.locator(".board")).to_be_in_viewport(ratio=0.95)


def test_any_free_space_opens_a_stack(page, api):
    actions = deal(page, api)
    page.get_by_role("button", name="I begin").click()
    page.locator(".yours .card.pickable").first.click()
    card = page.locator(".picked").get_attribute("data-pick")
    page.get_by_label("Room for a new stack").last.click()
    expect(page.locator(".yours .card")).to_have_count(3)
    assert actions() == ["start 0", f"open {card}"]


def test_the_board_the_list_and_a_refusal_name_cards_players_and_stacks_alike(page, api):
    deal(page, api)
    expect(page.locator(".spot small")).to_contain_text(["stack 1"])
    expect(page.get_by_role("button", name="Player 2 begins")).to_be_visible()
    page.get_by_role("button", name="I begin").click()
    page.locator(".yours .card.pickable").first.click()
    face = re.sub(r"[\s\ufe0e]", "", page.locator(".picked").inner_text())
    page.get_by_label("Room for a new stack").last.click()
    expect(page.locator(".turns button")).to_have_text(["let player 1 begin", f"open a stack with {face}"])
    said = page.evaluate("""async () => {
        const { refusal } = await import(document.querySelector("game-table").dataset.board);
        return refusal("TH does not go on 8S.");
    }""")
    assert said == "10♥ does not go on 8♠."


def test_a_double_click_draws_one_card_even_if_the_first_is_answered_in_between(page, api):
    actions = deal(page, api)
    page.get_by_role("button", name="I begin").click()
    page.locator(".pickable[data-pick=pile]").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator(".yours .card")).to_have_count(5)
        expect(page.get_by_role("status")).to_contain_text("Your turn")
    assert actions() == ["start 0", "draw"]


def test_a_double_tap_counts_once_on_a_phone_that_does_not_count_taps(page, api):
    page.goto(
        f"/tables/{answer(api.post('/tables', json={'game': 'run', 'seats': [None, 'house:random']}))['id']}"
    )
    expect(page.locator(".pickable")).to_have_count(2)
    # Both exist before either is sent, so they are as close in time as can be.
    page.evaluate("""() => {
        for (const tap of [1, 2].map(() => new MouseEvent("click", { bubbles: true, detail: 1 }))) {
            const herd = document.querySelector("[data-pick=cow]");
            herd.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true, pointerType: "touch" }));
            herd.dispatchEvent(tap);
        }
    }""")
    expect(page.locator(".picked")).to_have_attribute("data-pick", "cow")


def test_a_move_outlasts_a_cut_in_the_network_and_a_lost_answer(page, api, expected_errors):
    expected_errors.append("net::ERR")
    actions = deal(page, api)
    page.get_by_role("button", name="I begin").click()
    draw = page.get_by_role("button", name="Draw a card", exact=True)
    expect(draw).to_be_visible()
    page.context.set_offline(True)
    draw.click()
    expect(page.get_by_role("status")).to_contain_text("(draw a card)")
    page.context.set_offline(False)
    expect(page.locator(".yours .card")).to_have_count(5)

    page.route("**/state", lambda route: (route.fetch(), route.abort()), times=1)
    draw.click()
    expect(page.locator(".yours .card")).to_have_count(6)
    expect(page.locator(".prompt [role=alert]")).to_be_empty()
    assert actions() == ["start 0", "draw", "draw"]


def test_a_move_waits_for_a_log_in_in_another_tab(page, api, player):
    actions = deal(page, api)
    page.context.clear_cookies(name="sessionid")
    page.get_by_role("button", name="I begin").click()
    expect(page.get_by_role("status")).to_contain_text(re.compile(f"logged out.* {player.name}"))
    with page.expect_popup() as popup:
        page.locator(".prompt").get_by_role("link", name="Log in").click()
    popup.value.get_by_label("Name").fill(player.name)
    popup.value.get_by_label("Password").fill(PASSWORD)
    popup.value.get_by_role("button", name="Log in").click()
    page.get_by_role("button", name="Draw a card", exact=True).click()
    expect(page.locator(".yours .card")).to_have_count(5)
    assert actions() == ["start 0", "draw"]


def test_a_turn_that_the_platform_gave_up_on_is_said_so_and_can_be_tried_again(page, prepared):
    page.goto(prepared["given up"])
    expect(page.get_by_role("status")).to_contain_text(re.compile("could not play.* house:random"))
    page.get_by_role("button", name="Try the bot's turn again").click()
    expect(page.get_by_role("status")).to_contain_text("Your turn")
