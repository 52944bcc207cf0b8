"""The kinds of OpenSpiel game, each behind the arena's protocol. They differ in what they hide."""

from functools import cache
from math import ceil, log
from random import Random
from typing import Any

from engines.protocol import DuelOutcome, Game, Mode, Outcome, RankedOutcome
from engines.registry import SPIEL_PREFIX
from engines.spiel import _senses, catalogue
from engines.spiel.observation import PREFIX, Observation, observe, parse_observation, public_view
from engines.spiel.position import MOST_MOVES, Position, first_position, parse_position

_OPENINGS_WANTED = 1000


class SpielGame(Game[Any]):
    """A game that hides nothing, such as chess. The other kinds extend it."""

    anchor = "random"
    house = "bots.house.spiel_search"
    starter = "bots.starters.spiel"
    pages = "arena.games.spiel"
    libraries = ("pyspiel",)
    most_moves = MOST_MOVES
    # The summary ends with these words.
    secrets = "Nothing is hidden"
    # The pages say whether a bot's history holds the other seats' actions.
    shows_actions = True

    def __init__(self, spiel_name: str) -> None:
        self._spiel = catalogue.load(spiel_name)
        self.spiel_name = spiel_name
        self.name = SPIEL_PREFIX + spiel_name
        self.title = catalogue.title(spiel_name)
        self.ratings_file = f"{self.name}.json"
        self.parameters = catalogue.PARAMETERS.get(spiel_name, {})
        self.array_shape = _senses.array_shape(spiel_name)
        self.is_simultaneous = catalogue.is_simultaneous(self._spiel)
        self.has_chance = catalogue.has_chance(self._spiel)
        players = self._spiel.num_players()
        self.table_sizes = (players,)
        if is_partnership := spiel_name in catalogue.PARTNERSHIPS:
            self.sides = (0, 1, 0, 1)
        self.mode = Mode.DUEL if players == 2 or is_partnership else Mode.FREE_FOR_ALL
        who = "two teams of two" if is_partnership else f"{players} players"
        self.summary = f"A game from OpenSpiel for {who}. {self.secrets}."
        self.opening_length = 0 if self.has_chance else self._opening_length()

    def _opening_length(self) -> int:
        """Takes enough pairs of actions for many different openings, but at most a quarter of the game."""
        width = max(2, len(self.setup(Random(0), 2, "").legal_actions()))
        return min(2 * ceil(log(_OPENINGS_WANTED, width) / 2), int(self._spiel.max_game_length()) // 4)

    def setup(self, rng: Random, players: int, variant: str) -> Position:
        return first_position(self.spiel_name, rng)

    def parse(self, text: str) -> Position | Observation:
        return parse_position(self.spiel_name, text)

    def outcome(self, state: Position) -> Outcome:
        scores = state.scores
        return DuelOutcome((scores[0], scores[1])) if self.mode is Mode.DUEL else RankedOutcome(tuple(scores))

    def forfeit(self, seat: int) -> Outcome:
        worst, best = self._spiel.min_utility(), self._spiel.max_utility()
        return DuelOutcome((best, worst) if self.sides[seat] else (worst, best))

    def picture(self, state: Position | Observation) -> dict[str, object]:
        if isinstance(state, Observation):
            return {"text": state.observation, "last_turn": []}
        return {"text": _senses.board(state.name, state._state), "last_turn": state.last_turn}


class DiceGame(SpielGame):
    """A game such as backgammon. Its view is the position without the seed."""

    secrets = "Only future dice and cards are hidden"

    def view(self, state: Position) -> Position:
        return state._concealed()

    def reshuffle(self, state: Position, rng: Random) -> Position:
        return state.reshuffled(rng)


class AllAtOnceGame(DiceGame):
    """A game such as Goofspiel. The seats choose one after another, and see no choice until all are in."""

    house = "bots.house.spiel"
    secrets = "All players move at once"
    shows_actions = False

    def seen_by(self, state: Position, action: str, seat: int) -> None:
        return None


class SecretGame(SpielGame):
    """A game such as poker. It has no `reshuffle_for`, since OpenSpiel cannot make a state from a view."""

    house = "bots.house.spiel"
    secrets = "Each player knows something that the others do not"

    def __init__(self, spiel_name: str) -> None:
        super().__init__(spiel_name)
        self.shows_actions = spiel_name in catalogue.OPEN_ACTIONS

    def parse(self, text: str) -> Position | Observation:
        is_view = text.lstrip().startswith(PREFIX)
        return parse_observation(self.spiel_name, text) if is_view else super().parse(text)

    def view(self, state: Position | Observation) -> Observation:
        if isinstance(state, Position):
            return public_view(state)
        return Observation(state.name, state.player, state.is_over, state.public_moves)

    def view_for(self, state: Position | Observation, seat: int) -> Observation:
        return state if isinstance(state, Observation) else observe(state, seat)

    def seen_by(self, state: Position, action: str, seat: int) -> str | None:
        return action if self.shows_actions else None


@cache
def hosted(name: str) -> SpielGame:
    game = catalogue.load(name)
    if not catalogue.is_open(game):
        return SecretGame(name)
    if catalogue.is_simultaneous(game):
        return AllAtOnceGame(name)
    return DiceGame(name) if catalogue.has_chance(game) else SpielGame(name)
