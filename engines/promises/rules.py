"""Checks the promises that every game makes, whether or not it hides anything."""

import json
import math
import pickle
from collections.abc import Callable, Iterator
from itertools import islice
from random import Random

from engines.promises.trial import Promise, Trial
from engines.protocol import CoopOutcome, DuelOutcome, IllegalAction, Mode, RankedOutcome, State, Table

_MOST_ACTIONS = 20_000
_LONGEST_ACTION = 200
_LARGEST_VIEW_BYTES = 60_000
_OUTCOMES = {Mode.DUEL: DuelOutcome, Mode.COOP: CoopOutcome, Mode.FREE_FOR_ALL: RankedOutcome}
NO_ACTION = "no such action"


def random_play(state: State, rng: Random) -> Iterator[State]:
    yield state
    while not state.is_over and (legal := state.legal_actions()):
        yield (state := state.apply(rng.choice(legal)))


def play_match(trial: Trial, table: Table, seed: int) -> list[State]:
    game, states, trial.position = trial.game, [], None
    trial.position = first = game.setup(Random(seed), *table)
    text = str(first)
    trial.require(
        str(game.setup(Random(seed), *table)) == text,
        Promise.REPEATS,
        "setup gave two different positions for the same seed.",
    )
    for state in islice(random_play(first, Random(seed)), _MOST_ACTIONS):
        trial.position = state
        is_seat = state.is_over or (isinstance(state.player, int) and 0 <= state.player < table.players)
        trial.require(
            is_seat, Promise.PLAYER, f"state.player is not a whole number from 0 to {table.players - 1}."
        )
        states.append(state)
    with trial.blaming_the_engine(Promise.VALUE):
        hash(state)
    trial.require(str(first) == text, Promise.VALUE, "Later actions changed the first position.")
    trial.require(
        state.is_over or state.legal_actions(),
        Promise.LEGAL,
        "The game is not over, but there is no legal action.",
    )
    trial.require(state.is_over, Promise.ENDS, f"Random play had not ended after {_MOST_ACTIONS:,} actions.")
    _check_result(trial, state, table.players)
    return states


def _check_result(trial: Trial, state: State, players: int) -> None:
    game = trial.game
    with trial.blaming_the_engine(Promise.OUTCOME):
        outcome = game.outcome(state)
        scores = (outcome.left,) if isinstance(outcome, CoopOutcome) else outcome.scores
        wanted = {Mode.COOP: 1, Mode.DUEL: 2}.get(game.mode, players)
        suits = isinstance(outcome, _OUTCOMES[game.mode]) and len(scores) == wanted
        trial.require(
            suits and all(map(math.isfinite, scores)), Promise.OUTCOME, f"outcome returned {outcome}."
        )
    for seat in range(0 if game.mode is Mode.FREE_FOR_ALL else players):
        lost = game.forfeit(seat)
        if game.is_coop:
            loses = isinstance(lost, CoopOutcome) and not lost.won and lost.left >= scores[0]
        else:
            loses = isinstance(lost, DuelOutcome) and lost.winner == 1 - game.sides[seat]
        trial.require(
            loses, Promise.FORFEIT, f"forfeit({seat}) returned {lost}. Playing to the end gave {outcome}."
        )


def check_position(trial: Trial, state: State, players: int) -> None:
    game, text = trial.game, str(state)
    _check_value(trial, state)
    for view in (game.view(state), *(game.view_for(state, seat) for seat in range(players))):
        if view is not state:
            _check_value(trial, view)
        size = len(pickle.dumps(view))
        trial.require(size < _LARGEST_VIEW_BYTES, Promise.SIZE, f"A view takes {size:,} bytes.")
    _check_actions(trial, state)
    trial.require(
        str(state) == text, Promise.VALUE, f"Calling its methods changed the position. Before, it was {text}"
    )


def _check_value(trial: Trial, state: State) -> None:
    game, text = trial.game, str(state)
    with trial.blaming_the_engine(Promise.VALUE):
        copy = pickle.loads(pickle.dumps(state))
        trial.require(
            copy in {state}, Promise.VALUE, f"A pickled copy of {text!r} does not equal the original."
        )
    with trial.blaming_the_engine(Promise.TEXT):
        trial.require(text.splitlines() == [text], Promise.TEXT, f"{text!r} is not one line.")
        parsed = game.parse(text)
        trial.require(
            parsed in {state}, Promise.TEXT, f"parse({text!r}) gave {parsed!r} instead of {state!r}."
        )
    with trial.blaming_the_engine(Promise.PICTURE):
        picture = json.loads(json.dumps(game.picture(state), allow_nan=False))
        trial.require(isinstance(picture, dict), Promise.PICTURE, f"picture returned {picture!r}.")
    trial.require(-1 <= (swing := game.swing(state)) <= 1, Promise.SWING, f"swing returned {swing}.")


def _check_actions(trial: Trial, state: State) -> None:
    legal, parsed = list(state.legal_actions()), trial.game.parse(str(state))
    trial.require(
        bool(legal) != bool(state.is_over),
        Promise.LEGAL,
        f"The game is over, but legal_actions returned {legal}.",
    )
    for action in legal:
        is_line = isinstance(action, str) and action.splitlines() == [action]
        trial.require(
            is_line and len(action) <= _LONGEST_ACTION,
            Promise.LEGAL,
            f"The action {action!r} is too long, or is not one line of text.",
        )
    trial.require(len(set(legal)) == len(legal), Promise.LEGAL, f"An action is listed twice in {legal}.")
    is_stable = legal == list(state.legal_actions()) == list(parsed.legal_actions())
    trial.require(is_stable, Promise.LEGAL, "The same position gave different actions, or a different order.")
    if state.is_over:
        return
    view = trial.game.view_for(state, state.player)
    seen = list(view.legal_actions())
    trial.require(
        seen == legal, Promise.SAME_ACTIONS, f"The view {view} has the actions {seen} instead of {legal}."
    )
    for action in trial.rng.sample(legal, min(2, len(legal))):
        loose = f" {action.swapcase().replace(' ', '  ')} "
        with trial.blaming_the_engine(Promise.ACTION):
            # Two actions may differ in case alone, as in chess. Then the loose text may mean either.
            is_found = view.action(loose).casefold().split() == action.casefold().split()
            is_found = is_found and view.action(str(action)) == state.action(str(action)) == action
        trial.require(is_found, Promise.ACTION, f"action({loose!r}) did not return {action!r}.")
        is_alike = state.apply(action) == state.apply(str(action)) == parsed.apply(str(action))
        trial.require(is_alike, Promise.REPEATS, f"{action!r} led to two different positions.")
    for method in (state.action, state.apply, view.action):
        trial.require(
            refusal(trial, method, NO_ACTION),
            Promise.ACTION,
            f"The text {NO_ACTION!r} was accepted as an action.",
        )


def refusal(trial: Trial, method: Callable[[str], object], text: str) -> str:
    """Returns the message of the `IllegalAction`, which is empty if the text is taken."""
    with trial.blaming_the_engine(Promise.ACTION):
        try:
            method(text)
        except IllegalAction as error:
            return repr(error)
    return ""
