import pytest

from arena.web.completions import vocabulary


@pytest.mark.parametrize(
    ("game", "word", "offered", "left_out"),
    [
        ("run", "self", {"seat", "rng", "time_left", "chart(name, value)"}, {"_read_clock"}),
        ("run", "state", {"legal_actions()", "cows(seat)", "scores", "parse(text)"}, {"tops"}),
        ("run", "action", {"kind", "target"}, {"upper()"}),
        ("run", "cell", {"row"}, {"kind"}),
        ("multistacks", "state", {"playable(seat)", "tops"}, {"cows(seat)"}),
        ("multistacks", "card", {"rank", "is_red"}, {"row"}),
    ],
)
def test_the_members_are_those_of_the_games_own_classes(game, word, offered, left_out):
    found = {member["name"] + member["parameters"] for member in vocabulary(game)["members"][word]}
    assert (offered - found, left_out & found) == (set(), set())


def test_attributes_and_functions_come_with_their_docs():
    words = vocabulary("run")
    docs = {each["name"]: each["doc"] for each in [*words["members"]["self"], *words["names"]]}
    assert docs["seat"] == "Which player your bot is, counted from 0. The first player is 0."
    assert docs["time_left"].startswith("The CPU seconds")
    assert "neighbours" in docs
