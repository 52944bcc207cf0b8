"""All seats win or lose together. A bot is ranked by its games with copies of itself, against the tables."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, combinations, cycle, islice
from random import Random
from typing import cast

from bots.analysts import Analysis, Blame, Judgement, Mistake
from bots.house import is_stranger
from engines.protocol import CoopOutcome, GameInfo, Score, Table
from tournaments.modes.base import GameMode, Lead, SwissState
from tournaments.modes.rows import Ranking, Row, in_rank_order
from tournaments.modes.wording import chose, percent_of, quoted
from tournaments.play.deals import derive
from tournaments.play.fixtures import Dealer, Fixture, Opposition, table_id
from tournaments.play.replays import Json
from tournaments.play.results import Lineup, Result, SeatResult
from tournaments.ratings import ELO_PER_LOGIT, expected_score, fit
from tournaments.ratings.win_rates import WinRate, win_rate

# In a round of a round robin or a gauntlet, every entrant plays this many deals.
DEALS_PER_ROUND = 12
CROSS_DEALS_PER_ROUND = 4
# A comparison looks for a gain of this share of the deals, unless it is given another gain.
USUAL_GAIN = 0.08
_BLAMES = {
    Blame.AVOIDABLE: (
        "avoidable mistake",
        "This was not bad luck: what the team could see was enough to choose better.",
    ),
    Blame.LUCK: ("bad luck", "The action was a good choice, given what the team could see."),
    Blame.UNKNOWN: ("possible mistake", "The analysis cannot tell whether the team could have known better."),
}


@dataclass(frozen=True, kw_only=True)
class CoopRow(Row):
    wins: int
    # This sums `CoopOutcome.left` over the bot's ranked matches.
    cards_left: int
    self_play: WinRate
    with_partner: WinRate

    @property
    def share(self) -> float:
        return self.wins / self.games

    def figures(self, game: GameInfo) -> dict[str, object]:
        """Returns this mode's columns for a terminal, by heading."""
        with_partner = {"With partner": self.with_partner} if self.with_partner.games else {}
        return {"Self-play": self.self_play, **with_partner, game.unit.capitalize(): self.cards_left}


@dataclass(frozen=True, slots=True)
class CoopCell:
    player: int
    opponent: int
    wins: int
    games: int

    @property
    def share(self) -> float:
        return self.wins / self.games

    @property
    def text(self) -> str:
        return f"{self.share:.0%}"

    def heat(self, best_share: float) -> int:
        """A game can be hard for everyone, so the colours from 2 to 4 only tell better pairs from worse."""
        return 2 + round(2 * self.share / best_share)


