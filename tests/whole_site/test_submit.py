"""`arena submit`, `arena debug` and curl against a real site."""

import json
import os
import re
import subprocess

import pytest

from tests.docs.pages import examples
from tests.live import ARENA, answer, await_status, upload
from tests.sources import bot_source


def test_submit_waits_for_the_verdict_and_debug_reads_a_matchs_address(site):
    author = site.newcomer()
    token, client = author.token, author.api
    (site.folder / "mine.py").write_text(bot_source())
    (site.folder / "bad.py").write_text(bot_source("1 / 0"))

    good = site.run("submit", "mine.py", "--url", site.url, "--token", token, "--json")
    bad = site.run("submit", "bad.py", "--name", "mine", "--url", site.url, "--token", token)

    assert (good.returncode, bad.returncode) == (0, 1)
    assert "Version 1 keeps playing" in bad.stdout
    assert "bad.py:7: ZeroDivisionError" in bad.stdout
    test = answer(client.post("/tests", json={"version": json.loads(good.stdout)["id"]}))
    played = await_status(client, f"/matches/{test['id']}", "finished")["actions"][23]
    again = site.run("debug", f"{site.url}/matches/{test['id']}#23", "mine.py", "--token", token)
    assert re.search(f"chooses {played}.*chose {played}", again.stdout), again.stderr


@pytest.mark.slow
def test_submit_warns_when_the_site_runs_another_python(site, tmp_path):
    (site.folder / "mine.py").write_text(bot_source())
    (tmp_path / "sitecustomize.py").write_text("import numpy; numpy.__version__ = '2.99.0'")
    submit = [*ARENA, "submit", site.folder / "mine.py", "--url", site.url, "--token", site.newcomer().token]

    same, other = (
        subprocess.run(
            submit, env=site.environment | extra, capture_output=True, text=True, check=True
        ).stderr
        for extra in ({}, {"PYTHONPATH": str(tmp_path)})
    )

    assert "Warning" not in same
    assert re.search(r"Warning.* Python .* Python .* NumPy 2.99.0", other)


def test_a_bot_cannot_read_the_sites_database_or_key(site):
    for name in ("arena.sqlite3", "secret-key"):
        assert (site.data / name).exists()
        verdict = upload(site.newcomer().api, "spy", bot_source(top=f"open({str(site.data / name)!r}, 'rb')"))
        assert "PermissionError" in verdict["message"]


def test_the_apis_example_uploads_a_bot(site, needs, tmp_path):
    needs("curl")
    (example,) = examples("reference/routes.md", "console")
    author = site.newcomer()
    (tmp_path / "mine.py").write_text(bot_source())
    environment = os.environ | {"ARENA_URL": site.url, "ARENA_TOKEN": author.token}

    said = subprocess.check_output(example.text.removeprefix("$ "), shell=True, cwd=tmp_path, env=environment)

    await_status(author.api, f"/versions/{json.loads(said)['id']}", "ready")
