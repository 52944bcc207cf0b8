"""The manual's page of settings names every real setting, with its real default."""

import os
import re
import runpy
import shlex

import pytest

from arena.operations.environment import SETTINGS
from manual.reference_settings import GROUPS
from tests.docs.pages import CHECKOUT, examples

READERS = [
    "arena/settings.py",
    "arena/operations/environment.py",
    "arena/operations/campus.py",
    "engines/registry.py",
    "bots/libraries.py",
]
DEFAULTS = {setting.name: setting.default for group in GROUPS.values() for setting in group}
# The claim and the column are read only where sign-on is set up.
SIGN_ON = {
    "ARENA_OIDC_ISSUER": "https://login.example.edu",
    "ARENA_OIDC_CLIENT_ID": "arena",
    "ARENA_OIDC_CLIENT_SECRET": "secret",
}


@pytest.fixture
def load(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def load(variables):
        for name in [name for name in os.environ if name.startswith("ARENA_")]:
            monkeypatch.delenv(name)
        for name, value in (variables | SIGN_ON).items():
            monkeypatch.setenv(name, value)
        read = runpy.run_path(str(CHECKOUT / "arena" / "settings.py"))
        return {name: value for name, value in read.items() if name.isupper()}

    return load


def test_every_setting_is_listed_and_no_other():
    code = "".join((CHECKOUT / name).read_text() for name in READERS)

    assert set(re.findall(r'"(ARENA_\w+)"', code)) == DEFAULTS.keys()
    assert {f"ARENA_{name}" for name in SETTINGS} == DEFAULTS.keys()


def test_giving_every_listed_default_changes_nothing(load):
    assert load(DEFAULTS) == load({})


def test_the_pages_example_sets_a_title_and_a_time_zone(load):
    (example,) = examples("reference/settings.md")
    *variables, program, command = shlex.split(example.text)

    read = load(dict(variable.split("=") for variable in variables))

    assert (program, command) == ("arena", "up")
    assert (read["ARENA_TITLE"], read["TIME_ZONE"]) == ("AI 101", "Europe/London")
