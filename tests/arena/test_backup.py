"""Backups, and what released versions stored. The files in tests/released are never changed."""

import json
import zipfile

import pytest

from arena.viewer.offline import offline_html
from engines.registry import find_game
from tests.live import QUIET, LiveSite, answer, await_status, upload, wait_for
from tests.released.comparing import assert_kept
from tests.released.records import RELEASES
from tests.released.storage import DATABASES, empty_database
from tests.sources import bot_source
from tournaments.modes import outcome_json
from tournaments.play.replays import Replay
from tournaments.play.reports import Report


@pytest.fixture(params=DATABASES)
def empty_site(request, needs, sandbox, tmp_path):
    if request.param == "postgres":
        needs("postgres")
    with empty_database(request.param) as database:
        (tmp_path / "empty").mkdir()
        yield LiveSite(tmp_path / "empty", "--workers", "1", settings=QUIET | database)


def rows_of(backup):
    with zipfile.ZipFile(backup) as archive:
        tables = (name for name in archive.namelist() if name.endswith(".jsonl"))
        return {name: [json.loads(line) for line in archive.read(name).splitlines()] for name in tables}


def stored(document):
    """What a match or a download must say for ever, whatever else is added to it."""
    keys = "seats setup actions opening times_ms clock scores winner won cards_left fault logs seat_records"
    return {key: document.get(key) for key in keys.split()}


def replays_of(release):
    return [json.loads(line) for line in (release / "replays.jsonl").read_text().splitlines()]


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_releases_backup_opens_whole(empty_site, release):
    kept = rows_of(release / "backup.zip")
    empty_site.run("restore", release / "backup.zip", check=True)

    with empty_site as site:
        client = site.client("teacher")
        for replay in replays_of(release):
            assert_kept(stored(replay), stored(answer(client.get(f"/matches/{replay['id']}"))), free=())
        for version in kept["bots.version.jsonl"]:
            assert answer(client.get(f"/versions/{version['id']}"))["number"] == version["number"]
            assert client.get(f"/versions/{version['id']}/source.zip").content.startswith(b"PK")
        for tournament in kept["tournaments.tournament.jsonl"]:
            assert (
                answer(client.get(f"/tournaments/{tournament['id']}"))["games_done"]
                == tournament["games_done"]
            )
        paused = answer(client.get("/tournaments?status=paused"))["items"][0]["id"]
        answer(client.post(f"/tournaments/{paused}/resume"))
        assert not any(
            row["faults"] for row in await_status(client, f"/tournaments/{paused}", "finished")["standings"]
        )


@pytest.mark.slow
def test_a_damaged_backup_makes_no_folder_and_an_unused_folder_is_not_backed_up(tmp_path):
    site = LiveSite(tmp_path)
    (tmp_path / "damaged.zip").write_bytes(b"PK")

    assert "is damaged" in site.run("restore", "damaged.zip").stderr
    assert not site.data.exists()
    assert "no site has run" in site.run("user", "ada", check=True).stderr

    refusal = site.run("backup", "site.zip")

    assert (refusal.returncode, str(site.data) in refusal.stderr) == (1, True)
    assert not (tmp_path / "site.zip").exists()


def test_a_restored_site_is_backed_up_again_with_the_same_rows(tmp_path):
    site, kept = LiveSite(tmp_path), rows_of(RELEASES[-1] / "backup.zip")

    site.run("restore", RELEASES[-1] / "backup.zip", check=True)
    site.run("backup", "again.zip", check=True)

    again = rows_of(tmp_path / "again.zip")
    for table in ("auth.user.jsonl", "bots.storedbundle.jsonl", "tournaments.recording.jsonl"):
        assert kept[table] and all(row in again[table] for row in kept[table]), table
    assert "accounts" in site.run("restore", "again.zip").stderr


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_releases_replays_play_through_to_their_results(release):
    for document in replays_of(release):
        game, last = find_game(document["game"]), Replay.from_json(document).states()[-1]
        outcome = game.forfeit(document["fault"]["seat"]) if document["fault"] else game.outcome(last)

        assert outcome_json(outcome).items() <= document.items()
        assert document["seats"][0] in offline_html(Report.from_json(document))


