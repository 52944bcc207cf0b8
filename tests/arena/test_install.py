"""The package works away from its checkout."""

import io
import json
import os
import re
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import jedi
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
        paths = "/", "/static/arena/arena.css", "/manual/authors/start", "/manual/images/editor.png"
        statuses = [site.browser().get(path).status_code for path in paths]
        download = site.browser().get(f"/package/{package.wheel_name()}")
    assert str(tmp_path / "site") in where["message"]
    assert [*statuses, download.status_code] == [200] * 5

    (tmp_path / package.wheel_name()).write_bytes(download.content)
    for arena in (installed, install(tmp_path / package.wheel_name(), tmp_path / "author")):
        subprocess.run([*arena, "new", "run", name := f"{os.urandom(4).hex()}.py"], cwd=tmp_path, check=True)
        played = subprocess.check_output(
            [*arena, "play", name, "house:greedy", "--html", "a.html", "--json"], cwd=tmp_path
        )
        assert [game["fault"] for game in json.loads(played)["games"]] == [None, None]
        subprocess.run([*arena, "new", "run", name[:-3], "--from", "learner"], cwd=tmp_path, check=True)
        assert (tmp_path / name[:-3] / "train.py").is_file()


def test_the_sites_download_holds_all_of_the_built_wheel_but_what_is_compiled(built_wheel, tmp_path):
    (tmp_path / "served.whl").write_bytes(package.wheel())

    served, built = (set(zipfile.ZipFile(path).namelist()) for path in (tmp_path / "served.whl", built_wheel))

    assert served == {name for name in built if not name.endswith(".so")}
    assert (built != served, built_wheel.name.endswith("-any.whl")) == (IS_COMPILED, not IS_COMPILED)


@pytest.mark.parametrize("source", ["built", "served", "checkout"])
def test_an_editor_knows_the_types_and_docstrings_of_the_states(built_wheel, tmp_path, monkeypatch, source):
    folder = CHECKOUT if source == "checkout" else tmp_path / "packages"
    if source != "checkout":
        zipfile.ZipFile(built_wheel if source == "built" else io.BytesIO(package.wheel())).extractall(folder)
    monkeypatch.setattr(jedi.settings, "cache_directory", tmp_path / "cache")
    project = jedi.Project(tmp_path, sys_path=[str(folder), sysconfig.get_path("stdlib")])

    def offered(typed):
        imports = "from engines.run import Run\nfrom engines.multistacks import MultiStacks\n"
        code = f"{imports}def choose(run: Run, stacks: MultiStacks):\n    {typed}"
        (completion,) = jedi.Script(code, project=project).complete()
        assert completion.module_path.is_relative_to(folder)
        return completion

    assert offered("run.apply('score e7').legal_actions()[0].ki").name == "kind"
    assert offered("stacks.view().tops[0].is_r").name == "is_red"
    assert "yet to place" in offered("run.han").docstring()
    assert offered("run.han").get_signatures()[0].to_string() == "hand(seat: int) -> Hand"


def test_a_type_checker_finds_a_misspelt_phase_with_the_built_wheel(built_wheel, tmp_path):
    install(built_wheel, tmp_path / "author")
    (tmp_path / "mine.py").write_text(
        "from engines.multistacks import MultiStacks\n"
        "from engines.run import Run\n"
        "def choose(run: Run, stacks: MultiStacks) -> None:\n"
        "    print(run.phase == 'cow*', stacks.phase == 'give')\n"
        "    print(run.phase == 'cows')\n"
        "    print(stacks.phase == 'gift')\n"
    )

    report = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--python-executable", "author/bin/python", "mine.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": ""},
        capture_output=True,
        text=True,
    ).stdout

    assert re.findall(r"^(\S+): error", report, re.MULTILINE) == ["mine.py:5", "mine.py:6"]
