"""Which games a site has, what a game's mistakes do to it, and what one game's bots can reach."""

import io
import json
import sys
import zipfile

import pytest

from arena.operations import package
from bots.bundle import Bundle
from bots.limits import Limits
from bots.starter import starter_source
from engines import registry
from engines.registry import UnknownGame, all_games, find_game
from tests.sources import bot_source
from tournaments.play.check import check
from tournaments.site.install import install_games
from tournaments.site.models import Match, SiteGame, Worker

ENGINE = """
import pyspiel
from tests.other_games.engine import Crowd

class Lent(Crowd):
    name, house, libraries = "lent", "lent_house", ("pyspiel",)

GAME = Lent()
"""


@pytest.fixture
def offer(little_games, monkeypatch):
    def offer(names):
        monkeypatch.syspath_prepend(little_games)
        monkeypatch.setenv("ARENA_GAMES", names)
        monkeypatch.setattr(registry, "_plugins", None)

    return offer


@pytest.fixture
def lent(tmp_path, monkeypatch):
    """A game whose engine needs a library, and whose anchor imports a helper."""
    (tmp_path / "lent_engine.py").write_text(ENGINE)
    (tmp_path / "lent_house").mkdir()
    (tmp_path / "lent_house/_best.py").write_text("BEST = 'pick 3'\n")
    (tmp_path / "lent_house/random.py").write_text(
        bot_source("return BEST", "lent", "from ._best import BEST")
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(registry, "_plugins", registry.plugins())
    registry.load({"run": "engines.run:GAME", "lent": "lent_engine:GAME"})
    yield find_game("lent")
    del sys.modules["lent_engine"]


def test_arena_games_chooses_the_games_and_their_order(offer):
    offer("towers, Multi-Stacks,nim,chess")

    assert list(all_games()) == ["towers", "multistacks", "nim"]
    assert "ARENA_GAMES names 'chess'" in registry.plugins().problems["chess"]


def test_a_command_can_play_a_game_that_a_site_leaves_out(offer):
    offer("nim")
    assert find_game("run").title == "Run"

    offer("nim")
    registry.keep_to_offered_games()
    with pytest.raises(UnknownGame, match="The games are: nim"):
        find_game("run")


def test_the_download_holds_the_sites_games_and_no_other_part_of_their_package(offer):
    offer("nim,multistacks")
    wheel = zipfile.ZipFile(io.BytesIO(package.wheel.__wrapped__()))

    points = wheel.read(next(name for name in wheel.namelist() if name.endswith("entry_points.txt"))).decode()
    assert [line.split()[0] for line in points.splitlines() if "=" in line] == ["arena", "nim", "multistacks"]
    assert "little_games/nim/pages/static/board.js" in wheel.namelist()
    assert not [name for name in wheel.namelist() if "towers" in name or name.endswith(".pyc")]


def test_a_games_library_reaches_its_own_bots_and_no_others(lent, sandbox, bundles):
    def verdict(source):
        return check(
            bundles.add(Bundle({"bot.py": source.encode()})), bundles.add, sandbox, Limits(native_code=False)
        )

    assert verdict(bot_source(game="lent", top="import pyspiel")).fault is None
    assert "No module named 'pyspiel'" in verdict(bot_source(top="import pyspiel")).detail
    # This bot is first tried as the other game's, where its import works.
    disguised = bot_source(top="import pyspiel\nclass Decoy:\n    game = 'lent'").replace(
        '"run"', '"r" + "un"'
    )
    assert "No module named 'pyspiel'" in verdict(disguised).detail
    assert verdict(starter_source(lent)).fault is None


@pytest.mark.parametrize(
    "text",
    ['{"random": 1500}', '{"tracks": {"ranked": {"bots": {"random": "high"}}}}', '{"tracks": {}}', "{"],
)
def test_a_bad_file_of_fixed_ratings_is_named_with_its_fix(lent, tmp_path, text):
    (tmp_path / "lent_house/ruler.json").write_text(text)

    with pytest.raises(ValueError, match="arena game calibrate lent"):
        registry._inspected("lent", "lent_engine:GAME")
    fixed = {"tracks": {"ranked": {"bots": {"random": 1500}}}}
    (tmp_path / "lent_house/ruler.json").write_text(json.dumps(fixed), encoding="utf-16")
    assert registry._inspected("lent", "lent_engine:GAME") is lent


@pytest.mark.parametrize("text", ["{% if %}", '{% load pages %}{% diagram game "no position" %}'])
def test_a_broken_template_leaves_its_page_open(world, client, tmp_path, monkeypatch, text):
    (tmp_path / "rules.html").write_text(text)
    monkeypatch.setattr("arena.web.views.front.page_part", lambda *_: tmp_path / "rules.html")
    page = client.get("/rules/run")

    assert (page.status_code, "rules.html has a mistake" in page.text, "Error" in page.text) == (
        200,
        True,
        False,
    )


def test_a_worker_with_other_rules_for_one_game_plays_the_others(world):
    stacks = world.tournament("house:greedy", game="multistacks")
    SiteGame.objects.filter(game="multistacks").update(rules_version=2)
    duel = world.finish(world.tournament("house:greedy", "house:random"))
    upload = world.upload("ada", "bot", bot_source(game="multistacks"))
    world.worker.beat()

    assert (duel.games_done, upload.status) == (2, "pending")
    assert not stacks.matches.exclude(status=Match.Status.WAITING).exists()
    assert "does not play multistacks, because" in Worker.objects.get().problem


def test_new_fixed_ratings_have_stored_versions_labelled_again(world, monkeypatch):
    version = world.upload("ada", "bot")
    monkeypatch.setattr("tournaments.site.install.label_stored_versions", lambda _: None)
    install_games()
    version.refresh_from_db()
    assert version.is_origin_known

    monkeypatch.setattr("tournaments.site.ladder.fitting.pools_of", lambda _: [])
    install_games()
    version.refresh_from_db()
    assert not version.is_origin_known
