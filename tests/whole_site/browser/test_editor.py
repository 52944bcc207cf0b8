"""The editor, its drafts, and what a test from it shows."""

import json
import re

import pytest
from playwright.sync_api import expect

from engines.registry import find_game
from engines.run import Run
from tests.live import PASSWORD, answer, await_status, upload
from tests.sources import bot_source
from tests.whole_site.browser.steps import assert_accessible, code_in, enter, press, sign_up, write_code

STARTER = re.compile("A first bot for")
HOSTILE = "<img src=x onerror=alert(1)>"
FIRST, SECOND = bot_source(top="# first"), bot_source(top="# second")


def submit(page):
    """The id of the version that it made."""
    press(page, "Submit")
    page.wait_for_url("**/versions/*")
    return page.url.rpartition("/")[2]


@pytest.mark.main_path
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


def test_the_keyboard_alone_enters_indents_completes_finds_and_leaves(page):
    page.goto("/write/run")
    keys = page.keyboard
    page.get_by_label("Plain text box").focus()
    while "press Enter to start" not in (page.locator(":focus").get_attribute("aria-label") or ""):
        keys.press("Tab")
    keys.press("Enter")
    expect(page.get_by_role("textbox", name="Source")).to_be_focused()
    keys.press("Control+a")
    keys.type("if state.is_o")
    expect(page.locator(".ace_autocomplete")).to_contain_text("is_over")
    keys.press("ArrowDown")
    keys.press("Enter")
    keys.type(":\nself.time")
    expect(page.locator(".ace_autocomplete")).to_contain_text("time_left")
    # Nothing was chosen from the list, so Enter begins a line.
    keys.press("Enter")
    keys.press("Tab")
    expect(code_in(page)).to_have_value("if state.is_over:\n    self.time\n        ")

    keys.press("Control+f")
    keys.type("self")
    expect(page.locator(".ace_search_counter")).to_have_text("1 of 1")
    keys.press("Escape")
    expect(page.get_by_role("textbox", name="Source")).to_be_focused()
    keys.press("Escape")
    keys.press("Tab")
    expect(page.get_by_label("Opponent")).to_be_focused()

    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        for part in ("#code .ace_keyword", "#code .ace_identifier"):
            colours.add(page.locator(part).first.evaluate("each => getComputedStyle(each).color"))
    assert len(colours) == 4

    page.get_by_label("Plain text box").check()
    code_in(page).fill("plain = 1")
    page.get_by_label("Plain text box").uncheck()
    expect(page.locator("#code .ace_content")).to_have_text("plain = 1")


def test_a_draft_says_that_it_is_one_and_submitting_clears_it(page, site):
    api = enter(page, site.newcomer()).api
    first = upload(api, "Mine", FIRST)
    answer(api.patch(f"/bots/{first['bot']}", json={"retired": True}))
    address, notice = f"/write/run?version={first['id']}", page.locator("#restored")
    page.goto(address)
    expect(page.locator("#outlook")).to_contain_text(re.compile("replaces version 1.*retirement"))
    write_code(page, SECOND)
    page.reload()
    expect(notice).to_contain_text(re.compile("your draft.*Mine v1"))
    expect(code_in(page)).to_have_value(SECOND)

    press(page, "Keep the draft for later and open v1")
    expect(code_in(page)).to_have_value(FIRST)
    page.get_by_text("Your other drafts").click()
    assert_accessible(page)
    page.get_by_role("button", name="Open Mine").click()
    second = submit(page)
    expect(page.locator(".listing .comment")).to_have_text("# second")

    page.go_back()
    for tab in (page, page.context.new_page()):
        if tab is not page:
            tab.goto(address)
        expect(tab.locator("#code .ace_content")).to_contain_text("# first")
        expect(tab.locator("#restored, #drafts").filter(visible=True)).to_have_count(0)
    page.goto(f"/versions/{second}/diff")
    assert_accessible(page)


def test_a_rejected_line_is_marked_and_the_draft_follows_its_bot_to_a_new_name(page, site):
    api = enter(page, site.newcomer()).api
    rejected = upload(api, "Old", bot_source("return oops", game="multistacks"), "cards.py")
    page.goto(f"/versions/{rejected['id']}")
    press(page, "Fix it in the editor", "link")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("7")
    write_code(page, bot_source(game="multistacks"))

    answer(api.patch(f"/bots/{rejected['bot']}", json={"name": "New"}))
    page.reload()
    expect(page.get_by_label("Your bot's name")).to_have_value("New")
    answer(api.patch(f"/bots/{rejected['bot']}", json={"name": "Newer"}))
    assert answer(api.get(f"/versions/{submit(page)}"))["bot"] == rejected["bot"]


