"""`arena analyse`, and `arena play --positions`."""

import json
from random import Random

import pytest
from click.testing import CliRunner

from arena.cli import main
from bots.errors import UserError
from engines.multistacks import MultiStacks
from engines.run import GAME
from tests.random_games import random_game
from tests.sources import bot_source
from tournaments.play.saved import read_positions, read_reports

# White wins by taking the cow on b2, and only draws otherwise.
TAKE_IT = "w...../...../....../...../....../b..../.W.... white 0,0 0,0 2-2 new"
VIEW = "7H,9D/6S,8C 8S,JD,5H {4C,TH,2D} alternate,same 0 draw 0 standard"
THREE = "2S/3S/4S AS 5S,6S up,same,down,alternate 0 draw 0 standard"
WON = {
    "format": 1,
    "game": "run",
    "setup": TAKE_IT,
    "actions": ["score a7", "move c1 b2"],
    "opening": 0,
    "clock": "5+0.05",
    "seats": ["a.py", "b.py"],
    "scores": [3, 2],
}


def test_mistakes_are_found_and_their_positions_can_be_played_again(arena, tmp_path):
    meek = "return next(a for a in state.legal_actions() if not (a.target and state.piece_at(a.target)))"
    (tmp_path / "meek.py").write_text(bot_source(meek))
    (tmp_path / "late.txt").write_text(TAKE_IT)
    played = arena("play meek.py house:greedy --positions late.txt --save games.jsonl --json")["games"]

    games = arena("analyse games.jsonl --json --html a.html --positions wrong.txt")["games"]
    told = arena("analyse games.jsonl --number 1")
    again = arena("play house:champion meek.py --positions wrong.txt --games 1 --json")["games"]

    assert [len(game["positions"]) for game in games] == [len(game["actions"]) for game in played]
    assert games[0]["positions"][0] | {"best": ""} == {"value": 1, "exact": True, "best": ""}
    first = games[0]["mistakes"][0]
    assert (first["index"], first["seat"], first["better"], first["loss"]) == (3, 0, "move a1 c1", 1)
    assert "mattered most was action 4" in told
    assert "arena debug games.jsonl meek.py --number 1 --action 4" in told
    assert all(words in told for words in ("from 100% to 50%", "A better action was “move a1 to c1”."))
    assert json.dumps(games[0]["summary"]) in (tmp_path / "a.html").read_text()
    assert (again[0]["actions"][0], again[0]["winner"]) == ("move a1 c1", 0)


def analyse(tmp_path, matches, *options):
    (file := tmp_path / "games.jsonl").write_text("".join(json.dumps(match) + "\n" for match in matches))
    return CliRunner().invoke(main, ["analyse", str(file), "--jobs", "1", *options])


def test_one_bots_losses_are_picked_out(tmp_path):
    turned = WON | {"seats": ["b.py", "a.py"]}

    found = json.loads(analyse(tmp_path, [WON, turned], "--bot", "a.py", "--json").stdout)

    assert [game["number"] for game in found["games"]] == [2]


def test_one_bots_json_holds_only_its_own_mistakes(tmp_path):
    (*_, state), actions = random_game(Random(7), GAME.parse(TAKE_IT))
    match, loser = WON | {"actions": actions, "scores": state.scores}, 1 - state.winner

    (whole,) = json.loads(analyse(tmp_path, [match], "--json").stdout)["games"]
    (own,) = json.loads(analyse(tmp_path, [match], "--bot", WON["seats"][loser], "--json").stdout)["games"]

    assert {made["seat"] for made in whole["mistakes"]} == {0, 1}
    assert own == whole | {"mistakes": [made for made in whole["mistakes"] if made["seat"] == loser]}


