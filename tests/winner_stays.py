"""A format whose pairings depend on results, which neither the site nor the commands have heard of."""

from dataclasses import dataclass

from tournaments.formats.base import Format
from tournaments.play.fixtures import Fixture


@dataclass(frozen=True, kw_only=True)
class WinnerStays(Format):
    kind = "winner_stays"
    is_adaptive = True

    def most_matches(self, entrants):
        return 99  # It runs out of challengers sooner.

    def next_fixtures(self, field, results, scheduled):
        results = list(results)
        if len(results) == scheduled < len(field.entrants) - 1:
            last = results[-1] if results else None
            holder = (last.first if last.points else last.second) if last else field.entrants[0]
            yield Fixture((holder, field.entrants[scheduled + 1]), field.secret, str(scheduled))
