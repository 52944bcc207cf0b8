"""Really installs the example games, into a folder that only a given PYTHONPATH reaches."""

import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def install_little_games(folder):
    """The environment in which they are installed."""
    options = [
        "--quiet",
        "--no-compile",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        folder,
    ]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, CHECKOUT / "examples/little-games"], check=True
    )
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}
