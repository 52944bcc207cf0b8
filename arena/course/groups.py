"""Tells teams from sections where one cell lists all of a person's groups."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

LARGEST_UNNAMED_TEAM = 8

_TEAM = re.compile(r"team|équipe|equipo", re.IGNORECASE)
# Moodle gives such names to the groups that it makes.
_NUMBERED = re.compile(r"(group|groupe|gruppe|grupo)[ _-]*(\d+|[a-z])", re.IGNORECASE)
# These words suggest a class, a time in the week, or an arrangement that is no one else's business.
_NO_TEAM = re.compile(
    r"\b(section|sec|lab|tut|tutorial|seminar|class|cohort|lecture|workshop"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)days?|\d+ ?[ap]m|\d+:\d\d"
    r"|(extra|extended) time|extensions?|accommodations?|adjustments?|resits?)(?![a-z])",
    re.IGNORECASE,
)


class Split(NamedTuple):
    section: str
    team: str
    # A group might be the team, but none was chosen: a wrong guess would publish its name and share sources.
    is_unclear: bool


def split_groups(cells: Sequence[str]) -> list[Split]:
    """Takes for each person's team the group that is called a team, or else their only small group."""
    everyones = [[*dict.fromkeys(filter(None, map(str.strip, cell.split(","))))] for cell in cells]
    sizes = Counter(group for groups in everyones for group in groups)
    small = {group for group in sizes if sizes[group] <= LARGEST_UNNAMED_TEAM and not _NO_TEAM.search(group)}
    called_teams = set(filter(_TEAM.search, sizes))
    numbered = set(filter(_NUMBERED.fullmatch, small))
    possible = small | called_teams
    # No one is in two teams, so a group that overlaps another may be anything.
    doubtful = {group for group in small if sizes[group] == 1}.union(
        *(groups for groups in everyones if len(possible.intersection(groups)) > 1)
    )
    splits = []
    for groups in everyones:
        named = called_teams.intersection(groups) or numbered.intersection(groups)
        likely = named or small.intersection(groups) - doubtful
        team = likely.pop() if len(likely) == 1 else ""
        section = ", ".join(group for group in groups if group != team)
        splits.append(Split(section, team, is_unclear=not team and not possible.isdisjoint(groups)))
    return splits
