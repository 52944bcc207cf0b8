"""The bots that the records are made with. All are cheap, and play the same game for the same seed."""

import subprocess
import sys
import time

from tests.bots.uploads import zipped
from tests.sources import bot_source

# Strong enough against house:random that a comparison ends as soon as one can.
_SCORE = """
def worth(action):
    if action.kind == "move" and state.piece_at(action.target):
        return 50
    if action.kind == "move" and action.piece == "cow":
        return 8 - action.target.row if self.seat else action.target.row
    return {"score": 100, "remove": -100}.get(action.kind, 0)

return max(state.legal_actions(), key=lambda action: worth(action) + self.rng.random())
"""
_PLAY = """
plays = [action for action in state.legal_actions() if action.kind == "play"]
return self.rng.choice(plays or state.legal_actions())
"""
_CHAT = """
if not hasattr(self, "has_spoken"):
    self.has_spoken = True
    print("牛", self.game, self.seat, len(self.history), self.time_left > 0, self.rng.randrange(1000))
"""

RANDOM = bot_source()
SCORER = bot_source(_CHAT + _SCORE)
CHARTING = bot_source("self.chart('actions', len(self.history))" + _SCORE)
TEAM_PLAYER = bot_source(_CHAT + _PLAY, game="multistacks")
BROKEN = bot_source("print('about to fail')\nreturn 1 / 0")
# It passes the check, which has the standard clock.
FAULTY = bot_source(_CHAT + 'assert self.time_left < 30 or self.seat == 0, "a fault on purpose"' + _SCORE)
# No card fits, and no stack may be opened.
LOST_ENDING = "5S/7H AS,JC - same,alternate 0 draw 0 hard"
ZIPPED = zipped(
    {
        "mine.py": bot_source(
            _PLAY, "multistacks", top="from helper import DATA\nassert DATA == b'\\0\\xff'"
        ),
        "helper.py": "DATA = open('data/w.bin', 'rb').read()",
        "data/w.bin": b"\0\xff",
    }
)

_BOOK = """
from engines.multistacks import CARDS, MultiStacks
from engines.run import CELLS, Run

def book():
    run = Run.start().apply("place cow c1").apply("place cowboy k7")
    cards = MultiStacks.parse("7H,9D/6S,8C 8S,JD,5H TH,4C alternate,same 0 draw 0 standard")
    ending = MultiStacks.parse("2S,4S/3H AS,9C - same,alternate 0 draw 0 hard")
    actions = {state: state.legal_actions() for state in (Run.start(), run, cards, cards.view(), ending)}
    return {"actions": actions, "others": [list(CELLS), list(CARDS), run.hand(1)]}
"""
_READ_BOOK = """
import pickle
from book import book
with open("book.pickle", "rb") as file:
    BOOK = pickle.load(file)
assert BOOK == book()
for position, actions in BOOK["actions"].items():
    for old, new in zip(actions, position.legal_actions()):
        assert old.kind == new.kind and (old == "draw" or position.apply(old) == position.apply(str(new)))
"""


def pickler(folder):
    """Its data file holds states, actions, cells and cards, as the release pickles them."""
    code = f"{_BOOK}\nimport pickle, sys\nsys.stdout.buffer.write(pickle.dumps(book()))"
    pickled = subprocess.check_output([sys.executable, "-c", code], cwd=folder)
    return zipped({"mine.py": bot_source(_SCORE, top=_READ_BOOK), "book.py": _BOOK, "book.pickle": pickled})


def dawdler(seconds):
    """Slow for that long from now, so that a worker can be caught in mid-game. Its play is the same."""
    return bot_source(
        _SCORE, top=f"import time\ntime.sleep(0.7 if time.time() < {time.time() + seconds:.0f} else 0)"
    )
