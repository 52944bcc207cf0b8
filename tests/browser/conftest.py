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
