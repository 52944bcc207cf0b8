"""Names the promises, and keeps what one check of a game has found."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum
from random import Random

from engines.protocol import Game, State
from engines.registry import with_place


class Promise(Enum):
    """Each member holds the promise in words, and the usual fix."""

    RUNS = (
        "The engine raises no errors",
        "Correct the line that raised the error. Your code may be given a view instead of a whole position.",
    )
    VALUE = (
        "A position never changes, can be hashed and pickled, and equals its copy",
        "Use @dataclass(frozen=True) on a top-level class, and store tuples instead of lists.",
    )
    TEXT = (
        "A position or a view prints as one line, and parse reads that line back",
        "Put every field into __str__. Let parse restore each type: a tuple does not equal a list.",
    )
    REPEATS = (
        "The same seed and the same actions always give the same game",
        "Draw all luck from rng, keep a seed in the position for later dice, and sort sets before use.",
    )
    LEGAL = (
        "Until the game ends there are legal actions: different lines of text, always in the same order",
        'Correct legal_actions. An action has up to 200 characters. Give a player who cannot act a "pass".',
    )
    ACTION = (
        "action(text) accepts a legal action in any case and spacing, and raises IllegalAction otherwise",
        'Look up " ".join(text.lower().split()) among the legal actions, and let apply call action.',
    )
    PLAYER = "state.player is the number of a player", "Count the players from 0."
    ENDS = "Every game ends", "Count the turns in the position, and end the game at a limit."
    OUTCOME = (
        "The outcome fits the mode and the number of players, and its scores are finite",
        "Return a DuelOutcome with two scores, a CoopOutcome, or a RankedOutcome with a score per player.",
    )
    FORFEIT = (
        "forfeit(seat) is a loss for that player",
        "Return the worst outcome that the player or team can have.",
    )
    PICTURE = (
        "picture returns a dict of JSON values",
        "Return a dict of lists, dicts, strings, finite numbers, booleans and None.",
    )
    SWING = "swing returns a number from -1 to 1", "Scale the number to that range."
    SIZE = "A pickled view is smaller than 60 KB", "Keep large tables and caches out of the position."
    SAME_ACTIONS = (
        "The player to act has the same legal actions in their view as in the whole position",
        "Let view_for keep everything that the player's own actions depend on.",
    )
    RESHUFFLE = (
        "A reshuffle returns a whole position with the same view",
        "Let the reshuffle deal again everything that the view hides, and change nothing else.",
    )
    HIDDEN_FIELD = (
        "A view holds no more than its text shows",
        "Clear that field in the view, because bots can read it.",
    )
    LUCK = "A view hides future luck", "Replace the seed with None in every view."
    PUBLIC = (
        "view shows only what every player may know",
        "Hide all hands in view. Show a player's own hand only in view_for.",
    )
    OWN_VIEW = (
        "A view hides the other players' secrets",
        "Hide all hands in view. In view_for(state, seat), show only that seat's hand, whoever is to act.",
    )
    HISTORY = (
        "A bot's history hides what its view hides",
        "Let seen_by return None for a secret action. If the action is public, show it in the view too.",
    )
    ERRORS = (
        "The message of an IllegalAction tells no secrets",
        "Use only what the player to act may know in the message.",
    )


class BrokenPromise(Exception):
    def __init__(self, promise: Promise, finding: str, position: object = None) -> None:
        self.promise = promise
        words, fix = promise.value
        example = "" if position is None else f"\nPosition: {str(position)[:600]}"
        super().__init__(f"Broken promise: {words}.\nFound: {finding[:1200]}{example}\nFix: {fix}")


@dataclass
class Trial:
    game: Game[State]
    rng: Random = field(default_factory=lambda: Random(0))
    matches: int = 0
    # An error quotes this position, which is being looked at.
    position: State | None = None
    # These positions in mid-game have been looked at, each with its number of seats.
    samples: list[tuple[State, int]] = field(default_factory=list)
    # Only the game's maker can tell whether these findings are faults. There is one for each promise at most.
    doubts: dict[Promise, str] = field(default_factory=dict)

    def require(self, is_kept: object, promise: Promise, finding: str) -> None:
        if not is_kept:
            raise BrokenPromise(promise, finding, self.position)

    @contextmanager
    def blaming_the_engine(self, promise: Promise = Promise.RUNS) -> Iterator[None]:
        try:
            yield
        except BrokenPromise:
            raise
        except Exception as error:
            raise BrokenPromise(promise, with_place(error), self.position) from None
