"""Really installs the example games, into a folder that only a given PYTHONPATH reaches."""

import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def install_little_games(folder):
    return install_package(CHECKOUT / "examples/little-games", folder)


def install_package(package, folder):
    options = ["--quiet", "--no-compile", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, "--target", folder, package], check=True
    )
    return folder


def with_games(folder):
    """The environment in which the games of that folder are installed."""
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}
