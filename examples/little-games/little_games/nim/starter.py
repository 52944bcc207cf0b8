from little_games.nim.engine import Nim

from bots.api import Bot


class MyBot(Bot):
    """Takes all that it can. Can you find the numbers of stones to leave?"""

    game = "nim"

    def choose(self, state: Nim) -> str:
        return state.legal_actions()[-1]
