"""One site and one Chromium a module: Playwright's event loop must be gone before the ORM's tests run."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.live import LiveSite

# It only ends a test that would hang.
PATIENCE_MS = 90_000


@pytest.fixture(scope="module")
def site(tmp_path_factory, sandbox, chromium):
    with LiveSite(tmp_path_factory.mktemp("site"), "--workers", "1") as site:
        yield site
    assert "Traceback" not in site.output


@pytest.fixture(scope="module")
def browser(chromium):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, site):
    """It fails its test on any error in the console, and on any request to another host."""
    context = browser.new_context(base_url=site.url, viewport={"width": 1440, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    page, problems = context.new_page(), []
    local = (f"{site.url}/", "data:", "file:")
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
    yield page
    context.close()
    assert problems == []
