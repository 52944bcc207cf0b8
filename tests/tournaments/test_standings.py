import json
from dataclasses import asdict

import pytest

from engines.registry import find_game
from tournaments.formats.standings import rank
from tournaments.play.results import Lineup, Result


def duel_standings(results, entrants):
    return asdict(rank(find_game("run"), results, entrants))


def coop_standings(results, entrants):
    return asdict(rank(find_game("multistacks"), results, entrants))


def duels(*games):
    return [Result(a, b, points, deal, margin=margin) for deal, (a, b, points, margin) in enumerate(games)]


def team(first, second, cards_left, lineup, players=2, faulted=None):
    return Result(first, second, float(not cards_left), 0, lineup, players, "", cards_left, faulted)


def ranks(standings):
    return [(row["player"], row["rank"]) for row in standings["rows"]]


@pytest.mark.parametrize("standings", [duel_standings, coop_standings])
def test_before_any_game_everyone_shares_first_place(standings):
    table = standings([], [5, 3])
    assert ranks(table) == [(5, 1), (3, 1)]
    assert json.loads(json.dumps(table, allow_nan=False)) == table
    assert standings([], [])["rows"] == []


def test_a_duel_counts_for_both_sides():
    results = [*duels((1, 2, 1, 3), (2, 1, 0.5, 0)), Result(2, 1, 0, 9, margin=-7, faulted=2)]
    table = duel_standings(results, [2, 1])
    columns = ("player", "games", "points", "wins", "draws", "losses", "margin", "faults")
    assert [[row[column] for column in columns] for row in table["rows"]] == [
        [1, 3, 2.5, 2, 1, 0, 10, 0],
        [2, 3, 0.5, 0, 1, 2, -10, 1],
    ]
    assert table["cross"] == [
        {"player": 1, "opponent": 2, "points": 2.5, "games": 3},
        {"player": 2, "opponent": 1, "points": 0.5, "games": 3},
    ]
    assert table["rows"][0]["rating"] + table["rows"][1]["rating"] == pytest.approx(3000)


@pytest.mark.parametrize(
    ("games", "expected"),
    [
        pytest.param([(2, 1, 1, 1), (1, 3, 1, 7)], [(2, 1), (1, 2), (3, 3)], id="head to head"),
        pytest.param([(1, 3, 1, 1), (2, 3, 1, 2)], [(2, 1), (1, 2), (3, 3)], id="margin"),
        pytest.param(
            [(1, 3, 0.5, 0), (1, 3, 0.5, 0), (2, 3, 1, 1), (2, 3, 0, -1)], [(3, 1), (2, 2), (1, 3)], id="wins"
        ),
        pytest.param([(1, 3, 1, 2), (2, 3, 1, 2)], [(1, 1), (2, 1), (3, 3)], id="shared"),
    ],
)
def test_ties_on_points_are_broken_in_the_stated_order(games, expected):
    assert ranks(duel_standings(duels(*games), [1, 2, 3])) == expected


def test_a_disqualified_bot_leaves_no_trace():
    kept = duels((1, 2, 1, 1))
    assert duel_standings(kept + duels((9, 1, 1, 5), (2, 9, 1, 5)), [1, 2]) == duel_standings(kept, [1, 2])
    gone = [team(9, 9, 0, Lineup.SELF), team(1, 9, 0, Lineup.CROSS), team(9, 1, 0, Lineup.PARTNER)]
    assert coop_standings(gone, [1, 2]) == coop_standings([], [1, 2])


def test_coop_rank_is_by_win_rate_then_cards_left_and_ignores_cross_play():
    results = [
        *(team(1, 1, left, Lineup.SELF) for left in (0, 9)),
        *(team(2, 0, left, Lineup.PARTNER) for left in (0, 4)),
        team(3, 3, 0, Lineup.SELF),
        team(1, 3, 0, Lineup.CROSS),
    ]
    assert ranks(coop_standings(results, [4, 1, 2, 3])) == [(3, 1), (2, 2), (1, 3), (4, 4)]


def test_a_game_with_the_partner_is_credited_to_the_first_player_alone():
    results = [team(1, 0, 52, Lineup.PARTNER, faulted=1), team(0, 0, 0, Lineup.PARTNER)]
    rows = coop_standings(results, [0, 1])["rows"]
    columns = ("player", "games", "wins", "cards_left", "faults")
    assert [[row[column] for column in columns] for row in rows] == [[0, 1, 1, 0, 0], [1, 1, 0, 52, 1]]
    assert [(row["self_play"]["games"], row["with_partner"]["games"]) for row in rows] == [(0, 1), (0, 1)]


@pytest.mark.parametrize(("wins", "low", "high"), [(0, 0, 0.2775), (8, 0.4902, 0.9433), (10, 0.7225, 1)])
def test_win_rates_have_wilson_intervals(wins, low, high):
    results = [team(1, 1, int(game >= wins), Lineup.SELF) for game in range(10)]
    expected = {"games": 10, "wins": wins, "rate": wins / 10, "low": low, "high": high}
    assert coop_standings(results, [1])["rows"][0]["self_play"] == pytest.approx(expected, abs=1e-4)


def test_the_coop_matrix_holds_cross_play_and_self_play_at_a_table_of_two():
    results = [
        team(1, 2, 0, Lineup.CROSS),
        team(2, 1, 5, Lineup.CROSS),
        team(1, 1, 0, Lineup.SELF),
        team(1, 1, 0, Lineup.SELF, players=3),
        team(1, 2, 0, Lineup.PARTNER),
    ]
    cells = [tuple(cell.values()) for cell in coop_standings(results, [1, 2])["cross"]]
    assert cells == [(1, 1, 1, 1), (1, 2, 1, 2), (2, 1, 1, 2)]
