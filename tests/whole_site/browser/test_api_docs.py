from playwright.sync_api import expect


def test_the_api_docs_work_offline_under_the_policy(page):
    page.goto("/")
    page.get_by_role("link", name="HTTP API").click()
    page.locator(".opblock-summary", has_text="Get the site's games").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("memory_bytes")
