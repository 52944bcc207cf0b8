"""Small pure-Python libraries, laid out as pip installs them."""

from bots import libraries

FILES = {
    "dice-bag": {
        "dicebag/__init__.py": "from importlib.metadata import version\nVERSION = version('dice-bag')\n"
        "class Die:\n    faces = 6\n",
        "dicebag/late.py": "from pips import PIPS\n",
    },
    "pips": {"pips.py": "PIPS = 21\n"},
    # It takes up whatever else it finds, and maps memory as shared.
    "nosy": {
        "nosy.py": "import mmap\nNOTES = mmap.mmap(-1, 8)\nNOTES[:2] = b'hi'\n"
        "try:\n    import pips\nexcept ImportError:\n    pips = None\n"
    },
    "broken": {"broken.py": "raise OSError('no such device')\n"},
}
REQUIRES = {"dice-bag": ["Pips>=1", "nosy; extra == 'more'", "broken; python_version < '3'", "bot-arena"]}


def install(folder, name, version="1.0"):
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {need}\n" for need in REQUIRES.get(name, ()))
    files = FILES[name] | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}"
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, "../../bin/tool"])
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def offer(monkeypatch, names):
    monkeypatch.setenv("ARENA_LIBRARIES", names)
    libraries.look_again()
    return libraries.offered()
