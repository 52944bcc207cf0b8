import json

import pytest

from bots.api import Bot
from bots.charts import MOST_CHARTS
from bots.limits import Clock
from tournaments.play.reports import Report

LINE_OF_SEAT = """
import sys
def line_of_seat():
    frame = sys._getframe()
    while frame.f_code.co_name != "serve":
        frame = frame.f_back
    return frame.f_locals["line"]
"""


def bot_that(does, members=""):
    return (
        "import numpy, os\nfrom bots.api import Bot\n"
        f"class Mine(Bot):\n    game = 'run'\n    {members}\n"
        f"    def choose(self, state):\n        {does}\n        return state.legal_actions()[0]\n"
    )


def test_the_last_value_of_each_decision_reaches_the_report_and_its_json(play):
    report = play(bot_that("self.chart('n', -1); self.chart('n', numpy.float32(len(self.history) / 2))"))

    own = [index for index, state in enumerate(report.replay.states()[:-1]) if state.player == 0]
    assert report.seats[0].charts == {"n": {index: index / 2 for index in own}}
    assert report.seats[1].charts == {}
    assert Report.from_json(json.loads(json.dumps(report.named("ab").as_json()))).seats == report.seats


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ("'eval', float('nan')", "finite number"),
        ("'eval', '3'", "finite number"),
        ("'eval', 10 ** 400", "finite number"),
        ("3, 'eval'", "a string"),
        ("'\\x1b[2J', 1", "printable"),
        ("'x' * 41, 1", "1 to 40"),
    ],
)
def test_a_bad_point_is_explained_once_and_costs_no_game(play, call, reason):
    report = play(bot_that(f"self.chart({call})"))

    assert (report.fault, report.seats[0].charts) == (None, {})
    assert report.printed(0).count(reason) == 1


def test_charts_beyond_the_limit_are_left_out(play):
    report = play(bot_that("for n in range(20): self.chart(f'c{n}', n)"))

    assert list(report.seats[0].charts) == [f"c{n}" for n in range(MOST_CHARTS)]
    assert "at most 8 charts" in report.printed(0)


def test_the_referee_does_not_trust_a_seat_to_keep_the_limits(play):
    report = play(bot_that("self._notepad._points['eval'] = float('nan')"))

    assert (report.fault.kind, report.seats[0].charts) == ("protocol", {})


@pytest.mark.parametrize(
    "sends",
    [
        r"say(b''.join(b'G1 c%d\n' % n for n in range(9)))",
        r"""say(b'P[0.1, "a:1", "f"]\n')""",
        r"say(b'Vdepth 1\n')",
        r"say(b'G1 c\n' * 10_000)",
        r"say(b'Wa:1\n' * 10_000)",
    ],
    ids=["a ninth chart", "an unasked profile", "an unasked attribute", "many points", "many places"],
)
def test_notes_that_a_seat_writes_itself_cost_only_its_own_game(play, sends):
    report = play(bot_that(f"say = line_of_seat().write\n        {sends}") + LINE_OF_SEAT)

    assert (report.fault.seat, report.fault.kind) == (0, "protocol")
    assert len(report.seats[0].charts) <= MOST_CHARTS


def test_increment_is_the_clocks(play):
    report = play(bot_that("self.chart('increment', self.increment)", "increment = 7"), clock=Clock(5, 0.25))

    assert set(report.seats[0].charts["increment"].values()) == {0.25}


def test_a_bot_made_by_hand_charts_harmlessly_and_has_the_standard_increment(capsys):
    bot = Bot()
    bot.chart("eval", 1.5)

    assert bot.increment == Clock().increment
    assert capsys.readouterr() == ("", "")
