"""The commands: what their help offers, the settings that they read, and what some calls print."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.live import ARENA
from tests.released import players
from tests.released.records import as_json

_FILES = {
    "scorer.py": players.SCORER,
    "faulty.py": players.FAULTY,
    "broken.py": players.BROKEN,
    "team.py": players.TEAM_PLAYER,
    "results.csv": "white,brown,result,pair\na,b,1-0,1\nb,a,1/2-1/2,1\nb,c,1-0,2\na,c,1-0,\nd,e,0-1,\n",
}
# Calls in one string follow each other, and the strings run side by side.
_CALLS = [
    "play scorer.py house:greedy --seed 1 --games 4 --json --save games.jsonl --html game.html"
    "; debug games.jsonl scorer.py --number 2",
    "play house:random house:greedy --game run --no-openings --games 3 --seed 2 --json",
    "play faulty.py house:random --series 14 --clock 60+0 --seed 3 --json",
    "play house:planner team.py house:random --seed 4 --json",
    "play house:greedy house:planner --hard --seed 5 --no-sandbox --jobs 1 --json",
    "tournament scorer.py house:random house:greedy --rounds 2 --seed 6 --json",
    "tournament house:greedy house:random --game multistacks --cross-play --seed 7 --json",
    "compare house:greedy house:random --game run --cap 5 --seed 8 --json",
    "compare house:greedy house:random --game multistacks --cap 3 --players 2 --players 3 --seed 9 --json",
    "tournament scorer.py house:random house:greedy --format swiss --rounds 2 --seed 10 --json",
    "tournament scorer.py house:random house:greedy --format knockout --rounds 1 --seed 11 --json",
    "tournament scorer.py --against house:random --seed 12 --json",
    "play team.py team.py --stacks 1 --games 2 --seed 13 --save kept.jsonl --json"
    "; play team.py team.py --stacks 1 --games 3 --save kept.jsonl --resume --json",
    "new run copy.py --from house:greedy; similar copy.py scorer.py faulty.py",
    "place scorer.py --games 2 --seed 14; tune house:mark04 --vary COW=20:80 --games 2 --cap 1 --seed 15",
    "rate results.csv --json",
    "rate results.csv --anchor b --json",
    "check scorer.py --json",
    "check broken.py --json",
    "doctor --json",
    "new run; new run",
    "rate missing.csv",
    "play house:random house:greedy --games 2 --series 7",
]

# Starting Python takes longer than all the help, so one process prints it all.
_PRINT_HELP = """
import contextlib, io, json, re, runpy, sys

def help_of(*command):
    sys.argv = ["arena", *command, "--help"]
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
        runpy.run_module("arena", run_name="__main__")
    return text.getvalue()

names = sys.argv[1:] or re.findall(r"(?m)^  ([a-z-]+)", help_of().partition("Commands:")[2])
print(json.dumps({name: help_of(*name.split()) for name in ["", *names]}))
"""
_PRINT_SETTINGS = """
import contextlib, json, os, runpy, sys

names, read = set(), type(os.environ).__getitem__
type(os.environ).__getitem__ = lambda self, name: names.add(name) or read(self, name)
sys.argv = ["arena", "migrate"]
with contextlib.redirect_stdout(sys.stderr), contextlib.suppress(SystemExit):
    runpy.run_module("arena", run_name="__main__")
print(json.dumps(sorted(name for name in names if name.startswith("ARENA_"))))
"""


def record(folder):
    offered = {"commands": commands_offered(folder), "settings": settings_read(folder)}
    calls = {"files": _FILES, "calls": make_calls(folder, _FILES, _CALLS)}
    return {"commands.json": as_json(offered), "calls.json.xz": as_json(calls)}


def _python(folder, code, *arguments):
    done = subprocess.run([sys.executable, "-c", code, *arguments], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def settings_read(folder):
    return _python(folder, _PRINT_SETTINGS)


def commands_offered(folder, names=()):
    return {
        name: _read_help(text) for name, text in _python(folder, _PRINT_HELP, *filter(None, names)).items()
    }


def _read_help(text):
    usage, _, rest = text.partition("\n\n")
    arguments = usage.partition("[OPTIONS]")[2].split()
    options = {}
    for entry in re.split(r"\n  (?=-)", rest.partition("Options:")[2].partition("\n\n")[0])[1:]:
        spelling, words = re.split(r"\s{2,}", entry)[0], " ".join(entry.split())
        # Where each kind of tournament has a default, the first is that of the kind played by default.
        default = re.search(r"\[default: (?:round-robin )?([\d.]+)[];,]", words)
        for flag in re.findall(r"(?<![\w-])--?[a-z][a-z-]*", spelling):
            options[flag] = {
                "takes_a_value": not spelling.split()[-1].startswith("-"),
                "required": bool(re.search(r"[\[ ]required]", words)),
            } | ({"default": default[1]} if default else {})
    return {
        "fewest_arguments": sum(not argument.startswith("[") for argument in arguments),
        "most_arguments": 999 if "..." in usage else len(arguments),
        "options": options,
    }


def make_calls(folder, files, calls):
    """The exit status of each, and what it printed if that is JSON."""
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")

    def call(line):
        arguments = line.split()
        done = subprocess.run([*ARENA, *arguments], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
        found = {"status": done.returncode}
        if "--json" in arguments and done.stdout:
            found["printed"] = json.loads(done.stdout)
        if "--save" in arguments and not done.returncode:
            saved = (folder / arguments[arguments.index("--save") + 1]).read_text()
            found["saved"] = [json.loads(game) for game in saved.splitlines()]
        return found

    with ThreadPoolExecutor(min(4, os.cpu_count())) as pool:
        return dict(zip(calls, pool.map(lambda lines: list(map(call, lines.split(";"))), calls), strict=True))
