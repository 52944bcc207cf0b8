"""Every entrant plays the same deals against the same references, and never another entrant."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import islice
from typing import Self

from engines.protocol import Table
from tournaments.formats.at_tables import DEALS_PER_ROUND, AtTables
from tournaments.formats.base import Draw
from tournaments.formats.milestones import (
    FEWEST_GAMES,
    USUAL_MOST_GAMES,
    Judgement,
    Matchup,
    Milestone,
    Score,
    Scorecard,
)
from tournaments.formats.standings import Standings, rank
from tournaments.play.fixtures import Fixture, SettingsError, duel_pair, seating, self_play
from tournaments.play.results import Lineup, Result

MOST_MILESTONES = 20
MOST_REFERENCES = 20
HIGHEST_CAP = 10_000
MOST_POINTS = 1000
# A practice run is asked for often, and its author waits for it.
_PRACTICE_ROUNDS = 10
_PRACTICE_CAP = 160

# An entrant in a matchup.
_Trial = tuple[int, Matchup]


@dataclass(frozen=True, kw_only=True)
class GauntletStandings(Standings):
    # In the order of the rows.
    scorecards: Sequence[Scorecard] = ()


@dataclass(frozen=True, kw_only=True)
class Gauntlet(AtTables):
    """In co-op, each table is played in self-play, and again with each reference as the partner.

    With milestones it is an assignment: an entrant's games in a matchup double while one is in doubt.
    """

    kind = "gauntlet"
    title = "Gauntlet"
    plural = "Gauntlets"
    is_official = True
    most_entrants = 5000
    suits_its_field = False
    standings_type = GauntletStandings

    rounds: int = 1
    against: Sequence[int] = ()
    milestones: Sequence[Milestone] = ()
    # For one entrant in one matchup.
    most_games: int = USUAL_MOST_GAMES

    def __post_init__(self) -> None:
        super().__post_init__()
        # Stored ones are plain lists.
        milestones = tuple(
            Milestone(percent, points, reference, table and Table(*table))
            for percent, points, reference, table in self.milestones
        )
        object.__setattr__(self, "milestones", milestones)
        object.__setattr__(self, "against", tuple(dict.fromkeys(self.against)))

    @property
    def is_adaptive(self) -> bool:
        return bool(self.milestones)

    @property
    def fewest_entrants(self) -> int:
        return 1

    @cached_property
    def matchups(self) -> list[Matchup]:
        if not self.game.is_coop:
            return [Matchup(reference) for reference in self.against]
        return [Matchup(partner, table) for partner in (None, *self.against) for table in self.tables_played]

    @property
    def full_grade(self) -> float:
        return _total(self.milestones)

    @property
    def first_games(self) -> int:
        """What every entrant plays in each matchup."""
        if self.game.is_coop:
            return math.ceil(self.rounds * DEALS_PER_ROUND / len(self.tables_played))
        return 2 * self.rounds

    @property
    def cap(self) -> int:
        """`most_games`, in whole pairs of duels and never fewer than `first_games`."""
        return max(self.first_games, self.most_games - (0 if self.game.is_coop else self.most_games % 2))

    def check(self) -> None:
        super().check()
        if not self.matchups:
            raise SettingsError("A gauntlet needs a bot to play against. Name one, or add a milestone.")
        if len(self.against) > MOST_REFERENCES or len(self.milestones) > MOST_MILESTONES:
            raise SettingsError(
                f"Choose at most {MOST_REFERENCES} references and {MOST_MILESTONES} milestones."
            )
        if not FEWEST_GAMES <= self.most_games <= HIGHEST_CAP:
            raise SettingsError(
                f"The most games for a milestone can be from {FEWEST_GAMES} to {HIGHEST_CAP:,}."
            )
        if self.milestones and not self.openings and not self.game.is_coop:
            raise SettingsError("Milestones need openings, or one game would count many times. Turn them on.")
        for number, milestone in enumerate(self.milestones, 1):
            if not 1 <= milestone.percent <= 99:
                raise SettingsError(f"Milestone {number} asks for {milestone.percent}%. Choose from 1 to 99.")
            if not 0 <= milestone.points <= MOST_POINTS:
                raise SettingsError(f"Give milestone {number} from 0 to {MOST_POINTS:,} points.")
            if milestone.matchup not in self.matchups:
                needed = "one of the tables" if self.game.is_coop else "a bot to play against, and no table"
                raise SettingsError(f"Milestone {number} must name {needed}.")

    def for_latecomer(self, field: Draw) -> Self:
        return self

    def practice(self, hidden: Collection[int]) -> "Practice":
        """A shorter run at the milestones that need none of these references."""
        settings = {term.name: getattr(self, term.name) for term in fields(self)}
        return replace(
            Practice(**settings),
            against=[reference for reference in self.against if reference not in hidden],
            milestones=[milestone for milestone in self.milestones if milestone.reference not in hidden],
            rounds=min(self.rounds, _PRACTICE_ROUNDS),
            most_games=min(self.most_games, _PRACTICE_CAP),
        )

    def planned_matches(self, entrants: int) -> int:
        return entrants * len(self.matchups) * self.first_games

    def most_matches(self, entrants: int) -> int:
        judged = {milestone.matchup for milestone in self.milestones}
        return self.planned_matches(entrants) + entrants * len(judged) * (self.cap - self.first_games)

    def next_fixtures(self, field: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        for number, (entrant, matchup) in islice(self._schedule(field, results), scheduled, None):
            yield self._fixture(field.secret, entrant, matchup, number)

    def _schedule(self, field: Draw, results: Iterable[Result]) -> Iterator[tuple[int, _Trial]]:
        """Each game's number within its trial. A stage's trials are known once the stage before is over."""
        trials = [(entrant, matchup) for matchup in self.matchups for entrant in field.entrants]
        done, wanted, played = 0, self.first_games, None
        while trials and done < wanted:
            yield from ((number, trial) for number in range(done, wanted) for trial in trials)
            if not self.milestones:
                return
            played = played or self._by_trial(results)
            complete = {trial for trial in trials if len(played[trial]) >= wanted}
            if any(trial not in complete and trial[0] not in field.disqualified for trial in trials):
                return
            trials = [one for one in trials if one in complete and self._is_open(*one, played[one][:wanted])]
            done, wanted = wanted, min(2 * wanted, self.cap)

    def _is_open(self, entrant: int, matchup: Matchup, results: Sequence[Result]) -> bool:
        score = Score.of(entrant, results)
        return any(one.matchup == matchup and one.judge(score).in_doubt for one in self.milestones)

    def _fixture(self, secret: str, entrant: int, matchup: Matchup, number: int) -> Fixture:
        reference, table = matchup
        place = self.matchups.index(matchup)
        if table is None:
            label, repeats = f"{place} {number // 2}", "" if self.openings else str(place)
            fixture = duel_pair(entrant, reference or 0, secret, label, repeats)[number % 2]
            return fixture._replace(variant=self.variant, with_opening=self.openings)
        if reference is None:
            return self_play(entrant, table, secret, f"{place} {number}")
        seat = number % table.players
        seats = seating(entrant, reference, table.players, seat)
        return Fixture(seats, secret, f"{place} {number}", Lineup.PARTNER, seat, table.variant)

    def _by_trial(self, results: Iterable[Result]) -> Mapping[_Trial, list[Result]]:
        """Empty for a trial that has no result yet."""
        references, played = set(self.against), defaultdict[_Trial, list[Result]](list)
        for result in results:
            first, second = result.first, result.second
            if result.lineup != Lineup.DUEL:
                partner = None if result.lineup == Lineup.SELF else second
                played[first, Matchup(partner, Table(result.players, result.variant))].append(result)
            elif second in references:
                played[first, Matchup(second)].append(result)
            else:
                played[second, Matchup(first)].append(result)
        return played

    def standings(self, field: Draw, results: Sequence[Result]) -> GauntletStandings:
        shared = [
            result for games in self._by_trial(results).values() for result in games[: self.first_games]
        ]
        rows = rank(self.game, shared, field.remaining, references=self.against).rows
        tie_breaks = (
            f"fewer {self.game.unit} per game" if self.game.is_coop else "score difference, then wins"
        )
        return GauntletStandings(
            rows=rows,
            tie_breaks=f"Rank is by the games that every entrant plays. Ties go to {tie_breaks}.",
            scorecards=self.scorecards([row.player for row in rows], results),
        )

    def scorecards(self, entrants: Iterable[int], results: Iterable[Result]) -> list[Scorecard]:
        played = self._by_trial(results)
        return [self._scorecard(entrant, played) for entrant in entrants]

    def judged(self, card: Scorecard) -> list[tuple[Milestone, Score, Judgement]]:
        scores = dict(zip(self.matchups, card.scores, strict=True))
        return [
            (milestone, scores[milestone.matchup], judgement)
            for milestone, judgement in zip(self.milestones, card.judgements, strict=True)
        ]

    def _scorecard(self, entrant: int, played: Mapping[_Trial, list[Result]]) -> Scorecard:
        scores = {matchup: Score.of(entrant, played[entrant, matchup]) for matchup in self.matchups}
        judgements = [milestone.judge(scores[milestone.matchup]) for milestone in self.milestones]
        reached = [one for one, judged in zip(self.milestones, judgements, strict=True) if judged.reached]
        return Scorecard(entrant, list(scores.values()), judgements, _total(reached))


@dataclass(frozen=True, kw_only=True)
class Practice(Gauntlet):
    """An author's own try at an assignment. It earns no mark."""

    kind = "practice"
    title = "Practice run"
    plural = "Practice runs"
    is_official = False

    @cached_property
    def matchups(self) -> list[Matchup]:
        return list(dict.fromkeys(milestone.matchup for milestone in self.milestones))


def _total(milestones: Iterable[Milestone]) -> float:
    # Rounded, or 0.1 and 0.2 points would make a mark of 0.30000000000000004.
    return round(sum(milestone.points for milestone in milestones), 6)
