"""`arena place` and `arena rate`."""

from pathlib import Path

import pytest

from engines.registry import find_game
from tournaments.ratings.anchors import pools_of

INPUTS = Path(__file__).parent / "inputs"


def test_place_finds_a_copy_of_a_house_bot_where_that_bot_is_pinned(call):
    placed = call("place run.py --games 61 --seed 1 --json")

    assert placed["low"] < pools_of(find_game("run"))[0].bots["random"] < placed["high"]
    assert (placed["games"], placed["high"] - placed["low"] < 260) == (61, True)
    assert "with_strangers" not in placed


@pytest.mark.slow
def test_in_co_op_place_gives_both_ratings_and_says_what_they_depend_on(call):
    placed = call("place house:planner --games 20 --seed 1 --jobs 1 --json")
    said = call("place stacks.py --games 20 --seed 1 --jobs 1")

    for rating in (placed, placed["with_strangers"]):
        assert (rating["low"] < 1500 < rating["high"], rating["games"]) == (True, 20)
        assert sum(record["games"] for record in rating["difficulties"]) == 20
        assert 0 < sum(record["wins"] for record in rating["difficulties"]) < 20
    assert said.count("Difficulty") == 2
    assert "Rating with unknown partners: " in said
    assert "under 15%" in said
    assert "machine" in said


def test_bots_that_won_every_game_against_the_anchor_are_wholly_above_it(call):
    *winners, anchor = call(f"rate {INPUTS}/all_sweep_anchor.csv --anchor anchor --json")["standings"]

    assert all(row["low"] > 1500 for row in winners)
    assert [row["better_than_next"] for row in (*winners, anchor)] == [
        *[pytest.approx(0.5)] * 2,
        pytest.approx(1, abs=0.002),
        None,
    ]


def test_rate_reads_the_columns_of_a_chess_file(call):
    rows = call(f"rate {INPUTS}/white_black.csv --json")["standings"]

    assert [(row["name"], row["games"]) for row in rows] == [("alpha", 2), ("beta", 2)]


def test_rate_reads_a_spreadsheets_file_and_refuses_its_dates(call, tmp_path):
    (tmp_path / "a.csv").write_text("Cup\n\nWhite;Brown;Result\nAda;Bob;1-0\nBob;Ada;1/2-1/2\n", "utf-8-sig")
    (tmp_path / "b.csv").write_text("white,brown,result\nAda,Bob,1-0\nBob,Ada,01-Jan\n")

    best, pinned = call("rate a.csv --anchor bob --json")["standings"]

    assert (best["name"], best["rating"] > 1500, pinned["rating"]) == ("Ada", True, 1500)
    assert "date" in (refusal := call("rate b.csv", 1))
    assert "ow 3" in refusal
