import pytest

from bots.house import house_bundle
from bots.limits import Limits
from bots.refusal import Refusal
from engines.registry import find_game
from tournaments.deals import deal
from tournaments.referee import play
from tournaments.replays import Replay


@pytest.mark.parametrize("name", ["run", "multistacks"])
def test_a_stored_replay_is_small_and_leads_to_the_result(sandbox, shelf, name):
    game, folder = find_game(name), shelf.add(house_bundle(name, "greedy"))
    record = play(deal(game, "kept"), [folder, folder], sandbox, Limits())

    packed = record.replay.pack()

    assert len(packed) < 2048
    assert Replay.unpack(packed) == record.replay
    assert game.outcome(Replay.unpack(packed).states()[-1]) == record.outcome


@pytest.mark.parametrize(
    ("data", "advice"), [({"format": 99}, "Upgrade"), ({}, "not a replay"), ([], "not a replay")]
)
def test_what_is_no_replay_of_ours_is_refused(data, advice):
    with pytest.raises(Refusal, match=advice):
        Replay.from_json(data)
