"""The formats of a tournament, one class in each file. The site and the commands drive the same classes."""

from tournaments.formats.base import Format
from tournaments.formats.comparison import Comparison
from tournaments.formats.gauntlet import Gauntlet, Practice
from tournaments.formats.knockout import Knockout
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.series import Series
from tournaments.formats.swiss import Swiss

# Those that an organiser sets up.
Contest = RoundRobin | Swiss | Knockout | Gauntlet

# Those that the site offers, by kind.
FORMATS: dict[str, type[Format]] = {
    format.kind: format for format in (RoundRobin, Swiss, Knockout, Gauntlet, Practice, Comparison, Series)
}
