from collections import Counter
from pathlib import Path

import pytest

FIELD = "house:greedy house:mark01 run.py"


@pytest.mark.parametrize("settings", ["swiss --rounds 2", "knockout --rounds 2"])
def test_a_run_that_is_cut_short_in_any_stage_resumes_to_the_same_result(call, settings):
    line = f"tournament {FIELD} --format {settings} --seed 1 --json --save games.jsonl"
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


def test_a_tournament_of_either_game_has_standings(call):
    duels = call("tournament run.py house:random house:greedy --json")
    teams = call("tournament stacks.py --players 2 --json")

    assert (len(duels["games"]), [row["games"] for row in duels["standings"]]) == (6, [4, 4, 4])
    assert sum(row["rating"] for row in duels["standings"]) == pytest.approx(4500)
    assert [(row["name"], row["games"]) for row in teams["standings"]] == [("stacks.py", 12)]


def test_a_gauntlets_entrants_meet_only_its_references_and_on_the_same_openings(call):
    cup = call("tournament run.py house:random --against house:random --against house:greedy --json")
    openings = Counter(tuple(game["actions"][: game["opening"]]) for game in cup["games"])

    assert {(row["name"], row["games"]) for row in cup["standings"]} == {("run.py", 4), ("house:random", 4)}
    assert list(openings.values()) == [4, 4]


def test_co_op_is_played_at_the_tables_that_are_named_and_then_ranked_by_self_play(call):
    (tight,) = call("play stacks.py stacks.py stacks.py --stacks 2 --games 1 --json")["games"]
    cup = call("tournament stacks.py house:planner --table 4:5 --table 2:1 --no-cross-play --json")

    assert tight["setup"].endswith("stacks:2")
    assert Counter((len(game["seats"]), game["setup"].split()[-1]) for game in cup["games"]) == {
        (4, "standard"): 12,
        (2, "stacks:1"): 12,
    }
    assert all(len(set(game["seats"])) == 1 for game in cup["games"])
    assert [row["better_than_next"] is None for row in cup["standings"]] == [False, True]
