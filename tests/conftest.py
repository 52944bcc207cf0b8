import os
import shutil
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import settings

from bots.cache import BundleCache
from bots.limits import Limits
from bots.sandbox.inside.finder import fingerprint
from bots.sandbox.selftest import proven_launcher
from tests.servers import Missing, program

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip means that something is broken."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def proven():
    launcher, result = proven_launcher(Limits())
    with closing(launcher):
        if not result.passed:
            pytest.skip(f"The sandbox does not work here. {result.problem}")
        yield launcher, result


@pytest.fixture(scope="session")
def sandbox(proven):
    """The confined launcher. Tests of anything that plays uploads on the site ask for it too."""
    return proven[0]


@pytest.fixture(scope="session")
def bundles():
    with closing(BundleCache()) as bundles:
        yield bundles


@pytest.fixture(scope="session")
def chromium():
    """Its path."""
    path = (
        os.environ.get("ARENA_TEST_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    if not path:
        pytest.skip("Chromium is not on PATH. Install it, or set ARENA_TEST_CHROMIUM.")
    return path


@pytest.fixture(scope="session")
def remembered_fingerprints():
    """Every world installs the same house, and parsing its sources is half of that."""
    known = {}

    def remembered(folder):
        sources = frozenset(path.read_bytes() for path in Path(folder).iterdir())
        return known.get(sources) or known.setdefault(sources, fingerprint(folder))

    with patch("tournaments.site.install.fingerprint", remembered):
        yield


@pytest.fixture
def world(db, proven, remembered_fingerprints):
    """A site in this process, with the house installed and a real worker that the test drives."""
    from tests.world import World

    # The worker borrows the session's sandbox, since starting one takes longer than most tests.
    borrowed = SimpleNamespace(start=proven[0].start, close=lambda: None)
    with patch("tournaments.site.jobs.host.proven_launcher", return_value=(borrowed, proven[1])):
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


def pytest_itemcollected(item):
    if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
        item.add_marker("database")
    if "postgres" in item.name:  # It starts servers of its own, so it runs with the others on PostgreSQL.
        item.add_marker("database")
        item.add_marker("servers")
