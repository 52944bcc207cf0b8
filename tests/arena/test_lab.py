"""Playing from Python, with `arena.lab`, and a hand-made bot's clock."""

import json
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from arena.cli import main
from arena.lab import board, play, play_many, save
from bots.api import Bot
from engines.run import Run
from tests.sources import bot_source
from tournaments.play.saved import read_reports

EVERY_SOURCE_OF_LUCK = """
actions = state.legal_actions()
luck = self.rng.randrange(99) + random.randrange(99) + int(numpy.random.randint(99))
return actions[(luck + len(self.history) + self.seat) % len(actions)]
"""


@pytest.fixture(autouse=True)
def quick_sandbox(borrowed_sandbox, monkeypatch):
    monkeypatch.setattr("arena.cli.session.proven_launcher", lambda *_, **__: borrowed_sandbox)


def bot_class(*parts, **options):
    exec(bot_source(*parts, **options), scope := {})
    return scope["Mine"]


Mine = bot_class()


def test_a_class_plays_the_games_that_its_file_plays_in_the_command(tmp_path):
    source = {"choose": EVERY_SOURCE_OF_LUCK, "top": "import random, numpy"}
    (file := tmp_path / "mine.py").write_text(bot_source(**source))
    line = ["play", str(file), str(file), "--seed", "0", "--jobs", "1", "--json"]
    expected = [tuple(game["actions"]) for game in json.loads(CliRunner().invoke(main, line).stdout)["games"]]
    mine, own_luck = bot_class(**source), (random.getstate(), np.random.get_state()[1:3])

    for bots in ((mine, mine), (file, mine)):
        assert [match.actions for match in play_many(*bots, games=2, seed=0)] == expected
    np.testing.assert_equal((random.getstate(), np.random.get_state()[1:3]), own_luck)
    assert (Mine().seat, Mine().history) == (0, [])


def test_matches_name_their_winner_and_can_be_saved_for_the_commands(tmp_path):
    matches = play_many("house:greedy", Mine, games=2, seed=1)
    save(matches, tmp_path / "games.jsonl")

    assert [match.names for match in matches] == [("house:greedy", "Mine"), ("Mine", "house:greedy")]
    assert [match.points for match in matches] == [{"house:greedy": 1, "Mine": 0}] * 2
    assert matches[0].positions[-1].scores == matches[0].outcome.scores
    assert [one.outcome for one in read_reports(tmp_path / "games.jsonl", print)] == [
        match.outcome for match in matches
    ]


def test_a_match_with_no_seed_tells_the_seed_that_repeats_it():
    first = play(Mine, Mine)

    assert first.names == ("Mine", "Mine#2")
    assert first.actions == play(Mine, Mine, seed=first.seed).actions != play(Mine, Mine).actions


def test_a_team_plays_at_a_difficulty_or_from_a_view():
    mate = bot_class("assert state == state.view()\nreturn state.legal_actions()[0]", game="multistacks")
    match = play(mate, mate, mate, stacks=2, seed=1)
    again = play(mate, position=match.positions[3].view())

    assert (match.faults, match.positions[0].max_stacks, match.names) == ((), 2, ("Mine",) * 3)
    assert (again.faults, again.positions[0].view()) == ((), match.positions[3].view())


def test_in_a_free_for_all_a_class_sees_only_its_own_secrets_and_a_fault_ends_nothing(other_games):
    seen = []

    class Nosy(Bot):
        game = "crowd"

        def choose(self, state):
            seen.append((str(state), list(self.history)))
            return "pick 2"

    match = play(bot_class("return 1 / 0", game="crowd"), Nosy, "house:high", position="123/")

    assert seen == [("?2?/?", [None]), ("?2?/?2??", [None, "pick 2", None, None])]
    assert ([fault.seat for fault in match.faults], match.outcome.places) == ([0], (3, 2, 1))
    assert repr(match.board(0, seat=2)) == "??3/"
    assert "123/" not in match.board(0, seat=2)._repr_html_()


def test_two_bots_fill_a_game_of_two_against_two(other_games):
    match = play(bot_class("return 'pick 0'", game="pairs"), "house:high", position="1111/")

    assert match.names == ("Mine", "house:high", "house:high", "Mine")
    assert match.points == {"Mine": 0, "house:high": 1}


@pytest.mark.parametrize(
    ("choose", "kind", "detail"),
    [
        ("return 1 / 0", "crash", "line 7"),
        ("raise SystemExit", "crash", "SystemExit"),
        ("self.time_left = 99", "crash", "cannot set time_left"),
        ("return 'score z9'", "illegal", "score z9"),
        ("return None", "illegal", "None"),
        ("while self.time_left: pass\nsum(range(10**7))", "timeout", "0.010 left"),
    ],
)
def test_a_class_that_fails_loses_by_a_fault(choose, kind, detail):
    match = play(Mine, bot_class(choose), position=Run.start(), clock="0.01" if kind == "timeout" else "5")

    assert [(fault.seat, fault.kind, detail in fault.detail) for fault in match.faults] == [(1, kind, True)]
    assert match.outcome.winner == 0


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: play(), "not a bot"),
        (lambda: play(Mine(), Mine), "Give the class"),
        (lambda: play(Mine, int), "subclass of Bot"),
        (lambda: play(Bot, Mine), "game = "),
        (lambda: play(Mine), "2 players"),
        (lambda: play(Mine, position=Run.start()), "2 players"),
        (lambda: play(Mine, "nowhere.py"), "nowhere.py"),
        (lambda: play(Mine, Mine, sead=1), "seed"),
        (lambda: play(Mine, Mine, clock="fast"), "not a clock"),
        (lambda: play(Mine, Mine, game="multistacks"), "same game"),
        (lambda: play(Mine, Mine, position=Run.start(), variant="hard"), "Leave out"),
        (lambda: play("house:random", "house:random"), 'game="run"'),
        (lambda: play_many(Mine, Mine, games=0), "1 or more"),
        (lambda: board("run", Run.start(), seat=2), "0 to 1"),
        (lambda: play(Mine, Mine).board(9999), "no position"),
        (lambda: save([], "mine.py"), ".jsonl"),
        (lambda: setattr(Mine(), "time_left", "1"), "number of seconds"),
        (lambda: setattr(Mine(), "time_left", -1), "0 or more"),
    ],
)
def test_a_wrong_call_is_told_the_fix(call, advice):
    with pytest.raises((ValueError, TypeError), match=advice):
        call()


def test_a_clock_that_a_test_sets_runs_down_and_stays_out_of_other_bots_and_pickles():
    bot = Bot()
    bot.time_left = 0.01

    assert (bot.time_left, Bot().time_left, pickle.loads(pickle.dumps(bot)).time_left) == (0.01, 5, 5)
    assert any(bot.time_left == 0 for _ in range(10**6))


@pytest.mark.slow
def test_a_script_with_no_main_guard_plays_and_draws_without_django(tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys; sys.modules['django'] = None\nfrom arena.lab import play_many\n"
        "for match in play_many('house:random', 'house:greedy', game='run', games=2):\n"
        "    print(match._repr_html_()[:7], match.board()._repr_html_()[:7])"
    )

    assert subprocess.check_output([sys.executable, tmp_path / "script.py"]).split() == [b"<iframe"] * 4
