import pytest

from bots.errors import UserError
from bots.house import house_bundle
from bots.limits import Limits
from engines.registry import find_game
from tournaments.play.deals import deal
from tournaments.play.referee import play
from tournaments.play.replays import Replay


@pytest.mark.parametrize("name", ["run", "multistacks"])
def test_a_stored_replay_is_small_and_leads_to_the_result(sandbox, bundles, name):
    game, folder = find_game(name), bundles.add(house_bundle(name, "greedy"))
    record = play(deal(game, "kept"), [folder, folder], sandbox, Limits())

    packed = record.replay.pack()

    assert len(packed) < 2048
    assert Replay.unpack(packed) == record.replay
    assert game.outcome(Replay.unpack(packed).states()[-1]) == record.outcome


@pytest.mark.parametrize(
    ("data", "advice"), [({"format": 99}, "Upgrade"), ({}, "not a replay"), ([], "not a replay")]
)
def test_what_is_no_replay_of_ours_is_refused(data, advice):
    with pytest.raises(UserError, match=advice):
        Replay.from_json(data)
