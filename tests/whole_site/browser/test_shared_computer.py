"""The Back button, open tabs and drafts: nothing is left for the next person, and nothing old comes back."""

import pytest
from playwright.sync_api import expect

from tests.live import PASSWORD, answer, upload, wait_for
from tests.sources import bot_source
from tests.whole_site.browser.steps import assert_accessible, code_in, enter, log_in, write_code

HUSH = "hush_hush"


def log_out(page):
    page.goto("/account")
    page.get_by_role("button", name="Log out").click()
    expect(page.locator(".who")).to_contain_text("Log in")


def stored(page):
    return page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_back_after_logging_out_shows_no_source_and_no_diff(page, site, expected_errors):
    expected_errors.append("status of 403")
    log_in(page, author := site.newcomer())
    upload(author.api, "Mine", bot_source())
    version = upload(author.api, "Mine", bot_source(top=f"# {HUSH}"))["id"]
    paths = [f"/versions/{version}", f"/versions/{version}/diff", f"/write/run?version={version}"]
    for path in paths:
        page.goto(path)
        expect(page.locator("main")).to_contain_text(HUSH)
    log_out(page)

    for path in reversed([*paths, "/login?next=/account"]):
        page.evaluate("history.back()")
        page.wait_for_function("end => location.href.endsWith(end)", arg=path)
        expect(page.locator("h1")).to_be_visible()
        assert HUSH not in page.content()


def test_an_open_editor_locks_at_log_out_and_opens_again_for_its_owner_alone(page, site):
    log_in(page, owner := site.newcomer())
    page.goto("/write/run")
    write_code(page, HUSH)
    other = page.context.new_page()

    log_out(other)
    expect(page.get_by_role("heading", name="Logged out")).to_be_visible()
    assert HUSH not in page.content()
    assert_accessible(page)
    log_in(other, site.newcomer())
    page.evaluate("dispatchEvent(new Event('pageshow'))")
    assert HUSH not in page.content()

    log_out(other)
    log_in(other, owner)
    expect(page.locator("#restored")).to_be_visible()
    expect(code_in(page)).to_have_value(HUSH)


@pytest.mark.parametrize("eraser", ["themselves", "organiser"])
def test_erasing_an_account_clears_its_drafts_and_no_others(page, site, eraser):
    for draft in ("draft-that-stays", "draft-that-goes"):
        account = enter(page, site.newcomer())
        page.goto("/write/run")
        write_code(page, draft)
    assert "draft-that-goes" in stored(page)

    if eraser == "themselves":
        page.goto("/account/erase")
        page.get_by_label("Your password").fill(PASSWORD)
        page.once("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Erase my account").click()
        expect(page.get_by_text("account is erased")).to_be_visible()
    else:
        assert site.teacher.api.delete(f"/users/{account.id}").is_success
        page.goto("/")

    wait_for(lambda: "draft-that-goes" not in stored(page), "the draft to be cleared", 30)
    assert "draft-that-stays" in stored(page)


def test_a_form_that_back_brings_up_again_undoes_no_later_change(page, site):
    api, settings = enter(page, site.teacher).api, {"game": "multistacks", "deadline": "2999-01-01T00:00"}
    made = answer(api.post("/tournaments", json=settings | {"name": "Cup", "kind": "knockout"}))
    cup = f"/tournaments/{made['id']}"

    def save_after_back(path, meanwhile, label, typed):
        page.goto(path)
        page.get_by_role("link", name="Rules", exact=True).click()
        page.wait_for_url("**/rules/*")
        answer(meanwhile())
        page.evaluate("history.back()")
        page.get_by_label(label).first.fill(typed)
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("status").filter(has_text="saved")).to_be_visible()

    later = {"sealed": True, "tables": [[2, 2]]}
    save_after_back(f"{cup}/edit", lambda: api.patch(cup, json=later), "Name", "Final")
    assert answer(api.get(cup)).items() >= (later | {"name": "Final"}).items()
    later = {"private": True, "sign_up": "closed"}
    save_after_back("/organise", lambda: api.put("/site/policy", json=later), "Largest team", "3")
    policy = answer(api.get("/site"))
    answer(api.put("/site/policy", json={"private": False, "sign_up": "open", "team_size": 0}))
    assert policy.items() >= (later | {"team_size": 3}).items()
