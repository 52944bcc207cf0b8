from little_games.nim.engine import Nim

from bots.api import Bot


class MyBot(Bot):
    """Takes as many stones as it can. How many stones should you leave instead?"""

    game = "nim"

    def choose(self, state: Nim) -> str:
        return state.legal_actions()[-1]
