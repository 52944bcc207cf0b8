import json

import pytest

from bots.errors import UserError
from bots.house import house_bundle
from bots.intake import read_upload
from bots.limits import Limits
from engines.registry import find_game
from tests.sources import bot_source
from tournaments.play.deals import deal
from tournaments.play.referee import play
from tournaments.play.replays import Replay
from tournaments.play.reports import Report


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


def test_a_report_comes_back_from_json_and_hides_a_seat_whole(sandbox, bundles):
    source = bot_source("print('hush', self.time_left)\nraise ValueError('hush')")
    folder = bundles.add(read_upload("a.py", source.encode()))
    report = play(deal(find_game("run"), "kept"), [folder] * 2, sandbox, Limits()).named("ab")

    assert Report.from_json(json.loads(json.dumps(report.as_json()))) == report
    assert "hush" in report.printed(report.fault.seat)
    assert "hush" not in str(report.showing([seat != report.fault.seat for seat in (0, 1)]))
