"""A bracket of ties, whose losers go out. The entrants are in the order of their seeds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile

from tournaments.formats import bracket
from tournaments.formats.at_tables import AtTables
from tournaments.formats.base import Field
from tournaments.formats.standings import Ranking, Standings, rank
from tournaments.formats.ties import FURTHER_PAIRS, Basis, Leg, Tie, TieRules, totals
from tournaments.play.fixtures import Fixture, TermsError, duel_pair, self_play
from tournaments.play.results import Result

_USUAL_STAGES = 3


@dataclass(frozen=True, kw_only=True)
class KnockoutStandings(Standings):
    """While it is sealed, all of this is as if only the revealed ties had been played."""

    ties: Sequence[Tie] = ()

    @property
    def champion(self) -> int | None:
        return self.ties[-1].winner if self.ties else None

    def sentence(self, names: Sequence[str]) -> str:
        return "" if self.champion is None else f"{names[self.champion]} wins the knockout."

    def shares(self) -> dict[int, float]:
        """Of the other entrants, those that it finished above. Those that share its place count half."""
        ranks = [row.rank for row in self.rows]
        return {
            row.player: (len(ranks) - row.rank - (ranks.count(row.rank) - 1) / 2) / max(1, len(ranks) - 1)
            for row in self.rows
            if self.ties[-1].decided_by
        }


@dataclass(frozen=True, kw_only=True)
class Knockout(AtTables):
    """In co-op, a pair of games is one deal, which each of the two plays with copies of itself.

    A tie that its games have decided stands if its winner is then disqualified, unless it was their last.
    Their next opponent has a walkover. So no tie is ever played again.
    """

    kind = "knockout"
    title = "Knockout"
    plural = "Knockouts"
    is_official = True
    is_rated = True
    has_stages = True
    is_seeded = True
    standings_type = KnockoutStandings

    # Pairs of games in a tie.
    rounds: int = 5
    # With this, a tie is a series to that total instead.
    target: int | None = None
    third_place: bool = False
    # Its standings tell only of the ties that are revealed.
    sealed: bool = False

    @property
    def fewest_entrants(self) -> int:
        return 2

    @property
    def tie_breaks(self) -> str:
        margin = f"fewer {self.game.unit}" if self.game.is_coop else f"the difference in {self.game.unit}"
        if self.target:
            return (
                f"A series that no one has won after {self.rules.most_legs} games goes to the higher total, "
                "and then to the higher seed."
            )
        further = "deals" if self.game.is_coop else "pairs of games"
        return (
            f"A level tie gets up to {FURTHER_PAIRS} further {further}, then goes by {margin}, then by seed."
        )

    @property
    def rules(self) -> TieRules:
        return TieRules(self.rounds, 1 if self.game.is_coop else 2, self.target)

    def check(self) -> None:
        super().check()
        if self.target is not None and self.game.is_coop:
            raise TermsError(
                f"{self.game.title} is co-operative, so it has no series. Set the deals instead."
            )

    def tie_count(self, entrants: int) -> int:
        return max(0, entrants - 1) + (self.third_place and bracket.has_third_place(entrants))

    def most_matches(self, entrants: int) -> int:
        return self.tie_count(entrants) * self.rules.most_legs * (1 + self.game.is_coop)

    def planned_matches(self, entrants: int) -> int:
        return self.tie_count(entrants) * self.rules.planned_legs * (1 + self.game.is_coop)

    def planned_stages(self, entrants: int) -> int:
        """A round also waits for its level ties' further games."""
        return bracket.depth(entrants) * (self.rules.planned_legs if self.target else _USUAL_STAGES)

    def next_fixtures(self, field: Field, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        record = _Record(self, field, list(results))
        for tie in record.ties(revealed=None):
            if not tie.decided_by and None not in tie.players:
                legs = record.legs(tie)
                for number in range(len(legs), self.rules.legs_wanted(legs)):
                    yield from self.leg_fixtures(field, tie, number)

    def leg_fixtures(self, field: Field, tie: Tie, leg: int) -> list[Fixture]:
        higher, lower = _by_seed(tie)
        name = f"{tie.round} {tie.slot}"
        if self.game.is_coop:
            table = self.tables_played[leg % len(self.tables_played)]
            return [self_play(player, table, field.secret, f"{name} {leg}") for player in (higher, lower)]
        pair = duel_pair(higher, lower, field.secret, f"{name} {leg // 2}", "" if self.openings else name)
        return [pair[leg % 2]._replace(variant=self.variant, with_opening=self.openings)]

    def ties(self, field: Field, results: Sequence[Result], revealed: int | None = None) -> list[Tie]:
        """With the byes. Those after the first `revealed` have no result."""
        return _Record(self, field, results).ties(revealed)

    def standings(self, field: Field, results: Sequence[Result]) -> KnockoutStandings:
        ties = self.ties(field, results, field.revealed if self.sealed else None)
        told = [results[place] for tie in ties for place in tie.games]
        rounds = bracket.depth(len(field.entrants))
        reached: dict[int, tuple[float, ...]] = dict.fromkeys(field.remaining, (rounds, 0))
        for tie in ties:
            if tie.title == bracket.THIRD_PLACE:
                if tie.winner is not None:
                    reached[tie.winner] = tie.round - 1, 1
            elif tie.loser in reached:
                reached[tie.loser] = tie.round, 0
        rows = rank(self.game, told, field.remaining, by=Ranking(reached)).rows
        return KnockoutStandings(rows=rows, tie_breaks=self.tie_breaks, ties=ties)


def _by_seed(tie: Tie) -> list[int]:
    seeded = zip(tie.seeds, tie.players, strict=True)
    return [player for _, player in sorted(one for one in seeded if one[0]) if player is not None]


class _Record:
    """A knockout's results, found by their ties."""

    def __init__(self, format: Knockout, field: Field, results: Sequence[Result]) -> None:
        self._format, self._field, self._results = format, field, results
        self._places = defaultdict[object, list[int]](list)
        self._last_places: dict[int, int] = {}
        for place, result in enumerate(results):
            self._last_places |= {result.first: place, result.second: place}
            self._places[self._key(result.first, result.second, result.deal)].append(place)

    def _key(self, first: int, second: int, deal: int) -> object:
        # Two duellists meet in one tie at most. A co-op game names one bot, so its deal has to tell the tie.
        return (first, deal) if self._format.game.is_coop else frozenset((first, second))

    def ties(self, revealed: int | None) -> list[Tie]:
        def settle(tie: Tie, is_last: bool) -> Tie:
            is_sealed = revealed is not None and (tie.number or 0) > revealed
            return tie if is_sealed else self._settle(tie, is_last)

        return bracket.fill(self._field.entrants, self._format.third_place, settle)

    def _settle(self, tie: Tie, is_last: bool) -> Tie:
        seeded, rules = _by_seed(tie), self._format.rules
        if len(seeded) == 2:
            legs = self.legs(tie)
            turn = 1 if tie.players[0] == seeded[0] else -1
            upper, lower = totals(legs)[::turn]
            tie = replace(tie, scores=(upper, lower), games=[place for leg in legs for place in leg.games])
            if len(legs) >= rules.legs_wanted(legs):
                has_higher_won, basis = rules.verdict(legs)
                winner = seeded[not has_higher_won]
                if not (is_last and winner in self._field.disqualified):
                    deciding = rules.deciding(legs).games[::turn]
                    return replace(tie, winner=winner, decided_by=basis, deciding=deciding)
        left = [player for player in seeded if player not in self._field.disqualified]
        if not (left or is_last):
            # One of them may have had its walkover and played on before it was disqualified too.
            left = sorted(seeded, key=lambda player: self._last_places.get(player, -1))[-1:]
        if len(left) == 2:
            return tie
        return replace(tie, winner=next(iter(left), None), decided_by=Basis.WALKOVER)

    def legs(self, tie: Tie) -> list[Leg]:
        higher, lower = _by_seed(tie)
        if not self._format.game.is_coop:
            return [self._duel_leg(higher, place) for place in self._places[self._key(higher, lower, 0)]]
        deals = (
            [place for one in fixtures for place in self._places[one.first, one.deal_number]]
            for fixtures in (self._format.leg_fixtures(self._field, tie, number) for number in count())
        )
        return [self._coop_leg(*places) for places in takewhile(lambda places: len(places) == 2, deals)]

    def _duel_leg(self, higher: int, place: int) -> Leg:
        result = self._results[place]
        is_first = result.first == higher
        points, margin = (result.points, result.margin) if is_first else (1 - result.points, -result.margin)
        scored = (max(margin, 0), max(-margin, 0)) if self._format.target else (points, 1 - points)
        return Leg((place,), scored, margin)

    def _coop_leg(self, higher: int, lower: int) -> Leg:
        ours, theirs = self._results[higher], self._results[lower]
        return Leg((higher, lower), (ours.points, theirs.points), theirs.margin - ours.margin)