class Coop(GameMode[CoopOutcome, CoopRow, CoopCell]):
    outcome_type = CoopOutcome
    json_members = ("won", "cards_left")
    lineups = (Lineup.SELF, Lineup.PARTNER, Lineup.STRANGER, Lineup.CROSS)
    entrants_per_match = 1
    games_per_deal = 1
    games_per_round = DEALS_PER_ROUND
    proved_fall = ", assuming perfect play."
    row_columns = ("wins", "cards_left")
    game_columns = ("bot", "partner", "lineup", "players", "variant", "deal", "won", "cards_left")
    words = {
        "against": "with",
        "opponent": "partner",
        "references": "partners",
        "usual_other": "Copies of itself",
        "local_other": "mine.py",
        "other_to_try": "Partner, or bot to compare with",
        "unrated_too": "",
        "rating": "Self-play rating",
        "score": "Won",
        "drawn": "",
        "deal": "deal",
        "pair": "deal",
        "pairs": "deals",
        "shared": ", which both bots play",
        "margin": "fewer {game.unit}",
        "easiest": "of its games at the easiest difficulty",
        "crosstable": "Who plays well with whom",
        "about_crosstable": "Each cell shows the share of two-player games that the two bots won together. "
        "Games that two different bots play together do not count for rank or rating.",
        "about_chances": "A chance of 100% means that the team could win if nothing were hidden from it.",
        "chance": "Chance to win",
        "about_record": "",
        "about_match_up": "Both bots play the same deals, each with copies of itself. "
        "A bot gets one point for each deal that it wins.",
        "round_robin_round": f"A round is {DEALS_PER_ROUND} deals. Every bot gets the same deals.",
        "gauntlet_round": f"A round is {DEALS_PER_ROUND} deals. Every bot gets the same deals.",
        "knockout_round": "A round is one deal that both bots play.",
        "swiss_round": "In a round, every bot plays two deals, at the difficulties that best match "
        "its rating so far.",
        "gauntlet_ties": "fewer {game.unit} per game",
        "swiss_rank": "the difficulty of each game. Equal bots are ranked by fewer {game.unit} per game",
        "swiss_scale": "The rating comes from this tournament's games alone. Stronger bots get harder games",
    }

    def difficulties(self, tables: Iterable[Table]) -> list[Table]:
        return list(tables)

    def usual_other(self, game: GameInfo) -> None:
        return None

    def lineup_of(self, one: int, other: int) -> Lineup:
        return Lineup.SELF if one == other else Lineup.PARTNER

    def check_seatings(self, game: GameInfo) -> list[list[bool]]:
        return [[True] * min(game.table_sizes), [True] * max(game.table_sizes)]

    def head_to_head(
        self, dealer: Dealer, one: int, other: int, label: str, serial: int, pairing: str = ""
    ) -> list[Fixture]:
        return [dealer.self_play(player, dealer.table(serial), label) for player in (one, other)]

    def friendly_players(self, game: GameInfo, names: Sequence[str]) -> list[int]:
        """A bot that is named for several seats is one player."""
        return [names.index(name) for name in names]

    def friendly_fixture(self, dealer: Dealer, players: Sequence[int], number: int) -> Fixture:
        return dealer.self_play(0, dealer.table(0), f"team {number}")._replace(seats=tuple(players))

    def round_size(self, entrants: int, has_cross_play: bool) -> int:
        return entrants * DEALS_PER_ROUND + has_cross_play * math.comb(entrants, 2) * CROSS_DEALS_PER_ROUND

    def round_robin_round(
        self, dealer: Dealer, entrants: Sequence[int], number: int, cross_play: Sequence[Table]
    ) -> Iterator[Fixture]:
        # The deals are counted on through the rounds, so that each table gets its share.
        for serial in range(number * DEALS_PER_ROUND, (number + 1) * DEALS_PER_ROUND):
            for entrant in entrants:
                yield dealer.self_play(entrant, dealer.table(serial), f"deal {serial}")
        for serial in range(CROSS_DEALS_PER_ROUND if cross_play else 0):
            table = cross_play[serial // 2 % len(cross_play)]
            for one, other in combinations(entrants, 2):
                yield dealer.beside(one, other, serial % 2, table, f"{number} 2 {serial}", Lineup.CROSS)

    def swiss_round(self, dealer: Dealer, state: SwissState) -> Iterator[Fixture]:
        """Each bot plays the two tables nearest its rating. A single table would reward a specialist."""
        dealt = Counter((result.first, Table(result.players, result.variant)) for result in state.results)
        for player in (player for player, pairs in state.owed.items() if pairs > 0):
            distances = {
                table: (abs(state.ratings[table_id(table)] - state.ratings[player]), dealt[player, table])
                for table in dealer.tables
            }
            for table in islice(cycle(sorted(dealer.tables, key=distances.__getitem__)), 2):
                # Whoever comes to a table gets its deals in the same order.
                yield dealer.self_play(player, table, f"{table_id(table)} {dealt[player, table]}")
                dealt[player, table] += 1

    def oppositions(self, references: Sequence[int], tables: Sequence[Table]) -> list[Opposition]:
        """Each table is played in self-play, and again with each reference as the partner."""
        return [Opposition(partner, table) for partner in (None, *references) for table in tables]

    def gauntlet_fixture(
        self, dealer: Dealer, entrant: int, opposition: Opposition, label: str, number: int
    ) -> Fixture:
        partner, table, label = opposition.reference, cast(Table, opposition.table), f"{label} {number}"
        if partner is None:
            return dealer.self_play(entrant, table, label)
        return dealer.beside(entrant, partner, number % table.players, table, label, Lineup.PARTNER)

    def gauntlet_trial(self, result: Result, references: Collection[int]) -> tuple[int, Opposition]:
        partner = None if result.lineup == Lineup.SELF else result.second
        return result.first, Opposition(partner, Table(result.players, result.variant))

    def seat_results(self, outcome: CoopOutcome, players: int) -> list[SeatResult]:
        return [SeatResult(float(outcome.won), outcome.left)] * players

    def outcome(self, seats: Sequence[SeatResult]) -> CoopOutcome:
        return CoopOutcome(bool(seats[0].points), int(seats[0].score))

    def margin(self, own_score: Score, other_score: Score) -> Score:
        return own_score

    def as_json(self, outcome: CoopOutcome) -> Json:
        return {"won": outcome.won, "cards_left": outcome.left}

    def from_json(self, data: Json) -> CoopOutcome:
        return CoopOutcome(cast(bool, data["won"]), cast(int, data["cards_left"]))

    def game_cells(
        self, outcome: CoopOutcome, deal: int, lineup: str, table: Table, seat: int
    ) -> list[object]:
        return [lineup, *table, deal, int(outcome.won), outcome.left]

    def lead(self, player: int, results: Sequence[Result]) -> Lead:
        own = [result for result in results if result.first == player]
        others = [result for result in results if result.first != player]
        return Lead((_wins(own), _wins(others)), _left(others) - _left(own))

    def rank(
        self,
        game: GameInfo,
        results: Iterable[Result],
        entrants: Sequence[int],
        references: Sequence[int],
        by: Ranking | None,
    ) -> tuple[list[CoopRow], list[CoopCell], str]:
        """A match with a partner counts for the entrant alone, and cross-play only in the crosstable."""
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

        counted = list(chain.from_iterable(own.values()))
        merits = {player: _merit(played) for player, played in own.items()}
        fitted = (by and by.ratings) or fit(counted, entrants)
        faults = Counter[int | None](result.faulted for result in counted if result.faulted == result.first)
        rows = [
            CoopRow(
                **vars(row),
                wins=_wins(own[row.player]),
                cards_left=_left(own[row.player]),
                self_play=_win_rate(own[row.player], Lineup.SELF),
                with_partner=_win_rate(own[row.player], Lineup.PARTNER),
            )
            for row in in_rank_order(by.merits if by else merits, fitted, faults)
        ]
        cells = [CoopCell(*pair, _wins(shared), len(shared)) for pair, shared in sorted(together.items())]
        has_partner = any(row.with_partner.games for row in rows)
        games = "in self-play and with the house partner" if has_partner else "in self-play"
        rule = f"Bots are ranked by the share of games that they won {games}."
        return rows, cells, f"{rule} Equal bots are ranked by fewer {game.unit} per game."

    def leftovers(self, results: Iterable[Result]) -> Mapping[int, int]:
        left = Counter[int]()
        for result in results:
            left[result.first] += int(result.margin)
        return left

    def credited_to_all(self, results: Sequence[Result], players: Collection[int]) -> Sequence[Result]:
        """Players who always share a table cannot be told apart, so each gets the team's results."""
        return [result._replace(first=one, second=one) for result in results for one in players]

    def as_fitted(self, results: Iterable[Result]) -> Iterable[Result]:
        """A team's opponent is its table."""
        opponent = cache(lambda *table: table_id(Table(*table)))
        return (
            Result(one.first, opponent(one.players, one.variant), one.points, one.deal) for one in results
        )

    def rated_pairing(
        self, dealer: Dealer, lineup: Lineup, one: int, other: int, house: Mapping[str, int]
    ) -> list[Fixture]:
        (table,) = (table for table in dealer.tables if table_id(table) == other)
        strangers = [house[name] for name in sorted(house) if is_stranger(name)]

        def fixture(label: str) -> Fixture:
            if lineup is Lineup.SELF:
                return dealer.self_play(one, table, label)
            # The deal's secret picks the stranger and the seat, so that no bot can know either in advance.
            rng = Random(derive(derive(dealer.secret, label), "stranger"))
            seat = rng.randrange(table.players)
            return dealer.beside(one, rng.choice(strangers), seat, table, label, lineup)

        return [fixture("1"), fixture("2")]

    def score_gain(self, elo: float | None) -> float:
        """Elo points are taken at a table where the two versions win half of their deals."""
        return expected_score(elo / 2) - 0.5 if elo else USUAL_GAIN / 2

    def score_curve(self, results: Sequence[Result]) -> Callable[[float], float]:
        """The tables are taken to be as hard as they proved to be."""
        by_table: defaultdict[tuple[int, str], list[Result]] = defaultdict(list)
        for result in results:
            by_table[result.players, result.variant].append(result)
        tables = []
        for played in by_table.values():
            odds = (_wins(played) + 0.5) / (len(played) - _wins(played) + 0.5)
            tables.append((len(played) / len(results), ELO_PER_LOGIT * math.log(odds)))

        def expected(elo: float) -> float:
            return 0.5 + sum(
                weight * (expected_score(ease + elo / 2) - expected_score(ease - elo / 2)) / 2
                for weight, ease in tables
            )

        return expected

    def gain_text(self, elo: float | None) -> str:
        return f"{round(200 * self.score_gain(elo), 1):g} extra wins in 100 games"

    def result_sentence(self, game: GameInfo, outcome: CoopOutcome) -> str:
        return (
            "The team wins." if outcome.won else f"The team loses, {self.own_score_text(game, outcome, 0)}."
        )

    def result_line(self, game: GameInfo, outcome: CoopOutcome, names: Sequence[str]) -> str:
        return "won" if outcome.won else f"lost, {self.own_score_text(game, outcome, 0)}"

    def score_text(self, game: GameInfo, outcome: CoopOutcome) -> str:
        return "Won" if outcome.won else f"Lost, {self.own_score_text(game, outcome, 0)}"

    def own_score_text(self, game: GameInfo, outcome: CoopOutcome, seat: int) -> str:
        return "" if outcome.won else f"with {game.left_in_words(outcome.left)}"

    def seat_label(self, game: GameInfo, seat: int, name: str) -> tuple[str, str]:
        """Copies of a bot judge the same thing, so they share a line in a chart."""
        return game.seat_name(seat), name

    def graph_ends(self, game: GameInfo) -> tuple[str, str]:
        return "going well", "going badly"

    def chance_name(self, game: GameInfo, seat: int) -> str:
        return "the team's chance to win"

    def chance_ends(self, game: GameInfo) -> tuple[str, str]:
        return "100% chance to win", "0% chance to win"

    def judgement_text(self, game: GameInfo, judged: Judgement) -> str:
        if not judged.exact:
            return f"The chance that the team can still win is about {percent_of(judged.value, False)}."
        if judged.value < 0:
            return "The team can no longer win."
        return "A perfect team that knew everything could still win."

    def sign(self, seat: int) -> int:
        return 1

    def turning_point(self, outcome: CoopOutcome, analysis: Analysis) -> Mistake | None:
        return next((made for made in analysis.mistakes if made.loss == 2), None)

    def verdict(self, game: GameInfo, outcome: CoopOutcome, analysis: Analysis) -> str:
        if (turn := self.turning_point(outcome, analysis)) is None:
            return "The team won." if outcome.won else _lost_somewhere(analysis)
        played, better = f"action {turn.index + 1}, when {chose(game, turn)}", quoted(game, turn.better)
        if turn.blame is Blame.AVOIDABLE:
            return f"The team lost the game at {played}. A better action was {better}."
        if turn.blame is Blame.LUCK:
            return (
                f"The team lost by bad luck at {played}. "
                f"The action {better} could have won, but no player could have known that."
            )
        return (
            f"The team lost the game at {played}. The action {better} could have won. "
            "The analysis cannot tell whether the team could have known that."
        )

    def blame_words(self, mistake: Mistake) -> tuple[str, str]:
        return _BLAMES[mistake.blame]


def _wins(results: Iterable[Result]) -> int:
    return sum(result.points == 1 for result in results)


def _left(results: Iterable[Result]) -> int:
    return sum(int(result.margin) for result in results)


def _win_rate(results: Sequence[Result], lineup: Lineup) -> WinRate:
    played = [result for result in results if result.lineup == lineup]
    return win_rate(len(played), _wins(played))


def _merit(results: Sequence[Result]) -> tuple[float, float]:
    """Both figures are per match, since entrants have played different numbers while a tournament runs."""
    return (_wins(results) / len(results), -_left(results) / len(results)) if results else (0, -math.inf)


def _lost_somewhere(analysis: Analysis) -> str:
    proven = [(index, judged.value) for index, judged in enumerate(analysis.positions) if judged.exact]
    alive = max((index for index, value in proven if value > 0), default=None)
    lost = min((index for index, value in proven if value < 0), default=len(analysis.positions))
    if lost == 0:
        return "No team could have won this deal, even with nothing hidden."
    if alive is None:
        return (
            f"The team could not win after action {lost}. "
            "The analysis cannot tell whether the team could have won before that."
        )
    return (
        f"The team could still win before action {alive + 1}, but not after action {lost}. "
        "The analysis cannot tell which action lost the game."
    )
