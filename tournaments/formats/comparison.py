"""A comparison tests whether the first entrant is better than the second, and stops as soon as it knows."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import cast

from tournaments.formats import sprt
from tournaments.formats.at_tables import AtTables
from tournaments.formats.base import Draw
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.settings import setting
from tournaments.formats.sprt import Verdict
from tournaments.formats.standings import Standings
from tournaments.play.fixtures import Fixture, SettingsError
from tournaments.play.results import Result

LEAST_GAIN, MOST_GAIN = 25, 1000


@dataclass(frozen=True, kw_only=True)
class ComparisonStandings(Standings):
    verdict: Verdict | None = None

    @property
    def is_decided(self) -> bool:
        return self.verdict is not None and self.verdict.finished

    @property
    def remark(self) -> str:
        verdict = self.verdict
        return f"{verdict.progress:.0%} of the way to an answer" if verdict else ""

    def sentence(self, names: Sequence[str]) -> str:
        return self.verdict.in_full if self.verdict else ""


@dataclass(frozen=True, kw_only=True)
class Comparison(AtTables):
    """A round robin of two entrants. Each deal is one sample for the test in `sprt`."""

    kind = "comparison"
    title = "Comparison"
    plural = "Comparisons"
    stops_early = True
    standings_type = ComparisonStandings
    cross_play = False

    # The author named the tables. Otherwise they are chosen at the start.
    has_asked_tables: bool = False
    # The test takes at most this many samples. With None, the limit follows from the gain.
    cap: int | None = None
    # The gain is in Elo points. Half the gain takes four times the games, and a site's workers are shared.
    gain: float | None = setting(
        None,
        "gain to look for",
        least=LEAST_GAIN,
        most=MOST_GAIN,
        advice="To look for a smaller gain, run arena compare --gain on your own machine.",
    )

    @property
    def most_samples(self) -> int:
        return self.cap or sprt.cap_for(self.mode, self.gain)

    @property
    def rounds(self) -> int:
        return math.ceil(self.most_samples * self.mode.games_per_deal / self.mode.games_per_round)

    @property
    def matches_per_step(self) -> int:
        """A step is all the matches of one deal."""
        return self.mode.games_per_pairing

    def lookahead(self, workers: int) -> int:
        return self.matches_per_step * max(8, 2 * workers)

    def validate(self) -> None:
        super().validate()
        if not self.openings:
            raise SettingsError(
                "A comparison needs random openings. Without them, the bots would repeat the same game."
            )

    def name_for(self, names: Sequence[object]) -> str:
        return "Is {} better than {}?".format(*names)

    def most_matches(self, entrants: int) -> int:
        return self.most_samples * self.matches_per_step

    def matches_used(self, standings: Standings) -> int:
        verdict = cast(ComparisonStandings, standings).verdict
        return verdict.samples * self.matches_per_step if verdict else 0

    def next_fixtures(self, draw: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        schedule = RoundRobin(
            game=self.game,
            variant=self.variant,
            rounds=self.rounds,
            tables=self.tables,
            table_sizes=self.table_sizes,
            cross_play=self.cross_play,
            filler=self.filler,
        )
        return islice(schedule.next_fixtures(draw, results, scheduled), self.most_matches(2) - scheduled)

    def standings(self, draw: Draw, results: Sequence[Result]) -> ComparisonStandings:
        size = self.matches_per_step
        samples = [results[start : start + size] for start in range(0, len(results) - size + 1, size)]
        verdict = sprt.compare(samples, draw.entrants[0], self.mode, self.most_samples, self.gain)
        table = super().standings(draw, results[: verdict.samples * size])
        return ComparisonStandings(**vars(table), verdict=verdict)

    def named(self, standings: Standings, new: str, old: str) -> ComparisonStandings:
        """Returns the standings with these names in the verdict."""
        own = cast(ComparisonStandings, standings)
        verdict = own.verdict and sprt.named(own.verdict, new, old, self.mode, self.gain)
        return replace(own, verdict=verdict)
