"""The short form of benchmarks/ladder.py: a few fast bots on a real site, until its ladder rests."""

import pytest

from benchmarks import ladder
from benchmarks.ladder_bots import BOTS
from engines.registry import find_game
from tests.live import LiveSite, answer, upload, wait_for
from tournaments.ratings.anchors import pools_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(sandbox, tmp_path_factory):
    with LiveSite(tmp_path_factory.mktemp("site"), settings={"ARENA_WELCOME": "false"}) as site:
        yield site, site.client("organiser", organiser=True), site.authors(2)
    assert "Traceback" not in site.output


def pinned(game, name, within=130):
    """The site draws its own deals, so this allows about five standard errors."""
    return pytest.approx(pools_of(find_game(game))[0].bots[name], abs=within)


def test_in_run_a_bot_is_soon_rated_closely_and_a_hopeless_one_is_left_be(site):
    site, organiser, authors = site
    bots = {name: BOTS["run"]()[name] for name in ("saboteur", "random")}

    below, placed = ladder.place(organiser, "run", bots, dict(zip(bots, authors, strict=True)))

    assert below.is_below_scale or (below.at_rest.reach <= 50 and below.at_rest.rating < 650)
    assert placed.early.reach < 110
    assert (placed.at_rest.rating, placed.at_rest.reach <= 50) == (pinned("run", "random"), True)
    assert ladder.largest_difference_from_export(site, organiser, "run") < 0.01


def test_in_co_op_too(site):
    site, organiser, (author, _) = site
    bots = BOTS["multistacks"]()

    (below,) = ladder.place(organiser, "multistacks", {"greedy": bots["greedy"]}, {"greedy": author})

    assert (below.is_below_scale, below.at_rest.games <= 100, below.with_strangers.games <= 100) == (
        True,
    ) * 3
    assert ladder.largest_difference_from_export(site, organiser, "multistacks") < 0.01

    # Only its first 80 games, since resting would take a minute more.
    version = upload(author, "planner", bots["planner"].bundle.pack(), "bot.zip")["id"]

    def rated():
        rows = answer(organiser.get("/ratings/multistacks"))["items"]
        return next((row for row in rows if row["version"] == version and row["games"] >= 80), None)

    placed = ladder.estimate_in(wait_for(rated, "80 games", seconds=600))
    assert (placed.rating, placed.reach < 130) == (pinned("multistacks", "planner", within=220), True)
