"""The evidence for a pair shows each function of one entry beside its counterpart in the other."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np

from bots.similarity.pairs import Index, Pair
from bots.similarity.prints import RUN, Hashes, Mask, Part, Print, distinct, is_among

_MOST_PASSAGES = 25
# Only this many parts of each entry are matched: the parts that share most.
_MOST_PARTS = 100

Lines = list[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class Excerpt:
    path: str
    first_line: int
    last_line: int
    # Each range of lines includes both ends. The other entry has `shared` too, and everyone has `given`.
    shared: Lines
    given: Lines


@dataclass(frozen=True, slots=True)
class Passage:
    first: Excerpt
    second: Excerpt
    # This many other entries have most of the passage. Code that many have is likely from a lecture or book.
    also_in: int


def passages_of(index: Index, pair: Pair) -> list[Passage]:
    """The longest passage comes first."""
    first, second = index.entries[pair.first], index.entries[pair.second]
    common = first.runs[is_among(first.runs, second.runs)]
    common = common[~is_among(common, index.given.everything)]
    (lefts, here), (rights, there) = _homes(first, common), _homes(second, common)
    own = index.own_tokens(first), index.own_tokens(second)
    passages = (
        Passage(
            _excerpt(first, lefts[one], own[0], second.hashes[rights[other].walk]),
            _excerpt(second, rights[other], own[1], first.hashes[lefts[one].walk]),
            index.entries_with_most_of(common[here[one] & there[other]]) - 2,
        )
        for one, other in islice(_counterparts(here, there), _MOST_PASSAGES)
    )
    return [passage for passage in passages if passage.first.shared and passage.second.shared]


def _homes(entry: Print, runs: Hashes) -> tuple[list[Part], Mask]:
    """This returns the parts that have some of these runs, and for each part a row that marks its runs."""
    steps = np.flatnonzero(entry.steps_in(runs))
    owners = np.searchsorted([part.walk.stop for part in entry.parts], steps, side="right")
    sizes = np.bincount(owners)
    chosen = np.argsort(-sizes, kind="stable")[: min(_MOST_PARTS, int(np.count_nonzero(sizes)))]
    columns = np.searchsorted(runs, entry.hashes[steps])
    has = np.zeros((len(chosen), len(runs)), np.bool_)
    for row, part in enumerate(chosen):
        has[row, columns[owners == part]] = True
    return [entry.parts[part] for part in chosen], has


def _counterparts(here: Mask, there: Mask) -> Iterator[tuple[int, int]]:
    """A part comes a second time only beside a long one, as when a function was split in two."""
    runs_shared = np.bitwise_count(np.packbits(here, 1)[:, None] & np.packbits(there, 1)).sum(axis=2)
    rows, columns = np.nonzero(runs_shared)
    links = zip(runs_shared[rows, columns].tolist(), rows.tolist(), columns.tolist(), strict=True)
    lefts: set[int] = set()
    rights: set[int] = set()
    for runs, one, other in sorted(links, key=lambda link: -link[0]):
        times_shown = (one in lefts) + (other in rights)
        if not times_shown or (times_shown == 1 and runs >= 2 * RUN):
            lefts.add(one)
            rights.add(other)
            yield one, other


def _excerpt(entry: Print, part: Part, own: Mask, other: Hashes) -> Excerpt:
    def lines_with(tokens: Mask, share: float) -> Mask:
        counts = np.add.reduceat(tokens[: part.bounds[-1]], part.bounds[:-1], dtype=np.int32)
        return counts > share * (part.bounds[1:] - part.bounds[:-1])

    is_given = lines_with(entry.counts & ~own, 0.75)
    found = entry.covered(is_among(entry.hashes[part.walk], distinct(other)), part.walk.start)
    shared = list(compress(part.lines, lines_with(found, 0.5) & ~is_given))
    given = list(compress(part.lines, is_given))
    return Excerpt(part.path, part.lines[0][0], part.lines[-1][1], shared, given)
