"""Calls every route of a new site, and notes the status and the shape of each answer.

Later releases add steps. A step that a release has recorded keeps its label and its request,
unless the changelog tells scripts to change that request.
"""

import json

from tests.live import answer
from tests.released import players
from tests.released.course import FAR_OFF, Course
from tests.released.driving import PASSWORD, Site, await_idle, content_of, path_of, send, visit
from tests.released.filling import play_table
from tests.released.pages import general_pages, pages_of
from tests.released.records import as_json
from tests.released.routes import routes_of
from tests.released.shapes import shape_of

_SETTINGS = {
    "ARENA_TITLE": "Club night",
    "ARENA_TIME_ZONE": "Asia/Tokyo",
    "ARENA_SECRET_KEY": "a key that is given, so that none is made",
    "ARENA_ALLOWED_HOSTS": "club.example",
    "ARENA_PROXIES": "1",
    "ARENA_CLOCK": "6+0.1",
    "ARENA_SLEEP_SECONDS": "11",
    "ARENA_LOAD_SECONDS": "7",
    "ARENA_MEMORY_MIB": "600",
    "ARENA_LOG_KIB": "32",
    "ARENA_UPLOAD_MIB": "2",
    "ARENA_UNPACKED_MIB": "3",
    "ARENA_UPLOAD_FILES": "40",
    "ARENA_LADDER_PLACES": "1",
    # Three comparisons and series an hour.
    "ARENA_RATE_FACTOR": "0.1",
}
# What a request's terms, and their defaults, come back as.
_TERMS = """
    kind status rounds clock openings variant cross_play target players time_zone entries_per_author deadline
"""


def record(folder):
    tour = take_tour(folder)
    return {"routes.json": as_json(tour.pop("routes")), "tour.json.xz": as_json(tour)}


def take_tour(folder):
    site = Site(folder, _SETTINGS)
    site.environment["ARENA_URL"] = f"http://localhost:{site.port}"
    with site:
        tour = _Tour(site)
        tour.accounts()
        tour.uploads()
        with site.worker():
            await_idle(tour.clients["organiser"])
        tour.bots()
        tour.start_games()
        tour.look_at_games("waiting")
        with site.worker():
            play_table(tour.clients["owner"], {"id": tour.ids["multistacks_table"]})
            await_idle(tour.clients["organiser"])
            tour.look_at_games("finished")
            tour.results()
            tour.commands()
        tour.steering()
        tour.refusals()
        tour.pages()
        tour.settings()
        tour.course()
        routes = routes_of(answer(tour.clients["visitor"].get("/openapi.json")))
    return {"routes": routes, "shapes": tour.shapes, "values": tour.values}


