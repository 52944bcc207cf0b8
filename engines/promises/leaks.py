"""Looks for secrets that get out.

No program knows what a game means to hide. So each check looks for two parts of the game that disagree: one
hides a thing, and the other gives it away.
"""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations, islice
from random import Random

from engines.promises.rules import NO_ACTION, random_play, refusal
from engines.promises.trial import Promise, Trial
from engines.protocol import Game, State, Table

# A position is played on for this many actions at most.
_HORIZON = 40
_SMALLEST_SEED, _SAFE_SEED = 2**16, 2**64
# Fewer positions than this could fit a pattern by chance.
_ENOUGH = 12
_IF_SECRET = "That is fine if the action is public. If it is secret, let seen_by return None."


def check_position(trial: Trial, state: State, players: int) -> None:
    game = trial.game
    if state.is_over:
        return
    if type(game).reshuffle is not Game.reshuffle:
        _reshuffled(trial, state, None)
    if type(game).view is Game.view:
        action = state.legal_actions()[0]
        is_hidden = game.seen_by(state, action, (state.player + 1) % players) is None
        trial.require(
            not is_hidden, Promise.OWN_VIEW, f"seen_by hides {action!r}, but the game has no view method."
        )
        return
    trial.samples.append((state, players))
    legal = state.legal_actions()
    actions = trial.rng.sample(legal, min(3, len(legal)))
    for seat in {state.player, trial.rng.randrange(players), (state.player + 1) % players}:
        view = game.view_for(state, seat)
        _compare_contents(trial, view, game.parse(str(view)))
        twin = _reshuffled(trial, state, seat) if _can_reshuffle(game) else state
        public = game.view(twin) == game.view(state)
        trial.require(
            public,
            Promise.PUBLIC,
            f"view tells this position from {twin}, but view_for(state, {seat}) does not.",
        )
        if seat == state.player:
            said = refusal(trial, state.action, NO_ACTION)
            trial.require(
                said == refusal(trial, twin.action, NO_ACTION),
                Promise.ERRORS,
                f"This message depends on a secret: {said}.",
            )
            continue
        for action, other in combinations(actions, 2):
            _check_history(trial, seat, (state, action), (state, other))
        for action in [action for action in actions if action in twin.legal_actions()][:1]:
            _check_history(trial, seat, (state, action), (twin, action))


def _view(game: Game[State], state: State, seat: int | None) -> State:
    return game.view(state) if seat is None else game.view_for(state, seat)


def _can_reshuffle(game: Game[State]) -> bool:
    has_own = type(game).reshuffle is not Game.reshuffle or type(game).reshuffle_for is not Game.reshuffle_for
    return has_own and game.can_play_on


def _reshuffled(trial: Trial, state: State, seat: int | None) -> State:
    """Returns a state that is made from the text of the view, and so cannot have the secrets of `state`."""
    game, rng, view = trial.game, trial.rng, _view(trial.game, state, seat)
    name = "reshuffle(state, rng)" if seat is None else f"reshuffle_for(state, {seat}, rng)"
    for given in (state, game.parse(str(view))):
        with trial.blaming_the_engine(Promise.RESHUFFLE):
            twin = game.reshuffle(given, rng) if seat is None else game.reshuffle_for(given, seat, rng)
            again = _view(game, twin, seat)
            is_kept = (again, str(again), game.picture(again)) == (view, str(view), game.picture(view))
            trial.require(is_kept, Promise.RESHUFFLE, f"{name} changed the view from {view} to {again}.")
    _compare_contents(trial, view, again)
    with trial.blaming_the_engine(Promise.RESHUFFLE):
        *_, last = islice(random_play(twin, rng), _HORIZON)
        trial.require(
            last.is_over or last.legal_actions(),
            Promise.RESHUFFLE,
            f"The reshuffled position {twin} cannot be played on.",
        )
    return twin


def _compare_contents(trial: Trial, view: State, copy: State) -> None:
    """The copy has the same text and no secrets. Both are used first, so that both fill their caches."""
    for each in (view, copy):
        hash(each), str(each), each.legal_actions(), trial.game.picture(each)
    mine, theirs = _contents(view), _contents(copy)
    for path in sorted(mine.keys() & theirs.keys()):
        trial.require(
            mine[path] == theirs[path],
            Promise.HIDDEN_FIELD,
            f"view{path} is {mine[path]}, which the view's text does not show.",
        )


def _contents(thing: object, path: str = "", within: tuple[int, ...] = ()) -> dict[str, object]:
    """Lists all that a pickle of the thing holds. Its very bytes vary with caches and shared parts."""
    if id(thing) in within or callable(thing):
        return {}
    if thing is None or isinstance(thing, str | bytes | int | float):
        return {path: repr(thing)}
    parts: dict[str, object]
    if isinstance(thing, dict):
        parts = {f".{key}": value for key, value in thing.items()}
    elif isinstance(thing, tuple | list | set | frozenset):
        items = thing if isinstance(thing, tuple | list) else sorted(thing, key=repr)
        parts = {f"[{index}]": item for index, item in enumerate(items)} | {".length": len(items)}
    else:
        # The object is made from these arguments, and then given these attributes.
        parts = dict(zip((".arguments", ""), thing.__reduce_ex__(pickle.DEFAULT_PROTOCOL)[1:], strict=False))
    found: dict[str, object] = {path: type(thing).__name__}
    for name, part in parts.items():
        found |= _contents(part, path + name, (*within, id(thing)))
    return found


