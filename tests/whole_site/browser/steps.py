"""What several browser tests do."""

from axe_playwright_python.sync_playwright import Axe

from tests.live import PASSWORD

HOSTILE = "</script><img src=x onerror=alert(1)>"


def sign_up(page, name):
    page.goto("/sign-up")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    page.wait_for_url("**/write/*")


def log_in(page, account):
    page.goto("/login")
    page.get_by_label("Name").fill(account.name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    page.wait_for_url("/")


def enter(page, account):
    """Gives the browser that account's session, since checking a password takes a second."""
    cookie = {"name": "sessionid", "value": account.session, "domain": "127.0.0.1", "path": "/"}
    page.context.add_cookies([cookie])
    return account


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def write_code(page, source):
    """In place of what the editor holds, as if pasted."""
    page.locator("#code .ace_content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(source)


def code_in(page):
    """The field that the editor's form sends."""
    return page.locator("[name=source]")


def spills(page):
    """What sticks out of the page or of its card, and any button that is out of reach to the side."""
    return page.evaluate("""() => {
        const page = document.documentElement;
        const isCut = (element) => {
            for (let outer = element.parentElement; outer !== page; outer = outer.parentElement) {
                if (getComputedStyle(outer).overflowX !== "visible") return true;
            }
            return false;
        };
        const all = document.querySelectorAll("main *:not(svg *, option, .ace_editor *)");
        const found = [...all].filter((element) => {
            const { right, width } = element.getBoundingClientRect();
            const card = element.parentElement.closest(".sheet");
            const edge = card?.getBoundingClientRect().right ?? page.clientWidth;
            return width > 1 && right > edge + 1 && (element.matches("button, .button") || !isCut(element));
        }).map((element) => element.outerHTML.slice(0, 120));
        return [...(page.scrollWidth > page.clientWidth ? ["the page"] : []), ...found.slice(0, 3)];
    }""")


def assert_accessible(page):
    """In light on a desktop, and in dark on a phone, where nothing may stick out sideways."""
    for scheme, width in (("dark", 320), ("light", 1440)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function("() => document.getAnimations().length === 0")
        found = Axe().run(page).response["violations"]
        serious = [
            (finding["id"], [node["html"] for node in finding["nodes"][:3]])
            for finding in found
            if finding["impact"] in ("serious", "critical")
        ]
        assert not serious, f"{page.url} in {scheme}: {serious}"
        assert spills(page) == [], f"{page.url} at {width} pixels"
