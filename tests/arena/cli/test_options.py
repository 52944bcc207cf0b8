import pytest


@pytest.mark.parametrize(
    ("line", "status", "advice"),
    [
        ("play house:random house:greedy", 2, "--game run or --game multistacks"),
        ("play run.py", 2, "for 2 players"),
        ("play run.py run.py --hard", 2, "no hard variant"),
        ("play run.py run.py --stacks 1", 2, "no limit"),
        ("play stacks.py stacks.py --stacks 4", 2, "1 to 3"),
        ("tournament stacks.py --table 2:2 --hard", 2, "either difficulties"),
        ("play run.py run.py --clock soon", 2, "5+0.05"),
        ("play stacks.py stacks.py --series 7", 2, "as a series"),
        ("play run.py stacks.py", 1, "for multistacks"),
        ("play run.py house:planner", 1, "house:greedy"),
        ("play missing.py house:random", 1, "folder missing.py"),
        ("play run.py house:random --save run.py", 2, "overwrite run.py"),
        ("play run.py run.py --games 99999999999999999999", 2, "--games"),
        ("new chess", 2, "run, multistacks"),
        ("new run run.py", 1, "already there"),
        ("rate run.py", 1, "white"),
        ("submit run.py", 2, "ARENA_TOKEN"),
    ],
)
def test_a_wrong_call_exits_with_2_and_a_refusal_with_1(call, line, status, advice):
    assert advice in call(line, status)


def test_a_wrong_setting_is_named(arena):
    assert "ARENA_CLOCK" in arena("migrate", 1, ARENA_CLOCK="soon")
