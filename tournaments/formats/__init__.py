"""The formats of a tournament, one class in each file. The site and the commands drive the same classes."""

from tournaments.formats.base import Format
from tournaments.formats.comparison import Comparison
from tournaments.formats.contest import Contest
from tournaments.formats.gauntlet import Gauntlet, Practice
from tournaments.formats.knockout import Knockout
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.series import Series
from tournaments.formats.swiss import Swiss

# An organiser sets up these formats.
CONTESTS: dict[str, type[Contest]] = {one.kind: one for one in (RoundRobin, Swiss, Knockout, Gauntlet)}
# Each of these formats answers one author's question.
CHALLENGES: dict[str, type[Format]] = {one.kind: one for one in (Comparison, Series)}
FORMATS: dict[str, type[Format]] = {**CONTESTS, Practice.kind: Practice, **CHALLENGES}


def contest_type(kind: str | None, has_references: bool) -> type[Contest]:
    """Returns the named format. The default is a gauntlet if there are references, or a round robin."""
    return CONTESTS[kind] if kind else Gauntlet if has_references else RoundRobin
