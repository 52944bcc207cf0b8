"""Uploads as people write them, from intake through the sandbox."""

import io
import pickle
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

from bots.house import house_bundle
from bots.intake import read_path, read_upload
from bots.limits import Limits
from engines.run import GAME
from tests.bots.uploads import zipped
from tests.sources import bot_source
from tournaments.play.check import check, identify
from tournaments.play.deals import deal
from tournaments.play.referee import play

CLEAN = bot_source()
PICK = "def pick(bot, state):\n    return bot.rng.choice(state.legal_actions())\n"
USE = "return pick(self, state)"
BASE = """
from bots.api import Bot
class Base(Bot):
    def choose(self, state):
        return self.pick(state)
"""
CHILD = """
class Mine(Base):
    game = "run"
    def pick(self, state):
        return self.rng.choice(state.legal_actions())
"""
WORSE = "class Worse(Bot):\n    game = 'run'\n    def choose(self, state):\n        return None\n"


def weights():
    buffer = io.BytesIO()
    np.savez_compressed(buffer, w=np.arange(4.0))
    return buffer.getvalue()


@pytest.fixture
def unpack(bundles):
    def unpack(files):
        files = {"mine.py": files} if isinstance(files, str) else files
        name, content = next(iter(files.items()))
        return bundles.add(
            read_upload(name, content.encode()) if len(files) == 1 else read_upload("a.zip", zipped(files))
        )

    return unpack


SAME_BOT = {
    "tabs": CLEAN.replace("    ", "\t"),
    "tabs among spaces": CLEAN.replace("    game", "\tgame"),
    **{
        name: {name: bot_source(top="import random, bots.api; random.Random")}
        for name in ("random.py", "bots.py")
    },
    **{
        name: {name: CLEAN}
        for name in ("My Bot (1).PY", "ボット.py", "v1.2.py", "__init__.py", "__main__.py", "numpy.py")
    },
    "plain import": {"mine.py": bot_source(USE, top="from util import pick"), "util.py": PICK},
    "relative import": {"mine.py": bot_source(USE, top="from .util import pick"), "util.py": PICK},
    "both imports reach one module": {
        "mine.py": bot_source(top="import util\nfrom . import util as same\nassert util is same"),
        "util.py": PICK,
    },
    "circular import": {"mine.py": bot_source(top="import a"), "a.py": "import b", "b.py": "import a"},
    "helper named like a library": {
        "mine.py": bot_source(USE, top="from queue import pick"),
        "queue.py": PICK,
    },
    "library named like the bot": {
        "random.py": bot_source(top="import util"),
        "util.py": "from random import Random",
    },
    "subpackage": {"mine.py": bot_source(USE, top="import ai.util\npick = ai.util.pick"), "ai/util.py": PICK},
    "package with its own name": {
        "herd/__init__.py": "",
        "herd/mine.py": bot_source(USE, top="from herd.util import pick"),
        "herd/util.py": PICK,
    },
    **{
        f"package that exports {stem}.py": {
            "README.md": "",
            "herd/__init__.py": f"from .{stem} import Mine",
            f"herd/{stem}.py": bot_source(USE, top="from .util import pick\nimport herd.util"),
            "herd/util.py": PICK,
        }
        for stem in ("mine", "herd")
    },
    "in a package, its own folder comes first": {
        "util.py": "",
        "herd/__init__.py": "",
        "herd/mine.py": bot_source(USE, top="from util import pick\nfrom queue import Queue\nQueue.push"),
        "herd/util.py": PICK,
        "herd/queue.py": "class Queue: push = 1",
    },
    "data folder named like a sibling": {
        "mine.py": bot_source(USE, top="from lib.a import pick"),
        "lib/a.py": "from book import pick",
        "lib/book.py": PICK,
        "book/openings.txt": "",
    },
    "two versions side by side": {
        "v1/base.py": "import util\nutil.old\n" + BASE,
        "v1/util.py": "old = 1",
        "v2/mine.py": "from util import pick\nfrom v1.base import Base\n" + CHILD,
        "v2/util.py": PICK,
    },
    "bot in __init__": {"p/__init__.py": bot_source(USE, top="from .util import pick"), "p/util.py": PICK},
    "bot in a subfolder": {
        "README.md": "",
        "src/mine.py": bot_source(USE, top="from util import pick; open('book.txt')"),
        "src/util.py": PICK,
        "src/book.txt": "",
    },
    "data files": {
        "mine.py": bot_source(
            top="import pathlib; assert open('b.txt').read() == "
            "(pathlib.Path(__file__).parent / 'b.txt').read_text() == 'é'"
        ),
        "b.txt": "é",
    },
    "weights": {
        "mine.py": bot_source(top="import numpy; assert numpy.load('w.npz')['w'].sum() == 6"),
        "w.npz": weights(),
    },
    "pickled class of its own": {
        "mine.py": bot_source(top="import pickle, net; assert pickle.load(open('n.pkl', 'rb')) is net.Net"),
        "net.py": "class Net: pass",
        "n.pkl": b"cnet\nNet\n" + pickle.STOP,
    },
    "scripts beside it": {"mine.py": CLEAN, "train.py": "import torch\ninput()", "old.py": "print 'hello'"},
    "bots in scripts beside it": {
        "mine.py": CLEAN,
        "train.py": "import torch\nfrom mine import Mine\nclass Explorer(Mine): pass",
        "tests/test_mine.py": "import pytest\nfrom bots.api import Bot\n" + WORSE,
    },
    "package under src": {
        "README.md": "",
        "src/herd/mine.py": bot_source(USE, top="from herd.util import pick"),
        "src/herd/util.py": PICK,
    },
    "output reconfigured": bot_source(top="import sys; sys.stdout.reconfigure(encoding='utf-8')"),
    "output wrapped": bot_source(top="import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer)"),
    "base class beside it": BASE + CHILD,
    "base class in another file": {"mine.py": "from base import Base\n" + CHILD, "base.py": BASE},
    "Bot under another name": {
        "a.py": CLEAN.replace("import Bot", "import Bot as B").replace("(Bot)", "(B)"),
        "b.py": "",
    },
    "picked with BOT": CLEAN + WORSE + "BOT = Mine\n",
    "picked among files": {"mine.py": CLEAN + "BOT = Mine\n", "old.py": "from bots.api import Bot\n" + WORSE},
    "dataclass": "from __future__ import annotations\nfrom dataclasses import dataclass\n"
    + CLEAN.replace("class Mine(Bot):", "@dataclass(frozen=True)\nclass Mine(Bot):\n    depth: int = 3"),
    "own __init__": CLEAN
    + "    def __init__(self):\n        self.facts = self.seat, self.time_left + 0, self.history[4]\n",
    "__main__ block": CLEAN + "if __name__ == '__main__':\n    input()\n",
    "prints": bot_source(
        "print('A', state, '牛')\n" + USE, top="import sys; print(1, file=sys.stderr)\n" + PICK
    ),
    "game spelt freely": CLEAN.replace('"run"', '" Run"'),
    "text in another case": bot_source(
        "return f'  {pick(self, state)}\\n'.upper().replace(' ', '  ')", top=PICK
    ),
    "action through NumPy": bot_source(
        "return numpy.array([pick(self, state)])[0]", top="import numpy\n" + PICK
    ),
}


