"""Each round gives every bot the pair of games that tells most, going by a fit of the games so far."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TYPE_CHECKING

from engines.protocol import Table
from tournaments.formats.base import Draw, Format
from tournaments.formats.contest import Contest, rounds_setting
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.standings import Standings, rank
from tournaments.modes.base import SwissState
from tournaments.modes.rows import Ranking
from tournaments.play.fixtures import Fixture, table_id
from tournaments.play.results import Result
from tournaments.ratings import CENTRE, PRIOR_SD, Z_95, expected_score, fit
from tournaments.ratings.anchors import pools_of

if TYPE_CHECKING:
    from tournaments.ratings.fitted import Ratings

# Ratings that agree to this many places are equal, and differ only by the order of the fit's sums.
_DIGITS = 4
_SPREAD_STEPS = 3
# A few bots say little about their own spread, so the usual prior counts as this many more bots.
_PRIOR_BOTS = 10


@dataclass(frozen=True, kw_only=True)
class SwissStandings(Standings):
    # For each row, this is the share of points that the fit expects the bot to get in a round robin.
    expected_scores: Sequence[float] = ()

    def shares(self) -> dict[int, float]:
        scores = zip(self.rows, self.expected_scores, strict=True)
        return {row.player: score for row, score in scores if row.games}


@dataclass(frozen=True, kw_only=True)
class Swiss(Contest):
    """The tournament goes on until every entrant has `rounds` pairs of games that count.

    So the games against a bot that is disqualified are made up, unless the tournament has already ended.
    A bot that sits a round out plays twice in the next. If the numbers of bots and of rounds are both odd,
    one bot gets an extra pair of games.
    """

    kind = "swiss"
    title = "Swiss"
    plural = "Swiss tournaments"
    tab = "Swiss"
    noun = "Swiss tournament"
    is_rated = True
    has_stages = True
    suits_its_field = False
    standings_type = SwissStandings

    rounds: int = rounds_setting(20, "{swiss_round}")

    @property
    def tables_played(self) -> Sequence[Table]:
        """A bot can be sent to any of these tables. The default is all that the ladder plays."""
        usual = [] if self.names_tables else list(pools_of(self.game)[0].tables)
        return usual or super().tables_played

    def most_matches(self, entrants: int) -> int:
        return self.mode.swiss_size(entrants, self.rounds) if entrants >= self.fewest_entrants else 0

    def planned_stages(self, entrants: int) -> int:
        return self.rounds

    @property
    def takes_latecomers(self) -> bool:
        """In a free-for-all, a latecomer could not meet the mixed groups that the others met."""
        return not self.mode.has_many_rivals

    def for_latecomer(self, draw: Draw) -> Format:
        """The latecomer's gauntlet measures the score that `expected_scores` estimates for the others."""
        against = [] if self.difficulties else draw.remaining
        return Gauntlet(
            game=self.game,
            variant="" if self.difficulties else self.variant,
            openings=self.openings,
            tables=self.difficulties,
            rounds=math.ceil(2 * self.rounds / self.mode.games_per_round / max(1, len(against))),
            against=against,
        )

    def next_fixtures(self, draw: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        counted = list(self.mode.among(results, set(draw.remaining)))
        games = Counter(player for result in counted for player in result.entrants)
        owed = {
            player: self.rounds - games[player] // self.mode.games_per_pairing for player in draw.remaining
        }
        if len(owed) < self.fewest_entrants or max(owed.values()) <= 0:
            return iter(())
        ratings = {player: round(one.rating, _DIGITS) for player, one in self._fit(draw, counted).items()}
        state = SwissState(draw.entrants, owed, ratings, counted, self.rounds, scheduled)
        return self.mode.swiss_round(self.dealer(draw), state)

    def _fit(self, draw: Draw, results: Sequence[Result]) -> "Ratings":
        """The tables keep their fixed ratings. House bots are rated like any other entrant."""
        pool = replace(pools_of(self.game)[0], bots={})
        return pool.fit(results, [*draw.remaining, *map(table_id, self.difficulties)], house={})

    def _final_fit(self, draw: Draw, results: Sequence[Result]) -> "Ratings":
        """Where no tables set the scale, the prior is made as wide as the field, by expectation-maximisation.

        Close pairings leave the length of the scale to the prior, and too wide a prior would stretch it.
        """
        ratings = self._fit(draw, results)
        for _ in range(_SPREAD_STEPS if results and not self.difficulties else 0):
            squares = [
                (one.rating - CENTRE) ** 2 + ((one.high - one.low) / 2 / Z_95) ** 2
                for one in ratings.values()
            ]
            spread = math.sqrt(fmean([*squares, *[PRIOR_SD**2] * _PRIOR_BOTS]))
            ratings = fit(results, draw.remaining, prior_sd=spread)
        return ratings

    def standings(self, draw: Draw, results: Sequence[Result]) -> SwissStandings:
        counted = list(self.mode.among(results, set(draw.remaining)))
        ratings, left = self._final_fit(draw, counted), self.mode.leftovers(counted)
        # A bot with no games has only the prior's rating.
        merits = {
            player: (one.games > 0, round(one.rating, _DIGITS), -left.get(player, 0) / max(1, one.games))
            for player, one in ((player, ratings[player]) for player in draw.remaining)
        }
        table = rank(self.game, counted, draw.remaining, by=Ranking(merits, ratings))
        opponents = list(map(table_id, self.difficulties)) or draw.remaining
        return SwissStandings(
            rows=table.rows,
            cross=[cell for cell in table.cross if cell.player != cell.opponent],
            tie_breaks="Bots are ranked by their rating in this tournament. "
            f"The rating allows for {self.mode.say('swiss_rank', self.game)}.",
            expected_scores=[_expected_against(row.player, opponents, ratings) for row in table.rows],
        )


def _expected_against(player: int, opponents: Iterable[int], ratings: "Ratings") -> float:
    own = ratings[player].rating
    return fmean([expected_score(own - ratings[one].rating) for one in opponents if one != player] or [0.5])
