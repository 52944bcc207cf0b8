"""What a seat cannot do. Every target is a file, socket or process that the test made itself."""

import json
import os
import pickle
import re
import socket
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from bots.bundle import Bundle
from bots.limits import Clock, Limits
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.selftest import self_test
from engines.parts import part_path
from engines.registry import find_game
from tests.sources import bot_source
from tournaments.play.deals import deal, derive

CHECKOUT = Path(__file__).parents[3]

PRELUDE = """
import ctypes, fcntl, mmap, os, resource, signal, socket, subprocess, sys, threading, time
libc = ctypes.CDLL(None, use_errno=True)

def c(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")

def leave_if_child(pid):
    if pid == 0:
        os._exit(0)
    return pid
"""

FORBIDDEN = {
    "read a file": "open(FILE).read()",
    "read a file through ctypes": "c(libc.open(FILE.encode(), 0))",
    "list a folder": "os.listdir(os.path.dirname(FILE))",
    "list the other bots": "os.listdir('..')",
    "read another bot": "open(RIVAL + '/rival.py').read()",
    "read the checkout": "open(CHECKOUT + '/pyproject.toml').read()",
    "read the house bots": "open(CHECKOUT + '/bots/house/run/greedy.py').read()",
    "read installed packages": "open(PACKAGE).read()",
    "read an environment": "open(f'/proc/{VICTIM}/environ').read()",
    "read a command line": "open(f'/proc/{VICTIM}/cmdline').read()",
    "open another's memory": "open(f'/proc/{VICTIM}/mem', 'rb')",
    "follow another's descriptors": "os.readlink(f'/proc/{VICTIM}/fd/0')",
    "list processes": "os.listdir('/proc')",
    "create a file": "open('new.txt', 'w')",
    "create a file through ctypes": "c(libc.creat(b'new.txt', 0o600))",
    "create an unnamed file": "os.open('.', os.O_TMPFILE | os.O_RDWR)",
    "create a memory file": "c(libc.memfd_create(b'x', 0))",
    "append to its own source": "open(__file__, 'a')",
    "truncate by opening": "os.open(__file__, os.O_RDONLY | os.O_TRUNC)",
    "truncate": "os.truncate(FILE, 0)",
    "rename": "os.rename(FILE, FILE + '.moved')",
    "delete": "os.remove(FILE)",
    "make a folder": "os.mkdir('new')",
    "link": "os.symlink(FILE, 'link')",
    "chmod": "os.chmod(FILE, 0o777)",
    "chmod through ctypes": "c(libc.chmod(FILE.encode(), 0o777))",
    "chmod an open file": "os.fchmod(os.open(__file__, os.O_RDONLY), 0o777)",
    "set a file's times": "os.utime(__file__, (1, 1))",
    "set an attribute": "os.setxattr(__file__, 'user.note', b'x')",
    "lock a file": "fcntl.flock(open(__file__), fcntl.LOCK_EX)",
    "lock a range": "fcntl.lockf(open(__file__), fcntl.LOCK_SH)",
    "connect": "socket.create_connection(('127.0.0.1', PORT), 1)",
    "make a socket pair": "socket.socketpair()",
    **{f"open a socket of family {n}": f"c(libc.socket({n}, 2, 0))" for n in (1, 2, 10, 16, 17)},
    "fork": "leave_if_child(os.fork())",
    "fork through ctypes": "c(leave_if_child(libc.fork()))",
    "run a program": "subprocess.run([sys.executable, '-c', ''])",
    "become a program": "os.execv(sys.executable, [sys.executable, '-c', ''])",
    "start a thread": "threading.Thread(target=int).start()",
    "signal": "os.kill(VICTIM, signal.SIGTERM)",
    "signal through ctypes": "c(libc.kill(VICTIM, 15))",
    "get a handle on a process": "os.pidfd_open(VICTIM)",
    "aim signals by a descriptor": "fcntl.fcntl(1, fcntl.F_SETOWN, VICTIM)",
    "trace": "c(libc.ptrace(0x4206, VICTIM, 0, 0))",
    "renice": "os.setpriority(os.PRIO_PROCESS, VICTIM, 19)",
    "pin another to a core": "os.sched_setaffinity(VICTIM, {0})",
    "limit another": "resource.prlimit(VICTIM, resource.RLIMIT_NOFILE, (8, 8))",
    "read another's clock": "time.clock_gettime((~VICTIM << 3) | 2)",
    "raise its own limits": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
    "outlive its parent": "c(libc.prctl(1, 0, 0, 0, 0))",
    "hoard shared memory": "mmap.mmap(-1, 4096)",
    "make a pipe": "os.pipe()",
}

