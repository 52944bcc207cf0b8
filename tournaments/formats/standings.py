"""The table of a tournament, at any stage of it. Field names are those of the public JSON."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from engines.protocol import GameInfo
from tournaments.play.results import Lineup, Result
from tournaments.ratings import Z_95, Estimate, fit

if TYPE_CHECKING:
    from tournaments.ratings.fitted import Ratings


@dataclass(frozen=True, slots=True)
class Row:
    player: int
    rank: int
    games: int
    faults: int
    rating: float
    low: float
    high: float
    # The chance that it is stronger than the row below. None in the last row, and in those that 0.1 stored.
    better_than_next: float | None = field(default=None, kw_only=True)


@dataclass(frozen=True, slots=True)
class DuelRow(Row):
    points: float
    wins: int
    draws: int
    losses: int
    margin: int


@dataclass(frozen=True, slots=True)
class WinRate:
    """With no matches the rate is 0, and its interval runs from 0 to 1."""

    games: int
    wins: int
    rate: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class CoopRow(Row):
    wins: int
    # `CoopOutcome.left`, summed over its ranked matches.
    cards_left: int
    self_play: WinRate
    with_partner: WinRate


@dataclass(frozen=True, slots=True)
class DuelCell:
    player: int
    opponent: int
    points: float
    games: int

    @property
    def share(self) -> float:
        return self.points / self.games


@dataclass(frozen=True, slots=True)
class CoopCell:
    player: int
    opponent: int
    wins: int
    games: int

    @property
    def share(self) -> float:
        return self.wins / self.games


@dataclass(frozen=True, kw_only=True)
class Standings:
    """A format that has more to tell extends this. Before the start, every field has its default."""

    # In rank order.
    rows: Sequence[DuelRow | CoopRow] = ()
    cross: Sequence[DuelCell | CoopCell] = ()
    tie_breaks: str = ""

    @property
    def is_decided(self) -> bool:
        """Whether it is over, whatever fixtures are left."""
        return False

    @property
    def has_partner_games(self) -> bool:
        return any(isinstance(row, CoopRow) and row.with_partner.games for row in self.rows)

    @property
    def remark(self) -> str:
        """A few words for a progress bar."""
        return ""

    def sentence(self, names: Sequence[str]) -> str:
        """How it ended, where the rows do not tell. `names` are by player."""
        return ""

    def shares(self) -> dict[int, float]:
        """What each player that has played has earned, from 0 to 1. Marks are made of it."""
        return {
            row.player: (row.points if isinstance(row, DuelRow) else row.wins) / row.games
            for row in self.rows
            if row.games
        }


class Ranking(NamedTuple):
    """For a format in which points do not decide."""

    # By player. The highest is first, and equals share a rank.
    merits: Mapping[int, tuple[float, ...]]
    ratings: "Ratings | None" = None


def rank(
    game: GameInfo,
    results: Iterable[Result],
    entrants: Sequence[int],
    references: Sequence[int] = (),
    by: Ranking | None = None,
) -> Standings:
    """Duels against `references` count, though those get no row."""
    if not game.is_coop:
        return _rank_duellists(results, entrants, references, by)
    return _rank_teams(results, entrants, game.unit, by)


def _rank_duellists(
    results: Iterable[Result], entrants: Sequence[int], references: Sequence[int], by: Ranking | None
) -> Standings:
    """Matches against anyone else, such as a disqualified bot, are left out."""
    entered = {*entrants, *references}
    counted = [result for result in results if result.first in entered and result.second in entered]
    scored: dict[int, Counter[float]] = {player: Counter() for player in entered}
    margins: Counter[int] = Counter()
    meetings: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
    for result in counted:
        for player, opponent, score, margin in (
            (result.first, result.second, result.points, result.margin),
            (result.second, result.first, 1 - result.points, -result.margin),
        ):
            scored[player][score] += 1
            margins[player] += margin
            meetings[player, opponent].append(score)

    points = {player: times[1] + times[0.5] / 2 for player, times in scored.items()}
    among_tied = dict.fromkeys(entrants, 0.0)
    for (player, opponent), scores in meetings.items():
        if player in among_tied and opponent in among_tied and points[player] == points[opponent]:
            among_tied[player] += sum(scores)
    merits = {
        player: (points[player], among_tied[player], margins[player], scored[player][1])
        for player in entrants
    }
    ratings = (by and by.ratings) or fit(counted, entrants)
    faults = Counter(result.faulted for result in counted)
    return Standings(
        rows=[
            DuelRow(
                *_row(player, place, faults[player], ratings[player]),
                points=points[player],
                wins=scored[player][1],
                draws=scored[player][0.5],
                losses=scored[player][0],
                margin=margins[player],
                better_than_next=chance,
            )
            for player, place, chance in _ranked(by.merits if by else merits, ratings)
        ],
        cross=[DuelCell(*pair, float(sum(scores)), len(scores)) for pair, scores in sorted(meetings.items())],
        tie_breaks="Ties on points are broken by points in the games among the tied, "
        "then by score difference, then by wins.",
    )


def _rank_teams(
    results: Iterable[Result], entrants: Sequence[int], unit: str, by: Ranking | None
) -> Standings:
    """A match with a partner counts for `first` alone, and cross-play only in `cross`."""
    own: dict[int, list[Result]] = {player: [] for player in entrants}
    together: defaultdict[tuple[int, int], list[Result]] = defaultdict(list)
    for result in results:
        if result.first not in own:
            continue
        if result.lineup != Lineup.CROSS:
            own[result.first].append(result)
        is_shown = result.lineup == Lineup.CROSS or (result.lineup == Lineup.SELF and result.players == 2)
        if is_shown and result.second in own:
            for pair in {(result.first, result.second), (result.second, result.first)}:
                together[pair].append(result)

    has_partner = any(result.lineup == Lineup.PARTNER for played in own.values() for result in played)
    counted = "over self-play and games with the house partner" if has_partner else "in self-play"
    merits = {player: _coop_merit(played) for player, played in own.items()}
    ratings = (by and by.ratings) or fit(chain.from_iterable(own.values()), entrants)
    return Standings(
        rows=[
            CoopRow(
                *_row(
                    player, place, sum(result.faulted == player for result in own[player]), ratings[player]
                ),
                wins=_wins(own[player]),
                cards_left=sum(result.margin for result in own[player]),
                self_play=_win_rate([result for result in own[player] if result.lineup == Lineup.SELF]),
                with_partner=_win_rate([result for result in own[player] if result.lineup == Lineup.PARTNER]),
                better_than_next=chance,
            )
            for player, place, chance in _ranked(by.merits if by else merits, ratings)
        ],
        cross=[CoopCell(*pair, _wins(shared), len(shared)) for pair, shared in sorted(together.items())],
        tie_breaks=f"Rank is by win rate {counted}, and ties go to fewer {unit} per game.",
    )


def _row(
    player: int, place: int, faults: int, found: Estimate
) -> tuple[int, int, int, int, float, float, float]:
    """The fields of `Row`."""
    return player, place, found.games, faults, found.rating, found.low, found.high


def _ranked(
    merits: Mapping[int, tuple[float, ...]], ratings: "Ratings"
) -> Iterator[tuple[int, int, float | None]]:
    """Each player, its rank and `better_than_next`. Equals share a rank (1, 2, 2, 4) and keep their order."""
    order = sorted(merits, key=merits.__getitem__, reverse=True)
    ranks: dict[tuple[float, ...], int] = {}
    for place, (player, chance) in enumerate(zip(order, ratings.better_than_next(order), strict=True), 1):
        yield player, ranks.setdefault(merits[player], place), chance


def _coop_merit(results: Sequence[Result]) -> tuple[float, float]:
    if not results:
        return 0, -math.inf
    # Per match, since entrants have played different numbers while a tournament runs.
    return _wins(results) / len(results), -sum(result.margin for result in results) / len(results)


def _wins(results: Sequence[Result]) -> int:
    return sum(result.points == 1 for result in results)


def _win_rate(results: Sequence[Result]) -> WinRate:
    return win_rate(len(results), _wins(results))


def win_rate(count: int, wins: int) -> WinRate:
    return WinRate(count, wins, wins / count if count else 0.0, *wilson_interval(count, wins))


def wilson_interval(games: int, points: float) -> tuple[float, float]:
    """Wilson's 95% score interval for the share of points. With draws it is a little too wide."""
    if not games:
        return 0.0, 1.0
    centre = (points + Z_95**2 / 2) / (games + Z_95**2)
    reach = Z_95 * math.sqrt(points * (games - points) / games + Z_95**2 / 4) / (games + Z_95**2)
    return centre - reach if points else 0.0, centre + reach if points < games else 1.0
