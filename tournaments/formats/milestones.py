"""Marks from results: whether a score reaches a threshold, and whether that is still in doubt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from engines.protocol import GameInfo, Table
from tournaments.formats.standings import wilson_interval
from tournaments.play.results import Lineup, Result
from tournaments.play.table_names import table_title

# With fewer, one bad streak would settle it.
FEWEST_GAMES = 20
USUAL_MOST_GAMES = 640


class Matchup(NamedTuple):
    """What a gauntlet has every entrant play, again and again."""

    # The opponent, or in co-op the partner. None for self-play.
    reference: int | None
    # None in a duel.
    table: Table | None = None

    def title(self, game: GameInfo, name_of: Callable[[int], str]) -> str:
        if self.reference is None:
            company = "in self-play"
        else:
            company = f"{'with' if game.is_coop else 'against'} {name_of(self.reference)}"
        return f"{company} ({table_title(game, self.table)})" if self.table else company


@dataclass(frozen=True, slots=True)
class Score:
    """One entrant's, in one matchup. `low` and `high` bound the 95% interval of its share of the points."""

    games: int
    points: float
    share: float
    low: float
    high: float
    faults: int
    reference_faults: int

    @classmethod
    def of(cls, entrant: int, results: Sequence[Result]) -> Self:
        games = len(results)
        points = sum(
            1 - result.points if result.lineup == Lineup.DUEL and result.second == entrant else result.points
            for result in results
        )
        faulted = [result.faulted for result in results if result.faulted is not None]
        own = faulted.count(entrant)
        share = points / games if games else 0.0
        return cls(games, points, share, *wilson_interval(games, points), own, len(faulted) - own)


@dataclass(frozen=True, slots=True)
class Judgement:
    # By the score itself, in doubt or not.
    reached: bool
    in_doubt: bool


class Milestone(NamedTuple):
    """As in "80% against greedy: 5 points"."""

    percent: int
    points: float
    reference: int | None
    table: Table | None = None

    @property
    def matchup(self) -> Matchup:
        return Matchup(self.reference, self.table)

    def judge(self, score: Score) -> Judgement:
        return Judgement(
            reached=score.games > 0 and 100 * score.points >= self.percent * score.games,
            in_doubt=score.games < FEWEST_GAMES or score.low < self.percent / 100 <= score.high,
        )


@dataclass(frozen=True, slots=True)
class Scorecard:
    player: int
    # In the order of the gauntlet's matchups, and of its milestones.
    scores: Sequence[Score]
    judgements: Sequence[Judgement]
    mark: float

    @property
    def is_in_doubt(self) -> bool:
        return any(judgement.in_doubt for judgement in self.judgements)
