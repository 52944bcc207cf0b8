"""Measures how often a milestone grades a bot wrongly: `python -m benchmarks.milestones`.

The gauntlet is the real one, and the games are drawn at random. With --real they are played by house bots.

A milestone is in doubt with under 20 games, and while Wilson's 95% interval for the score holds its
threshold. The games then double, up to the cap. The interval treats games as independent, though two share
each opening, so one case repeats some results. Draws make the interval wider than it need be.
"""

import argparse
from collections.abc import Callable, Sequence
from random import Random
from statistics import fmean
from typing import cast

from arena.cli.options import Options
from arena.cli.session import Session
from engines.registry import find_game
from tournaments.formats.base import Draw
from tournaments.formats.gauntlet import Gauntlet, GauntletStandings
from tournaments.formats.milestones import USUAL_MOST_GAMES, Milestone, Score, Scorecard
from tournaments.play.fixtures import Fixture
from tournaments.play.results import Result

_REFERENCE = 0
_ROUNDS = 10


def gauntlet_for(percents: Sequence[int], most_games: int = USUAL_MOST_GAMES) -> Gauntlet:
    milestones = [Milestone(percent, 1, _REFERENCE) for percent in percents]
    return Gauntlet(
        game=find_game("run"),
        rounds=_ROUNDS,
        against=[_REFERENCE],
        milestones=milestones,
        most_games=most_games,
    )


def play_out(gauntlet: Gauntlet, field: Draw, wins: Callable[[Fixture], bool]) -> list[Result]:
    """`wins` says whether the entrant wins a fixture."""
    results: list[Result] = []
    while fixtures := list(gauntlet.next_fixtures(field, results, len(results))):
        for one in fixtures:
            points = float(wins(one) == (one.second == _REFERENCE))
            results.append(Result(one.first, one.second, points, hash(one.label)))
    return results


def simulate(gauntlet: Gauntlet, share: float, bots: int, seed: int, repeats: float = 0) -> list[Scorecard]:
    """With the chance `repeats`, the second game of a pair goes as the first did."""
    rng, field = Random(seed), Draw(range(1, bots + 1), "")
    first_games: dict[int, bool] = {}

    def wins(fixture: Fixture) -> bool:
        if fixture.second == _REFERENCE:
            first_games[fixture.first] = rng.random() < share
            return first_games[fixture.first]
        return first_games[fixture.second] if rng.random() < repeats else rng.random() < share

    return gauntlet.scorecards(field.entrants, play_out(gauntlet, field, wins))


def _line(cards: Sequence[Scorecard], deserved: bool | None, place: int = 0) -> str:
    judged = [card.judgements[place] for card in cards]
    wrong = [one for one in judged if one.reached != deserved]
    games = fmean(card.scores[0].games for card in cards)
    rates = (
        ["", ""]
        if deserved is None
        else [f"{len(wrong) / len(cards):.1%}", f"{sum(not one.in_doubt for one in wrong) / len(cards):.1%}"]
    )
    return f"{rates[0]:>7} {rates[1]:>10} {fmean(one.in_doubt for one in judged):>8.0%} {games:>6.0f}"


def simulated(bots: int) -> None:
    print("Threshold  Bot    Cap  Repeats   Wrong  Unflagged  Flagged  Games")
    cases = [(percent, gap, USUAL_MOST_GAMES, 0.0) for percent in (80, 50) for gap in (-15, -5, 0, 5, 15)]
    cases += [(80, gap, cap, 0.0) for cap in (20, 160) for gap in (-5, 5)]
    cases += [(80, gap, USUAL_MOST_GAMES, 0.3) for gap in (-5, 5)]
    for seed, (percent, gap, cap, repeats) in enumerate(cases):
        cards = simulate(gauntlet_for([percent], cap), (percent + gap) / 100, bots, seed, repeats)
        line = _line(cards, gap > 0 if gap else None)
        print(f"{percent:>8}% {percent + gap:>3}% {cap:>6} {repeats:>8} {line}", flush=True)


def real(bot: str, reference: str, runs: int) -> None:
    """Milestones five points either side of what the bot scores in a long run."""
    options = Options(game=find_game("run"), clock=None, no_sandbox=False, as_json=True)
    with Session([reference, bot], options) as session:

        def card(gauntlet: Gauntlet, seed: str) -> Scorecard:
            session.seed = seed
            return cast(GauntletStandings, session.play_out(gauntlet, [1])[1]).scorecards[0]

        long_run: Score = card(Gauntlet(game=session.game, rounds=2500, against=[_REFERENCE]), "long").scores[
            0
        ]
        print(f"{bot} scores {long_run.share:.1%} against {reference}, in {long_run.games} games.")
        print("Threshold   Wrong  Unflagged  Flagged  Games")
        for gap in (-5, 5):
            percent = round(100 * long_run.share) + gap
            cards = [card(gauntlet_for([percent]), f"{gap} {run}") for run in range(runs)]
            print(f"{percent:>8}% {_line(cards, gap < 0)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=2000, help="simulated for each line")
    parser.add_argument("--real", nargs=2, metavar=("BOT", "REFERENCE"))
    parser.add_argument("--runs", type=int, default=20, help="real markings for each line")
    arguments = parser.parse_args()
    if arguments.real:
        real(*arguments.real, arguments.runs)
    else:
        simulated(arguments.bots)
