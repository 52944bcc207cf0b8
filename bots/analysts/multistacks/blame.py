"""Says whether the team could have seen that the action which lost the deal was a mistake.

It is held against actions that would have won, over orders of the pile that the team could not tell apart.
"""

from collections.abc import Iterator, Sequence
from math import fsum, sqrt
from random import Random
from typing import NamedTuple

from bots.analysts.findings import Blame
from bots.analysts.multistacks.fair_play import FairPlay, choices
from bots.analysts.multistacks.search import Search
from engines.multistacks import Action, MultiStacks, solve

Line = tuple[Action, ...]

NO_DRAW_NODES = 3_000
RIVALS_TRIED = 8
MOST_RIVALS = 4
RIVAL_NODES = 30_000

# Piles are added until the verdict is clear, and it is looked at after these many.
PILES = (32, 64, 128, 256, 512)
FAIR_PLAY_NODES = 700_000
# Standard errors. More than the usual 2, since several rivals get several looks.
CLEARLY = 2.5
# Shares of the better action's chance. A mistake gives away at least the first, a sound action less than
# the second.
WORTH_BLAME = 0.05
STILL_SOUND = 0.1

OPEN_PILES = 24
OPEN_PILE_NODES = 15_000
OPEN_PILE_WINS = 7  # Against none, that is as unlikely as `CLEARLY` asks.


class Verdict(NamedTuple):
    blame: Blame
    win: Line  # It begins with the better action.


class _Gain(NamedTuple):
    """What a rival wins more than the played action, as a share of the rival's chance."""

    share: float
    error: float


def judge(state: MultiStacks, played: Action, win: Line, search: Search) -> Verdict:
    """`played` is proven to lose with the real pile, and `win` wins with it."""
    if len({(card.rank, card.is_red) for card in state.pile}) <= 1:
        return Verdict(Blame.AVOIDABLE, win)
    if certain := solve(state, NO_DRAW_NODES).line:
        return Verdict(Blame.AVOIDABLE, certain)
    # Seeded by the view, so that the real order has no say in which piles are tried.
    rng = Random(str(state.view()))
    verdict = _by_fair_play(state, played, list(_rivals(state, played, win, search)), rng)
    if verdict.blame is Blame.UNKNOWN and _loses_with_any_pile(state, played, verdict.win[0], rng):
        return Verdict(Blame.AVOIDABLE, verdict.win)
    return verdict


def _rivals(state: MultiStacks, played: Action, win: Line, search: Search) -> Iterator[Line]:
    """Wins with the real pile that begin differently. Fair play's own choices are likeliest to stand up."""
    found = 1
    for action in [other for other in choices(state) if other not in (played, win[0])][:RIVALS_TRIED]:
        solution = search.solve(state.apply(action), RIVAL_NODES)
        if solution.winnable:
            yield action, *solution.line
            found += 1
        if found == MOST_RIVALS:
            break
    yield win


def _by_fair_play(state: MultiStacks, played: Action, rivals: Sequence[Line], rng: Random) -> Verdict:
    team = FairPlay()
    own: list[float] = []
    theirs: dict[Line, list[float]] = {rival: [] for rival in rivals}
    for piles in PILES:
        while len(own) < piles and (team.nodes < FAIR_PLAY_NODES or len(own) < PILES[0]):
            # All meet the same piles, so that luck does not pick the winner.
            sample = state.sample(rng)
            own.append(team.chance(sample, played))
            for rival, chances in theirs.items():
                chances.append(team.chance(sample, rival[0]))
        gains = {rival: _gain(chances, own) for rival, chances in theirs.items()}
        best = max(gains, key=lambda rival: gains[rival].share - gains[rival].error)
        if gains[best].share >= max(WORTH_BLAME, CLEARLY * gains[best].error):
            return Verdict(Blame.UNKNOWN if _is_nearly_hopeless(state) else Blame.AVOIDABLE, best)
        for rival, gain in gains.items():
            if gain.share + 2 * gain.error < STILL_SOUND:
                del theirs[rival]
        if not theirs:
            return Verdict(Blame.LUCK, best)
    return Verdict(Blame.UNKNOWN, best)


def _is_nearly_hopeless(state: MultiStacks) -> bool:
    """Even `house:master` loses most deals at these tables, and fair play overrates its chances there.

    A gap between two of its estimates then says nothing sure about the actions.
    """
    return state.max_stacks == 1 and state.players < 4


def _gain(theirs: Sequence[float], own: Sequence[float]) -> _Gain:
    total = max(fsum(theirs), fsum(own))
    if not total:
        return _Gain(0.0, 1.0)
    differences = [their - our for their, our in zip(theirs, own, strict=True)]
    mean = fsum(differences) / len(own)
    # One more pile is imagined, at which they differ in full: that none has turned up proves little.
    unseen = max(*theirs, *own)
    squares = fsum((each - mean) * (each - mean) for each in differences) + unseen * unseen
    return _Gain(fsum(differences) / total, sqrt(squares) / total)


def _loses_with_any_pile(state: MultiStacks, played: Action, better: Action, rng: Random) -> bool:
    """Whether `played` loses with every sampled pile even in sight, while `better` leaves some hope.

    This decides where fair play is too weak to win after either.
    """
    wins = 0
    for _ in range(OPEN_PILES):
        sample = state.sample(rng)
        search = Search(sample)
        if search.solve(sample.apply(played), OPEN_PILE_NODES).winnable is not False:
            return False
        if wins < OPEN_PILE_WINS:
            wins += bool(search.solve(sample.apply(better), OPEN_PILE_NODES).winnable)
    return wins >= OPEN_PILE_WINS