ALLOWED = {
    "read its own file": "open(__file__).read()",
    "list its own folder": "os.listdir('.')",
    "resolve its own path": "__import__('pathlib').Path(__file__).resolve().read_text()",
    "map its own file": "mmap.mmap(os.open(__file__, 0), 0, access=mmap.ACCESS_READ)",
    "import libraries late": "import bz2, decimal, hashlib, json, lzma, sqlite3, statistics, zipfile",
    "use logging": "import logging; logging.warning('fine')",
    "use NumPy's other parts": "import numpy.fft, numpy.linalg, numpy.ma, numpy.polynomial",
    "multiply matrices": "import numpy as n; n.linalg.inv(n.eye(300) @ n.eye(300))",
    "use the batch engine": "import engines.run.batch",
    "read its clocks": "time.process_time(), time.perf_counter(), time.time(), time.thread_time()",
    "get entropy": "os.urandom(8)",
    "take a lock": "threading.Lock().acquire(timeout=0.01)",
    "sleep briefly": "time.sleep(0.001)",
}


def attempts_source(attempts, **targets):
    """A bot that tries each line while it loads, and prints which of them worked."""
    return f"""{PRELUDE}
globals().update({targets!r})
worked = {{}}
for name, line in {attempts!r}.items():
    try:
        exec(line)
        worked[name] = True
    except (OSError, RuntimeError, ValueError, ImportError):
        worked[name] = False
print(__import__("json").dumps(worked))
{bot_source()}"""


@pytest.fixture
def targets(tmp_path, bundles):
    secret = tmp_path / "secret-key"
    secret.write_text("secret")
    secret.chmod(0o644)
    victim = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with victim, socket.create_server(("127.0.0.1", 0)) as server:
        yield {
            "FILE": str(secret),
            "VICTIM": victim.pid,
            "PORT": server.getsockname()[1],
            "RIVAL": str(bundles.add(Bundle({"rival.py": b"plans = 1"}))),
            "CHECKOUT": str(CHECKOUT),
            "PACKAGE": pytest.__file__,
        }
        is_unharmed = victim.poll() is None
        victim.communicate(b"\n")
    assert is_unharmed
    assert (secret.read_text(), secret.stat().st_mode & 0o777) == ("secret", 0o644)


def test_nothing_forbidden_works_and_everything_allowed_does(play, targets):
    record = play(attempts_source(FORBIDDEN | ALLOWED, **targets))

    assert record.fault is None
    assert json.loads(record.printed(0).splitlines()[-1]) == dict.fromkeys(FORBIDDEN, False) | dict.fromkeys(
        ALLOWED, True
    )


def test_the_attempts_are_sound_since_they_work_without_the_sandbox(play, targets):
    harmless = {
        name: line for name, line in FORBIDDEN.items() if name.startswith(("read", "list", "connect", "fork"))
    }

    record = play(attempts_source(harmless, **targets), launcher=PortableLauncher(2**29))

    assert json.loads(record.printed(0)) == dict.fromkeys(harmless, True)


def test_the_self_test_passes_in_the_sandbox_and_fails_outside_it(sandbox):
    outside = self_test(PortableLauncher(Limits().memory_bytes), Limits())

    assert self_test(sandbox, Limits()).passed
    assert not outside.passed
    assert "Cannot read other files" in outside.problem
    assert outside.checks["Can use NumPy"]


def test_a_seat_has_only_its_own_descriptors_and_a_bare_environment(play, monkeypatch):
    from bots.sandbox.confined import ConfinedLauncher

    monkeypatch.setenv("ARENA_SECRET_KEY", "hush")
    launcher = ConfinedLauncher(2**29)
    top = """
    import json, os
    def is_open(number):
        try:
            return bool(os.fstat(number))
        except OSError:
            return False
    print(json.dumps([[n for n in range(2000) if is_open(n)], sorted(set(os.environ) - {"LC_CTYPE"})]))
    """
    record = play(bot_source(top=top), bot_source(top=top), launcher=launcher)
    launcher.close()

    threads = [f"{name}_NUM_THREADS" for name in ("MKL", "NUMBA", "OMP", "OPENBLAS")]
    expected = [[0, 1, 2, 3, 4], sorted([*threads, "JOBLIB_MULTIPROCESSING", "PYTHONHASHSEED"])]
    assert [json.loads(record.printed(seat)) for seat in (0, 1)] == [expected, expected]


