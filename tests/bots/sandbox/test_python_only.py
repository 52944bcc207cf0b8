"""Machine code that a bot brings runs only where the site allows it."""

import json
import subprocess
import sys

import pytest

from bots.bundle import Bundle
from bots.limits import Limits
from bots.machine_code import file_with_machine_code
from bots.sandbox.portable import PortableLauncher
from tests.bots.uploads import as_bytes
from tests.sources import bot_source
from tournaments.play.check import check

WAYS = {
    "a library": "import ctypes; assert ctypes.CDLL('./fast.so').seven() == 7",
    "a library under another name": "import ctypes; assert ctypes.CDLL('./weights.npy').seven() == 7",
    "new memory": "import mmap; mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, mmap.PROT_READ | 4)",
    "a mapped file": "import mmap, os; mmap.mmap(os.open('fast.so', 0), 0, mmap.MAP_PRIVATE, 5)",
    "memory made to run": """
        import ctypes, mmap
        page = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE)
        address = ctypes.c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(page)))
        if ctypes.CDLL(None, use_errno=True).mprotect(address, 4096, 5):
            raise OSError(ctypes.get_errno(), "refused")
        """,
}

IMPORT_ALL = """
import importlib, json, pathlib, sys, warnings, numpy
warnings.simplefilter("ignore")
root = pathlib.Path(numpy.__file__).parent
names = [path.name.split(".")[0] for folder in sys.path for path in pathlib.Path(folder).glob("*.so")]
names = [name for name in names if name in sys.stdlib_module_names and "test" not in name]
names += [".".join(path.relative_to(root.parent).parts).split(".cpython")[0] for path in root.rglob("*.so")]
loaded = []
for name in sorted(names):
    try:
        loaded.append(importlib.import_module(name).__name__)
    except ImportError:
        pass
print(json.dumps(loaded))
"""


@pytest.fixture(scope="module")
def library(needs, tmp_path_factory):
    path = tmp_path_factory.mktemp("c") / "fast.so"
    command = [needs("cc"), "-shared", "-fPIC", "-x", "c", "-", "-o", path]
    subprocess.run(command, input=b"int seven(void) { return 7; }", check=True)
    return {"fast.so": path.read_bytes(), "weights.npy": path.read_bytes()}


@pytest.mark.parametrize("way", WAYS)
def test_it_is_refused_with_the_reason_or_runs_where_it_is_allowed(play, library, way):
    files = {"mine.py": bot_source(top=WAYS[way]), **library}

    refused, allowed = (play(files, native_code=is_allowed).fault for is_allowed in (False, True))

    assert allowed is None
    assert "Python only" in refused.message
    assert refused.detail.startswith("mine.py:")
    assert "ask an organiser" in refused.detail


def test_a_bot_that_falls_back_on_python_plays_and_is_told(bundles, sandbox, library):
    top = "import ctypes\ntry:\n    ctypes.CDLL('./fast.so')\nexcept OSError:\n    pass"
    folder = bundles.add(Bundle(as_bytes({"mine.py": bot_source(top=top), **library})))

    verdict = check(folder, bundles.add, sandbox, Limits(native_code=False))

    assert verdict.fault is None
    assert "fast.so" in verdict.detail


def test_a_bot_that_only_uses_such_words_is_not_suspected(tmp_path):
    (tmp_path / "mine.py").write_text(bot_source(top='def load_library():\n    """Openings, and no CDLL."""'))

    assert file_with_machine_code(tmp_path) == ""


def test_every_extension_of_python_and_numpy_can_still_be_imported_late(play):
    free, confined = (
        json.loads(play(bot_source(top=IMPORT_ALL), **how).printed(0).splitlines()[-1])
        for how in ({"launcher": PortableLauncher(2**29)}, {"native_code": False})
    )

    assert confined == free
    assert "numpy.fft._pocketfft_umath" in confined


def test_a_local_command_runs_it_with_a_warning(sandbox, library, tmp_path):
    for name, content in as_bytes({"mine.py": bot_source(top=WAYS["a library"]), **library}).items():
        (tmp_path / name).write_bytes(content)

    done = subprocess.run([sys.executable, "-m", "arena", "check", tmp_path], capture_output=True, text=True)

    assert done.returncode == 0
    assert "Python only" in " ".join(done.stderr.split())
