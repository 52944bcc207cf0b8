"""What every format promises, and that one the arena has never met can be driven."""

import re

import numpy as np
import pytest

from arena.cli.options import Options
from arena.cli.session import Session
from bots.site.versions import find_version
from engines.registry import find_game
from tests.winner_stays import WinnerStays
from tournaments import formats
from tournaments.formats import series
from tournaments.formats.base import Draw
from tournaments.formats.comparison import Comparison
from tournaments.formats.friendly import Friendly
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.series import Series, SeriesScore, SeriesStandings
from tournaments.play.results import Result
from tournaments.site.contests import setup

NEW, OLD = 1, 2
RUN, STACKS = find_game("run"), find_game("multistacks")
FORMATS = [
    *(RoundRobin(game=game, rounds=3) for game in (RUN, STACKS)),
    *(Comparison(game=game, cap=13) for game in (RUN, STACKS)),
    *(Friendly(game=game, matches=5) for game in (RUN, STACKS)),
    Series(game=RUN),
    *(Gauntlet(game=game, rounds=2, against=[7, 8]) for game in (RUN, STACKS)),
]


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: f"{format.kind}-{format.game.name}")
def test_it_has_as_many_fixtures_as_it_says_and_goes_on_from_anywhere(format):
    field = Draw([NEW, OLD], "secret")
    fixtures = list(format.next_fixtures(field, [], 0))

    assert len(fixtures) == format.most_matches(2)
    for scheduled in range(len(fixtures) + 1):
        assert list(format.next_fixtures(field, [], scheduled)) == fixtures[scheduled:]


@pytest.mark.parametrize(
    ("margins", "score"),
    [
        ([], SeriesScore((0, 0), 0, False, None)),
        ([3, 2, 0], SeriesScore((3, 2), 3, False, None)),
        ([3, -4, 1], SeriesScore((7, 0), 2, True, NEW)),
        ([-2, 1, 0, 6], SeriesScore((0, 9), 4, True, OLD)),
        ([1, 0, 0, 0, 7], SeriesScore((1, 0), 4, True, None)),
    ],
)
def test_a_series_goes_to_the_first_to_reach_the_target_within_the_cap(margins, score, monkeypatch):
    monkeypatch.setattr(series, "LONGEST_SERIES", 4)
    results = [
        Result(*((OLD, NEW) if game % 2 else (NEW, OLD)), (1 + np.sign(margin)) / 2, game, margin=margin)
        for game, margin in enumerate(margins)
    ]
    assert Series(game=RUN, target=7).standings(Draw([NEW, OLD], ""), results).series == score


@pytest.mark.parametrize(
    ("score", "facts"),
    [
        (SeriesScore((0, 3), 1, False, None), "unfinished.* 3 to 0.* 1 game"),
        (SeriesScore((0, 3), 100, True, None), "a draw.* 3 to 0"),
        (SeriesScore((0, 7), 2, True, 1), "old wins.* 7 to 0.* 2 games"),
    ],
)
def test_a_series_that_was_stopped_is_not_said_to_have_ended(score, facts):
    assert re.search(facts, SeriesStandings(series=score).sentence(["new", "old"]), re.DOTALL)


@pytest.mark.real_games
def test_the_site_and_the_commands_play_the_same_pairings_that_depend_on_results(world, monkeypatch):
    monkeypatch.setitem(formats.FORMATS, WinnerStays.kind, WinnerStays)
    versions = [world.upload("ada", "one"), find_version("house:greedy", "run"), world.upload("bob", "two")]
    settings = setup.Settings(name="Hill", format=WinnerStays(game=RUN), entrants=versions)
    on_site = world.finish(setup.create(None, settings, secret="seed")).matches.order_by("pk")

    options = Options(game=RUN, clock=None, no_sandbox=False, as_json=True, seed="seed", jobs=1)
    with Session(["house:random", "house:greedy", "house:random"], options) as session:
        played, _ = session.play_out(session.format(WinnerStays), range(3))

    assert [match.versions for match in on_site] == [versions[:2], versions[1:]]
    assert [match.recording.replay.actions for match in on_site] == [
        report.replay.actions for report in played
    ]
