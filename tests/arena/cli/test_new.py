"""`arena new --from`."""

from pathlib import Path

import pytest

from bots.house import house_names
from bots.single_file import CannotJoin, joined
from tests.plugins import with_games

HOUSE = [(game, name) for game in ("run", "multistacks") for name in house_names(game)]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "name"), HOUSE)
def test_every_house_bot_is_copied_as_one_file_that_loads(call, game, name):
    call(f"new {game} mine.py --from house:{name}")

    # The refusal lists what it has, which takes a loaded bot.
    assert "no parameter missing" in call("check mine.py@missing=1", 1)
    assert "must never change" not in Path("mine.py").read_text()


@pytest.mark.parametrize(
    ("game", "name", "values", "copy"),
    [
        ("run", "mark04", "", "mine.py"),
        ("run", "master", "@nodes=50", "mine.py"),
        ("run", "mark01", "", "folder"),
        ("multistacks", "master", "", "mine.py"),
    ],
)
def test_a_copy_plays_the_same_game_as_its_original(call, game, name, values, copy):
    def game_of(bot):
        line = f"play {bot}{values} {bot}{values} --game {game} --games 1 --seed 1 --clock 600+0 --json"
        (played,) = call(line)["games"]
        return played["actions"], played["fault"]

    call(f"new {game} {copy} --from house:{name}")

    assert game_of(copy) == (game_of(f"house:{name}")[0], None)


def test_the_author_is_told_of_the_label_when_copying_checking_playing_and_placing(call):
    assert "built on house:champion" in call("new run mine.py --from house:mark07")
    assert "built on" not in call("new run weak.py --from house:greedy")

    assert call("check mine.py --json")["built_on"] == "house:champion"
    assert call("check weak.py --json")["built_on"] is None
    assert "built on house:champion" in call("play mine.py weak.py --games 2")
    rows = call("play mine.py house:mark07 --games 1 --json")["standings"]
    assert {row["name"]: row["built_on"] for row in rows} == {
        "mine.py": "house:champion",
        "house:mark07": None,
    }
    assert call("place mine.py --games 2 --json")["built_on"] == "house:champion"


def test_a_copy_in_a_folder_is_free_to_change_too(call):
    call("new run folder --from house:greedy")

    assert "must never change" not in Path("folder/greedy.py").read_text()


def test_a_plug_in_games_bot_is_copied_and_passes_the_check(arena, sandbox, little_games):
    environment = with_games(little_games)
    arena("new towers --from house:snug", **environment)

    assert arena("check my_towers_bot.py --json", **environment)["status"] == "ready"


def test_nothing_is_overwritten_and_an_unknown_bot_is_refused(call):
    assert "already there" in call("new run run.py --from house:master", 1)
    assert "house:champion" in call("new run --from house:planner", 1)
    assert not Path("my_run_bot.py").exists()


def test_a_new_learner_plays_at_once(call):
    assert "learner/train.py" in call("new run --from learner")

    (game,) = call("play learner@most_batches=1 house:random --games 1 --json")["games"]
    assert game["fault"] is None


@pytest.mark.parametrize(
    ("line", "hint"),
    [("multistacks", "no learner"), ("run mine.py", "folder"), ("run .", "already there")],
)
def test_a_learner_that_cannot_be_written_leaves_nothing(call, line, hint):
    before = set(Path().iterdir())

    assert hint in call(f"new {line} --from learner", 1)
    assert set(Path().iterdir()) == before


def test_names_that_two_files_use_keep_their_meanings():
    sources = {
        "_a.py": "LIMIT = 1\ndef max(x): return LIMIT + x\ndef über(): return 'é', max(LIMIT)",
        "bot.py": "from ._a import über as over, LIMIT as THEIRS\n"
        "LIMIT = 5\nfound = over(), max(LIMIT, THEIRS)",
    }
    exec(joined(sources, "bot.py"), scope := {})

    assert scope["found"] == (("é", 2), 5)


@pytest.mark.parametrize(
    "source",
    [
        "from . import _a",
        "import _a",
        "from ._a import *",
        "def f():\n from ._a import X",
        "from ._a import f\nX = 2",
    ],
)
def test_files_that_cannot_be_joined_safely_are_not(source):
    with pytest.raises(CannotJoin):
        joined({"_a.py": "X = 1\ndef f(X): return X", "bot.py": source}, "bot.py")


@pytest.mark.parametrize("game", ["run", "multistacks"])
def test_a_new_starter_passes_the_check(call, game):
    call(f"new {game}")

    assert call(f"check my_{game}_bot.py --json")["status"] == "ready"
