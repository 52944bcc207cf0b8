"""Every entrant plays the same deals against the same references, and never another entrant."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from typing import Self, cast

from engines.protocol import GameInfo, Table
from tournaments.formats.base import Breakdown, Draw, unplayed
from tournaments.formats.contest import Contest, rounds_setting
from tournaments.formats.milestones import (
    FEWEST_GAMES,
    USUAL_MOST_GAMES,
    Milestone,
    Score,
    Scorecard,
    opposition_title,
    total_points,
)
from tournaments.formats.settings import setting
from tournaments.formats.standings import Standings, rank
from tournaments.modes import mode_of
from tournaments.play.fixtures import Fixture, Opposition, SettingsError
from tournaments.play.results import Result

MOST_MILESTONES = 20
MOST_REFERENCES = 20
MOST_POINTS = 1000
# Practice runs are short, since authors ask for them often and wait for the answer.
_PRACTICE_ROUNDS = 10
_PRACTICE_CAP = 160
_GAMES_IN_A_STAGE = 2000

# A trial is one entrant's games against one opposition.
_Trial = tuple[int, Opposition]


@dataclass(frozen=True, kw_only=True)
class GauntletStandings(Standings):
    # The scorecards are in the order of the rows.
    scorecards: Sequence[Scorecard] = ()


@dataclass(frozen=True, kw_only=True)
class Gauntlet(Contest):
    """A gauntlet with milestones is an assignment. A trial's games double while a milestone is in doubt."""

    kind = "gauntlet"
    # A tournament that has milestones is shown as "Assignment" instead.
    title = "Contest against reference bots"
    plural = "Contests against reference bots"
    tab = "Assignment"
    most_entrants = 5000
    suits_its_field = False
    standings_type = GauntletStandings

    rounds: int = rounds_setting(1, "{gauntlet_round}")
    against: Sequence[int] = setting((), "reference bots")
    milestones: Sequence[Milestone] = setting((), "milestones")
    most_games: int = setting(
        USUAL_MOST_GAMES,
        "most games for a milestone",
        label="Maximum games for each milestone",
        hint="When a bot's score is too close to a milestone to be sure, the bot plays more games, "
        "up to this many.",
        about="In an assignment, a bot whose score is too close to a milestone to be sure plays more games, "
        "up to this many.",
        least=FEWEST_GAMES,
        most=10_000,
        option=None,
    )
    # A submission may be built on these house bots, which are named as in `house:master`.
    starting_points: Sequence[str] = setting((), "starting points")
    # The gauntlet had these oppositions before it was graded again.
    earlier: Sequence[Opposition] = ()
    # A disqualification was undone in mid-play, so the schedule has holes.
    has_comeback: bool = False

    @classmethod
    def proposed(cls, game: GameInfo) -> Self:
        return cls(game=game, rounds=math.ceil(FEWEST_GAMES / mode_of(game).games_per_round))

    def __post_init__(self) -> None:
        super().__post_init__()
        # Milestones that were stored as JSON come back as plain lists.
        milestones = tuple(
            Milestone(percent, points, reference, table and Table(*table))
            for percent, points, reference, table in self.milestones
        )
        object.__setattr__(self, "milestones", milestones)
        object.__setattr__(self, "against", tuple(dict.fromkeys(self.against)))
        earlier = tuple(Opposition(reference, table and Table(*table)) for reference, table in self.earlier)
        object.__setattr__(self, "earlier", earlier)

    def after(self, old: "Gauntlet") -> Self:
        """Returns a gauntlet that goes on from the games of `old`, and plays only those that are missing."""
        return replace(self, earlier=old._all_oppositions)

    def builds_on_absence(self, draw: Draw, results: Sequence[Result], player: int) -> bool:
        return False

    def for_comeback(self, was_over: bool) -> Self:
        return self.after(self) if was_over else replace(self, has_comeback=True)

    def matches_left(self, draw: Draw, results: Sequence[Result]) -> int:
        played = self._by_trial(results)
        trials = product(draw.remaining, self.oppositions)
        return sum(max(0, self.first_games - len(played[trial])) for trial in trials)

    def afresh(self) -> Self:
        return replace(super().afresh(), earlier=(), has_comeback=False)

    @cached_property
    def _all_oppositions(self) -> list[Opposition]:
        """An opposition's place in this list decides its deals, so the list only ever grows."""
        return list(dict.fromkeys([*self.earlier, *self.oppositions]))

    @property
    def is_graded_again(self) -> bool:
        return bool(self.earlier)

    @property
    def has_stages(self) -> bool:
        return self.is_graded_again or self.has_comeback

    @property
    def is_adaptive(self) -> bool:
        return bool(self.milestones)

    @property
    def fewest_entrants(self) -> int:
        return 1

    @cached_property
    def oppositions(self) -> list[Opposition]:
        return self.mode.oppositions(self.against, self.tables_played)

    @property
    def first_games(self) -> int:
        """Every entrant plays this many games against each opposition."""
        return math.ceil(self.rounds * self.mode.games_per_round / len(self.tables_played))

    @property
    def cap(self) -> int:
        """Returns `most_games` rounded down to whole deals, but at least `first_games`."""
        return max(self.first_games, self.most_games - self.most_games % self.mode.games_per_deal)

    @property
    def facts(self) -> list[tuple[str, object]]:
        if not self.milestones:
            return [("Rounds", self.rounds)]
        more = (
            f", and up to {self.cap} if the score is close to the milestone"
            if self.cap > self.first_games
            else ""
        )
        return [("Games for each milestone", f"{self.first_games}{more}")]

    def validate(self) -> None:
        super().validate()
        if not self.oppositions:
            raise SettingsError(
                "An assignment needs a bot to play against. Add a milestone or a reference bot."
            )
        if len(self.against) > MOST_REFERENCES or len(self.milestones) > MOST_MILESTONES:
            raise SettingsError(
                f"Choose at most {MOST_REFERENCES} reference bots and {MOST_MILESTONES} milestones."
            )
        if self.milestones and not self.openings and self.game.opening_length:
            raise SettingsError(
                "Milestones need random openings, or the bots could repeat one game many times. "
                "Turn the openings on."
            )
        for number, milestone in enumerate(self.milestones, 1):
            if not 1 <= milestone.percent <= 99:
                raise SettingsError(f"Milestone {number} asks for {milestone.percent}%. Choose from 1 to 99.")
            if not 0 <= milestone.points <= MOST_POINTS:
                raise SettingsError(f"Give milestone {number} from 0 to {MOST_POINTS:,} points.")
            if milestone.opposition not in self.oppositions:
                needed = (
                    "one of the difficulties"
                    if self.difficulties
                    else "a bot to play against, and no difficulty"
                )
                raise SettingsError(f"Milestone {number} must name {needed}.")

    @property
    def takes_latecomers(self) -> bool:
        return True

    def for_latecomer(self, draw: Draw) -> Self:
        return self

    def practice(self, hidden: Collection[int]) -> "Practice | None":
        practice = replace(
            Practice(game=self.game, **self.afresh().values),
            against=[reference for reference in self.against if reference not in hidden],
            milestones=[milestone for milestone in self.milestones if milestone.reference not in hidden],
            rounds=min(self.rounds, _PRACTICE_ROUNDS),
            most_games=min(self.most_games, _PRACTICE_CAP),
        )
        return practice if practice.milestones else None

    def planned_matches(self, entrants: int) -> int:
        return entrants * len(self.oppositions) * self.first_games

    def most_matches(self, entrants: int) -> int:
        judged = {milestone.opposition for milestone in self.milestones}
        return self.planned_matches(entrants) + entrants * len(judged) * (self.cap - self.first_games)

    def next_fixtures(self, draw: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        if self.has_stages:
            return self._missing(draw, results)
        games = islice(self._schedule(draw, results), scheduled, None)
        return (self._fixture(draw, trial, number) for number, trial in games)

    def _fixture(self, draw: Draw, trial: _Trial, number: int) -> Fixture:
        label = str(self._all_oppositions.index(trial[1]))
        return self.mode.gauntlet_fixture(self.dealer(draw), *trial, label, number)

    def _missing(self, draw: Draw, results: Iterable[Result]) -> Iterator[Fixture]:
        """Goes on from the games that have been played. A stage holds whole trials only."""
        played, count = self._by_trial(results), 0
        for trial in product(draw.remaining, self.oppositions):
            if count >= _GAMES_IN_A_STAGE:
                return
            wanted = self._games_wanted(trial, played[trial])
            if (lacking := wanted - len(played[trial])) > 0:
                fixtures = (self._fixture(draw, trial, number) for number in range(wanted))
                yield from unplayed(fixtures, played[trial])[-lacking:]
                count += lacking

    def _games_wanted(self, trial: _Trial, played: Sequence[Result]) -> int:
        wanted = self.first_games
        if len(played) >= wanted and self._is_open(*trial, played):
            while wanted <= len(played):
                wanted *= 2
        return min(wanted, self.cap)

    def _schedule(self, draw: Draw, results: Iterable[Result]) -> Iterator[tuple[int, _Trial]]:
        """Yields each game's number and trial. A stage's trials are known once the stage before ends."""
        trials = [(entrant, opposition) for opposition in self.oppositions for entrant in draw.entrants]
        done, wanted, played = 0, self.first_games, None
        while trials and done < wanted:
            yield from ((number, trial) for number in range(done, wanted) for trial in trials)
            if not self.milestones:
                return
            played = played or self._by_trial(results)
            complete = {trial for trial in trials if len(played[trial]) >= wanted}
            if any(trial not in complete and trial[0] not in draw.disqualified for trial in trials):
                return
            trials = [one for one in trials if one in complete and self._is_open(*one, played[one][:wanted])]
            done, wanted = wanted, min(2 * wanted, self.cap)

    def _is_open(self, entrant: int, opposition: Opposition, results: Sequence[Result]) -> bool:
        score = Score.of(self.mode, entrant, results)
        return any(one.opposition == opposition and one.judge(score).in_doubt for one in self.milestones)

    def _by_trial(self, results: Iterable[Result]) -> Mapping[_Trial, list[Result]]:
        """Groups the results by trial. A trial with no result yet gives an empty list."""
        references = {*self.against, *(one.reference for one in self.earlier if one.reference)}
        played = defaultdict[_Trial, list[Result]](list)
        for result in results:
            played[self.mode.gauntlet_trial(result, references)].append(result)
        return played

    def standings(self, draw: Draw, results: Sequence[Result]) -> GauntletStandings:
        shared = [
            result
            for (_, opposition), games in self._by_trial(results).items()
            if opposition in self.oppositions
            for result in games[: self.first_games]
        ]
        rows = rank(self.game, shared, draw.remaining, references=self.against).rows
        tie_breaks = self.mode.say("gauntlet_ties", self.game)
        return GauntletStandings(
            rows=rows,
            tie_breaks="Bots are ranked by their score in the games that every bot plays. "
            f"Equal bots are ranked by {tie_breaks}.",
            scorecards=self.scorecards([row.player for row in rows], results),
        )

    def scorecards(self, entrants: Iterable[int], results: Iterable[Result]) -> list[Scorecard]:
        played = self._by_trial(results)
        return [self._scorecard(entrant, played) for entrant in entrants]

    def breakdown(self, standings: Standings, names: Sequence[str]) -> Breakdown:
        rows = [
            [
                *(
                    names[card.player],
                    opposition_title(self.game, opposition, names.__getitem__),
                    score.games,
                ),
                f"{score.share:.0%} ({score.low:.0%} to {score.high:.0%})",
            ]
            for card in cast(GauntletStandings, standings).scorecards
            for opposition, score in zip(self.oppositions, card.scores, strict=True)
        ]
        return Breakdown(["Bot", "Playing", "Games", "Score (likely range)"], rows)

    def _scorecard(self, entrant: int, played: Mapping[_Trial, list[Result]]) -> Scorecard:
        scores = {
            opposition: Score.of(self.mode, entrant, played[entrant, opposition])
            for opposition in self.oppositions
        }
        judgements = [milestone.judge(scores[milestone.opposition]) for milestone in self.milestones]
        reached = [one for one, judged in zip(self.milestones, judgements, strict=True) if judged.reached]
        return Scorecard(entrant, list(scores.values()), judgements, total_points(reached))


@dataclass(frozen=True, kw_only=True)
class Practice(Gauntlet):
    """An author's own try at an assignment, which earns no grade."""

    kind = "practice"
    title = "Practice run"
    plural = "Practice runs"

    @cached_property
    def oppositions(self) -> list[Opposition]:
        return list(dict.fromkeys(milestone.opposition for milestone in self.milestones))
