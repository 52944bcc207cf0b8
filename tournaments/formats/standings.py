"""The table of a tournament, at any stage of it, as values that can be stored as JSON."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import NormalDist
from typing import TypedDict

from tournaments.play.results import Lineup, Result
from tournaments.ratings import Rating, fit

_Z = NormalDist().inv_cdf(0.975)
_DUEL_TIE_BREAKS = (
    "Ties on points are broken by points in the games among the tied, then by score difference, then by wins."
)
_COOP_TIE_BREAKS = (
    "Rank is by win rate over self-play and games with the house partner, "
    "and ties go to fewer cards left per game."
)


class Row(TypedDict):
    player: int
    rank: int
    games: int
    faults: int
    rating: float
    low: float
    high: float


class DuelRow(Row):
    points: float
    wins: int
    draws: int
    losses: int
    margin: int


class DuelCell(TypedDict):
    player: int
    opponent: int
    points: float
    games: int


class DuelStandings(TypedDict):
    rows: list[DuelRow]
    cross: list[DuelCell]
    tie_breaks: str


class WinRate(TypedDict):
    """With no games the rate is 0, and its interval runs from 0 to 1."""

    games: int
    wins: int
    rate: float
    low: float
    high: float


class CoopRow(Row):
    wins: int
    # The total over its ranked games.
    cards_left: int
    self_play: WinRate
    with_partner: WinRate


class CoopCell(TypedDict):
    player: int
    opponent: int
    wins: int
    games: int


class CoopStandings(TypedDict):
    rows: list[CoopRow]
    cross: list[CoopCell]
    tie_breaks: str


def duel_standings(results: Iterable[Result], entrants: Sequence[int]) -> DuelStandings:
    """Games against anyone who is not an entrant, such as a disqualified bot, are left out."""
    entered = set(entrants)
    games = [game for game in results if game.first in entered and game.second in entered]
    outcomes: dict[int, Counter[float]] = {player: Counter() for player in entrants}
    margins: Counter[int] = Counter()
    meetings: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
    for game in games:
        for player, opponent, score, margin in (
            (game.first, game.second, game.points, game.margin),
            (game.second, game.first, 1 - game.points, -game.margin),
        ):
            outcomes[player][score] += 1
            margins[player] += margin
            meetings[player, opponent].append(score)

    points = {player: outcome[1] + outcome[0.5] / 2 for player, outcome in outcomes.items()}
    among_tied = dict.fromkeys(entrants, 0.0)
    for (player, opponent), scores in meetings.items():
        if points[player] == points[opponent]:
            among_tied[player] += sum(scores)
    merits = {
        player: (points[player], among_tied[player], margins[player], outcomes[player][1])
        for player in entrants
    }
    ratings = fit(games, entrants)
    faults = Counter(game.faulted for game in games)
    return {
        "rows": [
            {
                **_row(player, rank, faults[player], ratings[player]),
                "points": points[player],
                "wins": outcomes[player][1],
                "draws": outcomes[player][0.5],
                "losses": outcomes[player][0],
                "margin": margins[player],
            }
            for player, rank in _ranked(merits)
        ],
        "cross": [
            {"player": player, "opponent": opponent, "points": float(sum(scores)), "games": len(scores)}
            for (player, opponent), scores in sorted(meetings.items())
        ],
        "tie_breaks": _DUEL_TIE_BREAKS,
    }


def coop_standings(results: Iterable[Result], entrants: Sequence[int]) -> CoopStandings:
    """A game with the house partner counts for `first` alone, and cross-play only in `cross`."""
    own: dict[int, list[Result]] = {player: [] for player in entrants}
    together: defaultdict[tuple[int, int], list[Result]] = defaultdict(list)
    for game in results:
        if game.first not in own:
            continue
        if game.lineup != Lineup.CROSS:
            own[game.first].append(game)
        shown = game.lineup == Lineup.CROSS or (game.lineup == Lineup.SELF and game.players == 2)
        if shown and game.second in own:
            for cell in {(game.first, game.second), (game.second, game.first)}:
                together[cell].append(game)

    ratings = fit((game for games in own.values() for game in games), entrants)
    rows: list[CoopRow] = []
    for player, rank in _ranked({player: _coop_merit(games) for player, games in own.items()}):
        games = own[player]
        rows.append(
            {
                **_row(player, rank, sum(game.faulted == player for game in games), ratings[player]),
                "wins": _wins(games),
                "cards_left": sum(game.margin for game in games),
                "self_play": _win_rate([game for game in games if game.lineup == Lineup.SELF]),
                "with_partner": _win_rate([game for game in games if game.lineup == Lineup.PARTNER]),
            }
        )
    return {
        "rows": rows,
        "cross": [
            {"player": player, "opponent": opponent, "wins": _wins(games), "games": len(games)}
            for (player, opponent), games in sorted(together.items())
        ],
        "tie_breaks": _COOP_TIE_BREAKS,
    }


def _row(player: int, rank: int, faults: int, rating: Rating) -> Row:
    return {
        "player": player,
        "rank": rank,
        "games": rating.games,
        "faults": faults,
        "rating": rating.rating,
        "low": rating.low,
        "high": rating.high,
    }


def _ranked(merits: Mapping[int, tuple[float, ...]]) -> Iterator[tuple[int, int]]:
    """Players with their ranks, best first. Equals share a rank (1, 2, 2, 4) and keep their order."""
    ranks: dict[tuple[float, ...], int] = {}
    for place, player in enumerate(sorted(merits, key=merits.__getitem__, reverse=True), start=1):
        yield player, ranks.setdefault(merits[player], place)


def _coop_merit(games: Sequence[Result]) -> tuple[float, float]:
    if not games:
        return 0, -math.inf
    # Per game, since entrants have played different numbers while a tournament runs.
    return _wins(games) / len(games), -sum(game.margin for game in games) / len(games)


def _wins(games: Sequence[Result]) -> int:
    return sum(game.points == 1 for game in games)


def _win_rate(games: Sequence[Result]) -> WinRate:
    """The rate with Wilson's score interval."""
    count, wins = len(games), _wins(games)
    if not count:
        return {"games": 0, "wins": 0, "rate": 0.0, "low": 0.0, "high": 1.0}
    centre = (wins + _Z**2 / 2) / (count + _Z**2)
    reach = _Z * math.sqrt(wins * (count - wins) / count + _Z**2 / 4) / (count + _Z**2)
    return {
        "games": count,
        "wins": wins,
        "rate": wins / count,
        "low": centre - reach if wins else 0.0,
        "high": centre + reach if wins < count else 1.0,
    }
