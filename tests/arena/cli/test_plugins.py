"""A teacher's mistakes in a game's package are named, and stop no other game."""

import os
import shutil

import pytest

from tests.plugins import install_little_games

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    install_little_games(folder := tmp_path_factory.mktemp("games"))
    return folder


@pytest.fixture
def spoil(installed, tmp_path):
    """Changes a copy of the package, and returns the environment that has it."""

    def spoil(name, old, new):
        (path,) = shutil.copytree(installed, tmp_path / "games").glob(name)
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        return {
            "PYTHONPATH": os.pathsep.join(
                filter(None, [str(tmp_path / "games"), os.environ.get("PYTHONPATH")])
            )
        }

    return spoil


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("from random", "from rundom", "No module named 'rundom'"),
        ("GAME = NimGame()", "GAME = NimGame", "an instance of"),
        ('    anchor = "random"\n', "", "lacks anchor"),
        ('anchor = "random"', 'anchor = "greedy"', "has no greedy.py"),
        ('name = "nim"', 'name = "Nim"', "small letters"),
        ("nim.pages", "nim.page", "No module named 'little_games.nim.page'"),
        ("nim.house", "nim.engine.house", "every bot can read"),
    ],
)
def test_a_game_that_cannot_be_loaded_says_why(arena, spoil, old, new, advice):
    environment = spoil("little_games/nim/engine.py", old, new)

    assert advice in arena("new nim", 2, **environment)
    assert "Wrote" in arena("new towers", **environment)


def test_an_engine_that_fails_in_play_stops_no_other_game(arena, spoil):
    environment = spoil("little_games/nim/engine.py", "rng.randrange(20, 40)", "1 // 0")

    assert arena("check run.py --json", **environment)["status"] == "ready"


def test_a_package_cannot_take_the_name_of_a_game_of_the_arenas_own(arena, spoil):
    environment = spoil("*.dist-info/entry_points.txt", "nim =", "run =")

    assert "another game is called run" in arena("doctor", **environment)
    assert arena("doctor --json", **environment)["games"]["run"] == "engines.run:GAME"


@pytest.mark.parametrize("option", ["", "--no-sandbox"])
def test_a_variant_is_named_and_every_kind_of_seat_has_the_game(arena, spoil, option):
    environment = spoil("little_games/nim/engine.py", "Nim", "Nim")

    (match,) = arena(
        f"play house:snug house:random --variant tight --games 1 --json {option}", **environment
    )["games"]

    assert (match["setup"].split("/")[1], len(match["actions"]), match["fault"]) == ("88", 7, None)
