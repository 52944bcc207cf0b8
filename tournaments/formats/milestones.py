"""Milestones turn results into grades: a score reaches a threshold or not, and that may be in doubt."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from engines.protocol import GameInfo, Table
from tournaments.modes import AnyMode, mode_of
from tournaments.play.fixtures import Opposition
from tournaments.play.results import Result
from tournaments.play.table_names import table_title
from tournaments.ratings.win_rates import wilson_interval

# With fewer games, one bad streak would settle a milestone.
FEWEST_GAMES = 20
USUAL_MOST_GAMES = 640


def opposition_title(game: GameInfo, opposition: Opposition, name_of: Callable[[int], str]) -> str:
    reference, table = opposition
    company = (
        "in self-play" if reference is None else f"{mode_of(game).words['against']} {name_of(reference)}"
    )
    return f"{company} ({table_title(game, table)})" if table else company


@dataclass(frozen=True, slots=True)
class Score:
    """An entrant's score against one opposition. `low` and `high` bound the 95% interval of `share`."""

    games: int
    points: float
    share: float
    low: float
    high: float
    faults: int
    reference_faults: int

    @classmethod
    def of(cls, mode: AnyMode, entrant: int, results: Sequence[Result]) -> Self:
        games, points = len(results), float(mode.lead(entrant, results).points[0])
        faulted = [player for result in results for player in result.culprits]
        own = faulted.count(entrant)
        share = points / games if games else 0.0
        return cls(games, points, share, *wilson_interval(games, points), own, len(faulted) - own)


@dataclass(frozen=True, slots=True)
class Judgement:
    # The score alone decides this, even while it is in doubt.
    reached: bool
    in_doubt: bool


class Milestone(NamedTuple):
    """A threshold that earns part of a grade, as in "80% against greedy: 5 points"."""

    percent: int
    points: float
    reference: int | None
    table: Table | None = None

    @property
    def opposition(self) -> Opposition:
        return Opposition(self.reference, self.table)

    def judge(self, score: Score) -> Judgement:
        return Judgement(
            reached=score.games > 0 and round(100 * score.points, 3) >= self.percent * score.games,
            in_doubt=score.games < FEWEST_GAMES or score.low < self.percent / 100 <= score.high,
        )


@dataclass(frozen=True, slots=True)
class Scorecard:
    player: int
    # The scores follow the gauntlet's oppositions, and the judgements follow its milestones.
    scores: Sequence[Score]
    judgements: Sequence[Judgement]
    mark: float

    @property
    def is_in_doubt(self) -> bool:
        return any(judgement.in_doubt for judgement in self.judgements)

    def judged(
        self, oppositions: Sequence[Opposition], milestones: Sequence[Milestone]
    ) -> list[tuple[Milestone, Score, Judgement]]:
        scores = dict(zip(oppositions, self.scores, strict=True))
        return [
            (milestone, scores[milestone.opposition], judgement)
            for milestone, judgement in zip(milestones, self.judgements, strict=True)
        ]


def total_points(milestones: Iterable[Milestone]) -> float:
    # The sum is rounded, or 0.1 and 0.2 points would make a grade of 0.30000000000000004.
    return round(sum(milestone.points for milestone in milestones), 6)
