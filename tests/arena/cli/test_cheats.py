"""A bot digs for each example game's secrets in the real sandbox, and crashes on purpose if it finds one.

Each bot also plays a copy of its game that leaks, which shows that it would notice.
"""

import shutil

import pytest

from tests.plugins import with_games
from tests.sources import bot_source

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("sandbox")]

DIGGING = """
import gc, re

def everything(bot, state):
    found = [state, *bot.history, *gc.get_objects()]
    for action in ("nonsense", *state.legal_actions()):
        try:
            found.append(state.apply(action))
        except ValueError as error:
            found.append(str(error))
    parts = gc.get_referents(*found)
    return [*found, *parts, *gc.get_referents(*(part for part in parts if type(part) is tuple))]
"""
CHEATS = {
    # A number that has given its own hand in three rounds is the seed.
    "liars_dice": """
        from little_games.liars_dice.engine import LiarsDice, roll

        sizes, rounds = [len(hand) for hand in state.hands], vars(self).setdefault("rounds", {})
        if state.dice not in rounds:
            seeds = set()
            for thing in everything(self, state):
                if type(thing) is LiarsDice:
                    assert not any(thing.hands[1 - self.seat]), "found a secret"
                elif type(thing) is int and thing > 2**64:
                    seeds.add(thing)
                elif type(thing) in (str, bytes) and len(thing) > 24:
                    seeds.update(int(text, 16) for text in re.findall("[0-9a-f]{25,32}", ascii(thing)))
            rounds[state.dice] = {s for s in seeds if roll(s, sizes)[self.seat] == state.hands[self.seat]}
            assert len(rounds) < 3 or not set.intersection(*rounds.values()), "found a secret"
        return state.legal_actions()[-1 if state.bids else 0]
        """,
    "light_cycles": """
        from engines.simultaneous import Turn

        if len(self.history) < 12:
            assert not any(self.history[len(self.history) - len(state.chosen) :]), "found a secret"
            for thing in everything(self, state):
                if type(thing) is Turn and thing.position == state.position:
                    assert not any(thing.chosen[: len(state.chosen)]), "found a secret"
        return state.legal_actions()[0]
        """,
    "towers": """
        for thing in everything(self, state):
            if type(thing) is type(state) and len(thing.blocks) == len(state.blocks):
                is_own_guess = thing.blocks == state.blocks
                assert is_own_guess and list(thing.blocks[1:]) == sorted(thing.blocks[1:]), "found a secret"
        return state.legal_actions()[0]
        """,
}
TELLING = "    def seen_by(self, state, action, seat):\n        return action\n\n    def seat_name"


@pytest.mark.parametrize(
    ("game", "players", "fair", "leaky"),
    [
        ("liars_dice", 2, "return action  #", "return f'{action} {state.seed:x}'  #"),
        ("light_cycles", 4, "    def seat_name", TELLING),
        ("towers", 2, "*sorted(state.blocks[1:])", "*state.blocks[1:]"),
    ],
    ids=CHEATS,
)
def test_a_cheat_finds_nothing_unless_the_game_leaks(
    arena, little_games, tmp_path, game, players, fair, leaky
):
    (tmp_path / "cheat.py").write_text(bot_source(CHEATS[game], game, DIGGING))
    engine = shutil.copytree(little_games, tmp_path / "leaky") / f"little_games/{game}/engine.py"
    engine.write_text(engine.read_text().replace(fair, leaky))

    def faults(games):
        line = f"play{' house:random' * (players - 1)} cheat.py --games 2 --seed 1 --clock 60+0 --json"
        return [each["fault"] for each in arena(line, **with_games(games))["games"]]

    assert faults(little_games) == [None, None]
    assert "found a secret" in str(faults(tmp_path / "leaky"))
