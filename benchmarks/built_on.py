"""Measures how well the label "built on" finds copies of house bots, and what it adds to a check.

It disguises the six candidates of both games, and also tries the model-written bots in `independent_bots` and
the starters. Two rules were chosen with these bots in view: that only whole statements count, and that an
upload needs a quarter of the code that no weaker house bot has.
"""

import ast
import multiprocessing
import resource
import sysconfig
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random

from benchmarks import disguises
from benchmarks.copying import DISGUISES, GAMES, SEEDS, independent_bots
from benchmarks.disguises import disguised
from bots.house import PREFIX, house_bundle
from bots.limits import MIB, Limits, UploadLimits
from bots.similarity.borrowing import shares_held
from bots.similarity.given import listings
from bots.similarity.statements import tokens_of
from bots.single_file import joined
from bots.starter import starter_source, tutorial_text
from engines.registry import find_game
from tournaments.ratings.built_on import label_of, ratings_to_beat

ROOM = UploadLimits().unpacked_bytes - MIB
# Each fills an upload: what opens the file, and what is then repeated.
PADDINGS = {
    "Comments": ("", "#\n"),
    "Spaces": ("", " "),
    "One string": ("x = '", "ab "),
    "One string, in wide characters": ("x = '\U0001f404", "ab "),
    "A list of numbers": ("x = [", "1, "),
    "Accents on one name": ("x", "\u0315\u0300"),
    "Brackets": ("", "("),
    "Short statements": ("def f(a):\n", " a;a\n"),
    "Nested headers that name a module": ("import a\n", "if a:"),
}


def one_file(game, name):
    """What `arena new --from` writes."""
    return joined(house_bundle(game, name).sources(), f"{name}.py")


def label(game, sources):
    return label_of(find_game(game), {path: source.encode() for path, source in sources.items()})


def strong_bots(game):
    return [label.removeprefix(PREFIX) for label in ratings_to_beat(find_game(game))]


def shares(game, sources):
    return shares_held(game, strong_bots(game), {path: text.encode for path, text in sources.items()})[0]


def library_sources():
    """Megabytes of real code that has nothing to do with the games."""
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return {f"library/{path.name}": path.read_text(encoding="utf-8") for path in paths}


def other_bots():
    return [(game, source) for prefix, game in GAMES.items() for source in independent_bots(prefix).values()]


def taught_bots(game):
    return [starter_source(find_game(game)), *listings(tutorial_text(find_game(game)))]


def copies():
    print("| Copies | Rightly labelled | Least share |\n| --- | --- | --- |")
    originals = [(game, name) for game in GAMES.values() for name in strong_bots(game)]
    flood = partial(disguises.flood, statements=300)
    more = {"Renamed, with 300 statements before each of its own": ([disguises.rename, flood], None)}
    for title, (steps, split) in ({"Untouched": ([], None)} | DISGUISES | more).items():
        seeds = SEEDS if disguises.add_dead_code in steps else [0]
        made = [
            (game, name, disguised(one_file(game, name), steps, seed, split))
            for game, name in originals
            for seed in seeds
        ]
        right = sum(label(game, files) == PREFIX + name for game, name, files in made)
        least = min(shares(game, files)[name].of_all for game, name, files in made)
        print(f"| {title} | {right} of {len(made)} | {least:.0%} |")


def others():
    print("\n| Other bots | Wrongly labelled | Greatest share |\n| --- | --- | --- |")
    library, games = library_sources(), GAMES.values()
    groups = {
        "Independent bots": [(game, {"bot.py": source}) for game, source in other_bots()],
        "Starters, and the bots in these docs": [
            (game, {"bot.py": source}) for game in games for source in taught_bots(game)
        ],
        "All of those in one upload, with Python's library": [
            (game, library | {f"{n}.py": text for n, text in enumerate([*own, *taught_bots(game)])})
            for game in games
            for own in [[source for each, source in other_bots() if each == game]]
        ],
    }
    for title, bots in groups.items():
        wrong = sum(bool(label(game, files)) for game, files in bots)
        most = max(share.of_all for game, files in bots for share in shares(game, files).values())
        print(f"| {title} | {wrong} of {len(bots)} | {most:.0%} |")


def timed(title, make_files):
    """In a process of its own, so that the memory is this upload's."""

    def measure():
        files = make_files()
        before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
        found, is_whole = shares_held("run", strong_bots("run"), {p: partial(bytes, c) for p, c in files})
        seconds = time.process_time() - started
        memory = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
        verdict = f"{found['master'].of_all:.0%} of the master" if is_whole else "rejected"
        print(f"| {title} | {seconds:.3f} | {memory:.0f} | {verdict} |", flush=True)

    process = multiprocessing.get_context("fork").Process(target=measure)
    process.start()
    process.join()


def speed():
    print("\n| Upload | CPU seconds | More MiB | Found |\n| --- | --- | --- | --- |", flush=True)
    master = ("z.py", one_file("run", "master").encode())
    timed("The master, as a process's first", lambda: [master])
    label("run", {})
    timed("An independent bot", lambda: [("bot.py", Random(0).choice(other_bots())[1].encode())])
    timed("The master", lambda: [master])
    library = library_sources()
    timed("The master and Python's library", lambda: [master, *((p, s.encode()) for p, s in library.items())])
    for title, (start, unit) in PADDINGS.items():
        times = ROOM // len(unit.encode())
        timed(title, lambda s=start, u=unit, n=times: [("a.py", s.encode() + u.encode() * n), master])
    started = time.process_time()
    for source in library.values():
        with suppress(SyntaxError):
            ast.parse(source)
    pace = Limits().load_seconds / (time.process_time() - started)
    tokens = sum(1 for source in library.values() for _ in tokens_of(source))
    print(f"\nIn a bot's loading time, Python parses {tokens * pace:,.0f} tokens of its own library.")


if __name__ == "__main__":
    speed()
    print()
    copies()
    others()