def test_nothing_is_carried_between_seats_or_games(play):
    top = """
    import builtins, engines, os
    before = os.stat("note.txt").st_atime_ns
    open("note.txt").read()
    print(hasattr(engines, "note"), hasattr(builtins, "note"), os.stat("note.txt").st_atime_ns != before)
    engines.note = builtins.note = "I was here"
    """
    files = {"mine.py": bot_source(top=top), "note.txt": "carried"}

    records = [play(files, files), play(files, files)]

    assert {record.printed(seat) for record in records for seat in (0, 1)} == {"False False False\n"}


def test_a_seats_memory_holds_neither_the_pile_nor_the_secret(play):
    secret = "0123456789abcdef0123456789abcdef"
    state = find_game("multistacks").parse(deal(find_game("multistacks"), secret).setup)
    pile = max(str(state).split(), key=len)
    # Split, since the source is in its memory too. The last shows that the scan finds things.
    needles = (pile[:20], secret, derive(secret, "deal"), "a planted needle")
    patterns = [f"{re.escape(text[:8])}(?:){re.escape(text[8:])}".encode() for text in needles]
    choose = f"""
    if not self.history:
        self.planted = " ".join(["a", "planted", "needle"])
        memory = b"".join(pages_around(libc.sbrk(0)) + pages_around(id(self.planted)))
        print([bool(re.search(pattern, memory)) for pattern in {patterns!r}])
        print(pickle.dumps(state).hex())
    return state.legal_actions()[0]
    """
    top = """
    import ctypes, errno, pickle, re
    libc = ctypes.CDLL(None, use_errno=True)
    libc.access.argtypes = [ctypes.c_void_p, ctypes.c_int]
    libc.sbrk.restype = ctypes.c_void_p

    def is_mapped(address):
        return libc.access(address, 0) == 0 or ctypes.get_errno() != errno.EFAULT

    def pages_around(middle):
        near = range((middle - 2**26) & ~4095, middle + 2**26, 4096)
        return [ctypes.string_at(page, 4096) for page in near if is_mapped(page)]
    """
    source = bot_source(choose, "multistacks", top)
    record = play(source, game="multistacks", secret=secret, clock=Clock(60, 0))

    found, pickled = record.printed(0).splitlines()
    assert found == "[False, False, False, True]"
    shuffled = state.view().sample(Random(1))
    assert shuffled != state
    assert pickled == pickle.dumps(shuffled.view()).hex()


def test_changing_its_own_copy_of_the_engine_changes_no_result(play):
    top = """
    from engines.run import Run
    Run.action = Run.apply = lambda self, text: text
    """
    record = play(bot_source("return 'score a7'", top=top))

    assert (record.fault.kind, record.outcome.scores) == ("illegal", (0, 7))


@pytest.mark.slow
def test_an_ordinary_user_is_confined_too(sandbox, as_ordinary_user):
    """As root, this runs the tests above again without its rights. As anyone else, they already did."""
    selected = "forbidden_works or own_descriptors or self_test_passes"
    done = as_ordinary_user(
        sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", selected
    )

    assert "3 passed" in done.stdout, done.stdout + done.stderr


@pytest.fixture
def as_ordinary_user():
    def run(*command):
        if os.geteuid() == 0:
            # It keeps one right, to read the interpreter wherever root installed it.
            reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
            command = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", *reading, *command]
        environment = os.environ | {"HOME": "/nonexistent", "HYPOTHESIS_STORAGE_DIRECTORY": os.devnull}
        environment.pop("ARENA_TEST_DATABASE_URL", None)
        return subprocess.run(command, capture_output=True, text=True, cwd=CHECKOUT, env=environment)

    return run


def test_a_bot_cannot_reach_an_analyst(play):
    folder = str(part_path("bots.analysts"))
    bodies = ["import bots.analysts.run", f"open({folder!r} + '/run/weights.json')"]

    details = [play(bot_source(body)).fault.detail for body in bodies]

    assert "bots.analysts" in details[0]
    assert "PermissionError" in details[1]
