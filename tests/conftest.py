"""Take the cheapest fixture that can show the fault. Assert a status, a figure or a name, not a sentence.

- `world` is the site's code and a worker, in the test's process. House bots play at random there, unless the
  test is marked `real_games`. An upload with code of its own runs in the sandbox.
- `call` and `arena`, in tests/arena/cli, run a command in the test's process or in a process of its own.
- `other_games` replaces the usual games with a tiny free-for-all and a game of two against two.
- `smtp`, in tests/arena/web, is a real mail server. tests/campus.py has a real OpenID provider.
- `offer` sets ARENA_LIBRARIES, which may name the tiny libraries of tests/fake_libraries.py.
- `site` and `page`, in tests/whole_site, are one real `arena up` that the tests share, and Chromium.
- A `LiveSite` of the test's own takes 15 seconds or more, so mark such a test `slow`.
"""

import gc
import os
from contextlib import closing
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from django.apps import apps
from django.db.models.signals import post_migrate
from django.dispatch import receiver
from hypothesis import settings

from bots import libraries
from bots.cache import BundleCache
from bots.limits import Limits
from bots.sandbox.selftest import is_linux, proven_launcher
from engines import registry
from tests import fake_libraries
from tests.plugins import install_little_games
from tests.random_seats import seat_for
from tests.servers import Missing, program
from tests.world import World
from tournaments.site.install import install_games

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# At its default pace, the garbage collector takes a third of the time that loading the tests needs.
gc.set_threshold(50_000)


@receiver(post_migrate, sender=apps.get_app_config("tournaments"))
def install_the_house(**_):
    """All tests share these rows. Django also sends the signal after a test has emptied the database."""
    install_games()


def pytest_itemcollected(item):
    if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
        item.add_marker("database")
    is_browser_detail = "browser" in item.fixturenames and not item.get_closest_marker("main_path")
    if "postgres" in item.name or is_browser_detail:
        item.add_marker("slow")
    # One process runs a whole group, so that the fixtures which its tests share are made once.
    file = item.nodeid.partition("::")[0]
    item.add_marker(pytest.mark.xdist_group("site" if file.startswith("tests/whole_site/") else file))


def pytest_collection_modifyitems(items):
    """The longest groups start first, or one process would still be at them when the others are done."""
    items.sort(key=lambda item: not item.nodeid.startswith(("tests/whole_site/", "tests/released/")))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip means that something is broken."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def proven():
    if not is_linux():
        pytest.skip("The sandbox needs Linux.")
    launcher, result = proven_launcher(Limits())
    with closing(launcher):
        # A skip would hide a change that breaks the sandbox.
        assert result.passed, result.problem
        yield launcher, result


@pytest.fixture(scope="session")
def sandbox(proven):
    """The confined launcher. Tests of anything that plays uploads on the site ask for it too."""
    return proven[0]


@pytest.fixture(scope="session")
def borrowed_sandbox(proven):
    """What `proven_launcher` returns. Starting a sandbox takes longer than most tests, so they borrow one."""
    return SimpleNamespace(start=proven[0].start, close=lambda: None), proven[1]


@pytest.fixture(scope="session")
def bundles():
    with closing(BundleCache()) as bundles:
        yield bundles


@pytest.fixture(scope="session")
def little_games(tmp_path_factory):
    """The folder that the example games are installed in. A test that changes them takes a copy."""
    return install_little_games(tmp_path_factory.mktemp("games"))


@pytest.fixture
def other_games(monkeypatch):
    """This process then has a free-for-all, `crowd`, and a game of two against two, `pairs`, and no other."""
    monkeypatch.setattr(registry, "_plugins", registry.plugins())
    registry.load({name: f"tests.other_games.engine:{name.upper()}" for name in ("crowd", "pairs")})
    return SimpleNamespace(**registry.all_games())


@pytest.fixture(scope="session")
def fake_library_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    for name in fake_libraries.FILES:
        fake_libraries.install(folder, name)
    return folder


@pytest.fixture
def offer(fake_library_folder, monkeypatch):
    """Sets `ARENA_LIBRARIES`, which may also name the fake libraries, and returns what is then offered."""
    monkeypatch.syspath_prepend(fake_library_folder)
    yield partial(fake_libraries.offer, monkeypatch)
    libraries.look_again()


@pytest.fixture
def world(db, borrowed_sandbox, request, monkeypatch):
    """A site in this process, with a real worker that the test drives.

    House bots play at random and outside the sandbox, unless the test is marked `real_games`.
    """
    if not request.node.get_closest_marker("real_games"):
        monkeypatch.setattr("tournaments.play.referee.BotProcess", seat_for)
    with patch("tournaments.site.workers.host.proven_launcher", return_value=borrowed_sandbox):
        world = World()
    with closing(world):
        yield world


@pytest.fixture(scope="session")
def needs():
    """Skips the test unless these programs are installed, and returns the first one's path."""

    def needs(*names):
        try:
            paths = [program(name) for name in names]
        except Missing as missing:
            pytest.skip(str(missing))
        return paths[0]

    return needs
