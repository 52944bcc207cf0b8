from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines.registry import find_game
from tournaments.formats.base import Draw
from tournaments.formats.knockout import Knockout
from tournaments.formats.match_ups import FURTHER_PAIRS, Basis
from tournaments.play.fixtures import SettingsError
from tournaments.play.results import Result

RUN, STACKS = find_game("run"), find_game("multistacks")


def duel(fixture, margin):
    """`margin` is that of the higher seed, which has the lower number."""
    margin *= 1 if fixture.first < fixture.second else -1
    return Result(
        *fixture.seats, 0.5 if not margin else float(margin > 0), fixture.deal_number, margin=margin
    )


def deal(fixture, left):
    return Result(
        fixture.first, fixture.first, float(not left), fixture.deal_number, fixture.lineup, margin=left
    )


def play(format, field, result_of, results=(), stages=1000):
    results = list(results)
    for _ in range(stages):
        if not (stage := list(format.next_fixtures(field, results, len(results)))):
            break
        results += map(result_of, stage)
    return results


def seeds(count):
    return Draw(range(1, count + 1), "secret")


def favourite(fixture):
    return duel(fixture, 1)


def test_the_top_seeds_get_the_byes_and_meet_last():
    format = Knockout(game=RUN, rounds=1, third_place=True)
    standings = format.standings(seeds(6), play(format, seeds(6), favourite))

    assert [(match_up.number, match_up.title, match_up.players) for match_up in standings.ties] == [
        (None, "Quarter-final", (1, None)),
        (1, "Quarter-final", (4, 5)),
        (None, "Quarter-final", (2, None)),
        (2, "Quarter-final", (3, 6)),
        (3, "Semi-final", (1, 4)),
        (4, "Semi-final", (2, 3)),
        (5, "Third place", (4, 3)),
        (6, "Final", (1, 2)),
    ]
    assert standings.ties[6].scores == (0, 2)
    assert [(row.player, row.rank) for row in standings.rows] == [
        (1, 1),
        (2, 2),
        (3, 3),
        (4, 4),
        (5, 5),
        (6, 5),
    ]
    assert list(standings.shares().values()) == [1, 0.8, 0.6, 0.4, 0.1, 0.1]


@pytest.mark.parametrize(
    ("settings", "margins", "winner", "basis", "games", "deciding"),
    [
        ({}, [1, 1, 1, 1], 1, Basis.GAMES, 4, 2),
        ({}, [-1, 2, -1, 0], 2, Basis.GAMES, 4, 2),
        ({}, [3, -1, 3, -1, 1, -1, 0, -1], 2, Basis.FURTHER_GAMES, 8, 7),
        ({}, [1, -2], 2, Basis.MARGIN, 4 + 2 * FURTHER_PAIRS, 23),
        ({}, [0], 1, Basis.SEED, 4 + 2 * FURTHER_PAIRS, 23),
        ({"target": 7}, [3, -4, 0, 3, -3], 2, Basis.GAMES, 5, 4),
        ({"target": 7}, [0], 1, Basis.SEED, 100, 99),
    ],
)
def test_every_duel_tie_ends(settings, margins, winner, basis, games, deciding):
    format, margins = Knockout(game=RUN, rounds=2, **settings), iter(margins * 100)
    results = play(format, seeds(2), lambda fixture: duel(fixture, next(margins)))
    (final,) = format.match_ups(seeds(2), results)

    assert (final.winner, final.decided_by, len(results), final.deciding) == (
        winner,
        basis,
        games,
        (deciding,),
    )
    assert [result.first for result in results[:4]] == [1, 2, 1, 2]


@pytest.mark.parametrize(
    ("left", "winner", "basis", "deciding"),
    [
        ([0, 0, 3, 0], 2, Basis.GAMES, (2, 3)),
        ([0, 0, 5, 9, 0, 1], 1, Basis.FURTHER_GAMES, (4, 5)),
        ([9, 2] + [4, 4] * 11, 2, Basis.MARGIN, (0, 1)),
    ],
)
def test_in_co_op_both_bots_play_the_same_deals(left, winner, basis, deciding):
    format, coming = Knockout(game=STACKS, rounds=2), iter(left)
    results = play(format, seeds(2), lambda fixture: deal(fixture, next(coming)))
    (final,) = format.match_ups(seeds(2), results)

    assert (final.winner, final.decided_by, final.deciding, len(results)) == (
        winner,
        basis,
        deciding,
        len(left),
    )
    assert [one.deal for one in results[::2]] == [one.deal for one in results[1::2]]
    assert len({one.deal for one in results}) == len(left) // 2
    with pytest.raises(SettingsError, match="no series"):
        replace(format, target=7).validate()


@pytest.mark.parametrize(
    ("stages", "out", "order"),
    [(0, {1}, [2, 4, 3]), (1, {1}, [2, 3, 4]), (2, {1}, [2, 3, 4]), (1, {4}, [1, 2, 3]), (0, {1, 4}, [2, 3])],
)
def test_a_disqualified_bot_gives_a_walkover_and_no_tie_is_played_again(stages, out, order):
    format = Knockout(game=RUN, rounds=1, third_place=True)
    before, field = play(format, seeds(4), favourite, stages=stages), replace(seeds(4), disqualified=out)
    results = play(format, field, favourite, before)
    standings = format.standings(field, results)

    assert [row.player for row in standings.rows] == order
    assert standings.champion == order[0]
    assert all(match_up.decided_by for match_up in standings.ties)
    assert all(out.isdisjoint((one.first, one.second)) for one in results[len(before) :])


@settings(max_examples=25)
@given(st.integers(2, 20), st.sampled_from([RUN, STACKS]), st.booleans(), st.randoms(use_true_random=True))
def test_any_field_gets_a_champion_and_sealed_standings_owe_nothing_to_later_games(size, game, third, rng):
    format, field = Knockout(game=game, rounds=1, third_place=third, sealed=True), seeds(size)
    result_of = deal if game.is_coop else duel
    results = play(format, field, lambda one: result_of(one, rng.randint(0 if game.is_coop else -1, 1)))
    ties = [match_up for match_up in format.match_ups(field, results) if match_up.number]

    assert len(ties) == format.match_up_count(size)
    assert format.planned_matches(size) <= len(results) <= format.most_matches(size)
    assert sorted(place for match_up in ties for place in match_up.games) == list(range(len(results)))
    assert ties[-1].winner in field.entrants

    field = replace(field, revealed=rng.randrange(len(ties)))
    told = {place for match_up in ties[: field.revealed] for place in match_up.games}
    others = [
        one if at in told else one._replace(points=1 - one.points, margin=7) for at, one in enumerate(results)
    ]
    assert format.standings(field, others) == format.standings(field, results)


@settings(max_examples=40)
@given(st.integers(4, 9), st.sampled_from([RUN, STACKS]), st.randoms(use_true_random=True))
def test_no_disqualification_reopens_a_tie_or_brings_a_beaten_bot_back(size, game, rng):
    format, field, results, beaten = Knockout(game=game, rounds=1, third_place=True), seeds(size), [], set()
    for stages in (0, 1, 1, 100, 0, 0):
        results = play(
            format,
            field,
            lambda one: (deal if game.is_coop else duel)(one, rng.randint(0, 1)),
            results,
            stages,
        )
        ties = format.match_ups(field, results)
        now = {(match_up.number, match_up.loser) for match_up in ties[:-2] if match_up.deciding}
        assert beaten <= now
        beaten, field = now, replace(field, disqualified={*field.disqualified, rng.choice(field.entrants)})

    assert all(match_up.decided_by for match_up in format.match_ups(field, results))
