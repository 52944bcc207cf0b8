"""One fit: each player's rating, and how their errors hang together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tournaments.play.results import Result
from tournaments.ratings import ANCHOR_ERROR, CENTRE, ELO_PER_LOGIT, Estimate
from tournaments.ratings._model import most_likely_strengths
from tournaments.ratings._tally import Floats, Ints, Matches, Sparse, tally
from tournaments.ratings._uncertainty import Uncertainty


class Ratings(Mapping[int, Estimate]):
    """Each player's estimate, as `fit` returns it."""

    def __init__(
        self, results: Iterable[Result], listed: Sequence[int], anchors: Mapping[int, float], prior_sd: float
    ) -> None:
        offsets = {player: (rating - CENTRE) / ELO_PER_LOGIT for player, rating in anchors.items()}
        matches = tally(results, listed, offsets)
        players = matches.players.tolist()
        self._places = {player: place for place, player in enumerate(players)}
        # A lone anchor has no error, since it only says where the scale begins.
        self._measured_anchors = set(anchors) if len(anchors) > 1 else set()
        self._estimates: dict[int, Estimate] = {}
        if not players:
            return

        origins, linked = _origins(matches, listed, anchors)
        precision = (ELO_PER_LOGIT / prior_sd) ** 2
        strengths = most_likely_strengths(matches, precision)
        self._uncertainty = Uncertainty(matches, strengths, precision, origins, linked)
        self._log_odds = matches.relative(strengths, origins) + matches.player_offsets
        below, above = self._uncertainty.margins()
        elos = CENTRE + ELO_PER_LOGIT * (self._log_odds + np.stack([np.zeros_like(below), -below, above]))
        rows = zip(players, elos.T.tolist(), matches.played.tolist(), linked.tolist(), strict=True)
        for player, figures, played, is_linked in rows:
            rating, low, high = [anchors[player]] * 3 if player in anchors else figures
            self._estimates[player] = Estimate(rating, low, high, played, is_linked)

    def __getitem__(self, player: int) -> Estimate:
        return self._estimates[player]

    def __iter__(self) -> Iterator[int]:
        return iter(self._estimates)

    def __len__(self) -> int:
        return len(self._estimates)

    def better_than_next(self, order: Sequence[int]) -> list[float | None]:
        """Returns for each of these players the chance that it is stronger than the next."""
        if len(order) < 2:
            return [None] * len(order)
        places = self._places_of(order)
        leads = -np.diff(self._log_odds[places])
        anchors = (
            np.array([player in self._measured_anchors for player in order])
            * (ANCHOR_ERROR / ELO_PER_LOGIT) ** 2
        )
        chances = self._uncertainty.chances_of_leads(
            places[:-1], places[1:], leads, anchors[:-1] + anchors[1:]
        )
        return [*chances, None]

    def errors(self, players: Sequence[int]) -> Floats:
        """Returns a row for each player. The product of two rows is the covariance of those ratings."""
        return ELO_PER_LOGIT * self._uncertainty.errors(self._places_of(players))

    def _places_of(self, players: Sequence[int]) -> Ints:
        return np.array([self._places[player] for player in players], dtype=np.int64)


def _origins(
    matches: Matches, listed: Sequence[int], anchors: Mapping[int, float]
) -> tuple[Sparse, NDArray[np.bool_]]:
    """Returns the weights of the sides that average 1500 in each group, and which players are linked."""
    groups = matches.groups[matches.player_sides]
    averaged = np.isin(matches.players, listed) if listed else np.ones(len(groups), dtype=bool)
    if anchors:
        is_anchor = np.isin(matches.players, list(anchors))
        linked = groups == groups[is_anchor][0]
        averaged[linked] = is_anchor[linked]
    else:
        # The main group has the most players. A lone player is no group, having no one to be measured by.
        sizes = np.bincount(groups, averaged)
        linked = (groups == sizes.argmax()) & (sizes.max() > 1)
    # A group with no player to average takes all its players.
    averaged |= np.bincount(groups, averaged)[groups] == 0
    weights = averaged / np.bincount(groups, averaged)[groups]
    shape = matches.groups.max() + 1, matches.size
    return sparse.csr_array((weights, (groups, matches.player_sides)), shape), linked
