"""Three to eight seats play, each for itself. A bot's result is the share of the others that it beat."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import count, permutations
from random import Random
from statistics import fmean
from typing import NamedTuple, Self, cast

from bots.analysts import Analysis, Mistake
from engines.protocol import (
    Game,
    GameInfo,
    RankedOutcome,
    Score,
    State,
    Table,
    as_score,
    places_by,
    score_text,
)
from tournaments.modes.base import Lead, SwissState
from tournaments.modes.rivalry import Rivalry
from tournaments.modes.rows import Ranking, Row, in_rank_order
from tournaments.modes.wording import upper_first
from tournaments.play.deals import derive
from tournaments.play.fixtures import Dealer, Fixture, Opposition
from tournaments.play.replays import Json
from tournaments.play.results import Finisher, Lineup, Result, SeatResult, shares_beaten
from tournaments.ratings import CENTRE, ELO_PER_LOGIT, fit

# In a large round robin, a round gives an entrant about this many deals, and not one with every rival.
MOST_DEALS_PER_ROUND = 12
_ORDINALS = ("1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th")


@dataclass(frozen=True, kw_only=True)
class RankedRow(Row):
    # This sums the share of the others that the bot beat in each match.
    points: float
    # In this many matches the bot was alone in first place.
    wins: int
    mean_place: float
    mean_score: float

    @property
    def share(self) -> float:
        return self.points / self.games

    def figures(self, game: GameInfo) -> dict[str, object]:
        """Returns this mode's columns for a terminal, by heading."""
        if not self.games:
            return {}
        means = {"Mean place": f"{self.mean_place:.2f}", f"Mean {game.unit}": score_text(self.mean_score)}
        return {"Opponents beaten": f"{self.share:.1%}", "Won": self.wins} | means


@dataclass(frozen=True, slots=True)
class RankedCell:
    player: int
    opponent: int
    # The player finished ahead of the opponent this often. A shared place counts a half.
    ahead: float
    games: int

    @property
    def share(self) -> float:
        return self.ahead / self.games

    @property
    def text(self) -> str:
        return f"{self.share:.0%}"

    def heat(self, best_share: float) -> int:
        return round(4 * self.share)


