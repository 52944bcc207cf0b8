"""The main paths once more, in the system's own Firefox. Playwright drives only its own build well."""

import os
import shutil

import pytest
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.live import PASSWORD

pytestmark = pytest.mark.slow

# It only ends a test that would hang.
PATIENCE_SECONDS = 90
# The site is reached by its address, so with no names to look up Firefox can reach nothing else.
NO_BACKGROUND_CONNECTIONS = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
}


@pytest.fixture
def firefox(needs):
    options = FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or needs("firefox")
    options.add_argument("--headless")
    for name, value in NO_BACKGROUND_CONNECTIONS.items():
        options.set_preference(name, value)
    # Given a driver, Selenium downloads nothing. Without the variable, Firefox keeps its settings server.
    service = FirefoxService(needs("geckodriver"), env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"})
    with Firefox(options, service) as firefox:
        firefox.set_window_size(1440, 1000)
        yield firefox


def test_a_newcomer_tests_a_bot_steps_through_its_game_submits_it_and_plays(firefox, site):
    wait = WebDriverWait(firefox, PATIENCE_SECONDS, 0.1, [StaleElementReferenceException])

    def find(selector, text=""):
        """Waits for it."""

        def found(_):
            elements = firefox.find_elements(By.CSS_SELECTOR, selector)
            return next((element for element in elements if text in element.text), None)

        return wait.until(found, f"There is no {selector} that says {text!r}.")

    def press(*keys):
        ActionChains(firefox).send_keys(*keys).perform()

    firefox.get(f"{site.url}/sign-up")
    find("[name=name]").send_keys("fox")
    find("[type=password]").send_keys(PASSWORD, Keys.ENTER)
    find("#code .ace_content", "def choose")
    assert find("body").value_of_css_property("background-color") == "rgb(245, 239, 226)"

    find("button", "Test").click()
    find("[aria-label='First position']").click()
    press(Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
    find(".caption", "Action 1,")
    press(Keys.SPACE)
    find("[aria-label=Pause]")
    press(Keys.SPACE)
    find("[aria-label=Play]")
    assert find(".caption").text.startswith("Action"), "Space pressed the button that was clicked last."

    find("[name=name]").send_keys("Firstborn")
    find("button", "Submit").click()
    find("h1", "active")

    firefox.get(f"{site.url}/play/multistacks")
    find("button", "Start the game").click()
    find("button", "I begin").click()
    ActionChains(firefox).double_click(find(".pickable[data-pick=pile]")).perform()
    find(".caption", "Action 2, player 1: draw a card.")
    find("[role=status]", "Your turn")
    assert len(firefox.find_elements(By.CSS_SELECTOR, ".yours .card")) == 5
