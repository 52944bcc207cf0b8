"""Test games that begin at a given position."""

from engines.registry import find_game
from engines.run import Run
from tests.sources import bot_source
from tournaments.site.games import losses, matches
from tournaments.site.models import Match

CARDS = find_game("multistacks")


def played(world, version, **settings):
    match = matches.start_test(world.user("ada"), version, **settings)
    world.worker.drain()
    return Match.objects.get(pk=match.pk)


def test_a_bot_takes_the_seat_that_is_to_act_and_its_loss_there_counts_as_its_own(world, browse):
    version = world.upload(
        "ada", "Mine", bot_source("assert self.history or not state.cows(0)\nreturn state.legal_actions()[0]")
    )
    position = Run.start().apply("place cow a1")
    assert position.player == 1

    browse("ada").post(f"/versions/{version.pk}/test", {"position": f"  {position}\n"})
    world.worker.drain()

    match = Match.objects.get()
    assert (match.recording.replay.setup, match.recording.replay.opening) == (str(position), 0)
    assert (match.versions[1], match.fault_seat, match.outcome.winner) == (version, 1, 0)
    assert losses.recent_losses(version, world.user("ada")) == [match]


def test_playing_on_from_a_replay_keeps_the_table_and_neither_shows_nor_keeps_the_pile(world, browse):
    version = world.upload("ada", "Mine", bot_source(game="multistacks"))
    first = played(world, version, table=CARDS.tables[-1])
    state, ada = first.recording.replay.states()[1], browse("ada")
    address = f"/matches/{first.pk}/test?index=1"

    page = ada.get(address)
    assert page.context["position"] == str(state.view()) != str(state)
    assert str(state) not in page.text
    again = ada.post(address, {"version": version.pk}).url
    world.worker.drain()

    start = Match.objects.get(pk=again.rpartition("/")[2]).recording.replay.states()[0]
    assert (start.view(), start == state) == (state.view(), False)
    assert ada.get(f"/matches/{first.pk}/test?index=9999").status_code == 404


def test_the_api_tests_a_source_from_a_position_and_explains_a_bad_one(world, call):
    position = str(Run.start().apply("place cow a1"))
    wanted = {"game": "run", "source": bot_source()}
    made = call("ada", "post", "/tests", **wanted, position=position).json()
    world.worker.drain()
    states = Match.objects.get(pk=made["id"]).recording.replay.states()
    assert (str(states[0]), states[-1].is_over) == (position, True)

    for bad, reason in [
        ({"position": "hello"}, "not a position"),
        ({"position": "\0"}, "graph"),
        ({"position": "w" * 3000}, "over 2,000 characters"),
        ({"position": str(states[-1])}, "already over"),
        ({"position": position, "players": 2}, "already sets the players"),
    ]:
        refusal = call("ada", "post", "/tests", **wanted, **bad)
        assert (refusal.status_code, reason in refusal.json()["detail"]) == (400, True), refusal.text
    assert Match.objects.count() == 1


def test_a_page_keeps_a_bad_position_for_mending(world, browse):
    version = world.upload("ada", "Mine")
    page = browse("ada").post(f"/versions/{version.pk}/test", {"position": "<b>nonsense"})
    assert (page.status_code, "not a position" in page.text) == (400, True)
    assert 'value="&lt;b&gt;nonsense"' in page.text
    assert "<b>nonsense" not in page.text
