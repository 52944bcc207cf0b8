from pathlib import Path

import pytest

FIELD = "house:greedy house:mark01 run.py"


@pytest.mark.parametrize("terms", ["swiss --rounds 2", "knockout --rounds 2"])
def test_a_run_that_is_cut_short_in_any_stage_resumes_to_the_same_result(call, terms):
    line = f"tournament {FIELD} --format {terms} --seed 1 --json --save games.jsonl"
    whole = call(line)
    lines = Path("games.jsonl").read_text().splitlines(keepends=True)
    Path("games.jsonl").write_text("".join(lines[:3]))

    assert len(lines) > 3
    assert call(f"{line} --resume") == whole
    assert [row["rank"] for row in whole["standings"]] == [1, 2, 3]


def test_a_knockout_prints_its_ties_and_its_winner(call):
    text = call("tournament house:planner house:random --format knockout --rounds 2 --table 4:5 --seed 1")

    assert "house:planner against house:random" in text
    assert "house:planner wins the" in text


@pytest.mark.parametrize(
    ("options", "advice"),
    [("--format swiss --against run.py", "Leave out --format"), ("--third-place", "Add --format knockout")],
)
def test_options_of_another_format_are_refused(call, options, advice):
    assert advice in call(f"tournament {FIELD} {options}", status=2)
