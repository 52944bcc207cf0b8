from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import disguises
from benchmarks.copying import independent_bots, similarity
from benchmarks.disguises import USUAL, disguised
from bots.house import house_bundle
from bots.similarity.evidence import examine_in_steps
from bots.similarity.given import Given, listings
from bots.similarity.holders import Holders
from bots.similarity.pairs import FLAGGED_FROM, Index, run_to_end
from bots.similarity.passages import passages_of
from bots.similarity.prints import MOST_CHARACTERS, print_of
from bots.similarity.tidying import blocks_of
from bots.starter import learner_sources, starter_source, tutorial_text
from engines.registry import all_games, find_game
from engines.run import Run
from tests.docs import pages

BEGINNERS = independent_bots("run_beginner")
BOTS = {name: source for name, source in independent_bots("run").items() if name not in BEGINNERS}
ORIGINAL = BOTS["run_minimax"]


def alike(one, other):
    return similarity(*({"bot.py": bot} if isinstance(bot, str) else bot for bot in (one, other)), "run")


def index_of(*sources, handouts=()):
    prints = [print_of({"bot.py": source}) for source in (*sources, *handouts)]
    return Index(prints[: len(sources)], Given.of(["run"], prints[len(sources) :]))


@pytest.mark.parametrize("name", BOTS)
def test_every_usual_disguise_at_once_hides_no_copy(name):
    assert alike(BOTS[name], disguised(BOTS[name], USUAL, split=disguises.by_module)) > 0.85


def test_importing_under_other_names_hides_no_copy():
    copies = [disguised(BOTS["run_uct"], USUAL, seed, disguises.by_alias) for seed in (0, 1)]
    helpers = "LIMIT = 3\ndef beam(state):\n    return LIMIT"
    bot = "from helpers import (beam as pick, LIMIT as most)\ndef choose(state):\n    return pick(most)"

    assert alike(*copies) > 0.95
    assert [block.is_used for block in blocks_of({"bot.py": bot, "helpers.py": helpers})] == [True] * 3


@pytest.mark.parametrize(
    ("header", "runs"),
    [
        ("if 1", True),
        ("if 0.5", True),
        ("if __name__ != '__main__'", True),
        ("if __name__ == '__main__' or True", True),
        ("if __name__", True),
        ("if (0)", False),
        ("while False", False),
        ("if __name__ == '__main__'", False),
    ],
)
def test_only_what_never_runs_is_dropped(header, runs):
    assert bool(blocks_of({"bot.py": f"{header}:\n    play()"})) is runs


def test_a_disguised_bot_still_plays_as_it_did():
    def choice(source):
        names = {}
        exec(source, names)
        (bot,) = (found for found in names.values() if hasattr(found, "game"))
        return bot().choose(Run.start().apply("place cow c1"))

    assert choice(disguised(ORIGINAL, (disguises.rewrite, *USUAL))["bot.py"]) == choice(ORIGINAL)


def test_added_files_hide_no_copy():
    padded = {"bot.py": ORIGINAL, "other.py": BOTS["run_uct"], **house_bundle("run", "master").sources()}

    assert alike(ORIGINAL, padded) == 1


def test_independent_bots_are_not_flagged():
    assert next(iter(index_of(*BOTS.values()).ranking())).similarity < FLAGGED_FROM


def test_beginners_who_follow_the_starters_ideas_are_not_flagged_with_each_other():
    assert next(iter(index_of(*BEGINNERS.values()).ranking())).similarity < FLAGGED_FROM


def test_what_everyone_was_given_makes_no_two_alike():
    run = find_game("run")
    for source in (starter_source(run), *listings(tutorial_text(run))):
        assert alike(source, source) == 0
    champion = house_bundle("run", "champion").sources()
    assert alike(champion, champion) == 0
    learner = learner_sources(run)
    assert (len(learner), alike(learner, learner)) == (4, 0)
    assert next(iter(index_of(ORIGINAL, ORIGINAL, handouts=[ORIGINAL]).ranking())).similarity == 0


def test_the_share_that_is_a_house_bot_is_told_apart():
    def share(source):
        return Given.of(["run"]).house_share(print_of({"bot.py": source}))

    greedy = disguised(house_bundle("run", "greedy").sources()["greedy.py"], [disguises.rename])["bot.py"]

    assert share(greedy) == ("house:greedy", 1)
    assert 0.2 < share(greedy + ORIGINAL).share < 0.6
    assert share(starter_source(find_game("run"))) == ("", 0)


def test_the_package_has_every_bot_that_the_docs_teach():
    for_authors = [page for page in pages.WRITTEN if page.startswith("authors/")]
    taught = {source for page in for_authors for source in pages.listings(page) if "(Bot)" in source}
    taught.update(pages.listings("authors/training.md"))
    packaged = {source for game in all_games().values() for source in listings(tutorial_text(game))}

    assert taught <= packaged
    assert ["class Learner(Bot)" in source for source in packaged - taught] == [True]


def test_passages_pair_each_function_with_its_counterpart_and_count_who_else_has_it():
    moved = "\n" * 100 + disguised(ORIGINAL, [disguises.reorder, disguises.rename])["bot.py"]
    index = index_of(ORIGINAL, moved, ORIGINAL, BOTS["run_uct"])
    (pair,) = (pair for pair in index.ranking() if (pair.first, pair.second) == (0, 1))

    search, *others = passages_of(index, pair)

    assert ORIGINAL.split("\n")[search.first.first_line - 1].startswith("    def minimax(")
    assert moved.split("\n")[search.second.first_line].strip().startswith("if ")
    assert len(search.first.shared) == len(search.second.shared) > 8
    assert (search.also_in, len(others)) == (1, 2)


