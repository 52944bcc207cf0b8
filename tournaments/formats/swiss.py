"""Each round gives every bot the pair of games that tells most, going by a fit of the games so far."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random
from statistics import fmean
from typing import TYPE_CHECKING

from engines.protocol import Table
from tournaments.formats.at_tables import DEALS_PER_ROUND, AtTables
from tournaments.formats.base import Draw
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.standings import Ranking, Standings, rank
from tournaments.play.deals import derive
from tournaments.play.fixtures import Fixture, duel_pair, self_play
from tournaments.play.results import Result
from tournaments.ratings import CENTRE, PRIOR_SD, Z_95, expected_score, fit
from tournaments.ratings.anchors import pools_of, table_id

if TYPE_CHECKING:
    from tournaments.ratings.fitted import Ratings

# Ratings that agree to this many places are equal, and differ only by the order of the fit's sums.
_DIGITS = 4
_SPREAD_STEPS = 3
# A few bots say little about their own spread, so the usual prior counts as this many more of them.
_PRIOR_BOTS = 10


@dataclass(frozen=True, kw_only=True)
class SwissStandings(Standings):
    # In the order of the rows: the share of points that the fit expects in a round robin.
    expected_scores: Sequence[float] = ()

    def shares(self) -> dict[int, float]:
        scores = zip(self.rows, self.expected_scores, strict=True)
        return {row.player: score for row, score in scores if row.games}


@dataclass(frozen=True, kw_only=True)
class Swiss(AtTables):
    """It goes on until every entrant has `rounds` pairs of games that count.

    So the games against a bot that is disqualified are made up, and so is a round that a bot sits out.
    """

    kind = "swiss"
    title = "Swiss"
    plural = "Swiss tournaments"
    is_official = True
    is_rated = True
    has_stages = True
    suits_its_field = False
    standings_type = SwissStandings

    rounds: int = 20

    @property
    def tables_played(self) -> Sequence[Table]:
        """Those that a bot can be moved to. By default, all that the ladder plays."""
        is_chosen = self.names_tables or not self.game.is_coop
        return super().tables_played if is_chosen else list(pools_of(self.game)[0].tables)

    def most_matches(self, entrants: int) -> int:
        if self.game.is_coop:
            return 2 * self.rounds * entrants
        return 2 * math.ceil(self.rounds * entrants / 2) if entrants > 1 else 0

    def planned_stages(self, entrants: int) -> int:
        return self.rounds

    def for_latecomer(self, field: Draw) -> Gauntlet:
        """Its score is the one that `expected_scores` estimates for the others."""
        if self.game.is_coop:
            rounds = math.ceil(2 * self.rounds / DEALS_PER_ROUND)
            return Gauntlet(game=self.game, tables=self.tables_played, rounds=rounds)
        return Gauntlet(
            game=self.game,
            variant=self.variant,
            openings=self.openings,
            rounds=math.ceil(self.rounds / max(1, len(field.remaining))),
            against=field.remaining,
        )

    def next_fixtures(self, field: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        counted = _counted(field, results)
        play_round = self._coop_round if self.game.is_coop else self._duel_round
        return play_round(field, counted)

    def _duel_round(self, field: Draw, results: Sequence[Result]) -> Iterator[Fixture]:
        # NumPy is slow to load, and most commands and pages pair nothing.
        from tournaments.formats.swiss_pairing import pair_up

        games = Counter(player for result in results for player in (result.first, result.second))
        owed = {player: self.rounds - games[player] // 2 for player in field.remaining}
        if len(owed) < 2 or max(owed.values()) <= 0:
            return
        ratings = self._ratings(field, results)
        met = Counter(frozenset((result.first, result.second)) for result in results)
        meetings = Counter({pair: games // 2 for pair, games in met.items()})
        players = _playing(owed, ratings, Random(derive(field.secret, f"round {len(results)}")))
        for one, other in pair_up(players, ratings, meetings, self.rounds):
            places = " ".join(map(str, sorted(map(field.entrants.index, (one, other)))))
            label = f"{places} {meetings[frozenset((one, other))]}"
            meetings[frozenset((one, other))] += 1
            for fixture in duel_pair(one, other, field.secret, label, "" if self.openings else places):
                yield fixture._replace(variant=self.variant, with_opening=self.openings)

    def _coop_round(self, field: Draw, results: Sequence[Result]) -> Iterator[Fixture]:
        """At the two tables nearest to each bot's rating. One would reward a bot that is made for it."""
        games = Counter(result.first for result in results)
        if not (players := [player for player in field.remaining if games[player] < 2 * self.rounds]):
            return
        ratings, tables = self._ratings(field, results), self.tables_played
        dealt = Counter((result.first, Table(result.players, result.variant)) for result in results)
        for player in players:
            distances = {
                table: (abs(ratings[table_id(table)] - ratings[player]), dealt[player, table])
                for table in tables
            }
            for table in islice(cycle(sorted(tables, key=distances.__getitem__)), 2):
                # Whoever comes to a table gets its deals in the same order.
                yield self_play(player, table, field.secret, f"{table_id(table)} {dealt[player, table]}")
                dealt[player, table] += 1

    def _fit(self, field: Draw, results: Sequence[Result]) -> "Ratings":
        if not self.game.is_coop:
            return fit(results, field.remaining)
        pool = replace(pools_of(self.game)[0], bots={})
        return pool.fit(results, [*field.remaining, *map(table_id, self.tables_played)], house={})

    def _final_fit(self, field: Draw, results: Sequence[Result]) -> "Ratings":
        """In duels the prior is as wide as the field, as far as expectation-maximisation can tell.

        Close pairings leave the length of the scale to the prior. One that is too wide stretches it.
        """
        ratings = self._fit(field, results)
        for _ in range(_SPREAD_STEPS if results and not self.game.is_coop else 0):
            squares = [
                (one.rating - CENTRE) ** 2 + ((one.high - one.low) / 2 / Z_95) ** 2
                for one in ratings.values()
            ]
            spread = math.sqrt(fmean([*squares, *[PRIOR_SD**2] * _PRIOR_BOTS]))
            ratings = fit(results, field.remaining, prior_sd=spread)
        return ratings

    def _ratings(self, field: Draw, results: Sequence[Result]) -> dict[int, float]:
        if not (results or self.game.is_coop):
            return dict.fromkeys(field.remaining, CENTRE)
        return {player: round(one.rating, _DIGITS) for player, one in self._fit(field, results).items()}

    def standings(self, field: Draw, results: Sequence[Result]) -> SwissStandings:
        counted = _counted(field, results)
        ratings, left = self._final_fit(field, counted), Counter[int]()
        for result in counted if self.game.is_coop else ():
            left[result.first] += result.margin
        # A bot with no games has only the prior's rating.
        merits = {
            player: (one.games > 0, round(one.rating, _DIGITS), -left[player] / max(1, one.games))
            for player, one in ((player, ratings[player]) for player in field.remaining)
        }
        table = rank(self.game, counted, field.remaining, by=Ranking(merits, ratings))
        opponents = list(map(table_id, self.tables_played)) if self.game.is_coop else field.remaining
        ties = f", and ties go to fewer {self.game.unit} per game" if self.game.is_coop else ""
        strength = "how hard each table is" if self.game.is_coop else "how strong each opponent is"
        return SwissStandings(
            rows=table.rows,
            cross=() if self.game.is_coop else table.cross,
            tie_breaks=f"Rank is by the rating, which allows for {strength}{ties}.",
            expected_scores=[_expected_against(row.player, opponents, ratings) for row in table.rows],
        )


def _counted(field: Draw, results: Iterable[Result]) -> list[Result]:
    remaining = set(field.remaining)
    return [result for result in results if result.first in remaining and result.second in remaining]


def _playing(owed: Mapping[int, int], ratings: Mapping[int, float], rng: Random) -> list[int]:
    """An even number of those who are owed games, in a random order."""
    players = [player for player, pairs in owed.items() if pairs > 0]
    rng.shuffle(players)
    if len(players) % 2 == 0:
        return players
    behind = max(players, key=owed.__getitem__)
    if len(players) == 1:
        others = (player for player in owed if player != behind)
        return [behind, min(others, key=lambda player: abs(ratings[player] - ratings[behind]))]
    # Whoever sits one round out plays twice in the next. The last round has no next.
    can_wait = 1 < owed[behind] == min(owed[player] for player in players)
    return players[1:] if can_wait else [*players, behind]


def _expected_against(player: int, opponents: Iterable[int], ratings: "Ratings") -> float:
    own = ratings[player].rating
    return fmean([expected_score(own - ratings[one].rating) for one in opponents if one != player] or [0.5])