def test_logging_in_keeps_the_position_from_which_the_bot_then_plays_on(page, site, duel):
    author = site.newcomer()
    upload(author.api, "Mine", FIRST)
    page.goto(f"/matches/{duel['id']}#9")
    page.locator(".who").get_by_role("link", name="Log in").click()
    page.get_by_label("Name").fill(author.name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    expect(page.locator(".caption")).to_contain_text(re.compile("(Action 9|ction 10)"))

    page.get_by_role("link", name="Let my bot play from here").click()
    press(page, "Change the code")
    expect(code_in(page)).to_have_value(FIRST)
    press(page, "Test")
    expect(page.locator("#retry")).to_contain_text(find_game("run").action_in_words(duel["actions"][9]))


def test_a_refusal_loses_nothing_and_a_submitted_name_does_not_stay(page, site, expected_errors):
    api = enter(page, site.teacher).api
    expected_errors.append("status of 400")
    page.goto("/write/run")
    name = page.get_by_label("Your bot's name")
    write_code(page, FIRST)
    name.fill("house:mine")
    page.get_by_label("Hidden").check()
    press(page, "Submit")
    expect(page.get_by_role("alert")).to_contain_text("are for house bots")
    expect(page.locator("[name=name][aria-invalid=true]")).to_have_accessible_description(re.compile("house"))
    page.reload()
    expect(code_in(page)).to_have_value(FIRST)

    name.fill(HOSTILE)
    expect(page.locator("#outlook")).to_contain_text("new bot")
    version = await_status(api, f"/versions/{submit(page)}", "ready")
    assert answer(api.get(f"/bots/{version['bot']}"))["hidden"]
    page.goto("/write/run")
    expect(page.locator("#code .ace_content")).to_contain_text(STARTER)
    expect(name).to_have_value("")
    name.fill(HOSTILE.upper())
    expect(page.locator("#outlook")).to_contain_text(re.compile(f"version 2 .*{re.escape(HOSTILE)}"))


def test_a_visitors_code_follows_only_that_tabs_next_log_in(page, site):
    ada = enter(page, site.newcomer())
    page.goto("/write/run")
    write_code(page, FIRST)
    page.context.clear_cookies()
    page.goto("/write/run")
    expect(page.locator("#code .ace_content")).to_contain_text(STARTER)
    write_code(page, SECOND)

    def assert_no_draft(tab):
        tab.goto("/write/run")
        expect(tab.locator("#code .ace_content")).to_contain_text(STARTER)
        expect(tab.locator("#drafts")).to_be_hidden()

    assert_no_draft(other := page.context.new_page())
    bob = enter(page, site.newcomer())
    assert_no_draft(other)
    other.close()
    # Ada logs in where the code was typed, and does not open the editor before Bob is back.
    enter(page, ada)
    page.goto("/")
    enter(page, bob)
    assert_no_draft(page)

    enter(page, ada)
    page.goto("/write/run")
    expect(code_in(page)).to_have_value(SECOND)
    page.get_by_text("Your other drafts").click()
    page.get_by_role("button", name="Open A bot for Run").click()
    expect(code_in(page)).to_have_value(FIRST)


def test_signing_up_leads_back_to_the_same_editor_and_code(page):
    page.goto("/write/multistacks")
    write_code(page, "cards = 52")
    page.locator(".who").get_by_role("link", name="Log in").click()
    page.locator(".who").get_by_role("link", name="Sign up").click()
    page.get_by_label("Name").fill("newcomer")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign up")
    page.wait_for_url("**/write/multistacks")
    expect(code_in(page)).to_have_value("cards = 52")


def test_each_tab_keeps_its_own_draft(page, site):
    enter(page, site.newcomer())
    page.goto("/write/run")
    write_code(page, FIRST)
    other = page.context.new_page()
    other.goto("/write/run")
    expect(code_in(other)).to_have_value(FIRST)
    write_code(other, SECOND)

    for tab, source in ((page, FIRST), (other, SECOND)):
        tab.reload()
        expect(code_in(tab)).to_have_value(source)
    other.close()
    page.get_by_text(re.compile(r"other drafts.*\(1\)")).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.path().read_text() == SECOND


def test_drafts_of_earlier_releases_open_and_a_full_storage_is_told(page, site):
    account = str(enter(page, site.newcomer()).id)
    of_0_2 = {"id": "1-2", "account": account, "address": "/write/multistacks", "source": SECOND}
    stored = {f"draft run  by {account}": {"source": FIRST, "name": "Old"}, "draft:1-2": of_0_2}
    page.goto("/rules/run")
    for key, draft in stored.items():
        page.evaluate("([key, draft]) => localStorage.setItem(key, draft)", [key, json.dumps(draft)])
    page.goto("/write/multistacks")
    expect(code_in(page)).to_have_value(SECOND)
    page.goto("/write/run")
    expect(code_in(page)).to_have_value(FIRST)
    expect(page.get_by_label("Your bot's name")).to_have_value("Old")

    page.evaluate("""() => {
        for (let size = 2 ** 23; size >= 1; size /= 2) {
            try { localStorage.setItem(size, "x".repeat(size)); } catch {}
        }
    }""")
    write_code(page, FIRST * 3)
    expect(page.get_by_role("alert")).to_contain_text("storage")


def test_a_test_says_whose_fault_it_was_and_moves_code_to_its_own_game(page, site):
    api = enter(page, site.newcomer()).api
    # Only a game from a given position has more pieces than actions.
    choose = "assert len(state.cows(0) + state.cows(1) + state.cowboys(1)) <= len(self.history)"
    upload(api, "Brittle", bot_source(f"{choose}\nreturn state.legal_actions()[0]"))
    page.goto("/write/run")
    write_code(page, bot_source(game="multistacks"))
    press(page, "Test")
    expect(page.locator("#test-result h2")).to_contain_text(re.compile("Multi-Stacks.* Run"))
    press(page, "Move this code to Multi-Stacks")
    page.wait_for_url("**/write/multistacks")
    expect(code_in(page)).to_have_value(bot_source(game="multistacks"))

    page.goto("/write/run")
    expect(page.locator("#code .ace_content")).to_contain_text(STARTER)
    page.get_by_label("Opponent").select_option(label=page.locator("option", has_text="Brittle").inner_text())
    page.get_by_text("Test from").click()
    page.get_by_role("textbox", name="Position").fill(str(Run.start().apply("place cow a1")))
    page.keyboard.press("Enter")
    expect(page.locator("#test-result h2")).to_have_text(re.compile(r"The opponent, .*Brittle v1, crashed\."))
    # The opponent's file is called bot.py too, and its line is not the editor's.
    expect(page.locator("#test-result > pre")).to_contain_text("bot.py:7")
    expect(page.locator(".failing-line")).to_have_count(0)


def test_charts_follow_the_replay_from_which_a_bot_plays_on(page, site, tmp_path):
    api = enter(page, site.newcomer()).api
    choose = f"""
        self.chart({HOSTILE!r}, 1000 + len(self.history))
        self.chart("tiny", -0.5)
        return state.legal_actions()[0]
    """
    version = upload(api, "Charter", bot_source(choose))
    made = answer(api.post("/tests", json={"version": version["id"]}))
    match = await_status(api, f"/matches/{made['id']}", "finished")
    index = int(list(match["seat_records"][0]["charts"]["tiny"])[2])
    (tmp_path / "game.html").write_bytes(page.request.get(f"/matches/{match['id']}/replay.html").body())

    for address in ((tmp_path / "game.html").as_uri(), f"/matches/{match['id']}"):
        page.goto(f"{address}#{index + 1}")
        expect(page.locator(".chart-keys b")).to_have_text([f"{1000 + index:,}", "-0.5"])
        expect(page.locator(".swing .noted")).to_have_count(2)
    page.get_by_role("button", name=HOSTILE).click()
    expect(page.locator(".swing .noted").first).to_be_hidden()
    position = page.locator(".position").inner_text()

    page.get_by_role("link", name="Try a fix from here").click()
    press(page, "Play a test game")
    expect(page.locator(".position")).to_have_text(position)
    expect(page.locator(".kicker")).to_contain_text("from a given position")
