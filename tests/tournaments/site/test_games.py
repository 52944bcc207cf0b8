"""Workers and the site may differ in their games, and rules may change."""

import pytest

from bots.bundle import Bundle
from bots.site.models import Version
from bots.site.versions import anchor_version
from engines import registry
from engines.registry import find_game
from tests.sources import bot_source
from tournaments.ratings import Estimate
from tournaments.site import install
from tournaments.site.games import human_games
from tournaments.site.install import install_games
from tournaments.site.models import Job, Match, Rating, SiteGame
from tournaments.site.workers.worker import WorkerProcess

DUEL = ("house:random", "house:greedy")


@pytest.mark.parametrize(
    "source", [bot_source(game="Multi-Stacks"), bot_source(game="multistacks", top="import elsewhere.engine")]
)
def test_a_worker_that_lacks_a_game_leaves_its_work_alone_and_blames_no_bot(world, monkeypatch, source):
    world.tournament("house:greedy", game="multistacks")
    duel, upload = world.tournament(*DUEL), world.submit("ada", "bot", source)
    SiteGame.objects.filter(game="multistacks").update(
        description={"mode": "coop", "title": "Elsewhere", "engine": "elsewhere.engine:GAME"}
    )
    misspelt = world.submit("bob", "bot", bot_source(game="runn"))
    world.close()
    monkeypatch.setattr(registry, "_plugins", None)
    registry.load({"run": "engines.run:GAME"})
    world.worker = WorkerProcess()
    world.worker.beat()

    assert world.finish(duel).games_done == 2
    assert not Match.objects.filter(game="multistacks").exclude(status="waiting").exists()
    assert Version.objects.get(pk=upload.pk).status == "pending"
    assert Version.objects.get(pk=misspelt.pk).status == "rejected"
    assert "game multistacks" in Job.objects.get(version=upload).error


def test_an_upload_for_a_game_that_only_the_worker_has_is_rejected(world):
    SiteGame.objects.filter(game="multistacks").update(is_installed=False)

    assert "does not offer" in world.upload("ada", "bot", bot_source(game="multistacks")).message


def test_a_match_records_its_rules_version_and_keeps_its_actions_when_the_rules_change(
    world, monkeypatch, client
):
    old = world.finish(world.tournament(*DUEL)).matches.first()
    human_games.start_human_game(world.user("ada"), find_game("run"), [old.cast[0], None])
    monkeypatch.setattr(find_game("run"), "rules_version", 2)
    install_games()
    assert not Job.objects.filter(kind="turn").exists()
    assert "No game" in client.get("/").text
    new = world.finish(world.tournament(*DUEL)).matches.first()

    for match, version in ((old, 1), (new, 2)):
        assert match.rules_version == match.recording.replay.rules_version == version
        assert client.get(f"/api/v1/matches/{match.pk}").json()["rules_version"] == version
        assert ("<game-replay" in client.get(match.get_absolute_url()).text) == (version == 2)
    page = client.get(old.get_absolute_url()).text
    assert "played under version 1" in page
    assert f"<code>{old.recording.replay.actions[-1]}</code>" in page


def test_a_game_whose_positions_cannot_be_drawn_leaves_its_pages_open(world, monkeypatch, client):
    match = world.finish(world.tournament(*DUEL)).matches.first()
    monkeypatch.setattr(
        find_game("run"), "picture", lambda state: {"cells": {state.player}} if state.is_over else {}
    )

    assert client.get("/").status_code == 200
    assert "not draw" in client.get(match.get_absolute_url()).text


def test_a_changed_anchor_is_taken_only_with_new_rules(world, monkeypatch, caplog):
    run = find_game("run")
    monkeypatch.setattr(install, "house_bundle", lambda *_: Bundle({"bot.py": bot_source().encode()}))

    install_games()
    assert (anchor_version(run).number, "greedy has changed" in caplog.text) == (1, True)

    monkeypatch.setattr(run, "rules_version", 2)
    install_games()
    world.refit()
    assert anchor_version(run).number == 2
    assert Rating.objects.get(version=anchor_version(run)).estimate == Estimate.anchored(1500)