class FreeForAll(Rivalry[RankedOutcome, RankedRow, RankedCell]):
    outcome_type = RankedOutcome
    json_members = ("scores", "places")
    lineups = (Lineup.RANKED,)
    has_many_rivals = True
    proved_fall = ", assuming perfect play."
    row_columns = ("points", "wins", "mean_place", "mean_score")
    game_columns = ("bot", "seat", "players", "deal", "score", "place")
    words = Rivalry.words | {
        "deal": "deal",
        "pair": "deal",
        "pairs": "deals",
        "margin": "the mean {game.unit}",
        "about_record": "In this table, a game counts as won if the bot finished ahead of that opponent. "
        "Everywhere else, only first place is a win.",
        "about_crosstable": "Each cell shows how often the bot in that row finished ahead of "
        "the bot in that column.",
        "about_chances": "Chances of 100% mean a sure first place, and 0% a sure last place.",
        "round_robin_round": "In a round, every bot plays the same number of deals, and plays each deal "
        "once as each player. The opponents are mixed as evenly as possible.",
        "gauntlet_round": "In a round, every bot plays one deal against copies of each reference bot. "
        "It plays that deal once as each player.",
        "knockout_round": "",
        "swiss_round": "In a round, every bot plays one deal against bots with a similar rating. "
        "It plays that deal once as each player.",
        "gauntlet_ties": "more wins, then the higher mean score",
    }

    def __init__(self, players: int = 3) -> None:
        self._players = self.games_per_deal = self.games_per_pairing = self.games_per_round = players

    @classmethod
    def of(cls, game: GameInfo, players: int) -> Self:
        return cls(players or min(game.table_sizes))

    def usual_sizes(self, game: GameInfo) -> Sequence[int]:
        return [min(game.table_sizes)]

    def check_seatings(self, game: GameInfo) -> list[list[bool]]:
        fewest, most = min(game.table_sizes), max(game.table_sizes)
        return [[True] + [False] * (fewest - 1), [False] * (most - 1) + [True]]

    def _from_every_seat(
        self, dealer: Dealer, group: Sequence[int], label: str, pairing: str = ""
    ) -> list[Fixture]:
        """The group sits in a ring, in an order drawn for the deal, and moves on by a seat each match."""
        size = self._players
        players = [*group, *[cast(int, dealer.filler)] * (size - len(group))]
        ring = Random(derive(dealer.secret, f"ring {label}")).sample(range(size), size)
        turns = [ring[turn:] + ring[:turn] for turn in range(size)]
        seatings = ([players[place] for place in turn] for turn in turns)
        return [
            fixture._replace(
                lead_seat=turn.index(0),
                filled=tuple(seat for seat, place in enumerate(turn) if place >= len(group)),
            )
            for fixture, turn in zip(
                dealer.on_one_deal(seatings, Lineup.RANKED, label, pairing), turns, strict=True
            )
        ]

    def head_to_head(
        self, dealer: Dealer, one: int, other: int, label: str, serial: int, pairing: str = ""
    ) -> list[Fixture]:
        return self._from_every_seat(dealer, [one, other], label, pairing)

    def friendly_players(self, game: GameInfo, names: Sequence[str]) -> list[int]:
        return [*range(len(names))] if len(names) > 1 else [0] * max(game.table_sizes)

    def friendly_seats(self, game: GameInfo, bots: int) -> int:
        return bots if bots > 1 else max(game.table_sizes)

    def friendly_fixture(self, dealer: Dealer, players: Sequence[int], number: int) -> Fixture:
        """The bots sit as they were named, and move on by a seat for each match of a deal."""
        deal, turn = divmod(number, len(players))
        seats = [*players[len(players) - turn :], *players[: len(players) - turn]]
        return dealer.on_one_deal([seats], Lineup.RANKED, f"deal {deal}", "all")[0]

    def _deals_each(self, entrants: int) -> int:
        """An entrant meets every rival about once in a round, and the deals must fill whole groups."""
        if entrants <= self._players:
            return 1
        wanted = min(math.ceil((entrants - 1) / (self._players - 1)), MOST_DEALS_PER_ROUND)
        return next(deals for deals in count(wanted) if deals * entrants % self._players == 0)

    def round_size(self, entrants: int, has_cross_play: bool) -> int:
        return max(entrants, self._players) * self._deals_each(entrants) if entrants > 1 else 0

    def round_robin_round(
        self, dealer: Dealer, entrants: Sequence[int], number: int, cross_play: Sequence[Table]
    ) -> Iterator[Fixture]:
        groups = [[*range(len(entrants))]]
        if len(entrants) > self._players:
            # NumPy is slow to load, and most commands and pages group nothing.
            from tournaments.modes.groups import round_robin_groups

            deals = self._deals_each(len(entrants))
            groups = round_robin_groups(_camps(dealer, entrants), self._players, deals, number)
        for serial, group in enumerate(groups):
            players = [entrants[place] for place in group]
            yield from self._from_every_seat(dealer, players, f"{number} {serial}", str(sorted(group)))

    def swiss_size(self, entrants: int, rounds: int) -> int:
        return self._players * max(rounds, math.ceil(rounds * entrants / self._players))

    def swiss_round(self, dealer: Dealer, state: SwissState) -> Iterator[Fixture]:
        """Those who are owed most take the spare seats. At the very end, the house takes what is left."""
        from tournaments.modes.groups import swiss_groups
        from tournaments.modes.swiss_pairing import REMATCH_COST

        size, rng = self._players, Random(derive(dealer.secret, f"round {len(state.results)}"))
        owed = [player for player, deals in state.owed.items() if deals > 0]
        rng.shuffle(owed)
        camps = _camps(dealer, owed)
        again = _playing_twice(dict(zip(owed, camps, strict=True)), state.owed, size)
        # The house's seats are places after those of the entrants.
        empty = -(len(owed) + len(again)) % size
        places = {player: place for place, player in enumerate(owed)}
        groups = swiss_groups(
            [*places.values(), *map(places.__getitem__, again), *range(len(owed), len(owed) + empty)],
            size,
            (*camps, *range(len(owed), len(owed) + empty)),
            ([places[one] for one in result.entrants if one in places] for result in state.results[::size]),
            [state.ratings[player] / ELO_PER_LOGIT for player in owed] + [CENTRE / ELO_PER_LOGIT] * empty,
            REMATCH_COST / state.rounds / (size - 1),
            rng,
        )
        for serial, group in enumerate(groups):
            players = [owed[place] for place in group if place < len(owed)]
            label = f"{state.scheduled} {serial}"
            yield from self._from_every_seat(
                dealer, players, label, str(sorted(map(state.entrants.index, players)))
            )

    def gauntlet_fixture(
        self, dealer: Dealer, entrant: int, opposition: Opposition, label: str, number: int
    ) -> Fixture:
        deal, turn = divmod(number, self._players)
        group = [entrant, *[opposition.reference or 0] * (self._players - 1)]
        return self._from_every_seat(dealer, group, f"{label} {deal}", label)[turn]

    def final_outcome(self, game: Game[State], state: State, faulted: Sequence[int]) -> RankedOutcome:
        """Seats that faulted share the last place, whatever their scores."""
        scores = cast(RankedOutcome, game.outcome(state)).scores
        merits = [-math.inf if seat in faulted else score for seat, score in enumerate(scores)]
        return RankedOutcome(scores, places_by(merits))

    def seat_results(self, outcome: RankedOutcome, players: int) -> list[SeatResult]:
        return list(map(SeatResult, shares_beaten(outcome.places), outcome.scores))

    def outcome(self, seats: Sequence[SeatResult]) -> RankedOutcome:
        return RankedOutcome(tuple(seat.score for seat in seats), places_by([seat.points for seat in seats]))

    def as_json(self, outcome: RankedOutcome) -> Json:
        return {"scores": list(outcome.scores), "places": list(outcome.places)}

    def from_json(self, data: Json) -> RankedOutcome:
        return RankedOutcome(tuple(cast(list[Score], data["scores"])), tuple(cast(list[int], data["places"])))

    def game_cells(
        self, outcome: RankedOutcome, deal: int, lineup: str, table: Table, seat: int
    ) -> list[object]:
        return [seat, table.players, deal, outcome.scores[seat], outcome.places[seat]]

    def lead(self, player: int, results: Sequence[Result]) -> Lead:
        """Seats that the house only filled do not count, so a head-to-head is between its two bots."""
        points = margin = 0.0
        for result in results:
            entered = [seat for seat in result.seats if seat.is_entrant]
            own = next(seat for seat in entered if seat.player == player)
            rivals = [seat for seat in entered if seat.player != player]
            points += fmean(map(own.points_against, rivals))
            margin += own.score - fmean(rival.score for rival in rivals)
        return Lead((round(points, 6), round(len(results) - points, 6)), as_score(margin))

    def among(self, results: Iterable[Result], players: Set[int]) -> Iterator[Result]:
        """A disqualified bot is struck from each finishing order, and the rest are placed without it."""
        for result in results:
            if result.entrants <= players:
                yield result
                continue
            seats = [seat for seat in result.seats if seat.player in players or not seat.is_entrant]
            if len(seats) > 1 and not result.entrants.isdisjoint(players):
                shares = shares_beaten([-seat.points for seat in seats])
                kept = tuple(seat._replace(points=share) for seat, share in zip(seats, shares, strict=True))
                yield Result(
                    kept[0].player,
                    kept[1].player,
                    shares[0],
                    result.deal,
                    Lineup.RANKED,
                    len(kept),
                    seats=kept,
                )

    def rank(
        self,
        game: GameInfo,
        results: Iterable[Result],
        entrants: Sequence[int],
        references: Sequence[int],
        by: Ranking | None,
    ) -> tuple[list[RankedRow], list[RankedCell], str]:
        entered = {*entrants, *references}
        counted = [one for one in self.among(results, entered) if not one.entrants.isdisjoint(entrants)]
        finishes: dict[int, list[tuple[Finisher, int]]] = {player: [] for player in entered}
        meetings: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
        for result in counted:
            places = places_by([seat.points for seat in result.seats])
            seated = [
                (seat, place) for seat, place in zip(result.seats, places, strict=True) if seat.is_entrant
            ]
            for seat, place in seated:
                finishes[seat.player].append((seat, place))
            for (one, _), (other, _) in permutations(seated, 2):
                if one.player != other.player:
                    meetings[one.player, other.player].append(one.points_against(other))

        figures = {player: _figures(finishes[player]) for player in entrants}
        merits = {player: _merit(figures[player]) for player in entrants}
        fitted = (by and by.ratings) or fit(counted, entrants)
        faults = Counter[int | None](
            {one: sum(seat.has_faulted for seat, _ in finishes[one]) for one in entrants}
        )
        rows = [
            RankedRow(**vars(row) | figures[row.player]._asdict())
            for row in in_rank_order(by.merits if by else merits, fitted, faults)
        ]
        cells = [RankedCell(*pair, sum(each), len(each)) for pair, each in sorted(meetings.items())]
        rule = "Bots are ranked by the share of opponents that they beat. A shared place counts as half."
        return rows, cells, f"{rule} Equal bots are ranked by {self.words['gauntlet_ties']}."

    def rated_pairing(
        self, dealer: Dealer, lineup: Lineup, one: int, other: int, house: Mapping[str, int]
    ) -> list[Fixture]:
        """House bots, drawn by lot, take the other seats, so every rating is earned in like company."""
        rng, company = Random(derive(dealer.secret, "company")), [house[name] for name in sorted(house)]
        return self._from_every_seat(dealer, [one, other, *rng.choices(company, k=self._players - 2)], "")

    def result_sentence(self, game: GameInfo, outcome: RankedOutcome) -> str:
        first = [seat for seat, place in enumerate(outcome.places) if place == 1]
        if len(first) == len(outcome.places):
            return "All players share first place."
        *others, last = map(game.seat_name, first)
        who = f"{', '.join(others)} and {last} share first place" if others else f"{last} wins"
        return f"{upper_first(who)}, with {game.amount(outcome.scores[first[0]])}."

    def result_line(self, game: GameInfo, outcome: RankedOutcome, names: Sequence[str]) -> str:
        return ", ".join(self.own_score_text(game, outcome, seat) for seat in range(len(names)))

    def score_text(self, game: GameInfo, outcome: RankedOutcome) -> str:
        return ", ".join(_ORDINALS[place - 1] for place in outcome.places)

    def own_score_text(self, game: GameInfo, outcome: RankedOutcome, seat: int) -> str:
        return f"{_ORDINALS[outcome.places[seat] - 1]} ({game.amount(outcome.scores[seat])})"

    def graph_ends(self, game: GameInfo) -> tuple[str, str]:
        return f"{game.seat_name(0)} ahead", f"{game.seat_name(0)} behind"

    def chance_ends(self, game: GameInfo) -> tuple[str, str]:
        return f"100% for {game.seat_name(0)}", f"0% for {game.seat_name(0)}"

    def sign(self, seat: int) -> int:
        return int(seat == 0)

    def turning_point(self, outcome: RankedOutcome, analysis: Analysis) -> Mistake | None:
        costly = [made for made in analysis.mistakes if outcome.places[made.seat] > 1]
        return max(reversed(costly), key=lambda made: made.loss, default=None)

    def verdict(self, game: GameInfo, outcome: RankedOutcome, analysis: Analysis) -> str:
        if (turn := self.turning_point(outcome, analysis)) is None:
            return "The analysis found no clear mistake that led to this result."
        return f"The largest mistake was at {self._mistake_text(game, analysis, turn)}"


