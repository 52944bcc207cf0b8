"""Records a small backup and its replays, which tests/arena/test_backup.py opens."""

from tests.live import await_status, upload
from tests.released import players
from tests.released.course import Course
from tests.released.driving import Site, post


def record(folder):
    with Site(folder) as site:
        teacher, author = site.client("teacher", organiser=True), site.client("author")

        def start(game, *entrants, **terms):
            made = post(teacher, "/tournaments", name="Cup", game=game, entrants=entrants, **terms)
            return f"/tournaments/{made['id']}"

        with site.worker():
            duellist = upload(author, "Chatty", players.FAULTY)["id"]
            team_player = upload(author, "Zipped", players.ZIPPED, "mine.zip")["id"]
            upload(author, "Chatty", "x = (")
            played = [
                start("run", duellist, "house:greedy"),
                start("run", duellist, "house:random", clock="60+0"),
                start("multistacks", team_player, hard=True),
            ]
            for path in played:
                await_status(teacher, path, "finished")
            Course(site, teacher).run().reveal(4)
        table = post(author, "/tables", game="run", seats=[None, "house:random"])
        post(author, f"/tables/{table['id']}/actions", action="place cow a1")
        post(teacher, f"{start('run', duellist, 'house:random', rounds=3)}/pause")
        replays = [teacher.get(f"{path}/replays.jsonl").content.splitlines(keepends=True) for path in played]
        site.run("backup", "backup.zip", check=True)
    lines = [line for games in replays for line in games[:6]]
    return {"backup.zip": (folder / "backup.zip").read_bytes(), "replays.jsonl": b"".join(lines)}
