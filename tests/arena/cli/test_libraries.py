"""The local commands read `ARENA_LIBRARIES` too."""

import pytest

from arena import lab
from tests.plugins import with_games
from tests.sources import bot_source
from tests.trained_bots import require_library


def test_a_bot_plays_with_a_library_only_once_it_is_named(call, offer, tmp_path):
    (tmp_path / "mine.py").write_text(bot_source(top="import dicebag"))
    assert "name it in ARENA_LIBRARIES" in call("check mine.py", 1)

    offer("dice-bag")

    assert [game["fault"] for game in call("play mine.py house:random --json")["games"]] == [None, None]
    assert lab.play("mine.py", "house:random").faults == ()


@pytest.mark.slow
def test_the_doctor_tries_each_library(arena, sandbox, fake_library_folder):
    said = arena("doctor", 1, ARENA_LIBRARIES="pips,broken,sklearn", **with_games(fake_library_folder))

    assert "ok      Every protection also holds with pips 1.0" in said
    assert "FAILED  Every protection also holds with broken 1.0" in said
    assert "names 'sklearn', which is not installed. Name it as pip does" in said


@pytest.mark.slow
def test_debug_repeats_a_choice_that_pytorch_drew(arena, sandbox, tmp_path):
    require_library("torch")
    choose = "actions = state.legal_actions()\nreturn actions[torch.randint(len(actions), ())]"
    (tmp_path / "mine.py").write_text(bot_source(choose, top="import torch"))
    arena("play mine.py house:random --games 1 --jobs 1 --save games.jsonl", ARENA_LIBRARIES="torch")

    said = arena("debug games.jsonl mine.py", ARENA_LIBRARIES="torch")

    assert ("The bot chooses" in said, "now chooses" in said) == (True, False)
