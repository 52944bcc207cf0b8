"""Names the rule that an action breaks. Only the module `state` decides what is legal."""

from engines._tokens import quote
from engines.multistacks.cards import BY_NAME, CARDS, DEMANDS, HAND_LIMIT
from engines.multistacks.notation import Fields

_NO_GOING_BACK = "In a turn you first draw, then play, and then give. You cannot go back to a step."
_PLAY_FIRST = "You must play a card before you give a card or end your turn."


def explain(state: Fields, words: list[str]) -> str | None:
    match words:
        case ["start", seat]:
            return _no_seat(state, seat) if state.phase == "start" else "The game has already started."
        case ["draw" | "end" | "stuck" | "play" | "open" | "give", *_] if state.phase == "start":
            return "The first action must say who starts."
        case ["draw"]:
            return _draw(state)
        case ["end"]:
            return _PLAY_FIRST
        case ["stuck"] if state.phase == "draw":
            return "You are stuck only when you can neither play nor draw."
        case ["stuck"]:
            return "You have played this turn, so you are not stuck."
        case ["play" | "open", *_] if state.phase == "give":
            return _NO_GOING_BACK
        case ["open", card]:
            most = f"{state.limit} stacks" if state.limit > 1 else "one stack"
            return _not_held(state, card) or f"There may be at most {most}."
        case ["play", card, stack]:
            return _not_held(state, card) or _play(state, card.upper(), stack)
        case ["give", card, seat]:
            return _not_held(state, card) or _no_seat(state, seat) or _give(state, int(seat))
    return None


def _no_seat(state: Fields, word: str) -> str | None:
    if word not in map(str, range(len(state.hands))):
        return f"{quote(word)} is not a player. In an action, players count from 0 to {len(state.hands) - 1}."
    return None


def _not_held(state: Fields, word: str) -> str | None:
    card = word.upper()
    if card not in BY_NAME:
        return f"{quote(card)} is not a card."
    return None if BY_NAME[card].bit & state.hands[state.player] else f"{card} is not in your hand."


def _draw(state: Fields) -> str:
    if state.phase != "draw":
        return _NO_GOING_BACK
    return f"A hand holds at most {HAND_LIMIT} cards." if state.pile else "The pile is empty."


def _play(state: Fields, card: str, stack: str) -> str:
    tops, role = state.tops, state.roles[state.player]
    if stack not in map(str, range(len(tops))):
        return f"{quote(stack)} is not a stack. In an action, stacks count from 0 to {len(tops) - 1}."
    top = CARDS[tops[int(stack)]]
    return f"{card} does not go on {top}: your role is '{role}', so the card must be {DEMANDS[role]}."


def _give(state: Fields, seat: int) -> str:
    if state.phase == "draw":
        return _PLAY_FIRST
    if seat == state.player:
        return "You can give a card only to another player."
    if state.given >> seat & 1:
        return "You may give each player only one card a turn, and that player has had one."
    return f"A hand holds at most {HAND_LIMIT} cards, and that player's hand is full."
