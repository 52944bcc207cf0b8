"""Takes the manual's screenshots on a real site, in Chromium: python -m manual.pictures [FOLDER]

The site plays the manual's own bots, and imports the manual's own class list.
"""

import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from manual import DOCS
from tests.docs.pages import examples, listings
from tests.live import QUIET, LiveSite, answer, await_status, rename_the_machine, upload, wait_for
from tests.plugins import install_package, with_games

_PATIENCE_MS = 120_000
_MILESTONES = [
    {"percent": 60, "against": "house:greedy", "points": 4},
    {"percent": 50, "against": "house:champion", "points": 6},
]
_ASSIGNMENT = {"name": "Lab 1", "game": "run", "milestones": _MILESTONES, "most_games": 40}


class Photographer:
    def __init__(self, site: LiveSite, page: Page, folder: Path) -> None:
        self.site, self.page, self.folder = site, page, folder
        self.teacher = site.client("teacher", organiser=True)
        self.scorer = listings("authors/start.md")[0]
        self.tutorial = listings("authors/tutorial-run.md")

    def take_all(self) -> None:
        self._contest()
        self._replay()
        self._course()
        self._new_game()

    def _contest(self) -> None:
        author = self.site.client("student")
        self._log_in("student")
        self.page.goto("/write/run")
        self.page.locator("#code .ace_content").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(self.scorer)
        self._take("editor")

        scorer = upload(author, "Scorer", self.scorer)
        others = [upload(self.site.client(name), "Herder", self.tutorial[1]) for name in ("otter", "lark")]
        entrants = [version["id"] for version in (scorer, *others)] + ["house:greedy", "house:random"]
        cup = self._play(name="Club night", game="run", entrants=entrants, rounds=10)
        answer(author.post(f"/versions/{scorer['id']}/mistakes"))
        wait_for(
            lambda: not answer(author.get(f"/versions/{scorer['id']}/mistakes"))["waiting"], "analyses", 900
        )
        self._take("mistakes", f"/versions/{scorer['id']}/mistakes")
        self._take("leaderboard", "/leaderboards/run")

        self._log_in("teacher")
        self.page.goto("/tournaments/new/run")
        self.page.get_by_label("Name", exact=True).fill("Club night")
        self.page.get_by_role("button", name="House bots").click()
        expect(self.page.locator("#estimate .figures")).to_be_visible()
        self._take("new-tournament", height=860)
        self._take("standings", f"/tournaments/{cup}")
        self._take("status", "/organise/status")

    def _replay(self) -> None:
        cup = self._play(name="Title game", game="run", entrants=["house:mcts", "house:alphabeta"])
        path = f"/matches/{self._first_game(cup)}"
        answer(self.teacher.post(f"{path}/analysis"))
        await_status(self.teacher, f"{path}/analysis", "done")
        self.page.context.clear_cookies()
        self.page.set_viewport_size({"width": 1280, "height": 1080})
        self.page.goto(path)
        self.page.get_by_role("button", name="Show").first.click()
        self.page.evaluate("scrollTo(0, 0)")
        self._take("replay", height=1080)

    def _new_game(self) -> None:
        self.site.restart(ARENA_GAMES="my_cards")
        cup = self._play(name="First cup", game="my_cards", entrants=["house:careful", "house:random"])
        self._take("new-game", f"/matches/{self._first_game(cup)}#5")

    def _course(self) -> None:
        class_list = examples("organisers/course.md", "csv")[0].text.encode()
        self._log_in("teacher")
        self.page.goto("/organise/class")
        file = {"name": "class.csv", "mimeType": "text/csv", "buffer": class_list}
        self.page.locator("[type=file]").set_input_files(file)
        self.page.get_by_role("button", name="Preview").click()
        self._take("class-list", height=1280)

        deadline = (datetime.now(UTC) + timedelta(days=7)).strftime("%Y-%m-%dT23:59")
        self.page.goto("/tournaments/new/run")
        self.page.get_by_role("link", name="Assignment").click()
        self.page.get_by_label("Name", exact=True).fill("Lab 1")
        self.page.get_by_label("Deadline").fill(deadline)
        for row, milestone in enumerate(_MILESTONES):
            if row == self.page.locator(".milestone").count():
                self.page.get_by_role("button", name="Add a milestone").click()
            self.page.locator("[name=milestone_percent]").nth(row).fill(str(milestone["percent"]))
            menu = self.page.locator("[name=milestone_against]").nth(row)
            option = menu.locator("option", has_text=str(milestone["against"]))
            menu.select_option(option.get_attribute("value"))
            self.page.locator("[name=milestone_points]").nth(row).fill(str(milestone["points"]))
        expect(self.page.locator("#estimate .figures")).to_be_visible()
        self.page.evaluate("scrollTo(0, 0)")
        self._take("assignment", height=1320)

        people = answer(self.teacher.post("/students", files={"file": ("class.csv", class_list)}))["people"]
        made = answer(self.teacher.post("/tournaments", json=_ASSIGNMENT | {"deadline": deadline}))
        path = f"/tournaments/{made['id']}"
        for person, source in zip(people[::-1], self.tutorial[:3], strict=False):
            upload(self.site.client(person["name"]), "Herder", source)
        answer(self.teacher.post(f"{path}/start"))
        await_status(self.teacher, path, "finished", seconds=900)
        self._take("grades", f"{path}/marks")

    def _play(self, **settings: object) -> int:
        made = answer(self.teacher.post("/tournaments", json=settings))
        return await_status(self.teacher, f"/tournaments/{made['id']}", "finished", seconds=900)["id"]

    def _first_game(self, tournament: int) -> int:
        return answer(self.teacher.get(f"/matches?tournament={tournament}"))["items"][0]["id"]

    def _log_in(self, name: str) -> None:
        session = self.site.python(f"""
            from django.contrib.auth.models import User
            from django.test import Client
            client = Client()
            client.force_login(User.objects.get(username={name!r}))
            print(client.cookies["sessionid"].value)
            """)
        self.page.context.add_cookies([{"name": "sessionid", "value": session.strip(), "url": self.site.url}])

    def _take(self, name: str, path: str = "", height: int = 720) -> None:
        self.page.set_viewport_size({"width": 1280, "height": height})
        if path and not self.page.goto(path).ok:
            sys.exit(f"{path} could not be opened.")
        self.page.wait_for_load_state()
        expect(self.page.locator("game-replay:not(:has(.board))")).to_have_count(0)
        self.page.screenshot(path=self.folder / f"{name}.png", animations="disabled")
        print(f"Took {name}.png")


def _site_with_a_new_game(folder: Path) -> LiveSite:
    installed = folder / "installed"
    site = LiveSite(folder, settings=QUIET | with_games(installed) | {"ARENA_GAMES": "run,multistacks"})
    site.run("game", "new", "my_cards", check=True)
    install_package(folder / "my_cards", installed)
    rename_the_machine(installed, "server")
    return site


def main(folder: Path) -> None:
    expect.set_options(timeout=_PATIENCE_MS)
    with (
        tempfile.TemporaryDirectory() as scratch,
        _site_with_a_new_game(Path(scratch)) as site,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(base_url=site.url, reduced_motion="reduce").new_page()
        page.set_default_timeout(_PATIENCE_MS)
        Photographer(site, page, folder).take_all()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DOCS / "images")
