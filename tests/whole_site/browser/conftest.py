import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.live import answer, await_status, upload
from tests.sources import bot_source
from tests.whole_site.browser.steps import HOSTILE

# It only ends a test that would hang.
PATIENCE_MS = 90_000


@pytest.fixture(scope="package")
def browser():
    """It ends with this package, since Django refuses queries while Playwright's event loop runs."""
    path = (
        os.environ.get("ARENA_TEST_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    if not path:
        pytest.skip("Chromium is not on PATH. Install it, or set ARENA_TEST_CHROMIUM.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        # Playwright turns the back/forward cache off, and people's browsers have it on.
        yield playwright.chromium.launch(
            executable_path=path, ignore_default_args=["--disable-back-forward-cache"]
        )


@pytest.fixture
def expected_errors():
    """A test that asks for a refusal adds a part of what the console says of it."""
    return []


@pytest.fixture
def page(browser, site, expected_errors):
    """It fails its test on any error in the console, and on any request to another host."""
    context = browser.new_context(base_url=site.url, viewport={"width": 1440, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    page, problems = context.new_page(), []
    local = (f"{site.url}/", "data:", "file:", "blob:")
    context.on("console", lambda message: message.type == "error" and problems.append(message.text))
    context.on("weberror", lambda error: problems.append(str(error.error)))
    context.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
    yield page
    context.close()
    assert [text for text in problems if not any(part in text for part in expected_errors)] == []


def play_out(api, **settings):
    """A finished tournament's games."""
    cup = answer(api.post("/tournaments", json={"name": "Cup", **settings}))
    await_status(api, f"/tournaments/{cup['id']}", "finished")
    return answer(api.get(f"/matches?tournament={cup['id']}"))["items"]


@pytest.fixture(scope="package")
def duel(site):
    talker = bot_source(
        f"print({HOSTILE!r}, len(self.history))\nreturn self.rng.choice(state.legal_actions())"
    )
    version = upload(site.teacher.api, HOSTILE, talker)
    return play_out(site.teacher.api, game="run", entrants=[version["id"], "house:greedy"])[0]


@pytest.fixture(scope="package")
def cards(site):
    """A game with a jack that does not end it."""
    games = play_out(site.teacher.api, game="multistacks", entrants=["house:greedy"], players=[3])
    return next(game for game in games if any(re.match("(play|open) J", a) for a in game["actions"][:-1]))
