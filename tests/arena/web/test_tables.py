"""The pages for playing oneself."""

import re

import pytest

from bots.site.models import Bot
from bots.site.versions import find_version
from engines.registry import find_game
from tests.sources import bot_source
from tournaments.site import queue
from tournaments.site.games import human_games, matches
from tournaments.site.models import HumanGame, Job, Match

RUN = find_game("run")


def sit_down(world, name="ada"):
    return human_games.start_human_game(world.user(name), RUN, [None, find_version("house:random", "run")])


def test_a_repeated_move_is_done_once_and_only_a_different_one_is_refused(world, browse):
    ada, table = browse("ada"), sit_down(world)
    url, move = f"{table.get_absolute_url()}/state", {"action": "place cow a1", "seen": 0}
    ada.post(url, move)
    world.worker.drain()

    again = ada.post(url, move)
    assert (again.status_code, len(again.json()["playback"]["steps"])) == (200, 3)
    table.refresh_from_db()
    for action, seen in (("place cow c1", 0), (table.actions[1], 1), ("place cow a1", -3)):
        assert "moved on" in ada.post(url, {"action": action, "seen": seen}).json()["error"]
    assert len(HumanGame.objects.get().actions) == 3


def test_only_its_person_retries_a_turn_that_was_given_up(world, browse):
    table = human_games.act(sit_down(world), "place cow a1")
    url = f"{table.get_absolute_url()}/state"
    Job.objects.update(state=Job.State.ASIDE)

    assert browse("bob").post(url, {"retry": 1}).status_code == 404
    assert browse("ada").get(url).json()["is_given_up"]
    assert "could not be played" in browse("ada").get("/play/run").text
    assert not browse("ada").post(url, {"retry": 1}).json()["is_given_up"]
    world.worker.drain()
    assert browse("ada").get(url).json()["legal"]


def test_your_games_are_all_listed_with_opponent_and_result(world, browse):
    oldest, *_ = (sit_down(world) for _ in range(21))
    sit_down(world, "bob")
    oldest.setup = "w...../...../....../...../....../...../..W... white 0,0 0,0 0-0 new"
    oldest.save()
    human_games.act(oldest, "score a7")

    first, second = (browse("ada").get(f"/play/run?page={number}") for number in (1, 2))
    assert [row.status for row in first.context["rows"]] == ["your turn"] * 20
    assert 'rel="next"' in first.text
    [row] = second.context["rows"]
    assert (row.bots, row.side, row.status, row.detail) == (
        ["house:random"],
        "White",
        "won",
        "1\N{EN DASH}0 cows",
    )
    page = browse("ada").get(oldest.get_absolute_url())
    assert ("1 cow to 0" in page.text, page.context["shown"]["verdict"]) == (True, "You won.")

    HumanGame.objects.filter(pk=oldest.pk).update(source_index=40)
    [row] = browse("ada").get("/play/run?page=2").context["rows"]
    assert (row.status, row.tone) == ("won from there", "")


@pytest.mark.parametrize(("game", "loss"), [("run", {"winner": 1}), ("multistacks", {"won": False})])
def test_resigning_loses_at_once_and_is_no_fault(world, call, browse, game, loss):
    table = call("ada", "post", "/tables", game=game, seats=[None, "house:random"]).json()
    path = f"/tables/{table['id']}"

    first, again = (call("ada", "post", f"{path}/resign").json() for _ in range(2))

    assert first == again == first | loss | {"over": True, "resigned": True, "fault": None, "legal": []}
    assert call("ada", "post", f"{path}/actions", action=table["legal"][0]).status_code == 400
    assert [row.status for row in browse("ada").get(f"/play/{game}").context["rows"]] == ["resigned"]


def test_a_turn_that_a_bot_is_playing_does_not_undo_a_resignation(world, browse):
    table = human_games.act(sit_down(world), "place cow a1")
    job = Job.objects.get(human_game=table)

    browse("ada").post(f"{table.get_absolute_url()}/state", {"resign": 1})

    assert (HumanGame.objects.get().is_over, queue.finish([job])) == (True, set())


def test_a_game_that_is_over_cannot_be_resigned(world, call):
    table = sit_down(world)
    HumanGame.objects.update(is_over=True)

    assert call("ada", "post", f"/tables/{table.pk}/resign").status_code == 400


def test_taking_over_proposes_the_versions_that_played_by_seat_unless_they_are_hidden(world, browse):
    old = world.upload("bob", "Mine")
    match = world.finish(world.tournament(old, "house:random")).matches.first()
    world.upload("bob", "Mine", bot_source("return state.legal_actions()[-1]"))
    url, played = f"/play/run?match={match.pk}&index=6", list(match.seat_ids)

    def proposed():
        return list(map(int, re.findall(r'<option value="(\d+)" selected', browse("ada").get(url).text)))

    assert proposed() == played
    for seat in (0, 1):
        browse("ada").post(url, {"seat": seat, "bot": played})
        assert HumanGame.objects.latest("pk").seats == [None if n == seat else played[n] for n in (0, 1)]
    Bot.objects.filter(pk=old.bot_id).update(is_hidden=True)
    assert proposed()[played.index(old.pk)] == find_version("house:greedy", "run").pk

    def links_back():
        pages = ("/play/run", HumanGame.objects.latest("pk").get_absolute_url())
        return [f'"{match.get_absolute_url()}#6"' in browse("ada").get(page).text for page in pages]

    assert links_back() == [True, True]
    Match.objects.update(audience=Match.Audience.NO_ONE)
    assert links_back() == [False, False]


def test_a_game_that_is_not_played_yet_cannot_be_taken_over(world, browse):
    match = matches.start_test(world.user("ada"), find_version("house:greedy", "run"))
    assert browse("ada").get(f"/play/run?match={match.pk}").status_code == 404