def _check_history(trial: Trial, seat: int, one: tuple[State, str], other: tuple[State, str]) -> None:
    """Each of the two is a position and an action in it. Both are played on with the same actions."""
    game = trial.game
    told, told_other = game.seen_by(*one, seat), game.seen_by(*other, seat)
    trial.require(told is None or isinstance(told, str), Promise.HISTORY, f"seen_by returned {told!r}.")
    first, second = one[0].apply(one[1]), other[0].apply(other[1])
    if told == told_other or first == second:
        return
    finding = (
        f"Seat {seat} has the same view after {told!r} as after {told_other!r}, "
        "but its bot's history says which action was taken."
    )
    has_chosen = False
    for _ in range(_HORIZON):
        ends_otherwise = first.is_over and second.is_over and game.outcome(first) != game.outcome(second)
        if ends_otherwise or game.view_for(first, seat) != game.view_for(second, seat):
            # The difference has come to light, but the seat knew it in time to choose by it.
            trial.require(not has_chosen, Promise.HISTORY, finding)
            return
        if not (shared := sorted({*first.legal_actions()} & {*second.legal_actions()})):
            break
        has_chosen |= first.player == seat
        action = str(trial.rng.choice(shared))
        first, second = first.apply(action), second.apply(action)
    # It may be a secret discard, or a card that was played openly and left the view with its trick.
    if has_chosen:
        trial.doubts.setdefault(Promise.HISTORY, f"{finding} {_IF_SECRET}")


class _WatchedRandom(Random):
    def __init__(self, note: Callable[[int], object]) -> None:
        super().__init__(0)
        self._note = note

    def getrandbits(self, bits: int, /) -> int:
        self._note(number := super().getrandbits(bits))
        return number

    def randint(self, a: int, b: int) -> int:
        self._note(number := super().randint(a, b))
        return number


def check_seeds(trial: Trial, table: Table) -> None:
    """A large number that is drawn and kept, but that no picture shows, is taken to be a seed."""
    game, drawn = trial.game, list[int]()
    trial.position = state = game.setup(_WatchedRandom(drawn.append), *table)
    for number in (number for number in drawn if number >= _SMALLEST_SEED):
        for twin in _with_another(game, state, number):
            for seat in (None, *range(table.players)):
                view, other = _view(game, state, seat), _view(game, twin, seat)
                is_shown = game.picture(view) != game.picture(other)
                trial.require(view == other or is_shown, Promise.LUCK, f"The view {view} holds the seed.")
            if number < _SAFE_SEED and view == other:
                advice = "A bot could guess a seed this small. Use rng.getrandbits(128)."
                trial.doubts[Promise.LUCK] = f"The position keeps the secret number {number}. {advice}"


def _with_another(game: Game[State], state: State, number: int) -> Iterator[State]:
    for base in "dx":
        text = str(state).replace(f"{number:{base}}", f"{number ^ 1:{base}}")
        try:
            yield from {game.parse(text)} - {state}
        except ValueError:
            continue


def check_viewers(trial: Trial) -> None:
    """Looks for patterns in what is shown to whom, over all the samples."""
    game, samples = trial.game, trial.samples
    if not samples:
        return
    trial.position = samples[0][0]
    if game.has_private_views:
        hides = any(game.view_for(state, seat) != state for state, seats in samples for seat in range(seats))
        trial.require(
            hides, Promise.OWN_VIEW, "view_for hides nothing. If the game has no secrets, remove view_for."
        )
        _check_public_parts(trial)
    for viewer in (None, 0)[: 1 + game.has_private_views]:
        paths = _shown_only_in_turn(trial, viewer)
        name = "view" if viewer is None else f"view_for(state, {viewer})"
        listed = ", and ".join(
            f"state{path} only while seat {seat} is to act" for seat, path in paths.items()
        )
        trial.require(
            len(paths) < 2,
            Promise.OWN_VIEW,
            f"{name} shows {listed}. A person who watches would see these secrets.",
        )
    if not _can_reshuffle(game):
        missing = "reshuffle_for" if game.has_private_views else "reshuffle"
        trial.doubts[Promise.RESHUFFLE] = (
            f"The game has no {missing} method, so the check cannot find most leaks in its views."
        )


def _check_public_parts(trial: Trial) -> None:
    """A part of the state that `view` always shows must be in every seat's view too."""
    shown, hidden, kept_from = defaultdict(list), set[str](), dict[str, int]()
    for state, players in trial.samples:
        public = _contents(trial.game.view(state))
        views = [_contents(trial.game.view_for(state, seat)) for seat in range(players)]
        for path, value in _contents(state).items():
            shown[path].append(value)
            if public.get(path) != value:
                hidden.add(path)
            if blind := [seat for seat, view in enumerate(views) if view.get(path) != value]:
                kept_from[path] = blind[0]
    for path, seat in kept_from.items():
        is_public = path not in hidden and len(shown[path]) >= _ENOUGH and len(set(shown[path])) > 1
        finding = f"view shows state{path} to everyone, but view_for hides it from seat {seat}."
        trial.require(not is_public, Promise.PUBLIC, finding)


def _shown_only_in_turn(trial: Trial, viewer: int | None) -> dict[int, str]:
    """For each seat, names a part of the state that is shown in all its turns, and seldom in others."""
    sightings = defaultdict(list)
    for state, _ in trial.samples:
        shown = _contents(_view(trial.game, state, viewer))
        for path, value in _contents(state).items():
            sightings[path].append((state.player, value, shown.get(path) == value))
    found: dict[int, str] = {}
    for path, seen in sightings.items():
        for seat in {player for player, _, _ in seen}:
            own = [(value, is_shown) for player, value, is_shown in seen if player == seat]
            others = [is_shown for player, _, is_shown in seen if player != seat]
            is_own = len(set(own)) > 1 and all(is_shown for _, is_shown in own)
            if is_own and min(len(own), len(others)) >= _ENOUGH and sum(others) < len(others) / 2:
                found.setdefault(seat, path)
    return found
