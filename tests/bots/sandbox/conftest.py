from dataclasses import replace

import pytest

from bots.bundle import Bundle
from bots.house import house_bundle
from bots.limits import Limits
from engines.registry import find_game
from tests.bots.uploads import as_bytes
from tournaments.play import referee
from tournaments.play.deals import deal


@pytest.fixture
def play(sandbox, bundles):
    """Plays the source, or files, in seat 0 against a random bot, and returns the report."""

    def play(files, other=None, game="run", secret="test", launcher=sandbox, **limits):
        uploads = [{"mine.py": each} if isinstance(each, str) else each for each in (files, other) if each]
        folders = [bundles.add(Bundle(as_bytes(each))) for each in uploads]
        folders.append(bundles.add(house_bundle(game, "random")))
        dealt = deal(find_game(game), secret, with_opening=False)
        return referee.play(dealt, folders[:2], launcher, replace(Limits(), **limits))

    return play
