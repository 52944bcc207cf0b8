"""A bracket of match-ups, whose losers go out. The entrants are in the order of their seeds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

from engines.protocol import GameInfo
from tournaments.formats import bracket
from tournaments.formats.base import Breakdown, Draw, unplayed
from tournaments.formats.contest import Contest, rounds_setting
from tournaments.formats.match_ups import FURTHER_PAIRS, Basis, Bout, MatchUp, MatchUpRules, totals
from tournaments.formats.series import HIGHEST_TARGET
from tournaments.formats.settings import setting
from tournaments.formats.standings import Standings, rank
from tournaments.modes import mode_of
from tournaments.modes.rows import Ranking
from tournaments.play.fixtures import Fixture, SettingsError
from tournaments.play.results import Result

_USUAL_STAGES = 3


@dataclass(frozen=True, kw_only=True)
class KnockoutStandings(Standings):
    """A sealed knockout's standings are made as if only the revealed match-ups had been played."""

    ties: Sequence[MatchUp] = ()

    @property
    def champion(self) -> int | None:
        return self.ties[-1].winner if self.ties else None

    def sentence(self, names: Sequence[str]) -> str:
        return "" if self.champion is None else f"{names[self.champion]} wins the knockout."

    def shares(self) -> dict[int, float]:
        """A share is the part of the other entrants that a bot finished above. Equals count half."""
        ranks = [row.rank for row in self.rows]
        return {
            row.player: (len(ranks) - row.rank - (ranks.count(row.rank) - 1) / 2) / max(1, len(ranks) - 1)
            for row in self.rows
            if self.ties[-1].decided_by
        }


