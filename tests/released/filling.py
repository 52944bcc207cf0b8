"""Fills a site with one of everything, and kills it in the middle of its work."""

import time

from tests.live import answer, await_status, upload, wait_for
from tests.released import players
from tests.released.campus import add_campus_life
from tests.released.course import FAR_OFF, Course
from tests.released.driving import PASSWORD, Site, await_idle, path_of, post, send
from tests.released.storage import put_off_expiry


class _Club:
    def __init__(self, site, tokens):
        self.site = site
        self.teacher, self.ada, self.ben = (site.client(token=token) for token in tokens.values())

    def upload(self, author, name, source, status="ready"):
        version = upload(author, name, source, "bot.zip" if isinstance(source, bytes) else "bot.py")
        assert version["status"] == status, version
        return version

    def tournament(self, name, game, *entrants, **terms):
        entrants = [entrant if isinstance(entrant, str) else entrant["id"] for entrant in entrants]
        made = post(self.teacher, "/tournaments", name=name, game=game, entrants=entrants, **terms)
        return f"/tournaments/{made['id']}"

    def get(self, path):
        return answer(self.teacher.get(path))


def fill(folder, settings):
    """Returns the keys to what it leaves: passwords, tokens, cookies and links."""
    with Site(folder, settings | {"ARENA_LADDER": "true"}) as site:
        keys = _make_accounts(site)
        club = _Club(site, keys["tokens"])
        with site.worker():
            for game in ("run", "multistacks"):
                wait_for(lambda game=game: club.get(f"/ratings/{game}")["count"], "the leaderboards")
            first = club.upload(club.ada, "Chatty 牛", players.SCORER)
            wait_for(lambda: club.get(f"/matches?version={first['id']}")["count"], "a game on the ladder")
    # The ladder never runs out of games, so from here on it only plays those that it has queued.
    add_campus_life(folder, settings, keys)
    with Site(folder, settings) as site:
        club = _Club(site, keys["tokens"])
        with site.worker():
            bots = _upload_bots(club, first)
            course = Course(site, club.teacher).run()
            _moderate(club, course)
            _play_to_the_end(club, bots)
        # The first look at a co-operative game stores what the solver found.
        for match in club.get("/matches?game=multistacks&limit=20")["items"]:
            site.browser(keys["cookies"]["teacher"]).get(f"/matches/{match['id']}").raise_for_status()
        _leave_under_way(club, bots)
        site.kill()
    return keys


def _make_accounts(site):
    accounts = {name: site.account(name, organiser=name == "teacher") for name in ("teacher", "Ada", "bén")}
    browsers = {
        name: site.fill_in(path_of(made["link"]), password=PASSWORD) for name, made in accounts.items()
    }
    teacher = site.client(token=accounts["teacher"]["token"])
    answer(teacher.put("/site/policy", json={"sign_up": "invitation", "private": True}))
    revoked = post(teacher, "/tokens", label="lost")
    teacher.delete(f"/tokens/{revoked['id']}").raise_for_status()
    keys = {
        "password": PASSWORD,
        "tokens": {name: made["token"] for name, made in accounts.items()},
        "revoked_token": revoked["token"],
        "cookies": {name: dict(browser.cookies) for name, browser in browsers.items()},
        "invitation": path_of(post(teacher, "/invitations")["link"]),
        "password_link": path_of(post(teacher, "/users", name="latecomer")["link"]),
    }
    put_off_expiry(site)
    return keys


def _upload_bots(club, first):
    ada, ben = club.ada, club.ben
    bots = {
        "first": first,
        "second": club.upload(ada, "Chatty 牛", players.FAULTY),
        "rejected": club.upload(ada, "Chatty 牛", players.BROKEN, "rejected"),
        "never ready": club.upload(ben, "Unfinished", "x = (", "rejected"),
        "team": club.upload(ada, "Team player", players.TEAM_PLAYER),
        "zipped": club.upload(ben, "Zipped", players.ZIPPED),
        "pickler": club.upload(ben, "Pickler", players.pickler(club.site.folder)),
        "copy": club.upload(ben, "=Copy", f"# All my own work.\n{players.SCORER}"),
        "retired": club.upload(ben, "Old-timer", players.RANDOM),
    }
    post(ada, f"/versions/{first['id']}/activate")
    answer(ada.patch(f"/bots/{first['bot']}", json={"published": True, "summary": "Runs <b>ahead</b>."}))
    answer(ben.patch(f"/bots/{bots['copy']['bot']}", json={"on_ladder": False}))
    return bots


