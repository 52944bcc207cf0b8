"""Two bots play against each other, and the higher score wins. A side's seats are copies of one bot."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Self, cast

from bots.analysts import Analysis, Judgement, Mistake
from bots.words import counted
from engines.protocol import DuelOutcome, GameInfo, Score, Table, as_score, score_text
from tournaments.modes.base import Lead, SwissState
from tournaments.modes.rivalry import Rivalry
from tournaments.modes.rows import Ranking, Row, in_rank_order
from tournaments.modes.wording import chose, percent_of, quoted, upper_first
from tournaments.play.deals import derive
from tournaments.play.fixtures import Dealer, Fixture, Opposition, SettingsError
from tournaments.play.replays import Json
from tournaments.play.results import Lineup, Result, SeatResult, points_text
from tournaments.ratings import fit

_CSV_RESULTS = {0: "1-0", None: "1/2-1/2", 1: "0-1"}


@dataclass(frozen=True, kw_only=True)
class DuelRow(Row):
    points: float
    wins: int
    draws: int
    losses: int
    margin: Score

    @property
    def share(self) -> float:
        return self.points / self.games

    def figures(self, game: GameInfo) -> dict[str, object]:
        """Returns this mode's columns for a terminal, by heading."""
        counts = {"Points": f"{self.points:g}", "Won": self.wins, "Drawn": self.draws, "Lost": self.losses}
        return counts | {f"{game.unit.capitalize()} +/-": f"{self.margin:+g}"}


@dataclass(frozen=True, slots=True)
class DuelCell:
    player: int
    opponent: int
    points: float
    games: int

    @property
    def share(self) -> float:
        return self.points / self.games

    @property
    def text(self) -> str:
        return points_text(self.points)

    def heat(self, best_share: float) -> int:
        """Returns the cell's colour, from 0 to 4."""
        return round(4 * self.share)


