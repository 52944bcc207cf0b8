import pytest

from benchmarks.copying import independent_bots
from benchmarks.disguises import USUAL, by_module, disguised
from bots.house import house_bundle

BOTS = independent_bots("run")


@pytest.fixture
def similar(call, tmp_path):
    """The command, in a folder where bob has copied ada, and dee the house."""
    (tmp_path / "ada.py").write_text(f"open('was-run', 'w')\n{BOTS['run_uct']}")
    (tmp_path / "bob").mkdir()
    for path, text in disguised(BOTS["run_uct"], USUAL, split=by_module).items():
        (tmp_path / "bob" / path).write_text(text)
    (tmp_path / "cy.py").write_text(BOTS["run_negamax"])
    (tmp_path / "dee.py").write_text(house_bundle("run", "greedy").sources()["greedy.py"])
    (tmp_path / "empty.py").touch()
    return lambda line, status=0: call(f"similar {line}", status)


def test_every_pair_comes_named_as_given_and_the_most_alike_first(similar, tmp_path):
    found = similar("cy.py ./ada.py bob dee.py --json")

    closest, *others = found["pairs"]
    assert (closest["first"], closest["second"], closest["flagged"]) == ("./ada.py", "bob", True)
    assert [pair["flagged"] for pair in others] == [False] * 5
    assert found["entries"][3] == {
        "name": "dee.py",
        "house_bot": "house:greedy",
        "house_share": 1,
        "cut": False,
        "unread": [],
    }
    assert not (tmp_path / "was-run").exists()


def test_it_says_where_the_closest_pair_is_alike(similar):
    text = similar("ada.py bob dee.py house:greedy")

    for told in ("helpers.py:", "100% of dee.py", "in house:greedy", "1 of 6"):
        assert told in text


def test_a_handout_is_no_ones_own(similar):
    assert not similar("ada.py bob --handout ada.py --json")["pairs"][0]["flagged"]


def test_an_unreadable_bot_is_named_and_the_rest_are_compared(similar):
    assert similar("ada.py bob empty.py --json")["skipped"] == ["empty.py"]
    assert "empty.py is left out" in similar("ada.py bob empty.py")


def test_a_bot_that_cannot_be_split_into_tokens_is_reported_and_not_scored(similar, tmp_path):
    (tmp_path / "eve.py").write_text(f"'''Notes\n{BOTS['run_uct']}")

    found = similar("ada.py eve.py --json")

    assert (found["pairs"], found["entries"][1]["unread"]) == ([], ["eve.py"])
    assert "eve.py cannot be read as Python code" in similar("ada.py eve.py")


@pytest.mark.parametrize(
    ("line", "status", "told"),
    [
        ("ada.py", 2, "at least two"),
        ("ada.py bob missing.py", 1, "missing.py"),
        ("ada.py empty.py", 1, "Fewer than two"),
        ("house:greedy house:random", 2, "with --game"),
    ],
)
def test_a_wrong_call_is_explained(similar, line, status, told):
    assert told in similar(line, status)
