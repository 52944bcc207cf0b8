"""Seeded games between players of known strength, for the rating benchmark and the tests."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from random import Random

from engines.protocol import places_by
from tournaments.play.results import Finisher, Lineup, Result, shares_beaten
from tournaments.ratings import ELO_PER_LOGIT

PARTNER = 0
DECKS = {2: 1400.0, 3: 1550.0, 4: 1700.0}


def expected(lead: float) -> float:
    return 1 / (1 + 10 ** (-lead / 400))


def field(rng: Random, size: int, spread: float = 200) -> dict[int, float]:
    """True ratings that average 1500."""
    offsets = [rng.gauss(0, spread) for _ in range(size)]
    mean = sum(offsets) / size
    return {player: 1500 + offset - mean for player, offset in enumerate(offsets)}


def duel_pair(
    rng: Random, one: int, other: int, lead: float, draws: float = 0, biased: float = 0, repeated: float = 0
) -> list[Result]:
    """Both colours of one opening. The expected score is Elo's, whatever the other settings.

    `draws` is the share of draws between equals. In the share `biased` of openings the luck stays with the
    colour, and in the share `repeated` it stays with the player.
    """
    score = expected(lead)
    drawn = 4 * draws * score * (1 - score)
    luck, kind, deal = rng.random(), rng.random(), rng.getrandbits(63)
    return_luck = 1 - luck if kind < biased else luck if kind < biased + repeated else rng.random()

    def points(luck: float) -> float:
        return 1.0 if luck < score - drawn / 2 else 0.5 if luck < score + drawn / 2 else 0.0

    return [Result(one, other, points(luck), deal), Result(other, one, 1 - points(return_luck), deal)]


def duels(rng: Random, truth: Mapping[int, float], games_each: int, **style: float) -> Iterator[Result]:
    """Rounds in which an even field is paired at random."""
    players = list(truth)
    for _ in range(games_each // 2):
        rng.shuffle(players)
        for one, other in zip(players[::2], players[1::2], strict=True):
            yield from duel_pair(rng, one, other, truth[one] - truth[other], **style)


def round_robin(rng: Random, truth: Mapping[int, float], rounds: int, **style: float) -> Iterator[Result]:
    for _ in range(rounds):
        for one, other in combinations(truth, 2):
            yield from duel_pair(rng, one, other, truth[one] - truth[other], **style)


def coop_deal(
    rng: Random,
    truth: Mapping[int, float],
    entrants: Sequence[int],
    seats: int,
    shared: float = 0.6,
    with_partner: bool = True,
) -> list[Result]:
    """Self-play and a game with the partner for each entrant. The share `shared` has the deal's own luck."""
    deal, deal_luck = rng.getrandbits(63), rng.random()
    results = []
    for player in entrants:
        for lineup, mate in ((Lineup.SELF, player), (Lineup.PARTNER, PARTNER))[: 1 + with_partner]:
            team = (truth[player] + (seats - 1) * truth[mate]) / seats
            luck = deal_luck if rng.random() < shared else rng.random()
            won = luck < expected(team - DECKS[seats])
            results.append(Result(player, mate, float(won), deal, lineup, seats))
    return results


def coop_tournament(rng: Random, truth: Mapping[int, float], deals: int) -> Iterator[Result]:
    for deal in range(deals):
        yield from coop_deal(rng, truth, list(truth), seats=2 + deal % 3)


def ranked_deal(
    rng: Random, group: Sequence[int], truth: Mapping[int, float], advantage: float = 0, repeated: float = 0
) -> list[Result]:
    """One deal of a free-for-all from every seat. Gumbel noise makes each pair's chances those of Elo.

    Seat 0 gains `advantage` Elo points. In the share `repeated` of deals, the luck stays with the player.
    """

    def luck() -> list[float]:
        return [-ELO_PER_LOGIT * math.log(rng.expovariate(1)) for _ in group]

    size, deal, kept = len(group), rng.getrandbits(63), rng.random() < repeated and luck()
    results = []
    for turn in range(size):
        scores = [
            truth[player] + own + advantage * (place == turn)
            for place, (player, own) in enumerate(zip(group, kept or luck(), strict=True))
        ]
        seats = tuple(map(Finisher, group, shares_beaten(places_by(scores))))
        results.append(Result(group[0], group[1], seats[0].points, deal, Lineup.RANKED, size, seats=seats))
    return results


def free_for_alls(
    rng: Random, truth: Mapping[int, float], seats: int, games_each: int, **style: float
) -> Iterator[Result]:
    """Rounds in which the field is put into groups at random."""
    players = list(truth)
    for _ in range(math.ceil(games_each / seats)):
        rng.shuffle(players)
        for start in range(0, len(players), seats):
            yield from ranked_deal(rng, players[start : start + seats], truth, **style)