@dataclass(frozen=True, kw_only=True)
class Knockout(Contest):
    """No match-up is ever played again.

    If a bot is disqualified after winning a match-up, its next opponent has a walkover and the win stands.
    Only a win in the last round is taken away.
    """

    kind = "knockout"
    title = "Knockout"
    plural = "Knockouts"
    tab = "Knockout"
    is_rated = True
    has_stages = True
    is_seeded = True
    standings_type = KnockoutStandings

    rounds: int = rounds_setting(
        5, "{knockout_round} If the score is level, more rounds follow.", label="Rounds in a match-up"
    )
    target: int | None = setting(
        None,
        "total that wins a match-up",
        label="Total that wins a match-up",
        about="Play each match-up of a knockout as a series to this total, instead of a number of rounds. "
        "The higher seed moves first in the first game.",
        most=HIGHEST_TARGET,
        option="--series",
        suits=lambda game: mode_of(game).has_series,
    )
    third_place: bool = setting(
        False,
        "match-up for third place",
        label="Play for third place",
        hint="The two losers of the semi-finals play one more match-up.",
        about="In a knockout, the losers of the semi-finals play for third place.",
    )
    sealed: bool = setting(
        False,
        "sealing of the results",
        label="Keep the results sealed for a show",
        hint="No one sees a result, not even you, until you reveal it in the show on a projector.",
        about="Keep a knockout's results secret, even from organisers, until each match-up is revealed.",
        option=None,
    )

    @property
    def fewest_entrants(self) -> int:
        return 2

    @property
    def tie_breaks(self) -> str:
        if self.target:
            return (
                f"If no one has won a series after {self.rules.most_bouts} games, the higher total wins. "
                "If the totals are equal, the higher seed wins."
            )
        further, margin = self.mode.words["pairs"], self.mode.say("margin", self.game)
        return (
            f"If a match-up is level, the bots play up to {FURTHER_PAIRS} more {further}. "
            f"If it is still level, the tie-break is {margin}, and then the higher seed."
        )

    @property
    def facts(self) -> list[tuple[str, object]]:
        pairs = f"{self.rounds} {self.mode.words['pair' if self.rounds == 1 else 'pairs']}"
        pairs += self.mode.words["shared"]
        third_place = [("Third place", "The losers of the semi-finals play for it")] * self.third_place
        return [("Each match-up", f"A series to {self.target}" if self.target else pairs), *third_place]

    @property
    def rules(self) -> MatchUpRules:
        return MatchUpRules(self.rounds, self.mode.entrants_per_match, self.target)

    @property
    def _games_per_bout(self) -> int:
        return 2 // self.mode.entrants_per_match

    @classmethod
    def suits(cls, game: GameInfo) -> bool:
        return not mode_of(game).has_many_rivals

    def validate(self) -> None:
        super().validate()
        if not self.suits(self.game):
            raise SettingsError(
                f"A knockout is between two bots at a time, and {self.game.title} is a free-for-all. "
                "Choose a round robin or a Swiss tournament."
            )
        if self.target is not None and not self.mode.has_series:
            raise SettingsError(f"{self.game.title} has no series. Set the rounds instead.")

    def match_up_count(self, entrants: int) -> int:
        return max(0, entrants - 1) + (self.third_place and bracket.has_third_place(entrants))

    def most_matches(self, entrants: int) -> int:
        return self.match_up_count(entrants) * self.rules.most_bouts * self._games_per_bout

    def planned_matches(self, entrants: int) -> int:
        return self.match_up_count(entrants) * self.rules.planned_bouts * self._games_per_bout

    def matches_left(self, draw: Draw, results: Sequence[Result]) -> int:
        """A match-up that a disqualified bot has yet to reach will be a walkover."""
        planned = self.rules.planned_bouts * self._games_per_bout
        undecided = [one for one in self.match_ups(draw, results) if one.number and not one.decided_by]
        return sum(
            max(0, planned - len(one.games))
            for one in undecided
            if set(one.players).isdisjoint(draw.disqualified)
        )

    def builds_on_absence(self, draw: Draw, results: Sequence[Result], player: int) -> bool:
        """Tells whether a later match-up has both its bots, and would have had others with the player in."""
        back = replace(draw, disqualified=set(draw.disqualified) - {player})
        without, within = (self.match_ups(one, results) for one in (draw, back))
        return any(
            None not in one.players and one.players != other.players
            for one, other in zip(without, within, strict=True)
        )

    def planned_stages(self, entrants: int) -> int:
        """A round of the bracket also waits for the further games of its level match-ups."""
        return bracket.depth(entrants) * (self.rules.planned_bouts if self.target else _USUAL_STAGES)

    def next_fixtures(self, draw: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        played = list(results)
        record = _Record(self, draw, played)
        for match_up in record.match_ups(revealed=None):
            if not match_up.decided_by and None not in match_up.players:
                numbers = range(self.rules.bouts_wanted(record.bouts(match_up)))
                wanted = [one for number in numbers for one in self.bout_fixtures(draw, match_up, number)]
                yield from unplayed(wanted, (one for one in played if one.first in match_up.players))

    def bout_fixtures(self, draw: Draw, match_up: MatchUp, bout: int) -> list[Fixture]:
        higher, lower = _by_seed(match_up)
        name, (deal, part) = f"{match_up.round} {match_up.slot}", divmod(bout, self.rules.bouts_per_pair)
        pair = self.mode.head_to_head(self.dealer(draw), higher, lower, f"{name} {deal}", deal, name)
        return pair[part : part + self._games_per_bout]

    def match_ups(self, draw: Draw, results: Sequence[Result], revealed: int | None = None) -> list[MatchUp]:
        """Returns the match-ups and byes. The match-ups after the first `revealed` have no result."""
        return _Record(self, draw, results).match_ups(revealed)

    def standings(self, draw: Draw, results: Sequence[Result]) -> KnockoutStandings:
        ties = self.match_ups(draw, results, draw.revealed if self.sealed else None)
        told = [results[place] for match_up in ties for place in match_up.games]
        rounds = bracket.depth(len(draw.entrants))
        reached: dict[int, tuple[float, ...]] = dict.fromkeys(draw.remaining, (rounds, 0))
        for match_up in ties:
            if match_up.title == bracket.THIRD_PLACE:
                if match_up.winner is not None:
                    reached[match_up.winner] = match_up.round - 1, 1
            elif match_up.loser in reached:
                reached[match_up.loser] = match_up.round, 0
        rows = rank(self.game, told, draw.remaining, by=Ranking(reached)).rows
        return KnockoutStandings(rows=rows, tie_breaks=self.tie_breaks, ties=ties)

    def breakdown(self, standings: Standings, names: Sequence[str]) -> Breakdown:
        rows = [
            [
                one.title,
                " against ".join(names[player] for player in one.players if player is not None),
                "" if one.winner is None else f"{names[one.winner]} wins {one.outcome}",
            ]
            for one in cast(KnockoutStandings, standings).ties
            if one.games
        ]
        return Breakdown(["Round", "Match-up", "Result"], rows)


def _by_seed(match_up: MatchUp) -> list[int]:
    seeded = zip(match_up.seeds, match_up.players, strict=True)
    return [player for _, player in sorted(one for one in seeded if one[0]) if player is not None]


class _Record:
    """A knockout's results, indexed so that each match-up can find its games."""

    def __init__(self, format: Knockout, draw: Draw, results: Sequence[Result]) -> None:
        self._format, self._draw, self._results = format, draw, results
        self._places = defaultdict[object, list[int]](list)
        self._last_places: dict[int, int] = {}
        for place, result in enumerate(results):
            self._last_places |= {result.first: place, result.second: place}
            self._places[result.first, result.second, result.deal].append(place)

    def match_ups(self, revealed: int | None) -> list[MatchUp]:
        def settle(match_up: MatchUp, is_last: bool) -> MatchUp:
            is_sealed = revealed is not None and (match_up.number or 0) > revealed
            return match_up if is_sealed else self._settle(match_up, is_last)

        return bracket.fill(self._draw.entrants, self._format.third_place, settle)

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
                if not (is_last and winner in self._draw.disqualified):
                    deciding = rules.deciding(bouts).games[::turn]
                    return replace(match_up, winner=winner, decided_by=basis, deciding=deciding)
        left = [player for player in seeded if player not in self._draw.disqualified]
        if not (left or is_last):
            # One of the two bots may have had its walkover and played on before it too was disqualified.
            left = sorted(seeded, key=lambda player: self._last_places.get(player, -1))[-1:]
        if len(left) == 2:
            return match_up
        return replace(match_up, winner=next(iter(left), None), decided_by=Basis.WALKOVER)

    def bouts(self, match_up: MatchUp) -> list[Bout]:
        """Returns the match-up's bouts up to the first that has not been played."""
        bouts: list[Bout] = []
        # Without openings the same deal comes again, so its results are taken in turn.
        taken = Counter[object]()
        while True:
            places = []
            for fixture in self._format.bout_fixtures(self._draw, match_up, len(bouts)):
                key = fixture.first, fixture.second, fixture.deal_number
                if taken[key] == len(self._places[key]):
                    return bouts
                places.append(self._places[key][taken[key]])
                taken[key] += 1
            results = [self._results[place] for place in places]
            points, margin = self._format.mode.lead(_by_seed(match_up)[0], results)
            scored = (max(margin, 0), max(-margin, 0)) if self._format.target else points
            bouts.append(Bout(tuple(places), scored, margin))
