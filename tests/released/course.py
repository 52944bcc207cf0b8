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
    def __init__(self, site, teacher):
        self.site, self.clients, self.ids = site, {"organiser": teacher}, {}

    def run(self):
        """It needs a worker."""
        self._enrol()
        self._form_a_team()
        self._set_an_assignment()
        self._mark_it()
        self._hold_a_final()
        self._analyse()
        return self

    def _call(self, who, method, path, **options):
        """A name in braces stands for an id."""
        response = self.clients[who].request(method, path.format(**self.ids), **options)
        assert response.is_success, response.text
        return response.json() if "json" in response.headers.get("Content-Type", "") else None

    def _make(self, key, who, path, /, **body):
        self.ids[key] = self._call(who, "POST", path, json=body)["id"]

    def _upload(self, who, name, source):
        version = answer(send(self.clients[who], name, source))
        self.ids |= {f"{who}_version": version["id"], f"{who}_bot": version["bot"]}

    def _settle(self, *tournaments):
        for key in tournaments:
            await_status(self.clients["organiser"], f"/tournaments/{self.ids[key]}", "finished")
        await_idle(self.clients["organiser"])

    def _enrol(self):
        file = {"file": ("class.csv", CLASS_LIST.encode())}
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
        self._call("guest", "POST", "/teams/{team}/join")
        self._call("guest", "POST", "/teams/{team}/leave")
        self._call("organiser", "PATCH", "/teams/{team}", json={"name": "Skylarks"})

    def _set_an_assignment(self):
        file, form = {"file": ("bot.py", players.RANDOM)}, {"name": "Yardstick", "hidden": True}
        hidden = self._call("organiser", "POST", "/bots", files=file, data=form)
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
        self._make("practice", "member", "/tournaments/{assignment}/practice", **tried)
        self._make(
            "extension",
            "organiser",
            "/tournaments/{assignment}/extensions",
            author="0012348",
            deadline="2999-02-01T12:00",
        )

    def _mark_it(self):
        self._call("organiser", "POST", "/tournaments/{assignment}/start")
        self._settle("practice", "assignment")
        late = {"version": self.ids["loner_version"]}
        self._call("organiser", "POST", "/tournaments/{assignment}/hand-ins", json=late)
        self._call("organiser", "POST", "/tournaments/{assignment}/copying")
        self._settle()

    def _hold_a_final(self):
        field = {"game": "run", "bots": [self.ids["member_bot"], self.ids["loner_bot"]]}
        field["entrants"] = ["house:random", "house:greedy"]
        swiss = field | {"name": "Swiss", "kind": "swiss", "rounds": 2}
        self._make("swiss", "organiser", "/tournaments", **swiss)
        self._settle("swiss")
        final = {"name": "Final", "game": "run", "kind": "knockout", "rounds": 1, "third_place": True}
        final |= {"seeded_from": self.ids["swiss"], "qualifiers": 4, "sealed": True}
        self._make("final", "organiser", "/tournaments", **final)
        self._settle("final")
        self.reveal(1)

    def reveal(self, ties):
        self._call("organiser", "POST", "/tournaments/{final}/reveal", json={"ties": ties})

    def _analyse(self):
        self._upload("founder", "Lark", players.TEAM_PLAYER)
        self._settle()
        test = {"version": self.ids["founder_version"], "position": players.LOST_ENDING}
        self._make("test", "founder", "/tests", **test)
        self._settle()
        self._call("founder", "POST", "/matches/{test}/analysis")
        self._settle()
