"""Which house bot an upload is built on."""

from functools import partial
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import disguises
from benchmarks.built_on import PADDINGS, label, one_file, other_bots, strong_bots, taught_bots
from benchmarks.disguises import USUAL, disguised
from bots.bundle import Bundle
from bots.house import house_bundle
from bots.limits import Limits
from bots.similarity import borrowing
from bots.similarity.prints import MOST_CHARACTERS
from tests.sources import bot_source
from tournaments.play.check import check

GAMES = ("run", "multistacks")
STRONG = [(game, name) for game in GAMES for name in strong_bots(game)]
MCTS = one_file("run", "mcts")


@pytest.fixture
def checked(bundles, sandbox):
    def checked(sources):
        folder = bundles.add(Bundle({path: source.encode() for path, source in sources.items()}))
        return check(folder, bundles.add, sandbox, Limits())

    return checked


@pytest.mark.parametrize(
    ("game", "name", "expected"),
    [
        ("run", "greedy", ""),
        ("run", "mark01", ""),
        ("run", "alphabeta", "house:alphabeta"),
        ("run", "champion", "house:champion"),
        ("run", "mark04", "house:champion"),
        ("run", "mark10", "house:master"),
        ("multistacks", "planner", ""),
        ("multistacks", "mark01", "house:champion"),
        ("multistacks", "champion", "house:champion"),
        ("multistacks", "master", "house:master"),
    ],
)
def test_a_copy_is_built_on_the_named_bot_that_it_comes_from_if_that_beats_the_anchor(game, name, expected):
    assert label(game, house_bundle(game, name).sources()) == expected


@pytest.mark.parametrize(("game", "name"), STRONG)
def test_every_usual_disguise_at_once_hides_no_house_bot(game, name):
    assert label(game, disguised(one_file(game, name), USUAL, split=disguises.by_module)) == f"house:{name}"


def test_a_weaker_house_bot_beside_it_hides_no_stronger_one():
    champion = disguised(one_file("run", "champion"), (disguises.rewrite, *USUAL))

    assert label("run", champion | {"a.py": MCTS, "b.py": one_file("run", "alphabeta")}) == "house:champion"


@pytest.mark.parametrize("game", GAMES)
def test_independent_bots_and_all_that_the_docs_teach_get_no_label_even_in_one_upload(game):
    sources = [*taught_bots(game), *(source for own, source in other_bots() if own == game)]

    assert label(game, {f"{number}.py": source for number, source in enumerate(sources)}) == ""


def test_one_helper_of_a_house_bot_is_not_most_of_it():
    assert label("run", {"turns.py": house_bundle("run", "master").sources()["_turns.py"]}) == ""


def test_code_that_is_spread_over_many_batches_is_found(monkeypatch):
    monkeypatch.setattr(borrowing, "_BATCH_TOKENS", 50)

    assert label("run", disguised(MCTS, [partial(disguises.flood, statements=20)])) == "house:mcts"


def test_code_after_more_than_the_copying_report_reads_is_found():
    padding = "def spare(a):\n    return a + 1  # " + "x" * 200 + "\n"

    assert label("run", {"bot.py": padding * (2 * MOST_CHARACTERS // len(padding)) + MCTS}) == "house:mcts"


@pytest.mark.parametrize("padding", PADDINGS)
def test_a_hostile_file_beside_it_hides_nothing(padding):
    start, unit = PADDINGS[padding]

    assert label("run", {"a.py": start + unit * 10_000, "bot.py": MCTS}) == "house:mcts"


def test_code_that_only_seems_never_to_run_counts():
    hidden = "__name__ = '__main__'\nif __name__ == '__main__':\n " + MCTS.replace("\n", "\n ")

    assert label("run", {"bot.py": hidden}) == "house:mcts"


def test_imports_that_are_named_like_its_variables_hide_nothing():
    assert label("run", {"bot.py": f"if False:\n    import self, state, node, child\n{MCTS}"}) == "house:mcts"


def test_other_spellings_of_the_same_names_hide_nothing():
    wide = MCTS
    for name in ("state", "max", "pop", "append", "apply", "legal_actions", "player", "bit_count", "len"):
        wide = wide.replace(name, chr(ord(name[0]) + 0xFEE0) + name[1:])

    assert label("run", {"bot.py": wide}) == "house:mcts"


WORDS = "def class if import from as x \u00a8 \u00a0 return lambda ( ) [ ] : ; , . = -> ' # \\ 1"


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*WORDS.split(" "), "\n", "\n    "]), max_size=30).map(" ".join))
def test_any_jumble_of_tokens_is_read(source):
    with patch.object(borrowing, "_BATCH_TOKENS", 3):
        assert label("run", {"x.py": source}) == ""


def test_the_check_finds_a_house_bot_in_any_file_of_the_upload_and_runs_none_of_it(checked, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"

    verdict = checked({"bot.py": bot_source() + "BOT = Mine", "deep/er.py": trap + MCTS})

    assert (verdict.fault, verdict.built_on, list(tmp_path.iterdir())) == (None, "house:mcts", [])
    assert "house:mcts" in verdict.headline


@pytest.mark.parametrize(("lines", "is_rejected"), [(100, False), (1000, True)])
def test_the_check_rejects_what_it_cannot_read_to_its_end(checked, monkeypatch, lines, is_rejected):
    monkeypatch.setattr(borrowing, "MOST_TOKENS", 1000)

    verdict = checked({"bot.py": bot_source(), "padding.py": "a = 1\n" * lines})

    assert bool(verdict.fault) is is_rejected


@pytest.mark.parametrize("module", ["bots.house.run.master", "bots.analysts.run"])
def test_a_bot_cannot_import_a_house_bot_in_place_of_copying_it(checked, module):
    verdict = checked({"bot.py": bot_source(top=f"import {module}")})

    assert (verdict.identity, verdict.fault.kind) == (None, "crash")


def test_no_house_bot_is_already_loaded_where_a_bot_runs(checked):
    loaded = "import sys\nassert not [name for name in sys.modules if name.startswith('bots.house.')]"

    assert checked({"bot.py": bot_source(top=loaded)}).fault is None