@pytest.mark.parametrize(
    ("match", "options", "advice"),
    [
        (WON, "--bot a.py", "lost none"),
        (WON, "--bot c.py", "a.py, b.py"),
        (WON, "--number 2", "up to 1"),
        ({"name": "a package"}, "", "not a replay"),
        (WON | {"game": "chess"}, "", "chess"),
        (WON | {"format": 2}, "", "Upgrade"),
        (WON | {"actions": ["score k7"]}, "", "game 1 is damaged"),
        (WON | {"actions": []}, "", "before the end"),
        (WON | {"seats": []}, "", "has a name"),
        (WON | {"seats": ["a", "b", "c"]}, "", "more players"),
        (WON | {"clock": "x"}, "", "'x'"),
        (WON | {"scores": [7, 0]}, "", "does not follow from its actions"),
        (WON | {"format": "1"}, "", "wrong type"),
        ([], "", "holds no game"),
    ],
)
def test_a_damaged_or_foreign_file_is_named(tmp_path, match, options, advice):
    done = analyse(tmp_path, [match], *options.split())

    assert (done.exit_code, done.stdout) == (1, "")
    assert advice in done.stderr


@pytest.mark.parametrize("end", ["", "\n", "\0" * 9])
def test_a_half_written_last_line_is_left_out_with_a_warning(tmp_path, end):
    (tmp_path / "cut.jsonl").write_text(f"{json.dumps(WON)}\n{json.dumps(WON)[:50]}{end}")
    warnings = []

    assert len(read_reports(tmp_path / "cut.jsonl", warnings.append)) == len(warnings) == 1


@pytest.mark.parametrize(("lines", "number"), [("{cut}", 1), ("{whole}\n{cut}\n{whole}", 2)])
def test_any_other_line_that_breaks_off_is_named(tmp_path, lines, number):
    (tmp_path / "cut.jsonl").write_text(lines.format(whole=json.dumps(WON), cut='{"seats": ["a'))

    with pytest.raises(UserError, match=f"line {number}"):
        read_reports(tmp_path / "cut.jsonl", print)


def test_actions_may_be_spelt_loosely(tmp_path):
    found = json.loads(analyse(tmp_path, [WON | {"actions": ["Score  A7", "MOVE c1 b2"]}], "--json").stdout)

    assert [judged["best"] for judged in found["games"][0]["positions"]] == WON["actions"]


def test_the_games_are_not_overwritten(tmp_path):
    assert analyse(tmp_path, [WON], "--html", str(tmp_path / "games.jsonl")).exit_code == 2
    assert json.loads((tmp_path / "games.jsonl").read_text()) == WON


def test_duellists_play_each_position_from_both_sides(call, tmp_path):
    other = TAKE_IT.replace("2-2", "0-2")
    (tmp_path / "p.txt").write_text(f"# Núñez's\r\n{TAKE_IT}\r\n\r\n  {other}\r\n", encoding="utf-16")

    games = call("play run.py house:greedy --positions p.txt --json")["games"]

    assert [(game["setup"], game["seats"][0], game["opening"]) for game in games] == [
        (position, white, 0) for position in (TAKE_IT, other) for white in ("run.py", "house:greedy")
    ]


def test_a_team_fills_each_positions_table_and_a_view_gets_a_pile(call, tmp_path):
    (tmp_path / "p.txt").write_text(f"{VIEW}\n{THREE}\n")

    games = call("play stacks.py --positions p.txt --games 12 --seed 1 --json")["games"]

    assert [len(game["seats"]) for game in games] == [2, 3] * 6
    assert {game["setup"] for game in games[1::2]} == {THREE}
    piles = {MultiStacks.parse(game["setup"]) for game in games[::2]}
    assert len(piles) > 1
    assert {state.view() for state in piles} == {MultiStacks.parse(VIEW)}


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (f"{TAKE_IT}\n{VIEW}", "p.txt, line 2: '7H,9D"),
        ("....../...../....../...../....../...../...... white 0,0 0,0 2-2 over", "is over"),
        ("# nothing", "holds no position"),
    ],
)
def test_a_bad_position_is_named(tmp_path, content, advice):
    (tmp_path / "p.txt").write_text(content)

    with pytest.raises(UserError, match=advice):
        read_positions(tmp_path / "p.txt", GAME)
