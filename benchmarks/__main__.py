"""Runs the named benchmarks, each in a process of its own. By default, those of speed."""

import argparse
import subprocess
import sys

SPEED = ["engines", "games", "throughput", "pages", "fit"]
SLOW = [
    "ratings",
    "free_for_all",
    "ladder",
    "swiss",
    "house",
    "clocks",
    "run_analyst",
    "multistacks_analyst",
    "copying",
    "built_on",
    "tuning",
    "upgrade",
    "assignment",
]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SPEED + SLOW))
for name in parser.parse_args().names or SPEED:
    if name not in SPEED + SLOW:
        parser.error(f"There is no benchmark {name}. Choose from: {', '.join(SPEED + SLOW)}.")
    print(f"\n== {name}", flush=True)
    if status := subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]):
        sys.exit(status)
