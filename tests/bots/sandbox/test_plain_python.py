"""A bot prints the same in a seat as when plain Python imports it from its folder."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from bots.api import Bot
from bots.limits import Clock
from engines.run import Run
from tests.bots.uploads import as_bytes
from tests.sources import bot_source

CHECKOUT = Path(__file__).parents[3]
NAMED = "print(__name__)\n"

# The top of mine.py, and the other files.
IMPORTS = {
    "its own name": ("print(__name__, __package__)", {}),
    "a helper runs once": (
        "import a, b; print(a.c is b.c)",
        {"a.py": "import c", "b.py": "import c", "c.py": NAMED},
    ),
    "a helper imports the bot": ("import a; print(a.mine.__name__)", {"a.py": "import mine"}),
    "by name at run time": (
        "import importlib, a; print(importlib.import_module('a') is a, __import__('p.b').b.__name__)",
        {"a.py": NAMED, "p/b.py": NAMED},
    ),
    "a package's file hides no library": (
        "import p.a",
        {
            "p/__init__.py": "",
            "p/a.py": "import json, p.json; print(json.dumps(p.json.X))",
            "p/json.py": "X = 1",
        },
    ),
    "the top comes before a sibling": (
        "import p.a",
        {"p/a.py": "import util; print(util.X)", "p/util.py": "X = 'inner'", "util.py": "X = 'top'"},
    ),
    "a helper hides a library": (
        "import statistics; print(statistics.X)",
        {"statistics.py": NAMED + "X = 1"},
    ),
    "a helper hides a library from import_module": (
        "import importlib; print(importlib.import_module('statistics').X)",
        {"statistics.py": "X = 1"},
    ),
    "a helper that fails does so each time": (
        "for _ in range(2):\n    try: import netrc\n    except KeyError: print('failed')",
        {"netrc.py": "raise KeyError"},
    ),
    "a helper is run again on purpose": (
        "import a, importlib.util as u, sys; a.__loader__.exec_module(u.module_from_spec(a.__spec__))\n"
        "del sys.modules['a']; import a",
        {"a.py": NAMED},
    ),
    "a data folder hides none": ("import csv; print(csv.QUOTE_ALL)", {"csv/a.csv": "", "b.py": ""}),
    "a folder put on the path": (
        "import os, sys; sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib')); import a",
        {"lib/a.py": NAMED},
    ),
    "a package's resources": (
        "import importlib.resources as r, pkgutil, p\n"
        "print((r.files(p) / 'w.txt').read_text(), pkgutil.get_data('p', 'w.txt'))\n"
        "print([found.name for found in pkgutil.iter_modules(p.__path__)])",
        {"p/__init__.py": "", "p/a.py": "", "p/w.txt": "w"},
    ),
    "a pickle of a package's class": (
        "import pickle; print(pickle.loads(b'cp.net\\nNet\\n.'))",
        {"p/__init__.py": "", "p/net.py": "class Net: pass"},
    ),
    "its own source": ("import inspect, a; print(inspect.getsource(a.f))", {"a.py": "def f(): pass\n"}),
}

BOOK = "import sqlite3; c = sqlite3.connect('b.db'); {}; c.execute('create table t as select 7'); c.commit()"
READ_BOOK = "import sqlite3; print(sqlite3.connect({}).execute('select * from t').fetchall())"

# What writes the data, and what reads it.
DATA = {
    "sqlite": (BOOK.format("pass"), READ_BOOK.format("'b.db'")),
    "sqlite by address": (BOOK.format("pass"), READ_BOOK.format("'file:b.db?mode=ro', uri=True")),
    "sqlite with a write-ahead log": (
        BOOK.format("c.execute('pragma journal_mode=wal')") + "; c.close()",
        READ_BOOK.format("'b.db'"),
    ),
    "sqlite whose log was never folded in": (
        BOOK.format("c.execute('pragma journal_mode=wal')") + "; import os; os._exit(0)",
        READ_BOOK.format("'b.db'"),
    ),
    "sqlite, with tables of its own in memory": (
        BOOK.format("pass"),
        "import sqlite3; c = sqlite3.connect('b.db'); c.execute('create temp table u as select * from t')\n"
        "m = sqlite3.connect(':memory:'); c.backup(m); m.execute('insert into t values (8)')\n"
        "print(c.execute('select * from u').fetchall(), m.execute('select * from t').fetchall())",
    ),
    "shelve": (
        "import shelve; s = shelve.open('s'); s['a'] = [7]; s.close()",
        "import shelve\nwith shelve.open('s') as s: print(s['a'])",
    ),
    "archives": (
        "import shutil; open('a', 'w').write('7')\n"
        "[shutil.make_archive('z', kind, '.', 'a') for kind in ('zip', 'xztar')]",
        "import tarfile, zipfile\n"
        "print(zipfile.ZipFile('z.zip').read('a'), tarfile.open('z.tar.xz').extractfile('a').read())",
    ),
    "mapped arrays": (
        "import numpy; numpy.save('w', [7])",
        "import numpy; print(numpy.load('w.npy', mmap_mode='r'), numpy.fromfile('w.npy', 'u1')[:3])",
    ),
    "text formats": (
        "open('a.xml', 'w').write('<a>7</a>'); open('a.toml', 'w', encoding='gbk').write('a = \"牛\"')",
        "import tomllib, xml.etree.ElementTree as e\n"
        "print(e.parse('a.xml').getroot().text, tomllib.loads(open('a.toml', encoding='gbk').read()))",
    ),
}


def python(folder, code):
    environment = os.environ | {"PYTHONPATH": str(CHECKOUT), "PYTHONUTF8": "1"}
    return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=folder, env=environment, text=True)


def assert_same(play, folder, files):
    for name, content in as_bytes(files).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)

    record = play(files, native_code=False)

    assert record.fault is None
    assert record.printed(0) == python(folder, "import mine") != ""


@pytest.mark.parametrize("case", IMPORTS)
def test_it_finds_the_modules_that_python_finds(play, tmp_path, case):
    top, others = IMPORTS[case]

    assert_same(play, tmp_path, {"mine.py": bot_source(top=top), **others})


@pytest.mark.parametrize("case", DATA)
def test_it_reads_its_own_data_in_any_standard_format(play, tmp_path, case):
    write, read = DATA[case]
    python(tmp_path, write)
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    assert_same(play, tmp_path, {"mine.py": bot_source(top=read), **files})


def test_a_pickle_that_the_bots_file_wrote_as_a_script_loads(play):
    top = "import pickle\nclass Net: pass\nassert pickle.loads(b'c__main__\\nNet\\n.') is Net"

    assert play(bot_source(top=top)).fault is None


class ByHand(Bot):
    game = "run"

    def __init__(self, skip=0):
        self.first = self.rng.random() + skip

    def choose(self, state):
        return self.rng.choice(state.legal_actions())


def test_a_bot_made_by_hand_has_a_seat_of_its_own():
    one, other = ByHand(), ByHand(skip=0)
    one.history.append("noted")

    assert (other.seat, other.history, other.time_left) == (0, [], Clock().base)
    assert (one.first, one.choose(Run.start())) == (other.first, other.choose(Run.start()))


def test_a_bot_made_by_hand_is_pickled_without_its_seat_and_clock():
    trained = ByHand()
    trained.history.append(trained.time_left)

    assert vars(pickle.loads(pickle.dumps(trained))) == {"first": trained.first}


def test_a_bot_made_in_a_seat_shares_it(play):
    choose = """
    inner = Mine()
    assert (inner.seat, inner.time_left <= self.time_left + 1) == (1, True)
    assert inner.rng is self.rng and inner.history is self.history
    return state.legal_actions()[0]
    """

    assert play(bot_source(), bot_source(choose)).fault is None