@pytest.mark.parametrize("case", SAME_BOT)
def test_it_plays_as_the_clean_file_does(unpack, bundles, sandbox, case):
    rival = bundles.add(house_bundle("run", "random"))

    clean, record = (
        play(deal(GAME, "same"), [unpack(files), rival], sandbox, Limits())
        for files in (CLEAN, SAME_BOT[case])
    )

    assert record.fault is None
    assert record.replay.actions == clean.replay.actions


REFUSED = {
    "syntax": (CLEAN.replace("state):", "state)"), "mine.py:6: SyntaxError", "def choose(self, state)"),
    "syntax in a helper": (
        {"mine.py": bot_source(top="import util"), "util.py": "\n(]"},
        "util.py:2: SyntaxError",
    ),
    "tabs with two meanings": ("if 1:\n    if 0:\n        a = 1\n\tb = 2\n" + CLEAN, "mine.py:4: TabError"),
    "no class": ("x = 1", "No class", "class MyBot(Bot)"),
    "does not extend Bot": (CLEAN.replace("(Bot)", ""), "mine.py:3", "extend Bot"),
    "several": (CLEAN + WORSE, "Mine (mine.py:3), Worse (mine.py:8)", "BOT = "),
    "several files": ({"a.py": CLEAN, "b.py": CLEAN}, "Mine (a.py:3), Mine (b.py:3)"),
    "misspelt choose": (CLEAN.replace("choose", "chose"), "mine.py:3", "Rename chose to choose"),
    "misspelt choose over a base": (
        CLEAN + "class Better(Mine):\n    def chose(self, state): pass\n",
        "Rename chose",
    ),
    "choose without self": (CLEAN.replace("self, state", "state"), "def choose(self, state)"),
    "__init__ with arguments": (CLEAN + "    def __init__(self, depth): pass\n", "default values"),
    "no game": (CLEAN.replace('game = "run"', ""), 'game = "run" or game = "multistacks"'),
    "unknown game": (bot_source(game="chess"), "'chess'", 'game = "run"'),
    "missing package": (
        bot_source(top="import torch"),
        "mine.py:2",
        "'torch'",
        "standard library, numpy, engines",
    ),
    "package of the site's": (bot_source(top="import django"), "'django'", "standard library"),
    "house bot": (bot_source(top="import bots.house"), "'bots.house'", "bots.api"),
    "missing data": (bot_source(top="open('w.npy')"), "mine.py:2", "'w.npy'", "one zip"),
    "data by a Windows path": (
        {"mine.py": bot_source(top=r"open('Data\\W.txt')"), "data/w.txt": ""},
        "'data/w.txt'",
    ),
    "a second bot that cannot load": (
        {"a.py": CLEAN, "b.py": bot_source(top="import torch")},
        "b.py:2",
        "BOT = ",
    ),
    "None": (bot_source("pass"), "mine.py:7: choose returned None"),
    "illegal from a wrapper": (
        "import functools\nbook = lambda f: functools.wraps(f)(lambda *a: f(*a) and 'x')\n"
        + CLEAN.replace("    def choose", "    @book\n    def choose"),
        "mine.py:2: choose returned 'x'",
    ),
    "a slip in a library's name": (bot_source(top="import os.pth"), "spelling", "os.pth"),
    "only as brown": (bot_source("return state.legal_actions()[99 * self.seat]"), "mine.py:7: IndexError"),
    "only at a table of four": (
        bot_source("return state.legal_actions()[99 * (self.seat == 3)]", "multistacks"),
        "mine.py:7: IndexError",
    ),
    "draw on a view": (
        bot_source(
            "[state.apply(a) for a in state.legal_actions()]\nreturn state.legal_actions()[0]", "multistacks"
        ),
        "mine.py:7",
        "sample",
    ),
    "newer library": (
        bot_source(top="from itertools import yet_to_come"),
        "mine.py:2",
        "Python 3.",
    ),
    "module in another case": ({"mine.py": bot_source(top="import Util"), "util.py": ""}, "'util.py'"),
    "hidden data": ({"mine.py": bot_source(top="open('.w')"), ".w": "", "a": ""}, "a dot"),
    "own file opened to write": ({"mine.py": bot_source(top="open('w', 'r+')"), "w": ""}, "mode 'r' or 'rb'"),
    "missing database": (bot_source(top="import sqlite3; sqlite3.connect('a.db')"), "mine.py:2", "one zip"),
    "crash in a library": (bot_source("import json; json.loads('{')"), "mine.py:7: JSONDecodeError"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_rejection_teaches_with_the_authors_own_lines(unpack, bundles, sandbox, case):
    files, *expected = REFUSED[case]
    folder = unpack(files)

    verdict = check(folder, bundles.add, sandbox, Limits())

    assert verdict.fault
    assert [text for text in expected if text not in verdict.message] == []
    assert [
        text for text in (str(folder), "_upload", "runner.py", "decoder.py") if text in verdict.message
    ] == []


@pytest.mark.parametrize(
    ("name", "passes", "said"),
    [
        ("package_with_types", True, "Mine in bot.py"),
        ("pickled_own_class", True, "Mine in cowbot.py"),
        ("sqlite_book", True, "Mine in bot.py"),
        ("devnull.py", True, "Mine in devnull.py"),
        ("inner_bot.py", True, "Outer in inner_bot.py"),
        ("own_engines_folder", False, "engines is taken"),
        (
            "newer_python.py",
            *((True, "in newer_python.py") if sys.version_info >= (3, 12) else (False, "Python 3.11")),
        ),
    ],
)
def test_uploads_that_people_really_sent(bundles, sandbox, name, passes, said):
    folder = bundles.add(read_path(Path(__file__).with_name("inputs") / name))

    verdict = check(folder, bundles.add, sandbox, Limits(native_code=False))

    assert (verdict.fault is None, said in verdict.message) == (passes, True)


def test_a_sound_bot_passes_and_names_its_game(unpack, bundles, sandbox):
    verdict = check(unpack(bot_source(game="Multi-Stacks")), bundles.add, sandbox, Limits())

    assert (verdict.fault, verdict.identity.game, verdict.matches) == (None, "multistacks", 2)
    assert verdict.detail.endswith("Mine in mine.py.")


def test_source_too_large_to_parse_in_passing_is_fingerprinted_as_bytes(unpack, sandbox):
    uploads = ({"mine.py": CLEAN, "unused.py": f"W = {[0.5] * 50_000}{end}"} for end in ("", " "))

    one, other = (identify(unpack(files), sandbox, Limits()) for files in uploads)

    assert one.identity.fingerprint != other.identity.fingerprint


def test_the_fingerprint_ignores_comments_and_layout_but_not_code(unpack, sandbox):
    relaid = dedent('''\
        """All my own work."""
        from bots.api import (Bot)
        class Mine(Bot):  # really
          game = 'run'
          def choose(self, state):
            "Clever."
            return self.rng.choice(
              state.legal_actions())
        ''')
    uploads = (CLEAN, {"other.py": relaid}, bot_source("return state.legal_actions()[0]"))

    clean, copy, other = (
        identify(unpack(files), sandbox, Limits()).identity.fingerprint for files in uploads
    )

    assert clean == copy != other
