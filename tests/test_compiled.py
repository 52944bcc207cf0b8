"""The compiled modules and their source are one program."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from mypy.main import process_options

from engines.compiled import IS_COMPILED
from tests.plain import CHECKOUT, run_plain

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not IS_COMPILED and "CI" not in os.environ, reason="Nothing is compiled."),
]

GAMES = """
import pickle, random
from bots.analysts.run._review import Budget, analyse
from engines.registry import all_games

for game in all_games().values():
    for seed in range(12):
        rng = random.Random(seed)
        states, actions = [game.setup(rng, *rng.choice(game.tables))], []
        while not (state := states[-1]).is_over:
            print(state, state.legal_actions(), pickle.dumps(state))
            actions.append(rng.choice(state.legal_actions()))
            states.append(state.apply(actions[-1]))
        print(game.outcome(state), *set(states))
    if game.name == "run":
        print(analyse(states, actions, Budget(100, 3000)))
"""


def test_both_give_the_same_games_pickles_and_analyses(monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "0")

    compiled = subprocess.check_output([sys.executable, "-c", GAMES], cwd=CHECKOUT, text=True)
    plain = run_plain("-c", GAMES, capture_output=True, text=True, check=True).stdout

    assert IS_COMPILED
    assert compiled.splitlines() == plain.splitlines()
    assert compiled.count("Outcome") == 24


def test_the_doctor_says_which_is_in_use_and_how_to_get_the_faster():
    compiled = subprocess.run([sys.executable, "-m", "arena", "doctor"], capture_output=True, text=True)
    plain = run_plain("-m", "arena", "doctor", capture_output=True, text=True)

    assert "are compiled" in compiled.stdout
    assert "as plain Python" in plain.stdout
    assert "apt install gcc python3-dev" in plain.stdout


def test_a_checkout_that_cannot_be_built_in_gives_a_plain_wheel(tmp_path):
    for folder in ("engines", "bots", "docs"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    for file in ("pyproject.toml", "hatch_build.py", "README.md"):
        shutil.copy(CHECKOUT / file, tmp_path)
    (tmp_path / "build").touch()  # Permissions would not stop root.

    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=tmp_path, check=True)

    (wheel,) = tmp_path.glob("dist/*-any.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if name.endswith((".so", ".pyi"))]


def test_mypy_checks_the_sources_and_not_their_stubs(monkeypatch):
    monkeypatch.chdir(CHECKOUT)

    checked = {source.path for source in process_options([])[0]}

    assert (CHECKOUT / "engines/run/state.pyi").exists()
    assert {"engines/run/state.py", "bots/starters/run-learner/train.py"} <= checked
    assert not [path for path in checked if path.endswith(".pyi")]