@pytest.fixture(scope="module")
def taken_in_mid_tournament(sandbox, tmp_path_factory):
    with LiveSite(tmp_path_factory.mktemp("running"), "--workers", "1") as site:
        account = site.account("teacher", organiser=True)
        client = site.client(token=account["token"])
        table = site.python("""
            from django.contrib.auth.models import User
            from tests.played import ended_table
            print(ended_table(User.objects.get(), "multistacks").get_absolute_url())
            """).strip()
        answer(client.post(f"{table}/analysis"))
        await_status(client, f"{table}/analysis", "done")
        entrants = [upload(client, "mine", bot_source(top="print('é')"))["id"], "house:random"]
        cup = answer(
            client.post(
                "/tournaments", json={"name": "Cup", "game": "run", "entrants": entrants, "rounds": 5000}
            )
        )
        wait_for(lambda: answer(client.get(f"/tournaments/{cup['id']}"))["games_done"], "a game")
        site.run("backup", "site.zip", check=True)
        refusal = site.run("restore", "site.zip").stderr
    assert "already running from this data folder" in refusal
    assert "has accounts" in site.run("restore", "site.zip").stderr
    return site.folder / "site.zip", account["token"]


@pytest.mark.slow
def test_a_backup_of_a_running_site_is_consistent_and_carries_on_elsewhere(
    taken_in_mid_tournament, empty_site
):
    backup, token = taken_in_mid_tournament
    kept = rows_of(backup)
    (tournament,) = kept["tournaments.tournament.jsonl"]
    finished = [match for match in kept["tournaments.match.jsonl"] if match["status"] == "finished"]
    assert len(finished) == len(kept["tournaments.recording.jsonl"]) == tournament["games_done"]
    queued = [job for job in kept["tournaments.job.jsonl"] if job["kind"] == "match"]
    assert len(finished) + len(queued) == tournament["cursor"]
    assert backup.stat().st_mode & 0o077 == 0

    empty_site.run("migrate", check=True)
    empty_site.run("restore", backup, check=True)
    empty_site.run("backup", "again.zip", check=True)

    # Only the leases of the first site's workers are gone.
    assert rows_of(empty_site.folder / "again.zip") | {"tournaments.job.jsonl": []} == kept | {
        "tournaments.job.jsonl": []
    }
    with empty_site as site:
        client = site.client(token=token)
        # The scheduler may also have asked for an analysis, of a game for the front page.
        (analysis,) = (row for row in kept["tournaments.storedanalysis.jsonl"] if row["human_game_id"])
        restored = answer(client.get(f"/tables/{analysis['human_game_id']}/analysis"))
        assert restored["positions"] == analysis["findings"]["positions"] != []
        assert upload(client, "mine", bot_source())["number"] == 2
        wait_for(
            lambda: answer(client.get(f"/tournaments/{tournament['id']}"))["games_done"] > len(finished),
            "a game",
        )


@pytest.mark.slow
@pytest.mark.parametrize("empty_site", ["postgres"], indirect=True)
def test_a_backup_whose_only_games_are_sealed_is_restored(tmp_path, empty_site):
    """Their ids are negative, and PostgreSQL cannot count on from those."""
    with LiveSite(tmp_path, "--workers", "1") as site:
        token = site.account("teacher", organiser=True)["token"]
        final = {
            "kind": "knockout",
            "entrants": ["house:random", "house:greedy"],
            "rounds": 1,
            "sealed": True,
        }
        made = answer(
            site.client(token=token).post("/tournaments", json={"name": "Final", "game": "run"} | final)
        )
        await_status(site.client(), f"/tournaments/{made['id']}", "finished")
        site.run("backup", "site.zip", check=True)

    empty_site.run("restore", tmp_path / "site.zip", check=True)

    with empty_site as site:
        (match_up,) = answer(
            site.client(token=token).post(f"/tournaments/{made['id']}/reveal", json={"ties": 1})
        )["ties"]
        assert answer(site.client().get(f"/matches/{match_up['games'][0]}"))["actions"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (lambda manifest: manifest | {"format": 99}, "Upgrade"),
        (lambda manifest: manifest | {"migrations": {"bots": "9999_later"}}, "Upgrade"),
        (lambda manifest: manifest, "damaged"),
    ],
)
def test_a_backup_that_cannot_be_read_is_refused(tmp_path, change, advice):
    manifest = json.loads(zipfile.ZipFile(RELEASES[0] / "backup.zip").read("manifest.json"))
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as archive:
        archive.writestr(
            "manifest.json", json.dumps(change(manifest) | ({} if advice == "damaged" else {"rows": {}}))
        )

    done = LiveSite(tmp_path).run("restore", "bad.zip")

    assert (done.returncode, advice in done.stderr) == (1, True)
