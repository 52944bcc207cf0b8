"""A version's files are looked through and compiled once, and its seats cannot tell."""

import pytest

from tests.sources import bot_source

# The hook sees what is compiled from here on.
WATCH = "import sys; sys.addaudithook(lambda event, _: event == 'compile' and print('compiled'))\n"


def logs(play, files):
    reports = [play(files) for _ in range(3)]
    assert [report.fault for report in reports] == [None] * 3
    return [report.printed(0) for report in reports]


def test_no_seat_compiles_a_file_again_and_each_runs_it_afresh(play):
    files = {
        "mine.py": WATCH + "import notes; notes.SEEN.append(1); print(notes.SEEN)\n" + bot_source(),
        "notes.py": "SEEN = []",
    }

    assert logs(play, files) == ["[1]\n"] * 3


def test_a_file_that_is_too_large_is_compiled_when_it_is_needed(play):
    files = {"mine.py": WATCH + "import book\n" + bot_source(), "book.py": "#" * 600_000}

    assert logs(play, files) == ["compiled\n"] * 3


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("print([number for number in {24, 16, 8, 0}])", "["),
        ("print(len(__name__) is 1)", "SyntaxWarning"),
    ],
)
def test_later_seats_print_what_the_first_does(play, code, shown):
    first, *later = logs(play, f"{code}\n{bot_source()}")

    assert shown in first
    assert later == [first, first]


def test_a_broken_file_that_the_bot_does_not_need_does_no_harm(play):
    assert logs(play, {"mine.py": bot_source(), "old.py": "print 'two'"}) == [""] * 3


def test_a_forged_action_loses_only_its_own_game(play):
    forged = "return type(state.legal_actions()[0])._make('score a1', _code=8, _flips=-1)"

    fault = play(bot_source(forged)).fault

    assert (fault.seat, fault.kind) == (0, "illegal")
