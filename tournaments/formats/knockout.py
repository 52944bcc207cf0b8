"""A bracket of ties, whose losers go out. The entrants are in the order of their seeds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile

from tournaments.formats import bracket
from tournaments.formats.at_tables import AtTables
from tournaments.formats.base import Draw
from tournaments.formats.match_ups import FURTHER_PAIRS, Basis, Bout, MatchUp, MatchUpRules, totals
from tournaments.formats.standings import Ranking, Standings, rank
from tournaments.play.fixtures import Fixture, SettingsError, duel_pair, self_play
from tournaments.play.results import Result

_USUAL_STAGES = 3


@dataclass(frozen=True, kw_only=True)
class KnockoutStandings(Standings):
    """While it is sealed, all of this is as if only the revealed ties had been played."""

    ties: Sequence[MatchUp] = ()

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
                f"A series that no one has won after {self.rules.most_bouts} games goes to the higher total, "
                "and then to the higher seed."
            )
        further = "deals" if self.game.is_coop else "pairs of games"
        return (
            f"A level tie gets up to {FURTHER_PAIRS} further {further}, then goes by {margin}, then by seed."
        )

    @property
    def rules(self) -> MatchUpRules:
        return MatchUpRules(self.rounds, 1 if self.game.is_coop else 2, self.target)

    def check(self) -> None:
        super().check()
        if self.target is not None and self.game.is_coop:
            raise SettingsError(
                f"{self.game.title} is co-operative, so it has no series. Set the deals instead."
            )

    def match_up_count(self, entrants: int) -> int:
        return max(0, entrants - 1) + (self.third_place and bracket.has_third_place(entrants))

    def most_matches(self, entrants: int) -> int:
        return self.match_up_count(entrants) * self.rules.most_bouts * (1 + self.game.is_coop)

    def planned_matches(self, entrants: int) -> int:
        return self.match_up_count(entrants) * self.rules.planned_bouts * (1 + self.game.is_coop)

    def planned_stages(self, entrants: int) -> int:
        """A round also waits for its level ties' further games."""
        return bracket.depth(entrants) * (self.rules.planned_bouts if self.target else _USUAL_STAGES)

    def next_fixtures(self, field: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        record = _Record(self, field, list(results))
        for match_up in record.ties(revealed=None):
            if not match_up.decided_by and None not in match_up.players:
                bouts = record.bouts(match_up)
                for number in range(len(bouts), self.rules.bouts_wanted(bouts)):
                    yield from self.bout_fixtures(field, match_up, number)

    def bout_fixtures(self, field: Draw, match_up: MatchUp, bout: int) -> list[Fixture]:
        higher, lower = _by_seed(match_up)
        name = f"{match_up.round} {match_up.slot}"
        if self.game.is_coop:
            table = self.tables_played[bout % len(self.tables_played)]
            return [self_play(player, table, field.secret, f"{name} {bout}") for player in (higher, lower)]
        pair = duel_pair(higher, lower, field.secret, f"{name} {bout // 2}", "" if self.openings else name)
        return [pair[bout % 2]._replace(variant=self.variant, with_opening=self.openings)]

    def ties(self, field: Draw, results: Sequence[Result], revealed: int | None = None) -> list[MatchUp]:
        """With the byes. Those after the first `revealed` have no result."""
        return _Record(self, field, results).ties(revealed)

    def standings(self, field: Draw, results: Sequence[Result]) -> KnockoutStandings:
        ties = self.ties(field, results, field.revealed if self.sealed else None)
        told = [results[place] for match_up in ties for place in match_up.games]
        rounds = bracket.depth(len(field.entrants))
        reached: dict[int, tuple[float, ...]] = dict.fromkeys(field.remaining, (rounds, 0))
        for match_up in ties:
            if match_up.title == bracket.THIRD_PLACE:
                if match_up.winner is not None:
                    reached[match_up.winner] = match_up.round - 1, 1
            elif match_up.loser in reached:
                reached[match_up.loser] = match_up.round, 0
        rows = rank(self.game, told, field.remaining, by=Ranking(reached)).rows
        return KnockoutStandings(rows=rows, tie_breaks=self.tie_breaks, ties=ties)


def _by_seed(match_up: MatchUp) -> list[int]:
    seeded = zip(match_up.seeds, match_up.players, strict=True)
    return [player for _, player in sorted(one for one in seeded if one[0]) if player is not None]


class _Record:
    """A knockout's results, found by their ties."""

    def __init__(self, format: Knockout, field: Draw, results: Sequence[Result]) -> None:
        self._format, self._field, self._results = format, field, results
        self._places = defaultdict[object, list[int]](list)
        self._last_places: dict[int, int] = {}
        for place, result in enumerate(results):
            self._last_places |= {result.first: place, result.second: place}
            self._places[self._key(result.first, result.second, result.deal)].append(place)

    def _key(self, first: int, second: int, deal: int) -> object:
        # Two duellists meet in one tie at most. A co-op game names one bot, so its deal has to tell the tie.
        return (first, deal) if self._format.game.is_coop else frozenset((first, second))

    def ties(self, revealed: int | None) -> list[MatchUp]:
        def settle(match_up: MatchUp, is_last: bool) -> MatchUp:
            is_sealed = revealed is not None and (match_up.number or 0) > revealed
            return match_up if is_sealed else self._settle(match_up, is_last)

        return bracket.fill(self._field.entrants, self._format.third_place, settle)

    def _settle(self, match_up: MatchUp, is_last: bool) -> MatchUp:
        seeded, rules = _by_seed(match_up), self._format.rules
        if len(seeded) == 2:
            bouts = self.bouts(match_up)
            turn = 1 if match_up.players[0] == seeded[0] else -1
            upper, lower = totals(bouts)[::turn]
            match_up = replace(
                match_up, scores=(upper, lower), games=[place for bout in bouts for place in bout.games]
            )
            if len(bouts) >= rules.bouts_wanted(bouts):
                has_higher_won, basis = rules.verdict(bouts)
                winner = seeded[not has_higher_won]
                if not (is_last and winner in self._field.disqualified):
                    deciding = rules.deciding(bouts).games[::turn]
                    return replace(match_up, winner=winner, decided_by=basis, deciding=deciding)
        left = [player for player in seeded if player not in self._field.disqualified]
        if not (left or is_last):
            # One of them may have had its walkover and played on before it was disqualified too.
            left = sorted(seeded, key=lambda player: self._last_places.get(player, -1))[-1:]
        if len(left) == 2:
            return match_up
        return replace(match_up, winner=next(iter(left), None), decided_by=Basis.WALKOVER)

    def bouts(self, match_up: MatchUp) -> list[Bout]:
        higher, lower = _by_seed(match_up)
        if not self._format.game.is_coop:
            return [self._duel_bout(higher, place) for place in self._places[self._key(higher, lower, 0)]]
        deals = (
            [place for one in fixtures for place in self._places[one.first, one.deal_number]]
            for fixtures in (self._format.bout_fixtures(self._field, match_up, number) for number in count())
        )
        return [self._coop_bout(*places) for places in takewhile(lambda places: len(places) == 2, deals)]

    def _duel_bout(self, higher: int, place: int) -> Bout:
        result = self._results[place]
        is_first = result.first == higher
        points, margin = (result.points, result.margin) if is_first else (1 - result.points, -result.margin)
        scored = (max(margin, 0), max(-margin, 0)) if self._format.target else (points, 1 - points)
        return Bout((place,), scored, margin)

    def _coop_bout(self, higher: int, lower: int) -> Bout:
        ours, theirs = self._results[higher], self._results[lower]
        return Bout((higher, lower), (ours.points, theirs.points), theirs.margin - ours.margin)
