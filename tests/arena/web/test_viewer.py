import json
import re
import subprocess
import sys

import pytest

from arena.viewer.playback import playback_of
from arena.web.templatetags.pages import clock_in_words
from bots.limits import Clock
from bots.site.versions import find_version
from engines.registry import find_game
from tournaments.play.reports import Report
from tournaments.site.games import matches
from tournaments.site.models import HumanGame, Recording

DOCUMENT = {
    "format": 1,
    "game": "run",
    "seats": ["mine.py", "house:random"],
    "setup": "....../...../....../...../....../...../...... white 7,5 7,5 0-0 opening",
    "actions": ["place cow a1", "place cow a7", "place cowboy c7"],
    "opening": 1,
    "times_ms": [0, 1000, 250],
    "clock": "5+0.5",
    "scores": [0, 7],
    "winner": 1,
    "fault": {"seat": 0, "kind": "crash", "message": "Crashed.", "detail": ""},
    "seat_records": [{"seed": 0, "log": [[-1, "loaded"], [3, "oh no"]]}, {"seed": 0, "log": [[2, "hm"]]}],
}


def test_a_playback_has_clocks_and_each_log_beside_its_action():
    playback = playback_of(Report.from_json(DOCUMENT))
    assert [frame["clocks"] for frame in playback["frames"]] == [[5, 5], [5, 5], [5, 4.5], [5, 4.75]]
    assert [step["logs"] for step in playback["steps"]] == [[], [], [{"seat": 1, "text": "hm"}]]
    assert (playback["first_logs"][0]["text"], playback["last_logs"][0]["text"]) == ("loaded", "oh no")
    assert re.match("Brown wins.* 7 .* 0", playback["result"])


@pytest.mark.parametrize(
    ("winnable", "blunder", "words"),
    [
        ([None, True, False, False], 1, "2, .*place a cow on a7"),
        ([True, None, False, False], None, "start.*action 2"),
        ([None, False, False, False], None, "impossible to win after action 1"),
        ([None, True, None, None], None, "still.*action 1"),
    ],
)
def test_an_action_is_blamed_only_when_both_sides_of_it_are_known(winnable, blunder, words):
    playback = playback_of(Report.from_json(DOCUMENT), winnable)
    assert playback["blunder"] == blunder
    assert re.search(words, playback["postmortem"])


@pytest.mark.parametrize(
    ("game", "action", "words"),
    [
        ("multistacks", "give 2S 3", "give 2♠ to player 4"),
        ("multistacks", "play TH 0", "play 10♥ on stack 1"),
        ("multistacks", "open AD", "open a stack with A♦"),
        ("multistacks", "start 1", "let player 2 begin"),
        ("multistacks", "end", "end the turn"),
        ("run", "move c1 d2", "move c1 to d2"),
        ("run", "remove cowboy", "remove a cowboy from the hand"),
        ("run", "remove a5", "remove the piece on a5"),
        ("run", "no such action", "no such action"),
    ],
)
def test_a_game_words_its_actions_as_its_board_shows_them(game, action, words):
    assert find_game(game).action_in_words(action) == words


def test_a_playback_keeps_the_texts_of_actions_and_adds_their_words():
    playback = playback_of(Report.from_json(DOCUMENT))
    assert [step["action"] for step in playback["steps"]] == DOCUMENT["actions"]
    assert playback["words"]["place cowboy c7"] == "place a cowboy on c7"


@pytest.mark.parametrize(
    ("clock", "words"),
    [
        ("5+0.05", "5 seconds a game, plus 0.05 for each action"),
        (Clock(1, 0), "1 second a game"),
        ("", ""),
    ],
)
def test_a_clock_is_put_in_words(clock, words):
    assert clock_in_words(clock) == words


def test_the_offline_viewer_needs_no_django():
    code = "import sys, arena.viewer.offline; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_co_op_game_is_solved_once_and_can_be_played_on_without_showing_the_pile(
    world, browse, monkeypatch
):
    ada, game = browse("ada"), find_game("multistacks")
    match = matches.start_test(world.user("ada"), find_version("house:greedy", game.name))
    world.worker.drain()
    ada.get(match.get_absolute_url())
    recording = Recording.objects.get()
    assert len(recording.winnable) == len(recording.replay.actions) + 1
    monkeypatch.setattr(game, "winnable", None)
    assert ada.get(match.get_absolute_url()).status_code == 200

    seat = recording.replay.states()[1].player
    form = {"bot": "house:greedy", "seat": seat}
    url = ada.post(f"/play/multistacks?match={match.pk}&index=1", form).url
    drawn = ada.post(f"{url}/state", {"action": "draw", "seen": 0})
    again = ada.post(f"{url}/state", {"action": "draw", "seen": 0})
    assert (again.status_code, len(again.json()["playback"]["steps"])) == (200, 1)

    table = HumanGame.objects.get()
    order = table.setup.split()[2].split(",")
    for text in (drawn.text, again.text, ada.get(url).text):
        assert table.secret not in text
        assert ",".join(order[1:]) not in text
        piles = [json.loads(position).split()[2] for position in re.findall(r'"position": ("[^"]+")', text)]
        assert piles == [
            str(game.view(s)).split()[2] for s in (game.parse(table.setup), table.resumed().state)
        ]