class _Tour:
    def __init__(self, site):
        self.site, self.ids, self.shapes, self.values = site, {}, {}, {}
        self.clients = {"visitor": site.client(), "impostor": site.client(token="arena_wrong")}
        self.browsers = {"visitor": site.browser()}

    def note(self, label, response, shape=True):
        assert label not in self.values, label
        content = content_of(response)
        facts = {
            "status": response.status_code,
            "type": response.headers.get("Content-Type", "").split(";")[0],
        }
        facts |= {
            name: True
            for name in ("Retry-After", "WWW-Authenticate", "Content-Disposition")
            if name in response.headers
        }
        if response.is_success and response.url.path.endswith(".csv"):
            facts |= {"columns": content["columns"], "bom": content["bom"]}
        elif shape and not (response.is_success and response.url.path.endswith(".zip")):
            self.shapes[label] = shape_of(content)
        self.values[label] = facts
        return content

    def call(self, who, method, path, remark="", shape=True, **body):
        """A name in braces stands for an id, which another release may choose differently."""
        label = f"{who}: {method} {path} {remark}".strip()
        options = {} if method in ("GET", "DELETE") else {"json": body}
        content = self.note(
            label, self.clients[who].request(method, path.format(**self.ids), **options), shape
        )
        if method == "POST" and "standings" in content:
            self.values[label] |= {"terms": {term: content[term] for term in _TERMS.split()}}
        return content

    def get(self, who, path, remark="", shape=True):
        return self.call(who, "GET", path, remark, shape)

    def make(self, key, who, path, /, **body):
        made = self.call(who, "POST", path, key, **body)
        self.ids[key] = made["id"]
        return made

    def run(self, *arguments, **settings):
        before = self.site.environment
        self.site.environment = before | settings
        done = self.site.run(*(argument.format(**self.ids) for argument in arguments))
        self.site.environment = before
        label = " ".join(["arena", *arguments])
        self.values[label] = {"status": done.returncode}
        if "--json" in arguments:
            self.shapes[label] = shape_of(printed := json.loads(done.stdout))
            return printed
        return done.stdout

    def accounts(self):
        teacher = self.run("user", "teacher", "--organiser", "--json")
        self.values["ARENA_URL"] = teacher["link"].startswith(f"http://localhost:{self.site.port}/")
        self.clients["organiser"] = self.site.client(token=teacher["token"])
        self.browsers["organiser"] = self.site.fill_in(path_of(teacher["link"]), password=PASSWORD)
        ada = self.run("user", "ada", "--json")
        self.token, self.clients["owner"] = ada["token"], self.site.client(token=ada["token"])
        self.browsers["owner"] = self.site.fill_in(path_of(ada["link"]), password=PASSWORD)
        self.make("user", "organiser", "/users", name="ben")
        self.call("organiser", "PATCH", "/users/{user}", organiser=True)
        self.call("organiser", "POST", "/users/{user}/password-link")
        self.call("organiser", "PUT", "/site/policy", sign_up="invitation", private=False)
        self.call("organiser", "POST", "/invitations")
        self.ids["invitation"] = self.get("organiser", "/invitations")["items"][0]["id"]
        self.call("organiser", "DELETE", "/invitations/{invitation}")
        self.make("token", "owner", "/tokens", label="laptop")
        self.get("owner", "/tokens")
        self.call("owner", "DELETE", "/tokens/{token}")
        self.get("owner", "/me")
        self.get("organiser", "/users")
        self.get("visitor", "/starters/run")

    def uploads(self):
        sources = {"run": players.FAULTY, "multistacks": players.TEAM_PLAYER, "rejected": players.BROKEN}
        for name, source in (sources | {"copy": players.FAULTY}).items():
            version = self.note(f"owner: POST /bots {name}", send(self.clients["owner"], name, source))
            self.ids |= {f"{name}_version": version["id"], f"{name}_bot": version["bot"]}
        for who in ("owner", "visitor"):
            self.get(who, "/versions/{run_version}", "pending")
            self.get(who, "/bots/{run_bot}", "pending")

    def bots(self):
        for who in ("owner", "visitor"):
            for name in ("run", "rejected"):
                self.get(who, f"/versions/{{{name}_version}}")
                self.get(who, f"/bots/{{{name}_bot}}")
            self.get(who, "/bots/{run_bot}/versions")
            self.get(who, "/versions/{run_version}/source.zip")
        self.values["ARENA_LADDER_PLACES"] = [
            bot["on_ladder"] for bot in self.get("visitor", "/bots?game=run&author=ada")["items"]
        ]
        self.call(
            "owner", "PATCH", "/bots/{copy_bot}", summary="A", published=True, retired=False, on_ladder=False
        )
        self.get("visitor", "/versions/{copy_version}/source.zip", "published")
        self.call("owner", "POST", "/versions/{run_version}/activate")

    def start_games(self):
        duellist, team_player = self.ids["run_version"], self.ids["multistacks_version"]
        duels = {
            "name": "Cup",
            "game": "run",
            "entrants": [duellist, self.ids["copy_version"], "house:random"],
        }
        self.call("organiser", "POST", "/tournaments/estimate", **duels)
        self.make("duels", "organiser", "/tournaments", **duels)
        teams = {"name": "Teams", "game": "multistacks", "entrants": [team_player, "house:random"]}
        self.make("teams", "organiser", "/tournaments", **teams, players=[2], hard=True)
        faults = {"name": "Faults", "game": "run", "entrants": [duellist, "house:random"]}
        self.make("faults", "organiser", "/tournaments", **faults, clock="60+0", openings=False)
        self.make("comparison", "owner", "/comparisons", new=duellist, old="house:random")
        self.make("series", "owner", "/series", game="run", entrants=[duellist, "house:random"])
        self.make("run_test", "owner", "/tests", game="run", source=players.SCORER, other="house:random")
        self.make("multistacks_test", "owner", "/tests", version=team_player, players=3)
        self.make("run_table", "owner", "/tables", game="run", seats=[None, "house:random"])
        self.call("owner", "POST", "/tables/{run_table}/actions", action="place cow a1", seen=0)
        # Who begins is a matter of the deal.
        table = {"game": "multistacks", "seats": [None, "house:greedy"], "variant": "hard"}
        self.make("multistacks_table", "owner", "/tables", shape=False, **table)
        for name in ("duels", "teams", "faults"):
            games = answer(self.clients["owner"].get(f"/matches?tournament={self.ids[name]}"))["items"]
            self.ids[f"{name}_match"] = next(
                game["id"] for game in games if game["versions"][1] in (duellist, team_player)
            )

    def look_at_games(self, when):
        for who in ("organiser", "owner", "visitor"):
            for name in ("duels", "teams", "faults"):
                self.get(who, f"/matches/{{{name}_match}}", when)
                self.get(who, f"/matches?tournament={{{name}}}", when)
            for name in ("duels", "teams", "faults", "comparison", "series"):
                self.get(who, f"/tournaments/{{{name}}}", when)
            for name in ("run_test", "multistacks_test"):
                self.get(who, f"/matches/{{{name}}}", when)
        self.get("visitor", "/tournaments", when)
        self.get("owner", "/tables/{run_table}", when)
        self.get("organiser", "/status", when, shape=when == "finished")

    def results(self):
        self.get("owner", "/tables/{multistacks_table}", "over")
        self.make(
            "continued",
            "owner",
            "/tables",
            game="run",
            seats=[None, "house:random"],
            match=self.ids["duels_match"],
            index=0,
        )
        for game, name in (("run", "duels"), ("multistacks", "teams")):
            for path in (
                f"/ratings/{game}",
                f"/ratings/{game}/games.csv",
                f"/versions/{{{game}_version}}/record",
            ):
                self.get("visitor", path)
            for file in ("games.csv", "replays.jsonl", "marks.csv", "sources.zip"):
                for who in ("organiser", "visitor"):
                    self.get(who, f"/tournaments/{{{name}}}/{file}")
        rival = self.get("visitor", "/bots?game=run&limit=1&offset=0")["items"][0]
        self.ids |= {"house_bot": rival["id"], "house_version": rival["active_version"]}
        for filters in (
            "game=run&fault=crash",
            "bot={run_bot}&result=loss&opponent={house_bot}",
            "tournament={duels}&version={run_version}&against={house_version}",
        ):
            self.get("visitor", f"/matches?{filters}", shape=False)

    def commands(self):
        (self.site.folder / "mine.py").write_text(players.FAULTY)
        (self.site.folder / "broken.py").write_text(players.BROKEN)
        self.ids |= {"url": self.site.url, "secret": self.token}
        self.run("submit", "mine.py", "--name", "run", "--json", ARENA_TOKEN=self.token)
        self.run("submit", "broken.py", "--url", "{url}", "--token", "{secret}", "--json")
        self.run("debug", "{url}/matches/{duels_match}", "mine.py", "--token", "{secret}")

    def steering(self):
        terms = {"name": "Open", "game": "run", "entrants": ["house:random", "house:greedy"], "rounds": 300}
        self.make("later", "organiser", "/tournaments", **terms, starts_at=FAR_OFF)
        self.make("open", "organiser", "/tournaments", **terms, deadline=FAR_OFF, time_zone="Europe/Berlin")
        self.call("owner", "POST", "/tournaments/{open}/entries", bot=self.ids["run_bot"])
        self.call("owner", "DELETE", "/tournaments/{open}/entries/{run_bot}")
        self.call("organiser", "POST", "/tournaments/{later}/start")
        page = answer(self.clients["visitor"].get(f"/matches?tournament={self.ids['later']}&limit=9999"))
        self.values["the size of a page"] = [
            len(page["items"]),
            len(answer(self.clients["visitor"].get(f"/matches?tournament={self.ids['later']}"))["items"]),
        ]
        self.values["a limit over 500"] = self.clients["visitor"].get("/bots?limit=501").status_code
        for verb in ("pause", "resume", "cancel"):
            self.call("organiser", "POST", f"/tournaments/{{later}}/{verb}")
        self.ids["entrant"] = self.make("clone", "organiser", "/tournaments/{duels}/clone")["entrants"][0][
            "id"
        ]
        self.call("organiser", "POST", "/tournaments/{clone}/entrants/{entrant}/disqualify", reason="Late.")

    def refusals(self):
        self.note("owner: POST /bots no zip", send(self.clients["owner"], "junk", b"PK\3\4junk", "junk.zip"))
        self.call("organiser", "POST", "/tournaments", "unknown game", name="Cup", game="chess")
        self.call("organiser", "POST", "/tournaments", "unknown member", name="Cup", game="run", runds=2)
        self.call("organiser", "POST", "/tournaments", "no name", game="run")
        self.call("organiser", "POST", "/tournaments/{duels}/pause", "finished")
        self.call("owner", "POST", "/tables/{run_table}/actions", "illegal", action="fly")
        self.call("owner", "POST", "/tournaments", "not an organiser", name="Cup", game="run")
        self.call("visitor", "POST", "/tournaments", name="Cup", game="run")
        self.call("organiser", "POST", "/jobs/999999/retry")
        self.call("owner", "POST", "/jobs/999999/retry")
        for remark in ("within the rate", "over the rate"):
            self.call(
                "owner", "POST", "/series", remark, game="run", entrants=["house:random", "house:greedy"]
            )
        for path in ("/status", "/users", "/invitations", "/tournaments/{duels}/marks.csv"):
            self.get("owner", path)
        for path in (
            "/me",
            "/bots?limit=0",
            "/bots?offset=-1",
            "/tournaments?status=x",
            "/ratings/chess",
            "/no",
        ):
            self.get("visitor", path)
        for kind in ("bots", "versions", "matches", "tournaments", "tables"):
            self.get("owner", f"/{kind}/999999")
        self.get("impostor", "/bots")

    def pages(self):
        paths = general_pages() + pages_of("games", "run") + pages_of("games", "multistacks")
        objects = {
            "bots": "run_bot",
            "versions": "run_version",
            "tournaments": "duels",
            "tables": "run_table",
        }
        for kind, key in (objects | {"matches": "duels_match", "sample matches": "duels_match"}).items():
            paths += pages_of(kind, f"{{{key}}}")
        for who, browser in self.browsers.items():
            self.values[f"pages of the {who}"] = {
                path: visit(browser, path.format(**self.ids)) for path in paths
            }

    def settings(self):
        visitor, site = self.clients["visitor"], self.get("visitor", "/site")
        self.values["ARENA_TITLE"], self.values["the limits"] = site["title"], site["limits"]
        facts = ("title", "format", "table_sizes", "anchor")
        self.values["the games"] = {
            game["name"]: {fact: game[fact] for fact in facts} for game in site["games"]
        }
        self.values["ARENA_ALLOWED_HOSTS"] = [
            visitor.get("/site", headers={"Host": host}).status_code
            for host in ("club.example", "other.example")
        ]
        # A form from an https page is taken only if the site believes the proxy that it came by https.
        browser, origin = self.browsers["owner"], self.site.url.replace("http:", "https:")
        headers = {
            "X-Forwarded-Proto": "https",
            "Origin": origin,
            "X-CSRFToken": browser.cookies["csrftoken"],
        }
        self.values["ARENA_PROXIES"] = browser.post("/upload", headers=headers).status_code != 403
        self.values["ARENA_SECRET_KEY"] = not (self.site.data / "secret-key").exists()
        self.values["ARENA_TIME_ZONE"] = (
            "Asia/Tokyo" in self.browsers["owner"].get(f"/versions/{self.ids['run_version']}").text
        )

    def course(self):
        def note(label, response, shape):
            content = self.note(label, response, shape)
            if isinstance(content, dict) and not shape:
                self.values[label]["members"] = dict.fromkeys(content, True)

        organiser = self.clients["organiser"]
        answer(organiser.post(f"/tournaments/{self.ids['clone']}/cancel"))
        with self.site.worker():
            Course(self.site, organiser, note).run()
