import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import assert_accessible, code_in, log_in, sign_up, spills, write_code
from tests.live import answer, await_status, upload
from tests.sources import bot_source

HOSTILE = "</script><img src=x onerror=alert(1)>"


def play_out(api, **terms):
    """A finished tournament's games."""
    cup = answer(api.post("/tournaments", json={"name": "Cup", **terms}))
    await_status(api, f"/tournaments/{cup['id']}", "finished")
    return answer(api.get(f"/matches?tournament={cup['id']}"))["items"]


@pytest.fixture(scope="module")
def teacher(site):
    return site.client("teacher", organiser=True)


@pytest.fixture(scope="module")
def duel(teacher):
    talker = bot_source(
        f"print({HOSTILE!r}, len(self.history))\nreturn self.rng.choice(state.legal_actions())"
    )
    version = upload(teacher, HOSTILE, talker)
    return play_out(teacher, game="run", entrants=[version["id"], "house:greedy"])[0]


@pytest.fixture(scope="module")
def cards(teacher):
    """A game with a jack that does not end it."""
    games = play_out(teacher, game="multistacks", entrants=["house:greedy"], players=[3])
    return next(game for game in games if any(re.match("(play|open) J", a) for a in game["actions"][:-1]))


def test_a_newcomer_edits_tests_mends_and_submits_a_bot(page):
    sign_up(page, "ada")
    write_code(page, bot_source("return oops"))
    page.get_by_role("button", name="Test").click()
    expect(page.get_by_role("heading", name="Your bot crashed.")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("Line 7: NameError")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("7")

    write_code(page, bot_source("print('thinking')").rstrip())
    expect(page.locator(".failing-line")).to_have_count(0)
    page.keyboard.press("Enter")
    page.keyboard.type("return state.legal_actions()[0]")
    page.reload()
    expect(code_in(page)).to_have_value(re.compile(r"thinking'\)\n {8}return state.legal_actions\(\)\[0]$"))
    page.locator("#code .ace_content").click()
    page.keyboard.press("Control+Enter")
    expect(page.locator("#test-result .log").first).to_have_text("thinking")
    expect(page.locator("#test-result .fault")).to_have_count(0)
    page.get_by_role("button", name="Last position").click()
    assert_accessible(page)
    page.get_by_role("button", name="First position").click()
    page.locator("#test-result h2").click()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".caption")).to_contain_text("Action 1,")
    page.get_by_label("Your bot's name").press_sequentially("a b")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_label("Your bot's name")).to_have_value(re.compile("a b"))
    expect(page.locator(".caption")).to_contain_text("Action 1,")

    page.get_by_label("Your bot's name").fill("Firstborn")
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("active")
    assert_accessible(page)


def test_a_run_replay_steps_links_plays_and_opens_offline(page, site, duel, tmp_path):
    log_in(page, site, "teacher")
    page.goto(f"/matches/{duel['id']}#3")
    counter, end = page.locator(".counter"), len(duel["actions"])
    expect(page.locator(".piece")).to_have_count(3)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".turns [aria-current]")).to_have_text(duel["actions"][3])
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


