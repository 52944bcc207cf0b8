"""Adds what only a site with sign-on, mail and further games stores. The site goes on without those."""

import re
from contextlib import closing
from html import unescape

from tests.campus import MailServer, Provider
from tests.live import answer, await_status, upload, wait_for
from tests.plugins import install_little_games, with_games
from tests.released import players
from tests.released.course import FAR_OFF
from tests.released.driving import Site, await_idle, post
from tests.sources import bot_source

CLASS_LIST = """\
First name,Last name,ID number,Email address
Mary,Somerville,0022345,mary@example.org
Sofya,Kovalevskaya,0022346,gone@example.org
"""
_LATE_CRASH = "assert self.time_left < 30 or len(self.history) < 6\nreturn state.legal_actions()[0]"


def add_campus_life(folder, settings, keys):
    games = install_little_games(folder / "games")
    paths = f"{games}:{settings['PYTHONPATH']}"
    with closing(Provider(folder)) as provider, MailServer() as smtp:
        site = Site(folder, settings | with_games(paths))
        client, secret = provider.register(site.url)
        site.environment |= {
            "ARENA_GAMES": "run,multistacks,light_cycles",
            "ARENA_OIDC_ISSUER": provider.issuer,
            "ARENA_OIDC_CLIENT_ID": client,
            "ARENA_OIDC_CLIENT_SECRET": secret,
            "ARENA_EMAIL_URL": smtp.url,
            "ARENA_EMAIL_FROM": "arena@example.org",
        }
        with site, site.worker():
            teacher, ada = (site.client(token=keys["tokens"][name]) for name in ("teacher", "Ada"))
            student = _let_a_student_in(site, teacher, provider, smtp)
            _grade_a_copy_of_a_house_bot(site, teacher, student)
            _play_a_free_for_all(teacher, ada)
            _retry_a_position(ada, site.browser(keys["cookies"]["Ada"]))
            await_idle(teacher)
            # The first class list has forbidden this.
            answer(teacher.put("/site/policy", json={"publishing": True}))


def _send_form(browser, page, action=None, **fields):
    """Sends those fields with the hidden ones of the page's form."""
    html = browser.get(page).raise_for_status().text
    form = html.partition(f'action="{action}"')[2].partition("</form>")[0] if action else html
    hidden = re.findall(r'<input type="hidden" name="([\w-]+)" value="([^"]*)"', form)
    browser.post(
        action or page, data={name: unescape(value) for name, value in hidden} | fields
    ).raise_for_status()


def _let_a_student_in(site, teacher, provider, smtp):
    smtp.refusals["gone@example.org"] = "550 No such user"
    mary, _ = answer(teacher.post("/students", files={"file": ("class.csv", CLASS_LIST.encode())}))["people"]
    answer(teacher.post("/students/send-links"))
    wait_for(lambda: smtp.to("mary@example.org"), "the link")

    provider.control(claims={"mary": {"email": "mary@example.org", "email_verified": True}})
    browser = site.browser()
    to_provider = browser.get("/sign-on", follow_redirects=False).headers["Location"]
    browser.get(provider.answer(to_provider, "mary")).raise_for_status()
    _send_form(browser, "/account", "/account/notices", grade="on")
    return site.client(mary["name"])


def _grade_a_copy_of_a_house_bot(site, teacher, student):
    milestone = {"percent": 10, "against": "house:random", "points": 5}
    settings = {"game": "run", "deadline": FAR_OFF, "milestones": [milestone], "rounds": 1, "most_games": 20}
    path = f"/tournaments/{post(teacher, '/tournaments', name='Lab 0', **settings)['id']}"
    site.run("new", "run", "borrowed.py", "--from", "house:alphabeta", check=True)
    copy = upload(student, "Borrower", (site.folder / "borrowed.py").read_text())
    assert copy["built_on"] == "house:alphabeta"
    post(teacher, f"{path}/start")
    await_status(teacher, path, "finished")

    submission = f"{path}/submissions/{answer(student.get('/me'))['id']}"
    answer(teacher.patch(submission, json={"accepted": True}))
    post(teacher, f"{path}/regrade", milestones=[milestone | {"points": 8}])
    await_status(teacher, path, "finished")
    answer(teacher.patch(submission, json={"mark": 6.5, "reason": "It came with no report."}))
    answer(student.patch(f"/bots/{copy['bot']}", json={"on_ladder": False}))


def _play_a_free_for_all(teacher, author):
    rider = upload(author, "Rider", bot_source(_LATE_CRASH, game="light_cycles"))
    settings = {"game": "light_cycles", "entrants": [rider["id"], "house:random"], "clock": "60+0"}
    made = post(teacher, "/tournaments", name="All against all", **settings)
    await_status(teacher, f"/tournaments/{made['id']}", "finished")


def _retry_a_position(author, browser):
    version = upload(author, "Second try", players.SCORER)
    test = post(author, "/tests", version=version["id"], other="house:greedy")
    await_status(author, f"/matches/{test['id']}", "finished")
    _send_form(browser, f"/matches/{test['id']}/test?index=20", version=version["id"])
