"""A teacher's mistakes in a game's package are named, and stop no other game."""

import os
import shutil

import pytest

from tests.plugins import with_games

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture
def spoil(little_games, tmp_path):
    """Changes a copy of the package, and returns the environment that has it."""

    def spoil(name, old, new):
        (path,) = shutil.copytree(little_games, tmp_path / "games").glob(name)
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        return with_games(tmp_path / "games")

    return spoil


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("from random", "from rundom", "No module named 'rundom'"),
        ("GAME = NimGame()", "GAME = NimGame", "an instance of"),
        ('    anchor = "random"\n', "", "lacks anchor"),
        ('anchor = "random"', 'anchor = "greedy"', "has no greedy.py"),
        ('name = "nim"', 'name = "Nim"', "small letters"),
        ("from random import Random", "raise SystemExit('needs more')", "needs more"),
        ("    mode = Mode.DUEL", "    mode = Mode.DUEL\n    table_sizes = range(2, 3)", "must be tuples"),
        ("frozen=True", "frozen=True, eq=False", "must equal"),
        ('{"stones": state.stones}', '{"stones": {state.stones}}', "JSON values"),
        ("1 - self.player", "1 - player", "is not defined (nim/engine.py:25)"),
        (": state.stones}", ": state.stone}", "no attribute 'stone' (nim/engine.py:"),
        ("nim.pages", "nim.page", "No module named 'little_games.nim.page'"),
        ("nim.house", "nim.engine.house", "can read"),
    ],
)
def test_a_game_that_cannot_be_loaded_says_why(arena, spoil, old, new, advice):
    environment = spoil("little_games/nim/engine.py", old, new)

    said = arena("new towers", **environment)

    assert (advice in said, "Wrote" in said) == (True, True)


@pytest.mark.slow
def test_an_engine_that_fails_in_play_stops_no_other_game(arena, spoil):
    environment = spoil("little_games/nim/engine.py", "rng.randrange(20, 40)", "20 // (rng.random() > 0.8)")

    assert "nim" in arena("doctor --json", **environment)["games"]
    assert arena("check run.py --json", **environment)["status"] == "ready"


def test_a_package_cannot_take_the_name_of_a_game_of_the_arenas_own(arena, spoil):
    environment = spoil("*.dist-info/entry_points.txt", "nim =", "run =")

    assert "called run" in arena("doctor", **environment)
    assert arena("doctor --json", **environment)["games"]["run"] == "engines.run:GAME"


@pytest.mark.parametrize("option", ["", "--no-sandbox"])
def test_a_variant_is_named_and_every_kind_of_seat_has_the_game(arena, spoil, option):
    environment = spoil("little_games/nim/engine.py", "Nim", "Nim")

    (match,) = arena(
        f"play house:snug house:random --variant tight --games 1 --json {option}", **environment
    )["games"]

    assert (match["setup"].split("/")[1], len(match["actions"]), match["fault"]) == ("88", 7, None)


@pytest.mark.slow
def test_an_engine_that_no_seat_can_load_stops_no_other_game(arena, spoil, tmp_path):
    environment = spoil("little_games/nim/engine.py", "from random", "import elsewhere\nfrom random")
    (tmp_path / "elsewhere.py").touch()
    environment["PYTHONPATH"] += os.pathsep + str(tmp_path)

    assert arena("check run.py --json", **environment)["status"] == "ready"
    assert "No module named 'elsewhere'" in arena(
        "play house:random house:random --game nim", 1, **environment
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "line", ["from ._help import one", "from _help import one", "import _help", "from . import _help"]
)
def test_a_house_bot_brings_the_helpers_that_it_imports(arena, spoil, tmp_path, line):
    environment = spoil("little_games/nim/house/random.py", "class ", f"{line}\nclass ")
    (tmp_path / "games/little_games/nim/house/_help.py").write_bytes(b"one = 1  # caf\xe9")

    played = arena("play house:random house:random --game nim --json", **environment)

    assert [match["fault"] for match in played["games"]] == [None, None]


@pytest.mark.slow
def test_a_game_with_only_an_anchor_places_a_bot_against_that(arena, little_games):
    placed = arena(
        "place house:random --game towers --games 20 --seed 1 --json", PYTHONPATH=str(little_games)
    )

    assert (placed["games"], placed["with_strangers"]) == (20, None)
    assert placed["rating"] < 1500
