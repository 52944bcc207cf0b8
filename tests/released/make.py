"""Writes a small backup and its replays for a release: python -m tests.released.make 0.2"""

import sys
import tempfile
from datetime import date
from pathlib import Path

from tests.bots.uploads import zipped
from tests.live import LiveSite, answer, await_status, upload
from tests.sources import bot_source

CHATTY = """
if len(self.history) < 9:
    print("牛", self.time_left > 0)
assert self.time_left < 30 or self.seat == 0, "a fault on purpose"
return self.rng.choice(state.legal_actions())
"""


def fill(site):
    teacher, author = site.client("teacher", organiser=True), site.client("author")
    duellist = upload(author, "Chatty", bot_source(CHATTY))["id"]
    packed = zipped({"mine.py": bot_source(game="multistacks", top="open('w.bin')"), "w.bin": b"\0\xff"})
    team_player = upload(author, "Zipped", packed, "mine.zip")["id"]
    upload(author, "Chatty", "x = (")

    def start(game, *entrants, **terms):
        wanted = {"name": "Cup", "game": game, "entrants": entrants} | terms
        return f"/tournaments/{answer(teacher.post('/tournaments', json=wanted))['id']}"

    played = [
        start("run", duellist, "house:greedy"),
        start("run", duellist, "house:random", clock="60+0"),
        start("multistacks", team_player, hard=True),
    ]
    for path in played:
        await_status(teacher, path, "finished")
    table = answer(author.post("/tables", json={"game": "run", "seats": [None, "house:random"]}))
    answer(author.post(f"/tables/{table['id']}/actions", json={"action": "place cow a1"}))
    paused = start(
        "run", duellist, "house:random", rounds=3, starts_at=f"{date.today().year + 2}-01-01T00:00"
    )
    site.python(f"""
        from django.db import transaction
        from tournaments.models import Tournament
        from tournaments.services import contests
        with transaction.atomic():
            contests.start_now(tournament := Tournament.objects.get(pk={paused.rpartition("/")[2]}))
            contests.pause(tournament)
        """)
    return [match for path in played for match in teacher.get(f"{path}/replays.jsonl").text.splitlines()[:6]]


if __name__ == "__main__":
    release = Path(__file__).parent / sys.argv[1]
    release.mkdir()
    with tempfile.TemporaryDirectory() as folder, LiveSite(Path(folder), "--workers", "1") as site:
        (release / "replays.jsonl").write_text("".join(f"{line}\n" for line in fill(site)))
        site.run("backup", release / "backup.zip", check=True)
