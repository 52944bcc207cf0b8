"""Measures how well disguised copies are told from independent bots, and how fast.

It uses the 20 bots in `independent_bots`, which a language model wrote. Six are beginners' bots, which only
follow the hints in Run's starter, and count only in the rows that name them. A script makes the disguises. No
real class has been measured.

The threshold and the length of a run do not depend on these bots. The rules for parentheses, the floor of 3%,
imports under other names and conditions that always hold were fitted to them, so those rows may flatter the
measure.

The timed entries have about 340 lines. They are made of the same few bots, so nearly every entry has passages
to be found. With a number, it only times that many entries: `python -m benchmarks.copying 5000`.
"""

import resource
import sys
import time
from contextlib import closing
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import median

from benchmarks import disguises
from benchmarks.disguises import USUAL, by_alias, by_module, disguised
from bots.house import house_bundle, listed_names
from bots.similarity.evidence import examine_in_steps
from bots.similarity.given import Given
from bots.similarity.pairs import FLAGGED_FROM, Index, run_to_end
from bots.similarity.prints import print_of
from bots.similarity.shelf import Shelf

GAMES = {"run": "run", "stacks": "multistacks"}
SEEDS = range(5)
ENTRIES, BOTS_IN_AN_ENTRY = 500, 4
DISGUISES = {
    "Renamed": ([disguises.rename], None),
    "Reordered": ([disguises.reorder], None),
    "Comments, annotations, layout and weights": ([disguises.comment], None),
    "Dead code": ([disguises.add_dead_code], None),
    "Under conditions that always hold": ([disguises.nest], None),
    "Split into files": ([], by_module),
    "Split, and imported under other names": ([], by_alias),
    "Renamed, reordered, commented, padded and split": (USUAL, by_module),
    "The same, and expressions turned round": ((disguises.rewrite, *USUAL), by_module),
}


def independent_bots(prefix):
    paths = sorted(Path(__file__).with_name("independent_bots").glob(f"{prefix}_*.py"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def similarity(one, other, game):
    prints = [print_of({p: text for p, text in files.items() if p.endswith(".py")}) for files in (one, other)]
    return Index(prints, Given.of([game])).ranking().closest_to(0).similarity


def row(title, found):
    flagged = sum(value >= FLAGGED_FROM for value in found)
    print(
        f"| {title} | {flagged} of {len(found)} | {min(found):.0%} | {median(found):.0%} | {max(found):.0%} |"
    )


def accuracy():
    print("| Pairs | Flagged | Least | Median | Most |\n| --- | --- | --- | --- | --- |")
    every = [(game, source) for prefix, game in GAMES.items() for source in independent_bots(prefix).values()]
    # They add so little to the starter that they get rows of their own.
    beginners = [("run", source) for source in independent_bots("run_beginner").values()]
    bots = [bot for bot in every if bot not in beginners]
    for title, (steps, split) in DISGUISES.items():
        seeds = SEEDS if disguises.add_dead_code in steps else [0]
        copies = [(game, text, disguised(text, steps, seed, split)) for game, text in bots for seed in seeds]
        row(title, [similarity({"bot.py": text}, copy, game) for game, text, copy in copies])
    twice = [(game, *(disguised(text, USUAL, seed, by_module) for seed in (0, 1))) for game, text in bots]
    row("Two disguised copies of a third", [similarity(one, other, game) for game, one, other in twice])
    short = [(game, text, disguised(text, USUAL, 0, by_module)) for game, text in beginners]
    row(
        "A beginner's bot, disguised",
        [similarity({"bot.py": text}, copy, game) for game, text, copy in short],
    )
    others, with_a_beginner = [], []
    for (game, a), (same, b) in combinations(every, 2):
        if game == same:
            found = others if (game, a) in bots and (game, b) in bots else with_a_beginner
            found.append(similarity({"a.py": a}, {"b.py": b}, game))
    row("Independent bots", others)
    row("Independent bots, one or both a beginner's", with_a_beginner)
    house = [
        (game, house_bundle(game, name).sources()) for game in GAMES.values() for name in listed_names(game)
    ]
    steps = (disguises.reorder, disguises.rename, disguises.comment)
    row(
        "Two disguised copies of a house bot",
        [
            similarity(
                *({p: disguised(t, steps, s)["bot.py"] for p, t in files.items()} for s in (0, 1)), game
            )
            for game, files in house
        ],
    )


def speed(count):
    """A hard case: the entries are made of the same few bots, so every pair has much in common."""
    sources = [source for name, source in independent_bots("run").items() if "beginner" not in name]
    pool = [disguised(source, USUAL[:3], seed)["bot.py"] for source in sources for seed in range(20)]
    started, used, lines = time.perf_counter(), time.process_time(), 0
    with closing(Shelf(list(map(str, range(count))))) as prints:
        for number in range(count):
            parts = Random(number).sample(pool, BOTS_IN_AN_ENTRY)
            lines += sum(text.count("\n") for text in parts)
            prints.put(str(number), print_of({f"part{part}.py": text for part, text in enumerate(parts)}))
        reading = time.process_time() - used
        found = run_to_end(examine_in_steps(prints, Given.of(["run"]), range(count)))
    print(
        f"\n{count} entries of {lines / count:.0f} lines, with the passages of {len(found.closest)} pairs: "
        f"{time.perf_counter() - started:.1f} s, {time.process_time() - used:.1f} s of CPU, "
        f"of which {reading:.1f} to read them, "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB"
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        speed(int(sys.argv[1]))
    else:
        accuracy()
        speed(ENTRIES)
