"""Names the promises, and keeps what one check of a game has found."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum
from random import Random

from engines.protocol import Game, State
from engines.registry import with_place


class Promise(Enum):
    """Each has its words, and the usual fix."""

    RUNS = "The engine raises no errors", "Correct that line. It may be given a view as well as a state."
    VALUE = (
        "A state is immutable, hashable, equal by value and picklable",
        "Use @dataclass(frozen=True) at the top of the module, with tuples and not lists.",
    )
    TEXT = (
        "A state or a view is one line that parse reads back",
        "Put every field into __str__, and let parse give each its type back: a tuple does not equal a list.",
    )
    REPEATS = (
        "setup depends on rng alone, and apply is deterministic",
        "Draw all luck from rng, keep a seed in the state for later dice, and sort a set before you use it.",
    )
    LEGAL = (
        "Legal actions are stable, distinct lines of up to 200 characters, and run out only at the end",
        'Correct legal_actions. Give a seat that cannot act a "pass".',
    )
    ACTION = (
        "action ignores case and spacing, and refuses all else with IllegalAction",
        'Look up " ".join(text.lower().split()) among the legal actions, and call action in apply.',
    )
    PLAYER = "player is a seat", "Count the seats from 0."
    ENDS = "Every match ends", "Count the turns in the state, and end the match at a limit."
    OUTCOME = (
        "The outcome suits the mode and the seats, with finite scores",
        "Return a DuelOutcome with two scores, a CoopOutcome, or a RankedOutcome with a score for each seat.",
    )
    FORFEIT = "forfeit loses for that seat's side", "Return the worst outcome that the side can have."
    PICTURE = (
        "A picture is JSON",
        "Return a dict of lists, dicts, strings, finite numbers, booleans and None.",
    )
    SWING = "swing is between -1 and 1", "Scale it."
    SIZE = "A pickled view is under 60 KB", "Keep tables and caches out of the state."
    SAME_ACTIONS = (
        "The seat to act has the same legal actions in its view",
        "Let view_for keep all that the seat's own actions depend on.",
    )
    RESHUFFLE = (
        "A reshuffle keeps the view, and gives a whole state",
        "Let the view hide all that is drawn afresh, and draw afresh all that the view hides.",
    )
    HIDDEN_FIELD = (
        "A view holds no more than its text shows",
        "Clear that field in the view: bots can read it.",
    )
    LUCK = "A view hides future luck", "Replace the seed with None in every view."
    PUBLIC = "view shows only what every seat may know", "Hide all hands in view, and show one in view_for."
    OWN_VIEW = (
        "A view hides the other seats' secrets",
        "Hide all hands in view. In view_for(state, seat), show the hand of seat, whoever is to act.",
    )
    HISTORY = (
        "The history hides what the views hide",
        "Let seen_by return None for a secret action. If the action is public, show it in the view too.",
    )
    ERRORS = "IllegalAction tells no secrets", "Word the message from what the seat to act may know."


class BrokenPromise(Exception):
    def __init__(self, promise: Promise, finding: str, position: object = None) -> None:
        self.promise = promise
        words, fix = promise.value
        example = "" if position is None else f"\nPosition: {str(position)[:600]}"
        super().__init__(f"Broken promise: {words}.\n{finding[:1200]}{example}\nFix: {fix}")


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
