"""A short course through the API: its class list, teams, an assignment, a Swiss tournament and a final."""

from tests.live import answer, await_status
from tests.released import players
from tests.released.driving import await_idle, send

CLASS_LIST = """\
Student,ID,SIS User ID,SIS Login ID,Section,Team
    Points Possible,,,,,
"Núñez, José",502,0012346,jnunez,Lab A,Owls
"Hopper, Grace",503,0012347,ghopper,Lab A,Owls
"Noether, Emmy",504,0012348,enoether,Lab B,
"""
FAR_OFF = "2999-01-01T12:00"


class Course:
    """`note` is told of every answer: its label, the response, and whether chance leaves its shape alone."""

    def __init__(self, site, teacher, note=None):
        self.site, self.clients, self.ids = site, {"organiser": teacher}, {}
        self._note = note or (lambda label, response, shape: response.is_success or answer(response))

    def run(self):
        """It needs a worker."""
        self._enrol()
        self._form_a_team()
        self._set_an_assignment()
        self._mark_it()
        self._hold_a_final()
        self._analyse()
        return self

    def _call(self, who, method, path, remark="", shape=True, **options):
        """A name in braces stands for an id."""
        response = self.clients[who].request(method, path.format(**self.ids), **options)
        self._note(f"course, {who}: {method} {path} {remark}".strip(), response, shape)
        return response.json() if "json" in response.headers.get("Content-Type", "") else None

    def _make(self, key, who, path, /, shape=True, **body):
        self.ids[key] = self._call(who, "POST", path, key, shape, json=body)["id"]

    def _upload(self, who, name, source):
        version = answer(send(self.clients[who], name, source))
        self.ids |= {f"{who}_version": version["id"], f"{who}_bot": version["bot"]}

    def _settle(self, *tournaments):
        for key in tournaments:
            await_status(self.clients["organiser"], f"/tournaments/{self.ids[key]}", "finished")
        await_idle(self.clients["organiser"])

    def _enrol(self):
        file = {"file": ("class.csv", CLASS_LIST.encode())}
        self._call("organiser", "POST", "/students", "preview", files=file, data={"preview": True})
        people = self._call("organiser", "POST", "/students", files=file)["people"]
        self._call("organiser", "POST", "/students/password-links.csv")
        for who, person in (("member", people[0]), ("loner", people[2])):
            self.clients[who] = self.site.client(person["name"])
        self.ids["student"] = self._call("organiser", "GET", "/students")["items"][0]["id"]
        self._call("organiser", "PATCH", "/students/{student}", json={"dropped": False})
        self._make("assistant", "organiser", "/users", name="helpful")
        self._call("organiser", "PATCH", "/users/{assistant}", json={"assistant": True, "name": "helpful2"})

    def _form_a_team(self):
        self._call("organiser", "PUT", "/site/policy", json={"team_size": 3})
        for who in ("founder", "guest"):
            self.clients[who] = self.site.client(who)
        self._make("team", "founder", "/teams", name="Larks")
        self._call("founder", "POST", "/teams/{team}/invitations", json={"name": "guest"})
        self._call("guest", "GET", "/me/team")
        self._call("guest", "POST", "/teams/{team}/join")
        self._call("guest", "POST", "/teams/{team}/leave")
        self._call("organiser", "PATCH", "/teams/{team}", json={"name": "Skylarks"})
        self._call("organiser", "GET", "/teams")

    def _set_an_assignment(self):
        file, form = {"file": ("bot.py", players.RANDOM)}, {"name": "Yardstick", "hidden": True}
        hidden = self._call("organiser", "POST", "/bots", "hidden", False, files=file, data=form)
        self._upload("member", "Owl", players.CHARTING)
        self._upload("loner", "Late", players.SCORER)
        self._settle()
        self._make(
            "assignment",
            "organiser",
            "/tournaments",
            name="Homework",
            game="run",
            deadline=FAR_OFF,
            milestones=[
                {"percent": 10, "against": against, "points": 5} for against in ("house:random", hidden["id"])
            ],
            most_games=20,
        )
        self._call("organiser", "PATCH", "/tournaments/{assignment}", json={"description": "Beat *both*."})
        self._call(
            "member", "POST", "/tournaments/{assignment}/entries", json={"bot": self.ids["member_bot"]}
        )
        tried = {"version": self.ids["member_version"]}
        self._make("practice", "member", "/tournaments/{assignment}/practice", shape=False, **tried)
        self._make(
            "extension",
            "organiser",
            "/tournaments/{assignment}/extensions",
            author="0012348",
            deadline="2999-02-01T12:00",
        )

    def _mark_it(self):
        self._call("organiser", "POST", "/tournaments/{assignment}/start", shape=False)
        self._settle("practice", "assignment")
        late = {"version": self.ids["loner_version"]}
        self._call("organiser", "POST", "/tournaments/{assignment}/hand-ins", shape=False, json=late)
        self._call("organiser", "POST", "/tournaments/{assignment}/copying", shape=False)
        self._settle()
        for part in ("", "/marks", "/marks.csv", "/gradebook.csv", "/changes", "/copying"):
            self._call("organiser", "GET", f"/tournaments/{{assignment}}{part}")

    def _hold_a_final(self):
        field = {"game": "run", "bots": [self.ids["member_bot"], self.ids["loner_bot"]]}
        field["entrants"] = ["house:random", "house:greedy"]
        swiss = field | {"name": "Swiss", "kind": "swiss", "rounds": 2}
        self._call("organiser", "POST", "/tournaments/estimate", shape=False, json=swiss | {"hours": 1})
        self._make("swiss", "organiser", "/tournaments", shape=False, **swiss)
        self._settle("swiss")
        self._call("organiser", "GET", "/tournaments/{swiss}", shape=False)
        final = {"name": "Final", "game": "run", "kind": "knockout", "rounds": 1, "third_place": True}
        final |= {"seeded_from": self.ids["swiss"], "qualifiers": 4, "sealed": True}
        self._make("final", "organiser", "/tournaments", shape=False, **final)
        self._settle("final")
        self.reveal(1)

    def reveal(self, ties):
        self._call("organiser", "POST", "/tournaments/{final}/reveal", str(ties), False, json={"ties": ties})

    def _analyse(self):
        self._upload("founder", "Lark", players.TEAM_PLAYER)
        self._settle()
        test = {"version": self.ids["founder_version"], "position": players.LOST_ENDING}
        self._make("test", "founder", "/tests", shape=False, **test)
        self._settle()
        self._call("founder", "POST", "/matches/{test}/analysis", shape=False)
        self._settle()
        self._call("founder", "GET", "/matches/{test}/analysis")