def test_space_and_the_arrows_are_the_replays_whatever_was_clicked_but_not_what_was_tabbed_to(page, duel):
    page.goto(f"/matches/{duel['id']}#before-8")
    caption, pause = page.locator(".caption"), page.get_by_role("button", name="Pause")
    expect(caption).to_contain_text(re.compile(f"Action 7, .*: {duel['actions'][6]}"))
    expect(page.locator(".turns [aria-current]")).to_have_attribute("data-number", "7")
    page.get_by_label("Speed").select_option("0.5")
    for clicked in (
        ".turns button >> nth=2",
        "[aria-label='Next action']",
        "[type=range]",
        ".board",
        "select",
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


def test_a_jack_moves_the_roles_and_the_replay_can_be_played_on(page, cards):
    sign_up(page, "bob")
    jack = next(n for n, action in enumerate(cards["actions"]) if re.match("(play|open) J", action))
    page.goto(f"/matches/{cards['id']}#{jack}")
    roles = page.locator(".role")
    expect(roles).to_have_count(4)
    before = roles.all_inner_texts()
    page.get_by_role("button", name="Next action").click()
    assert all(was != now for was, now in zip(before, roles.all_inner_texts(), strict=True))
    hands = sorted(page.locator(".hand .card").all_text_contents())
    assert_accessible(page)

    page.get_by_role("link", name="Play on from here").click()
    # Beside its seat, a phone would cut the proposed bot's name short.
    page.set_viewport_size({"width": 320, "height": 568})
    assert page.locator(".sitter select:visible").first.bounding_box()["width"] > 240
    page.get_by_role("button", name="Sit down").click()
    expect(page.get_by_role("status")).to_contain_text("Your turn")
    assert sorted(page.locator(".hand .card").all_text_contents()) == hands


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
    page.get_by_role("button", name="Sit down").click()
    page.get_by_label("Speed").select_option("8")


def click(target):
    # Cards overlap, so their middle may be covered.
    box = target.bounding_box()
    target.click(position={"x": box["width"] / 4, "y": box["height"] / 2})


def test_a_person_plays_run_by_mouse_and_keyboard_to_the_end(page, duel):
    sign_up(page, "cy")
    sit_down(page, "run", "house:greedy")
    page.locator("[data-pick=cow]").click()
    expect(page.locator(".cell.pickable")).to_have_count(6)
    assert_accessible(page)
    page.locator("[data-pick=e1]").click()
    expect(page.locator(".piece")).to_have_count(3)
    assert take_one_action(page, lambda target: target.press("Enter"))

    page.goto(f"/play/run?match={duel['id']}&index={len(duel['actions']) - 2}")
    page.get_by_role("button", name="Sit down").click()
    page.get_by_label("Speed").select_option("8")
    while take_one_action(page, click):
        pass
    expect(page.locator(".result")).to_contain_text("cow")


def test_a_person_plays_multistacks_to_the_end(page):
    sign_up(page, "dee")
    sit_down(page, "multistacks", "house:random")
    assert take_one_action(page, click)
    expect(page.get_by_role("status")).to_contain_text("Your turn")
    assert_accessible(page)
    while take_one_action(page, click):
        pass
    expect(page.locator(".result")).to_contain_text("The team")


def test_a_game_with_no_board_is_played_from_the_list_of_actions(page):
    sign_up(page, "eve")
    page.route("**/game-run/board.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    sit_down(page, "run", "house:random")
    page.get_by_role("button", name="place cow a1").click()
    expect(page.locator(".board")).to_contain_text("/w..... white")


def test_an_organiser_starts_a_tournament_and_follows_it_live(page, site, teacher):
    log_in(page, site, "teacher")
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
    answer(teacher.post(f"/tournaments/{page.url.rsplit('/', 1)[1]}/start"))
    expect(page.locator("#scoreboard .badge")).to_have_text("finished")
    expect(page.get_by_role("button", name="Start now")).to_have_count(0)
    assert page.evaluate("() => window.wasNotReloaded")
    assert_accessible(page)
    page.locator(".cross a").first.click()
    expect(page.locator("tbody tr")).to_have_count(10)


def test_an_organiser_takes_the_tables_that_are_proposed_for_the_field(page, site, teacher):
    log_in(page, site, "teacher")
    page.goto("/tournaments/new/multistacks")
    expect(page.locator("#proposal")).to_contain_text("4 players, 5 stacks")
    page.get_by_label("house:planner").uncheck()
    page.get_by_label("house:champion").check()
    expect(page.locator("#proposal")).not_to_contain_text("4 players, 5 stacks")
    page.get_by_role("button", name="Tick these").click()
    expect(page.get_by_label("2 players, 2 stacks")).to_be_checked()
    assert_accessible(page)


def test_the_other_pages_are_accessible(page, site, duel, cards):
    log_in(page, site, "teacher")
    page.emulate_media(reduced_motion="reduce")
    paths = "/ /leaderboards/run /rules/run /rules/multistacks /matches /bots/1 /account /organise/status"
    for path in [*paths.split(), f"/tournaments/{cards['tournament']}"]:
        page.goto(path)
        expect(page.locator(".board")).to_have_count(page.locator("game-replay, game-diagram").count())
        assert_accessible(page)


def test_the_longest_name_spills_nowhere_and_leaves_enter_and_withdraw_in_reach(page, site, teacher):
    version = upload(teacher, "W" * 60, bot_source())
    terms = {"name": "W" * 60, "game": "run", "deadline": "2099-01-01T12:00Z"}
    cup = answer(teacher.post("/tournaments", json=terms))["id"]
    log_in(page, site, "teacher")
    page.set_viewport_size({"width": 320, "height": 568})
    for path in (
        "/leaderboards/run",
        "/bots",
        f"/versions/{version['id']}",
        "/tournaments",
        f"/tournaments/{cup}",
    ):
        page.goto(path)
        expect(page.locator("main")).to_contain_text("W" * 60)
        assert spills(page) == [], path
    page.locator("form", has_text="W" * 60).get_by_role("button", name="Enter").click()
    expect(page.get_by_role("button", name="Withdraw")).to_be_visible()
    assert spills(page) == []


def test_the_api_docs_work_offline_under_the_policy(page):
    page.goto("/")
    page.get_by_role("link", name="HTTP API").click()
    page.locator(".opblock-summary", has_text="Get Site").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("memory_bytes")
