import json
from itertools import pairwise

import pytest

from benchmarks import anchors as measuring
from bots.house import house_folder, house_names, is_stranger, listed_names
from engines.protocol import Table
from engines.registry import find_game
from tournaments.modes.coop import Coop
from tournaments.play.fixtures import Dealer, table_id
from tournaments.play.results import Lineup
from tournaments.ratings import anchors

GAMES = ("run", "multistacks")


def measured(game):
    return json.loads((house_folder(game) / "ruler.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize(("game", "name"), [(game, name) for game in GAMES for name in house_names(game)])
def test_a_pinned_bot_plays_as_it_did_when_it_was_measured(game, name):
    """If this fails, undo the change. Otherwise every site's ratings shift: measure the ruler again."""
    assert measuring.fingerprint(game, name) == measured(game)["play"][name]


@pytest.mark.parametrize("game", GAMES)
def test_every_house_bot_is_pinned_with_the_anchor_at_1500_and_the_master_on_top(game):
    main, *others = anchors.pools_of(find_game(game))
    assert set(main.bots) == {name for name in house_names(game) if not is_stranger(name)}
    assert all(set(pool.bots) == set(listed_names(game)) for pool in others)
    assert all(pool.bots[find_game(game).anchor] == 1500 for pool in (main, *others))
    assert max(main.bots, key=main.bots.get) == "master"


def test_no_step_of_runs_ruler_is_over_250_points_and_the_master_scores_90_percent_against_the_champion():
    (pool,) = anchors.pools_of(find_game("run"))
    assert max(higher - lower for lower, higher in pairwise(sorted(pool.bots.values()))) <= 250
    assert pool.bots["master"] - pool.bots["champion"] > 382


def test_every_table_is_pinned_and_fewer_stacks_are_harder():
    game = find_game("multistacks")
    anchored = anchors.pools_of(game)[0].anchored_tables
    assert set(anchored) == set(game.tables)
    for players in game.table_sizes:
        ratings = [
            anchored[table] for table in sorted(game.tables, key=game.limits.get) if table.players == players
        ]
        assert ratings == sorted(ratings, reverse=True)


@pytest.mark.parametrize("field", [[1500], [1500, 1550], [2400], [900, 1500, 2400], []])
def test_the_proposed_tables_include_the_nearest_for_the_weakest_and_the_strongest(field):
    pool = anchors.pools_of(find_game("multistacks"))[0]
    proposed = pool.tables_for(field)
    assert 3 <= len(proposed) <= 4
    for rating in field:
        assert min(pool.tables, key=lambda table: abs(pool.tables[table] - rating)) in proposed


def test_the_stranger_and_the_seat_are_drawn_for_each_deal():
    fixtures = [
        one
        for secret in range(30)
        for one in Coop().rated_pairing(
            Dealer(str(secret)),
            Lineup.STRANGER,
            0,
            table_id(Table(2)),
            {f"stranger{n}": n for n in (1, 2, 3)},
        )
    ]
    assert {fixture.seats for fixture in fixtures} == {(0, 1), (0, 2), (0, 3), (1, 0), (2, 0), (3, 0)}
    assert {(fixture.first, fixture.lineup) for fixture in fixtures} == {(0, Lineup.STRANGER)}


@pytest.mark.slow
def test_the_benchmark_reports_how_far_each_pairing_is_from_the_prediction(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(measuring, "RUN_PAIRS", {"random": 0, "mark02": 20, "greedy": 20})
    monkeypatch.setattr(measuring, "RUN_SIDE_PAIRS", {})
    measuring.main(["run", "--jobs", "1", "--keep", str(tmp_path / "games")])
    report = capsys.readouterr().out
    assert "greedy: 1500 (1500 to 1500), 60 games" in report
    assert report.count("standard errors") == 3
