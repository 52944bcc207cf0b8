"""Tells teams from sections where one cell lists all of a person's groups."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

LARGEST_UNNAMED_TEAM = 8

_TEAM = re.compile(r"team|équipe|equipo", re.IGNORECASE)
_SECTION = re.compile(
    r"\b(section|sec|lab|tutorial|seminar|class|cohort|lecture|workshop)(?![a-z])", re.IGNORECASE
)


class Split(NamedTuple):
    section: str
    team: str
    # Several groups could be the team, so none is: a wrong guess would open a team's sources to a stranger.
    is_unclear: bool


def split_groups(cells: Sequence[str]) -> list[Split]:
    """A person's team is the group that is called one, or else their smallest, if it is small."""
    everyones = [[*dict.fromkeys(filter(None, map(str.strip, cell.split(","))))] for cell in cells]
    sizes = Counter(group for groups in everyones for group in groups)
    splits = []
    for groups in everyones:
        small = [
            group for group in groups if sizes[group] <= LARGEST_UNNAMED_TEAM and not _SECTION.search(group)
        ]
        smallest = [group for group in small if sizes[group] == min(sizes[other] for other in small)]
        likely = [group for group in groups if _TEAM.search(group)] or smallest
        team = likely[0] if len(likely) == 1 else ""
        splits.append(Split(", ".join(group for group in groups if group != team), team, len(likely) > 1))
    return splits