def test_no_author_is_paired_with_themselves():
    pairs = index_of(ORIGINAL, ORIGINAL, ORIGINAL).ranking(["ada", "ada", "bob"])

    assert [(pair.first, pair.second) for pair in pairs] == [(0, 2), (1, 2)]


def test_a_large_ring_does_not_crowd_out_another_copy():
    half_changed = BOTS["run_uct"].replace("node.visits += 1", "node.visits = 1 + node.visits")
    index = index_of(*[ORIGINAL] * 16, BOTS["run_uct"], half_changed)

    found = run_to_end(examine_in_steps(index.entries, index.given, range(18)))

    assert (found.compared, found.flagged) == (153, 121)
    assert found.closest[-1][0][:2] == (16, 17)


@pytest.mark.parametrize("damage", ["x = (1,\n", "def :\n\tif\n  '\n", "\0 ) ] $ ? \\ \ud800\n"])
def test_a_syntax_error_hides_no_copy(damage):
    assert alike(ORIGINAL, damage + ORIGINAL) == 1


@pytest.mark.parametrize(
    "source",
    ["", "(" * 20_000, "1" + "+1" * 10_000, "'''" + "''x" * 20_000, "if x:" * 5000, "x = " + "1," * 20_000],
    ids=["empty", "brackets", "sum", "string", "headers", "table"],
)
def test_a_source_that_python_chokes_on_is_read(source):
    assert alike(ORIGINAL, source) == 0


def test_a_huge_file_is_cut_and_the_small_ones_are_still_compared():
    padded = {"a.py": "# " + "x" * MOST_CHARACTERS, "bot.py": ORIGINAL}
    many_tokens = {"a.py": "f(a,b,c,d)\n" * 6000}

    assert print_of(padded).is_cut and print_of(many_tokens).is_cut
    assert alike(ORIGINAL, padded) == 1


WORDS = "def class if import from as x y __init__ return lambda ( ) [ ] : ; , . = -> ' 1"


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*WORDS.split(), "\n", "\n    "]), max_size=30).map(" ".join))
def test_any_jumble_of_tokens_is_read(source):
    index = index_of(source, source)
    (pair,) = index.ranking()

    assert 0 <= pair.similarity <= 1
    assert pair.similarity or not passages_of(index, pair)


def test_two_tables_of_weights_make_no_two_bots_alike():
    ann, ben = ((Path(__file__).parent / f"inputs/weights_{name}.txt").read_text() for name in ("ann", "ben"))

    assert alike(ann, ben) == 0


@pytest.mark.parametrize(
    "row",
    [
        "    [{}, {}],",
        "    ({}, 'a', {{'b': {}}}, None),",
        "    np.array([{}]) * Weight(a={}),",
        "] + [f({}, x, {})",
    ],
)
def test_data_is_no_evidence_however_it_is_written(row):
    def with_table(seed, source):
        rng = Random(seed)
        rows = "\n".join(row.format(rng.uniform(-1, 1), rng.uniform(-1, 1)) for _ in range(400))
        return f"TABLE = [\n{rows}\n]\nprint_it(TABLE)\n{source}"

    assert alike(with_table(1, ORIGINAL), with_table(2, BOTS["run_uct"])) < FLAGGED_FROM / 2
    assert alike(with_table(1, ORIGINAL), with_table(2, ORIGINAL)) > 0.9


@pytest.mark.parametrize("cells", [["INF", "-INF", "0.5"], ["Move(1, 2)", "PASS"], ["LOW", "MID", "HIGH"]])
def test_a_table_of_names_is_no_evidence_either(cells):
    def with_table(seed):
        rows = ",\n".join(f"[{', '.join(Random(seed + row).choices(cells, k=6))}]" for row in range(100))
        return f"class Mine(Bot):\n    def choose(self, state):\n        return pick([{rows}])"

    assert alike(with_table(0), with_table(1000)) < FLAGGED_FROM / 2


def test_no_break_spaces_hide_no_copy_and_code_inside_a_string_is_reported():
    assert alike(ORIGINAL, ORIGINAL.replace(" ", "\N{NO-BREAK SPACE}")) == 1
    assert print_of({"bot.py": f"'''{ORIGINAL}'''"}).unread == ["bot.py"]


def test_repeating_a_copy_does_not_make_it_data():
    assert alike(ORIGINAL, ORIGINAL * 6) == 1


@pytest.mark.parametrize(
    ("source", "is_unread"),
    [("x = '''never closed", True), ("x = '''", True), ("# '''\nx = 1", False), ("x = \"'''\"", False)],
)
def test_a_file_whose_string_is_never_closed_is_reported(source, is_unread):
    assert print_of({"a.py": source, "b.py": ORIGINAL}).unread == ["a.py"] * is_unread


def test_common_and_rare_runs_are_both_counted_for_each_of_many_bots():
    rng = Random(1)
    held = [{run for run in range(1, 60) if rng.random() < run**3 / 60**3} for _ in range(300)]
    holders = Holders(lambda: (np.array(sorted(runs), np.uint64) for runs in held))

    assert holders.runs_in_each(np.arange(70, dtype=np.uint64)).tolist() == list(map(len, held))