class _Figures(NamedTuple):
    games: int = 0
    points: float = 0.0
    wins: int = 0
    mean_place: float = 0.0
    mean_score: float = 0.0


def _figures(finishes: Sequence[tuple[Finisher, int]]) -> _Figures:
    if not finishes:
        return _Figures()
    seats, places = zip(*finishes, strict=True)
    points, wins = round(sum(seat.points for seat in seats), 6), sum(seat.points == 1 for seat in seats)
    return _Figures(len(seats), points, wins, fmean(places), round(fmean(seat.score for seat in seats), 6))


def _merit(figures: _Figures) -> tuple[float, ...]:
    """The figures are per match, since entrants have played different numbers while a tournament runs."""
    games, points, wins, _, score = figures
    return (round(points / games, 6), wins / games, score) if games else (-1,)


def _camps(dealer: Dealer, entrants: Sequence[int]) -> tuple[int, ...]:
    """Gives each entrant a number that only its author's other entrants share."""
    leaders = {player: group[0] for group in dealer.stablemates for player in group}
    numbers: dict[int, int] = {}
    return tuple(numbers.setdefault(leaders.get(player, player), len(numbers)) for player in entrants)


def _playing_twice(camps: Mapping[int, int], owed: Mapping[int, int], size: int) -> list[int]:
    """Chooses who takes a Swiss round's spare seats, among the players in `camps`.

    An author's bots take their turns early and one by one, so that they need not share a group.
    """
    groups, seats_of = math.ceil(len(camps) / size), Counter(camps.values())
    waiting = [player for player in camps if owed[player] > 1 and groups > 1]
    chosen: list[int] = []
    while waiting and len(camps) + len(chosen) < groups * size:
        player = max(
            waiting, key=lambda one: (owed[one], seats_of[camps[one]] < groups, seats_of[camps[one]])
        )
        waiting.remove(player)
        chosen.append(player)
        seats_of[camps[player]] += 1
    return chosen