class Duel(Rivalry[DuelOutcome, DuelRow, DuelCell]):
    outcome_type = DuelOutcome
    json_members = ("scores", "winner")
    lineups = (Lineup.DUEL,)
    games_per_deal = games_per_round = 2
    has_series = True
    row_columns = ("points", "wins", "draws", "losses", "margin")
    game_columns = ("white", "brown", "result", "pair", "white_score", "brown_score")
    words = Rivalry.words | {
        "deal": "game",
        "pair": "pair of games",
        "pairs": "pairs of games",
        "margin": "the difference in {game.unit}",
        "about_crosstable": "Each cell shows the points that the bot in that row scored "
        "against the bot in that column.",
        "about_chances": "Chances of 100% mean a sure win, and 0% a sure loss. A draw counts as 50%.",
        "round_robin_round": "In a round, every two bots play each other twice, once from each side.",
        "gauntlet_round": "In a round, every bot plays each reference bot twice, once from each side.",
        "knockout_round": "A round is two games with the same opening, one from each side.",
        "swiss_round": "In a round, every bot plays two games against a bot with a similar rating, "
        "one from each side.",
        "gauntlet_ties": "the better score difference, then more wins",
    }

    def __init__(self, sides: Sequence[int] = (0, 1)) -> None:
        self._sides = tuple(sides)

    @classmethod
    def of(cls, game: GameInfo, players: int) -> Self:
        return cls(game.sides)

    def seating(self, one: int, other: int, players: int, seat: int) -> tuple[int, ...]:
        return tuple(one if side == self._sides[seat] else other for side in self._sides)

    def _from_both_sides(
        self, dealer: Dealer, one: int, other: int, label: str = "", pairing: str = ""
    ) -> list[Fixture]:
        seatings = ([pair[side] for side in self._sides] for pair in ((one, other), (other, one)))
        return dealer.on_one_deal(seatings, Lineup.DUEL, label, pairing)

    def _seats_of(self, side: int) -> list[int]:
        return [seat for seat, own in enumerate(self._sides) if own == side]

    def _side_name(self, game: GameInfo, side: int) -> str:
        return " and ".join(map(game.seat_name, self._seats_of(side)))

    def check_seatings(self, game: GameInfo) -> list[list[bool]]:
        return [[side == own for side in self._sides] for own in (0, 1)]

    def head_to_head(
        self, dealer: Dealer, one: int, other: int, label: str, serial: int, pairing: str = ""
    ) -> list[Fixture]:
        return self._from_both_sides(dealer, one, other, label, pairing)

    def friendly_players(self, game: GameInfo, names: Sequence[str]) -> list[int]:
        return [0, 1]

    def friendly_seats(self, game: GameInfo, bots: int) -> int:
        if bots != 2 and len(self._sides) > 2:
            raise SettingsError(
                f"{game.title} has two sides, and copies of one bot play each side. Name two bots."
            )
        return len(self._sides) if bots == 2 else bots

    def friendly_fixture(self, dealer: Dealer, players: Sequence[int], number: int) -> Fixture:
        deal, side = divmod(number, 2)
        return list(self.round_robin_round(dealer, players, deal, ()))[side]

    def round_size(self, entrants: int, has_cross_play: bool) -> int:
        return entrants * (entrants - 1)

    def round_robin_round(
        self, dealer: Dealer, entrants: Sequence[int], number: int, cross_play: Sequence[Table]
    ) -> Iterator[Fixture]:
        for one, other in _circle(len(entrants)):
            pairing = f"{one} {other}"
            yield from self._from_both_sides(
                dealer, entrants[one], entrants[other], f"{number} {pairing}", pairing
            )

    def swiss_round(self, dealer: Dealer, state: SwissState) -> Iterator[Fixture]:
        # NumPy is slow to load, and most commands and pages pair nothing.
        from tournaments.modes.swiss_pairing import pair_up, who_plays

        met = Counter(frozenset((result.first, result.second)) for result in state.results)
        meetings = Counter({pair: games // 2 for pair, games in met.items()})
        rng = Random(derive(dealer.secret, f"round {len(state.results)}"))
        players = who_plays(state.owed, state.ratings, rng)
        for one, other in pair_up(players, state.ratings, meetings, state.rounds):
            pair = frozenset((one, other))
            pairing = " ".join(map(str, sorted(map(state.entrants.index, pair))))
            yield from self._from_both_sides(dealer, one, other, f"{pairing} {meetings[pair]}", pairing)
            meetings[pair] += 1

    def gauntlet_fixture(
        self, dealer: Dealer, entrant: int, opposition: Opposition, label: str, number: int
    ) -> Fixture:
        deal, side = divmod(number, 2)
        return self._from_both_sides(dealer, entrant, opposition.reference or 0, f"{label} {deal}", label)[
            side
        ]

    def seat_results(self, outcome: DuelOutcome, players: int) -> list[SeatResult]:
        points = 0.5 if outcome.winner is None else 1.0 - outcome.winner
        by_side = SeatResult(points, outcome.scores[0]), SeatResult(1 - points, outcome.scores[1])
        return [by_side[side] for side in self._sides]

    def outcome(self, seats: Sequence[SeatResult]) -> DuelOutcome:
        other = next((seat for seat in seats if seat != seats[0]), seats[0])
        return DuelOutcome((seats[0].score, other.score))

    def as_json(self, outcome: DuelOutcome) -> Json:
        return {"scores": list(outcome.scores), "winner": outcome.winner}

    def from_json(self, data: Json) -> DuelOutcome:
        first, second = cast(list[Score], data["scores"])
        return DuelOutcome((first, second))

    def game_cells(
        self, outcome: DuelOutcome, deal: int, lineup: str, table: Table, seat: int
    ) -> list[object]:
        return [_CSV_RESULTS[outcome.winner], deal, *outcome.scores]

    def lead(self, player: int, results: Sequence[Result]) -> Lead:
        points = sum(one.points if one.first == player else 1 - one.points for one in results)
        margin = sum(one.margin if one.first == player else -one.margin for one in results)
        return Lead((points, len(results) - points), as_score(margin))

    def rank(
        self,
        game: GameInfo,
        results: Iterable[Result],
        entrants: Sequence[int],
        references: Sequence[int],
        by: Ranking | None,
    ) -> tuple[list[DuelRow], list[DuelCell], str]:
        """Only matches among entrants and references count, so a disqualified bot's are left out."""
        entered = {*entrants, *references}
        counted = [result for result in results if result.first in entered and result.second in entered]
        scored: dict[int, Counter[float]] = {player: Counter() for player in entered}
        margins: dict[int, Score] = dict.fromkeys(entered, 0)
        meetings: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
        for result in counted:
            for player, opponent, score, margin in (
                (result.first, result.second, result.points, result.margin),
                (result.second, result.first, 1 - result.points, -result.margin),
            ):
                scored[player][score] += 1
                margins[player] += margin
                meetings[player, opponent].append(score)

        margins = {player: as_score(margin) for player, margin in margins.items()}
        points = {player: times[1] + times[0.5] / 2 for player, times in scored.items()}
        among_tied = dict.fromkeys(entrants, 0.0)
        for (player, opponent), scores in meetings.items():
            if player in among_tied and opponent in among_tied and points[player] == points[opponent]:
                among_tied[player] += sum(scores)
        merits = {one: (points[one], among_tied[one], margins[one], scored[one][1]) for one in entrants}
        fitted = (by and by.ratings) or fit(counted, entrants)
        faults = Counter(result.faulted for result in counted)
        rows = [
            DuelRow(
                **vars(row),
                points=points[row.player],
                wins=scored[row.player][1],
                draws=scored[row.player][0.5],
                losses=scored[row.player][0],
                margin=margins[row.player],
            )
            for row in in_rank_order(by.merits if by else merits, fitted, faults)
        ]
        cells = [DuelCell(*pair, float(sum(each)), len(each)) for pair, each in sorted(meetings.items())]
        tie_breaks = "by their games against each other, then by score difference, then by wins"
        return (
            rows,
            cells,
            f"A win is 1 point, and a draw is ½. Bots with equal points are ranked {tie_breaks}.",
        )

    def rated_pairing(
        self, dealer: Dealer, lineup: Lineup, one: int, other: int, house: Mapping[str, int]
    ) -> list[Fixture]:
        return self._from_both_sides(dealer, one, other)

    def result_sentence(self, game: GameInfo, outcome: DuelOutcome) -> str:
        if outcome.winner is None:
            return f"The game is a draw, with {game.amount(outcome.scores[0])} each."
        winner, fewer = upper_first(self._side_name(game, outcome.winner)), score_text(min(outcome.scores))
        wins = "wins" if len(self._seats_of(outcome.winner)) == 1 else "win"
        return f"{winner} {wins} by {game.amount(max(outcome.scores))} to {fewer}."

    def result_line(self, game: GameInfo, outcome: DuelOutcome, names: Sequence[str]) -> str:
        most, fewest = game.amount(max(outcome.scores)), score_text(min(outcome.scores))
        if outcome.winner is None:
            return f"draw, with {most} each"
        return f"{names[self._sides.index(outcome.winner)]} wins by {most} to {fewest}"

    def score_text(self, game: GameInfo, outcome: DuelOutcome) -> str:
        return self.own_score_text(game, outcome, self._sides.index(0))

    def own_score_text(self, game: GameInfo, outcome: DuelOutcome, seat: int) -> str:
        return f"{both_scores(outcome.scores[:: self.sign(seat)])} {game.unit}"

    def graph_ends(self, game: GameInfo) -> tuple[str, str]:
        return f"{self._side_name(game, 0)} ahead", f"{self._side_name(game, 1)} ahead"

    def chance_ends(self, game: GameInfo) -> tuple[str, str]:
        return f"100% for {self._side_name(game, 0)}", f"100% for {self._side_name(game, 1)}"

    def judgement_text(self, game: GameInfo, judged: Judgement) -> str:
        if not judged.exact:
            percent = percent_of(judged.value, is_exact=False)
            return f"{upper_first(self.chance_name(game, self._sides.index(0)))} are about {percent}."
        result = f"a win for {self._side_name(game, judged.value < 0)}" if judged.value else "a draw"
        return f"With perfect play, the game is {result}."

    def sign(self, seat: int) -> int:
        return -1 if self._sides[seat] else 1

    def turning_point(self, outcome: DuelOutcome, analysis: Analysis) -> Mistake | None:
        """Picks among the loser's mistakes (in a draw, anyone's) that were never half won back."""
        values = [judged.value for judged in analysis.positions]
        values.append(2 * self.seat_results(outcome, 2)[0].points - 1)

        def lasts(made: Mistake) -> bool:
            before, *later = (self.sign(made.seat) * value for value in values[made.index :])
            return max(later) < before - made.loss / 2

        lasting = [
            made for made in analysis.mistakes if self._sides[made.seat] != outcome.winner and lasts(made)
        ]
        return max(reversed(lasting), key=lambda made: made.loss, default=None)

    def verdict(self, game: GameInfo, outcome: DuelOutcome, analysis: Analysis) -> str:
        if (turn := self.turning_point(outcome, analysis)) is None:
            return self._undecided(game, outcome.winner, analysis)
        return f"The mistake that mattered most was {self._mistake_text(game, analysis, turn)}"

    def _undecided(self, game: GameInfo, winner: int | None, analysis: Analysis) -> str:
        """Words a duel that has no turning point. The text must agree with the mistakes listed beside it."""
        if made_good := [made for made in analysis.mistakes if self._sides[made.seat] != winner]:
            worst = max(reversed(made_good), key=lambda made: made.loss)
            return (
                f"No single mistake decided the game. At action {worst.index + 1}, {chose(game, worst)}, "
                f"and {quoted(game, worst.better)} was better. "
                f"But {game.seat_name(worst.seat)} later won back at least half of what that mistake cost."
            )
        if winner is not None and analysis.mistakes:
            mistakes = counted(len(analysis.mistakes), "mistake")
            return (
                f"{upper_first(self._side_name(game, winner))} won in spite of {mistakes}. "
                "The analysis found no single action that lost the game "
                f"for {self._side_name(game, 1 - winner)}."
            )
        return "The analysis found no clear mistake that led to this result."


def _circle(size: int) -> Iterator[tuple[int, int]]:
    """Gives every pair once, in an order that keeps the numbers of matches level all along."""
    ring = size - 1 + size % 2
    for turn in range(ring):
        if ring < size:
            yield turn, ring
        for step in range(1, ring // 2 + 1):
            one, other = sorted([(turn + step) % ring, (turn - step) % ring])
            yield one, other


def both_scores(scores: Sequence[Score]) -> str:
    """A dash would run into a minus sign."""
    return (" to " if min(scores) < 0 else "\N{EN DASH}").join(map(score_text, scores))
