"""Every author was given some code, and that code says nothing about who copied from whom."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from bots.house import PREFIX, house_bundle, house_names, is_listed
from bots.similarity.holders import Holders
from bots.similarity.prints import Hashes, Print, distinct, print_of
from bots.starter import learner_sources, starter_source, tutorial_text
from engines.registry import find_game

# A share is of at least this many tokens, about six lines, since any two bots have a line or two alike.
FEWEST_TOKENS = 80
# A smaller share is no more than the idioms that many bots have.
NOTABLE_HOUSE_SHARE = 0.4


class HouseShare(NamedTuple):
    # The entry has most code from this house bot. The name is empty if it has none from any.
    bot: str
    # The share is of the entry's code. Starters and tutorials do not count.
    share: float


@dataclass(frozen=True, slots=True, eq=False)
class Given:
    # The lessons are the starters, the tutorials and the handouts.
    lessons: Hashes
    # Where one bot holds another, the smaller comes first.
    house_names: list[str]
    house: Holders
    everything: Hashes

    @classmethod
    def of(cls, games: Iterable[str], handouts: Iterable[Print] = ()) -> Self:
        names = list(games)
        lessons = _union([*map(lesson_runs, names), *(handout.runs for handout in handouts)])
        house = [bot for game in names for bot in _house(game)]
        runs = [runs for _, runs in house]
        return cls(lessons, [name for name, _ in house], Holders(lambda: runs), _union([lessons, *runs]))

    def house_share(self, entry: Print) -> HouseShare:
        rest = entry.counts & ~entry.found_in(self.lessons)
        found = self.house.tokens_in_each(entry, rest)
        share = int(found.max()) / max(FEWEST_TOKENS, int(rest.sum()))
        return HouseShare(self.house_names[found.argmax()] if share else "", round(share, 3))


def listings(markdown: str) -> list[str]:
    return re.findall(r"^```python\n(.*?)^```", markdown, re.MULTILINE | re.DOTALL)


def _union(runs: list[Hashes]) -> Hashes:
    return distinct(np.concatenate([np.zeros(0, np.uint64), *runs]))


@cache
def lesson_runs(name: str) -> Hashes:
    """A game's lessons are its starter, its learner and the code that its docs print."""
    game = find_game(name)
    sources = [starter_source(game), *listings(tutorial_text(game))]
    lessons = [learner_sources(game), *({"bot.py": source} for source in sources)]
    return _union([print_of(files).runs for files in lessons])


@cache
def _house(game: str) -> list[tuple[str, Hashes]]:
    runs = {name: print_of(house_bundle(game, name).sources()).runs for name in house_names(game)}
    order = sorted(runs, key=lambda name: (not is_listed(name), len(runs[name])))
    return [(PREFIX + name, runs[name]) for name in order]
