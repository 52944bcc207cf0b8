"""The package works away from its checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from arena.operations import package
from engines.compiled import IS_COMPILED
from tests.live import QUIET, LiveSite, upload
from tests.sources import bot_source

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def built_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, CHECKOUT], check=True
    )
    return next(folder.glob("*.whl"))


def install(wheel, folder):
    """Into a new environment. It borrows this one's dependencies, but not its link to the checkout."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "--python",
            folder / "bin/python",
            "install",
            "--no-deps",
            "--no-index",
            wheel,
        ],
        check=True,
    )
    (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return [str(folder / "bin/arena")]


def test_the_wheel_serves_a_site_whose_own_download_plays_games(sandbox, built_wheel, tmp_path):
    installed = install(built_wheel, tmp_path / "site")
    with LiveSite(tmp_path, "--workers", "1", command=installed, settings=QUIET | {"PYTHONPATH": ""}) as site:
        where = upload(
            site.client("ada"), "mine", bot_source("raise ValueError(__import__('engines').__file__)")
        )
        paths = "/", "/static/arena/arena.css", f"/package/{package.wheel_name()}"
        front, style, download = map(site.browser().get, paths)
    assert str(tmp_path / "site") in where["message"]
    assert (front.status_code, style.status_code, download.status_code) == (200, 200, 200)

    (tmp_path / package.wheel_name()).write_bytes(download.content)
    for arena in (installed, install(tmp_path / package.wheel_name(), tmp_path / "author")):
        subprocess.run([*arena, "new", "run", name := f"{os.urandom(4).hex()}.py"], cwd=tmp_path, check=True)
        played = subprocess.check_output(
            [*arena, "play", name, "house:greedy", "--html", "a.html", "--json"], cwd=tmp_path
        )
        assert [game["fault"] for game in json.loads(played)["games"]] == [None, None]


def test_the_sites_download_holds_all_of_the_built_wheel_but_what_is_compiled(built_wheel, tmp_path):
    (tmp_path / "served.whl").write_bytes(package.wheel())

    served, built = (set(zipfile.ZipFile(path).namelist()) for path in (tmp_path / "served.whl", built_wheel))

    assert served == {name for name in built if not name.endswith(".so")}
    assert (built != served, built_wheel.name.endswith("-any.whl")) == (IS_COMPILED, not IS_COMPILED)
