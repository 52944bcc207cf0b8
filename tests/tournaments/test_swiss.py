from collections import Counter
from dataclasses import replace
from random import Random
from statistics import fmean

import pytest

from benchmarks import swiss as benchmark
from benchmarks.simulated_games import field
from engines.protocol import Table
from engines.registry import find_game
from tournaments.formats.base import Draw
from tournaments.formats.swiss import Swiss
from tournaments.play.results import Result
from tournaments.ratings.anchors import pools_of

RUN, STACKS = find_game("run"), find_game("multistacks")


def games_each(results):
    return Counter(player for result in results for player in {result.first, result.second})


def higher_wins(fixtures):
    return [Result(*one.seats, float(one.first > one.second), one.deal_number) for one in fixtures]


@pytest.mark.parametrize(("bots", "rounds"), [(2, 3), (3, 1), (3, 4), (5, 3), (8, 3), (9, 4), (13, 5)])
def test_every_bot_gets_its_rounds_in_pairs_of_games_and_an_odd_field_too(bots, rounds):
    format = Swiss(game=RUN, rounds=rounds)
    _, results = benchmark.simulate(format, field(Random(bots), bots), Random(1))

    assert len(results) == format.most_matches(bots)
    one_more = bots * rounds % 2
    assert (
        sorted(games_each(results).values()) == [2 * rounds] * (bots - one_more) + [2 * rounds + 2] * one_more
    )
    for there, back in zip(results[::2], results[1::2], strict=True):
        assert (there.first, there.second, there.deal) == (back.second, back.first, back.deal)
        assert there.first != there.second
    assert len({result.deal for result in results}) == len(results) // 2


def test_it_pairs_close_bots_without_rematches_and_orders_them_by_the_fit():
    truth, format = field(Random(1), 40, spread=500), Swiss(game=RUN, rounds=10)
    entrants, results = benchmark.simulate(format, truth, Random(1))
    rows = format.standings(entrants, results).rows

    first, last = (
        fmean(abs(truth[one.first] - truth[one.second]) for one in part)
        for part in (results[:40], results[-40:])
    )
    assert last < first / 2
    assert set(Counter(frozenset((one.first, one.second)) for one in results).values()) == {2}
    assert [row.rating for row in rows] == sorted((row.rating for row in rows), reverse=True)
    assert [row.points for row in rows] != sorted((row.points for row in rows), reverse=True)
    assert sum(row.low < truth[row.player] < row.high for row in rows) >= 36


def test_the_pairings_depend_on_the_places_in_the_field_and_not_on_the_ids():
    def schedule(ids):
        format, entrants, results = Swiss(game=RUN, rounds=4), Draw(ids, "secret"), []
        while stage := list(format.next_fixtures(entrants, results, len(results))):
            results += [
                Result(*one.seats, float(ids.index(one.first) > ids.index(one.second)), one.deal_number)
                for one in stage
            ]
        return [(ids.index(one.first), ids.index(one.second), one.deal) for one in results]

    assert schedule(list(range(9))) == schedule([70, 3, 41, 900, 5, 12, 8, 66, 20])


def test_the_games_against_a_disqualified_bot_are_made_up():
    format, entrants, results = Swiss(game=RUN, rounds=4), Draw(range(8), "secret"), []
    for _ in range(2):
        results += higher_wins(format.next_fixtures(entrants, results, len(results)))
    entrants, before = replace(entrants, disqualified={7}), len(results)
    while stage := list(format.next_fixtures(entrants, results, len(results))):
        results += higher_wins(stage)

    assert 7 not in games_each(results[before:])
    assert [(row.player, row.games) for row in format.standings(entrants, results).rows[:1]] == [(6, 8)]
    assert {row.games for row in format.standings(entrants, results).rows} == {8}


def test_in_co_op_each_bot_moves_to_the_tables_near_its_rating_and_gets_their_deals():
    truth, anchors = {0: 1500, 1: 2200, 2: 2200, 3: 2900}, pools_of(STACKS)[0].anchored_tables
    format = Swiss(game=STACKS, rounds=25)
    entrants, results = benchmark.simulate(format, truth, Random(1))
    standings = format.standings(entrants, results)

    assert set(games_each(results).values()) == {50}
    for result in results[-8:]:
        assert abs(anchors[Table(result.players, result.variant)] - truth[result.first]) < 400
    assert all(row.low < truth[row.player] < row.high for row in standings.rows)
    ours, theirs = ({result.deal for result in results if result.first == player} for player in (1, 2))
    assert len(ours) == 50
    assert len(ours & theirs) > 20
    # Everyone wins about half, so marks are made of what a round robin would have given.
    assert standings.shares()[0] < 0.2 < 0.8 < standings.shares()[3]


def test_a_bot_that_is_left_with_no_games_comes_last():
    results = [Result(0, 1, 1, 1), Result(2, 3, 1, 2)]
    rows = Swiss(game=RUN, rounds=1).standings(Draw(range(4), "", disqualified={0}), results).rows

    assert [row.player for row in rows] == [2, 3, 1]
