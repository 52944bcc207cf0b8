"""The short form of benchmarks/ladder.py: a few fast bots on a real site, until its ladder rests."""

import pytest

from benchmarks import ladder
from benchmarks.ladder_bots import BOTS
from engines.registry import find_game
from tests.live import LiveSite
from tournaments.ratings.ruler import tracks_of


@pytest.fixture(scope="module")
def site(sandbox, tmp_path_factory):
    with LiveSite(tmp_path_factory.mktemp("site"), settings={"ARENA_WELCOME": "false"}) as site:
        yield site, site.client("organiser", organiser=True), site.authors(2)
    assert "Traceback" not in site.output


@pytest.mark.parametrize(
    ("game", "hopeless", "copy"), [("run", "saboteur", "random"), ("multistacks", "greedy", "planner")]
)
def test_a_bot_is_soon_rated_closely_and_a_hopeless_one_is_left_be(site, game, hopeless, copy):
    site, organiser, authors = site
    bots = {f"{game} {name}": BOTS[game]()[name] for name in (hopeless, copy)}

    below, placed = ladder.place(organiser, game, bots, dict(zip(bots, authors, strict=True)))

    assert (below.is_below_scale, below.at_rest.games <= 100) == (True, True)
    assert placed.early.reach < 150
    # The site draws its own deals, so this allows twice the interval.
    for found, track in zip(
        (placed.at_rest, placed.with_strangers), tracks_of(find_game(game)), strict=False
    ):
        assert (found.rating, found.reach <= 50) == (pytest.approx(track.bots[copy], abs=110), True)
    assert ladder.largest_difference_from_export(site, organiser, game) < 0.01