def _moderate(club, course):
    loner, guest = (answer(course.clients[who].get("/me"))["id"] for who in ("loner", "guest"))
    club.teacher.delete(f"/users/{loner}").raise_for_status()
    answer(club.teacher.patch(f"/users/{guest}", json={"suspended": True}))
    answer(club.teacher.patch(f"/bots/{course.ids['founder_bot']}", json={"hide_name": True}))


def _play_to_the_end(club, bots):
    teacher, ada, ben, first = club.teacher, club.ada, club.ben, bots["first"]
    cup = club.tournament("Cup", "run", first, bots["copy"], bots["retired"], "house:greedy")
    club.tournament("Long clock", "run", bots["second"], "house:random", clock="60+0", openings=False)
    club.tournament("Teams", "multistacks", bots["team"], bots["zipped"], hard=True, cross_play=True)
    post(ada, "/comparisons", new=first["id"], old="house:random")
    post(ben, "/series", game="run", entrants=[bots["pickler"]["id"], "house:random"])
    post(ada, "/tests", game="run", source=players.SCORER)
    post(ada, "/tests", game="run", source=players.BROKEN)
    post(ben, "/tests", version=bots["zipped"]["id"], players=3)
    play_table(ada, post(ada, "/tables", game="multistacks", seats=[None, "house:greedy"], variant="hard"))
    post(ada, "/tables", game="run", seats=[None, first["id"]])
    await_idle(teacher)

    (cheat,) = (entry for entry in club.get(cup)["entrants"] if entry["version"] == bots["copy"]["id"])
    post(teacher, f"{cup}/entrants/{cheat['id']}/disqualify", reason="A copy.")
    answer(ben.patch(f"/bots/{bots['retired']['bot']}", json={"retired": True}))
    bots["dawdler"] = club.upload(ada, "Dawdler", players.dawdler(120))
    cancelled = club.tournament("Called off", "run", bots["dawdler"], "house:random", rounds=20)
    wait_for(lambda: club.get(cancelled)["games_done"], "a game")
    post(teacher, f"{cancelled}/cancel")
    paused = club.tournament("Paused", "run", bots["dawdler"], bots["pickler"], rounds=3)
    wait_for(lambda: club.get(paused)["games_done"], "a game")
    post(teacher, f"{paused}/pause")
    await_idle(teacher)


def play_table(person, table):
    """To its end, with the last legal action each time."""
    path = f"/tables/{table['id']}"

    def our_turn():
        table = answer(person.get(path))
        return table if table["legal"] or table["over"] else None

    while not (table := wait_for(our_turn, "a bot's turn"))["over"]:
        post(person, f"{path}/actions", action=table["legal"][-1])


def _leave_under_way(club, bots):
    teacher, ada, ben, slow = club.teacher, club.ada, club.ben, bots["dawdler"]
    comparison = post(ada, "/comparisons", new=slow["id"], old="house:random")
    series = post(ben, "/series", game="run", entrants=[slow["id"], "house:random"], target=22)
    running = [f"/tournaments/{contest['id']}" for contest in (comparison, series)]
    running.append(club.tournament("Running", "run", slow, bots["pickler"], "house:greedy", rounds=2))
    field = slow, bots["pickler"], "house:greedy", "house:random"
    running += [club.tournament(kind, "run", *field, kind=kind, rounds=3) for kind in ("swiss", "knockout")]
    with club.site.worker():
        wait_for(lambda: all(club.get(path)["games_done"] > 1 for path in running), "two games of each")
        wait_for(lambda: club.get("/status")["running"], "a lease")

    club.tournament("Teams, running", "multistacks", bots["zipped"], players=[2, 4])
    club.tournament("Scheduled", "run", bots["first"], "house:random", starts_at=FAR_OFF)
    entry = club.tournament("Open", "run", "house:random", deadline=FAR_OFF, time_zone="Europe/Berlin")
    post(ben, f"{entry}/entries", bot=bots["pickler"]["bot"])
    answer(send(ben, "Pickler", players.pickler(club.site.folder), "again.zip"))
    post(ada, "/tests", game="multistacks", source=players.TEAM_PLAYER, players=4)
    # The house's versions are stored too, and must play on when its source has changed.
    for bot in club.get("/bots")["items"]:
        if bot["name"].startswith("house:") and bot["game"] in ("run", "multistacks"):
            own = bots["first" if bot["game"] == "run" else "team"]
            post(ada, "/tests", version=own["id"], other=bot["active_version"])
    post(ben, "/tables", game="run", seats=[bots["pickler"]["id"], None])
    post(ben, "/tables", game="multistacks", seats=["house:planner", None, bots["zipped"]["id"]])

    time.sleep(5)  # For the scheduler to catch up, which nothing outside it shows.
    assert club.get("/status")["running"], "The worker was killed between two games. Record it again."
    for path in running:
        await_status(teacher, path, "running", seconds=0)
