"""Two bots take turns to begin. Each match's winner gains its margin, and the first to the target wins."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from bots.words import counted
from engines.protocol import Score, as_score, score_text
from tournaments.formats.base import Draw, Format
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.settings import setting
from tournaments.formats.standings import Standings
from tournaments.play.fixtures import Fixture, SettingsError
from tournaments.play.results import Result

LONGEST_SERIES = 100
HIGHEST_TARGET = 100


@dataclass(frozen=True, slots=True)
class SeriesScore:
    totals: tuple[Score, Score]
    games: int
    finished: bool
    winner: int | None


@dataclass(frozen=True, kw_only=True)
class SeriesStandings(Standings):
    series: SeriesScore | None = None

    @property
    def is_decided(self) -> bool:
        return self.series is not None and self.series.finished

    def sentence(self, names: Sequence[str]) -> str:
        if (score := self.series) is None:
            return ""
        totals = " to ".join(map(score_text, sorted(score.totals, reverse=True)))
        games = counted(score.games, "game")
        if not score.finished:
            answer = "The series is unfinished."
        elif score.winner is None:
            answer = "The series is a draw, because neither bot reached the winning total."
        else:
            answer = f"{names[score.winner]} wins the series."
        return f"{answer}\nDetails: The totals are {totals} after {games}."


@dataclass(frozen=True, kw_only=True)
class Series(Format):
    """A series ends with no winner after `LONGEST_SERIES` games."""

    kind = "series"
    title = "Series"
    plural = "Series"
    stops_early = True
    standings_type = SeriesStandings
    rounds = LONGEST_SERIES // 2

    target: int = setting(7, "winning total", most=HIGHEST_TARGET)

    def lookahead(self, workers: int) -> int:
        return 1

    def validate(self) -> None:
        super().validate()
        if not self.mode.has_series:
            raise SettingsError(f"{self.game.title} cannot be played as a series. Compare the bots instead.")

    def name_for(self, names: Sequence[object]) -> str:
        return f"{super().name_for(names)}, to {self.target}"

    def most_matches(self, entrants: int) -> int:
        return LONGEST_SERIES

    def next_fixtures(self, draw: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        schedule = RoundRobin(
            game=self.game, variant=self.variant, openings=self.openings, rounds=self.rounds
        )
        return schedule.next_fixtures(draw, results, scheduled)

    def standings(self, draw: Draw, results: Sequence[Result]) -> SeriesStandings:
        score = self._score(draw.entrants, results[:LONGEST_SERIES])
        return SeriesStandings(**vars(super().standings(draw, results[: score.games])), series=score)

    def matches_used(self, standings: Standings) -> int:
        score = cast(SeriesStandings, standings).series
        return score.games if score else 0

    def _score(self, entrants: Sequence[int], results: Sequence[Result]) -> SeriesScore:
        totals: list[Score] = [0, 0]
        for played, result in enumerate(results, start=1):
            winner = result.first if result.points == 1 else result.second
            side = entrants.index(winner)
            totals[side] = as_score(totals[side] + abs(result.margin))
            if max(totals) >= self.target:
                return SeriesScore((totals[0], totals[1]), played, finished=True, winner=winner)
        return SeriesScore((totals[0], totals[1]), len(results), len(results) == LONGEST_SERIES, winner=None)
