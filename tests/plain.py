"""Runs Python on a copy of the source without its compiled modules: `python -m tests.plain ARGUMENT...`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
_FOLDERS = ("arena", "benchmarks", "bots", "docs", "engines", "examples", "tests", "tournaments")
_IS_PLAIN = "from engines.compiled import IS_COMPILED; assert not IS_COMPILED"


def run_plain(*arguments, **options):
    with tempfile.TemporaryDirectory(prefix="plain-") as copy:
        for folder in _FOLDERS:
            ignored = shutil.ignore_patterns("*.so", "*.pyi", "released")
            shutil.copytree(CHECKOUT / folder, Path(copy, folder), ignore=ignored)
        shutil.copy(CHECKOUT / "pyproject.toml", copy)
        where = {"cwd": copy, "env": os.environ | {"PYTHONPATH": copy}}
        subprocess.run([sys.executable, "-c", _IS_PLAIN], check=True, **where)
        return subprocess.run([sys.executable, *arguments], **where, **options)


if __name__ == "__main__":
    sys.exit(run_plain(*sys.argv[1:]).returncode)
