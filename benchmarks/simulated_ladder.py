"""The ladder's matchmaker at work on bots of known strength, for the rating benchmark and the tests."""

from dataclasses import dataclass, field
from random import Random

from benchmarks import simulated_games as games
from tournaments.play.results import Result
from tournaments.ratings import UNKNOWN, fit, matchmaking
from tournaments.ratings.matchmaking import Contender

# Like Run's.
ANCHORS = {-1 - step: 800.0 + 185 * step for step in range(14)}


@dataclass
class Ladder:
    """The house's players are negative. In co-op its opponents are tables."""

    rng: Random
    truth: dict[int, float]
    anchors: dict[int, float]
    tables: tuple[int, ...] = ()
    results: list[Result] = field(default_factory=list)

    def play(self, one, other):
        lead = self.truth[one] - self.truth[other]
        if self.tables:
            wins = (self.rng.random() < games.expected(lead) for _ in range(2))
            self.results += [Result(one, other, float(won), self.rng.getrandbits(63)) for won in wins]
        else:
            self.results += games.duel_pair(self.rng, one, other, lead, draws=0.2, biased=0.4)

    def fit(self):
        return fit(self.results, self.truth, anchors=self.anchors)

    def contenders(self, fitted):
        return {
            player: Contender(player, found, None if player < 0 else player, player in self.tables)
            for player, found in fitted.items()
        }

    def place_all(self, until=matchmaking.PLACEMENT_GAMES):
        """All at once, as after a class's deadline."""
        newcomers = [player for player in self.truth if player not in (*self.anchors, *self.tables)]
        while True:
            everyone = self.contenders(self.fit())
            if not (short := [everyone[bot] for bot in newcomers if everyone[bot].estimate.games < until]):
                return
            opponents = [everyone[table] for table in self.tables] or [
                one for one in everyone.values() if one.author is None or one not in short
            ]
            for newcomer in short:
                if not newcomer.estimate.games:
                    newcomer = Contender(newcomer.player, UNKNOWN, newcomer.author)
                for opponent in matchmaking.placement(newcomer, opponents, 5, self.rng):
                    self.play(newcomer.player, opponent)

    def run_to_rest(self):
        self.place_all()
        while True:
            fitted = self.fit()
            everyone = self.contenders(fitted)
            count = 2 * len(everyone)
            pairings = matchmaking.spare_pairings(
                list(everyone.values()), fitted.errors(list(everyone)), count, self.rng
            )
            if not pairings:
                return fitted
            for pairing in pairings:
                self.play(*pairing)


def on_anchors(rng, ratings, coop=False):
    """Bots 0, 1, 2 and so on have these ratings."""
    return Ladder(rng, dict(enumerate(ratings)) | ANCHORS, ANCHORS, tuple(ANCHORS) if coop else ())
