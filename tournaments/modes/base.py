"""What every mode promises, so that no other code asks which mode a game has."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from typing import ClassVar, Generic, NamedTuple, Self, TypeVar

from bots.analysts import Analysis, Judgement, Mistake
from engines.protocol import Game, GameInfo, Outcome, Score, State, Table
from tournaments.modes.rows import Ranking
from tournaments.modes.wording import chose, percent_of, percentage_points, quoted, upper_first
from tournaments.play.fixtures import Dealer, Fixture, Opposition, seating
from tournaments.play.replays import Json
from tournaments.play.results import Lineup, Result, SeatResult

# Each mode has its own types for an outcome, a row of the standings and a cell of the crosstable.
OutcomeT = TypeVar("OutcomeT", bound=Outcome)
RowT = TypeVar("RowT")
CellT = TypeVar("CellT")

_RESULTS = {1: "a win", 0: "a draw", -1: "a loss"}


class Lead(NamedTuple):
    """How one bot did beside another on the same deals. A higher margin is better for the first bot."""

    points: tuple[float, float]
    margin: Score

    @property
    def difference(self) -> float:
        return self.points[0] - self.points[1]


class SwissState(NamedTuple):
    """What the next round of a Swiss tournament depends on."""

    entrants: Sequence[int]
    # Each remaining entrant has yet to play this many pairs of games.
    owed: Mapping[int, int]
    # The ratings are those of the remaining entrants and the tables.
    ratings: Mapping[int, float]
    results: Sequence[Result]
    rounds: int
    # This many fixtures were made before, counting those that a disqualification has voided.
    scheduled: int


class GameMode(ABC, Generic[OutcomeT, RowT, CellT]):
    """A mode seats the bots, scores an outcome, feeds the ratings and words a result.

    It knows how many seats a match has, and nothing else. Reading a stored result does not need even that.
    """

    outcome_type: type[OutcomeT]
    # An outcome has these members in JSON.
    json_members: ClassVar[tuple[str, ...]]
    # The mode's matches have these lineups. The first lineup is the one that ranks a bot.
    lineups: ClassVar[tuple[Lineup, ...]]
    # Each match of a head-to-head holds this many of the two bots.
    entrants_per_match: ClassVar[int]
    # An entrant plays each deal this many times, once from every side.
    games_per_deal: int
    # A head-to-head, the ladder and a Swiss round give a bot this many matches at a time.
    games_per_pairing = 2
    # In a round of a gauntlet, an entrant plays this many games with each reference.
    games_per_round: int
    # More than two bots compete in a match. So the house fills empty seats, and a fault ends no match.
    has_many_rivals: ClassVar[bool] = False
    has_series: ClassVar[bool] = False
    # A row in a file of grades has the first columns, and a match in a file of games has the second.
    row_columns: ClassVar[tuple[str, ...]]
    game_columns: ClassVar[tuple[str, ...]]
    # Pages and messages take these phrases by key. Each may name the `{game}`.
    words: ClassVar[dict[str, str]]
    # This ends the sentence on a proved mistake. It may name the results before and after the mistake.
    proved_fall: ClassVar[str] = ": with perfect play, {} became {}."

    @classmethod
    def of(cls, game: GameInfo, players: int) -> Self:
        return cls()

    def say(self, key: str, game: GameInfo) -> str:
        return self.words[key].format(game=game)

    # Seating

    def difficulties(self, tables: Iterable[Table]) -> list[Table]:
        """Returns the tables that count as opponents. There are none where bots play each other."""
        return []

    def usual_sizes(self, game: GameInfo) -> Sequence[int]:
        """Returns the numbers of seats that a tournament plays at, unless it names some."""
        return game.table_sizes

    def seating(self, one: int, other: int, players: int, seat: int) -> tuple[int, ...]:
        """Gives `one` that seat, with any others of its side, and `other` the rest."""
        return seating(one, other, players, seat)

    @abstractmethod
    def usual_other(self, game: GameInfo) -> str | None:
        """Names the house bot that a test seats beside a bot, or None for copies of the bot itself."""

    @abstractmethod
    def lineup_of(self, one: int, other: int) -> Lineup:
        """Tells the lineup of a match in which `one` has a seat and `other` has the rest."""

    @abstractmethod
    def check_seatings(self, game: GameInfo) -> list[list[bool]]:
        """Tells for each seat in each match of the upload check whether the upload takes it."""

    @abstractmethod
    def head_to_head(
        self, dealer: Dealer, one: int, other: int, label: str, serial: int, pairing: str = ""
    ) -> list[Fixture]:
        """Returns the matches that compare two bots on one deal. `serial` counts the deals."""

    @abstractmethod
    def friendly_players(self, game: GameInfo, names: Sequence[str]) -> list[int]:
        """Returns the entrants of `arena play`, as places among the bots that are named."""

    def friendly_seats(self, game: GameInfo, bots: int) -> int:
        """Returns the number of seats in a match of `arena play` that names this many bots."""
        return bots

    @abstractmethod
    def friendly_fixture(self, dealer: Dealer, players: Sequence[int], number: int) -> Fixture: ...

    @abstractmethod
    def round_size(self, entrants: int, has_cross_play: bool) -> int:
        """Returns the number of matches in one round of a round robin."""

    @abstractmethod
    def round_robin_round(
        self, dealer: Dealer, entrants: Sequence[int], number: int, cross_play: Sequence[Table]
    ) -> Iterator[Fixture]: ...

    def swiss_size(self, entrants: int, rounds: int) -> int:
        """Returns the number of matches in a Swiss tournament."""
        return 2 * math.ceil(rounds * entrants / self.entrants_per_match)

    @abstractmethod
    def swiss_round(self, dealer: Dealer, state: SwissState) -> Iterator[Fixture]: ...

    @abstractmethod
    def oppositions(self, references: Sequence[int], tables: Sequence[Table]) -> list[Opposition]:
        """Returns what every entrant of a gauntlet plays."""

    @abstractmethod
    def gauntlet_fixture(
        self, dealer: Dealer, entrant: int, opposition: Opposition, label: str, number: int
    ) -> Fixture:
        """Returns the entrant's game with this number against the opposition."""

    @abstractmethod
    def gauntlet_trial(self, result: Result, references: Collection[int]) -> tuple[int, Opposition]:
        """Returns the entrant and the opposition that a result came from."""

    # Scoring

    def final_outcome(self, game: Game[State], state: State, faulted: Sequence[int]) -> Outcome:
        """Returns the outcome of a match that stopped in this state, with faults in these seats."""
        return game.forfeit(faulted[0]) if faulted else game.outcome(state)

    @abstractmethod
    def seat_results(self, outcome: OutcomeT, players: int) -> list[SeatResult]: ...

    @abstractmethod
    def outcome(self, seats: Sequence[SeatResult]) -> OutcomeT:
        """Rebuilds the outcome from what `seat_results` returned."""

    @abstractmethod
    def margin(self, own_score: Score, other_score: Score) -> Score:
        """Works out a `Result`'s margin from the scores of its two players' seats."""

    @abstractmethod
    def as_json(self, outcome: OutcomeT) -> Json: ...

    @abstractmethod
    def from_json(self, data: Json) -> OutcomeT: ...

    @abstractmethod
    def game_cells(self, outcome: OutcomeT, deal: int, lineup: str, table: Table, seat: int) -> list[object]:
        """Returns the cells under `game_columns` that follow the names. A row may be about just that seat."""

    @abstractmethod
    def lead(self, player: int, results: Sequence[Result]) -> Lead:
        """Tells how the player did in these matches of a head-to-head, or against its opposition."""

    def among(self, results: Iterable[Result], players: Set[int]) -> Iterator[Result]:
        """Yields what counts of the results, once every entrant but these players is disqualified."""
        return (result for result in results if result.entrants <= players)

    @abstractmethod
    def rank(
        self,
        game: GameInfo,
        results: Iterable[Result],
        entrants: Sequence[int],
        references: Sequence[int],
        by: Ranking | None,
    ) -> tuple[list[RowT], list[CellT], str]:
        """Returns the rows, the crosstable's cells and the tie-break rule. References get no row."""

    def leftovers(self, results: Iterable[Result]) -> Mapping[int, float]:
        """Returns what each player has left over in all. Between equal ratings, less ranks higher."""
        return {}

    def credited_to_all(self, results: Sequence[Result], players: Collection[int]) -> Sequence[Result]:
        """Restates the results of `arena play`, so that each player who had a seat gets a row."""
        return results

    # Ratings

    def as_fitted(self, results: Iterable[Result]) -> Iterable[Result]:
        """Restates results as the fit reads them."""
        return results

    @abstractmethod
    def rated_pairing(
        self, dealer: Dealer, lineup: Lineup, one: int, other: int, house: Mapping[str, int]
    ) -> list[Fixture]:
        """Returns the matches that the ladder plays between two players of the fit."""

    @abstractmethod
    def score_gain(self, elo: float | None) -> float:
        """Returns how far above a half this gain, or else the usual gain, lifts a head-to-head's score."""

    @abstractmethod
    def score_curve(self, results: Sequence[Result]) -> Callable[[float], float]:
        """Returns the function from a rating difference to the mean score, in matches like these."""

    # Words

    @abstractmethod
    def gain_text(self, elo: float | None) -> str: ...

    @abstractmethod
    def result_sentence(self, game: GameInfo, outcome: OutcomeT) -> str: ...

    @abstractmethod
    def result_line(self, game: GameInfo, outcome: OutcomeT, names: Sequence[str]) -> str:
        """Words the outcome for a terminal."""

    @abstractmethod
    def score_text(self, game: GameInfo, outcome: OutcomeT) -> str:
        """Words the outcome for a cell in a list of games."""

    @abstractmethod
    def own_score_text(self, game: GameInfo, outcome: OutcomeT, seat: int) -> str:
        """Words the score as the person in that seat sees it."""

    @abstractmethod
    def seat_label(self, game: GameInfo, seat: int, name: str) -> tuple[str, str]:
        """Returns the label that tells this seat from the others, and the name of its line in charts."""

    @abstractmethod
    def graph_ends(self, game: GameInfo) -> tuple[str, str]:
        """Says what the top and the bottom of a replay's graph mean."""

    # Analyses. Their values run from -1 to 1, and are seen from seat 0.

    @abstractmethod
    def sign(self, seat: int) -> int:
        """Returns the factor that turns an analysis's value into this seat's, or 0 if none does."""

    @abstractmethod
    def turning_point(self, outcome: OutcomeT, analysis: Analysis) -> Mistake | None:
        """Returns the largest mistake that still shows in the result."""

    @abstractmethod
    def verdict(self, game: GameInfo, outcome: OutcomeT, analysis: Analysis) -> str:
        """Says where a game that no fault ended was decided. Actions count from 1."""

    @abstractmethod
    def chance_name(self, game: GameInfo, seat: int) -> str:
        """Names what an analysis's value means to this seat, as in "White's chances"."""

    @abstractmethod
    def chance_ends(self, game: GameInfo) -> tuple[str, str]:
        """Says what the top and the bottom of an analysis's graph mean."""

    @abstractmethod
    def judgement_text(self, game: GameInfo, judged: Judgement) -> str:
        """Says in a sentence how a position stands."""

    def chances_around(self, analysis: Analysis, mistake: Mistake) -> tuple[str, str] | None:
        """Returns the seat's chances before and after its mistake, in per cent, if the values tell them."""
        if not (sign := self.sign(mistake.seat)):
            return None
        before, *later = analysis.positions[mistake.index : mistake.index + 2]
        value, is_exact_after = sign * before.value, later[0].exact if later else before.exact
        return percent_of(value, before.exact), percent_of(value - mistake.loss, is_exact_after)

    def cost_text(self, game: GameInfo, analysis: Analysis, mistake: Mistake) -> str:
        """Says in a sentence what a mistake cost."""
        name = upper_first(self.chance_name(game, mistake.seat))
        if not (chances := self.chances_around(analysis, mistake)):
            return f"{name} fell by about {percentage_points(mistake.loss)} percentage points."
        fall = "{} fell from {} to {}".format(name, *chances)
        around = analysis.positions[mistake.index : mistake.index + 2]
        before = round(around[0].value) * self.sign(mistake.seat)
        if all(judged.exact for judged in around) and (after := before - mistake.loss) in _RESULTS:
            return fall + self.proved_fall.format(_RESULTS[before], _RESULTS[int(after)])
        return f"{fall}."

    def _mistake_text(self, game: GameInfo, analysis: Analysis, mistake: Mistake) -> str:
        """Tells a mistake in full. The text continues a sentence, and begins with "action 12"."""
        return (
            f"action {mistake.index + 1}, when {chose(game, mistake)}. "
            f"{self.cost_text(game, analysis, mistake)} A better action was {quoted(game, mistake.better)}."
        )

    @abstractmethod
    def blame_words(self, mistake: Mistake) -> tuple[str, str]:
        """Returns a mistake's label, and perhaps a sentence on who is to blame."""
