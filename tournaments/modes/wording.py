"""Words the actions and the chances in an analysis. Every mode, page and command uses these."""

from bots.analysts import Mistake
from engines.protocol import Game, GameInfo, State


def upper_first(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def quoted(game: GameInfo, action: str) -> str:
    """Words an action for use in a sentence."""
    return f"“{game.action_in_words(action)}”"


def effect_clause(game: Game[State], state: State, action: str) -> str:
    """Returns what follows an action in a sentence: ", which captures a cow". It is often empty."""
    effect = game.effect_in_words(state, action)
    return effect and f", which {effect}"


def told(game: Game[State], position: str, action: str) -> str:
    """Words an action for use in a sentence, with what it does in that position."""
    return quoted(game, action) + effect_clause(game, game.parse(position), action)


def chose(game: GameInfo, mistake: Mistake) -> str:
    return f"{game.seat_name(mistake.seat)} chose {quoted(game, mistake.played)}"


def percent_of(value: float, is_exact: bool) -> str:
    """Turns a value from -1 to 1 into a chance. An estimate never reads as 0% or 100%."""
    margin = 0 if is_exact else 1
    return f"{max(margin, min(100 - margin, round(50 + 50 * value)))}%"


def percentage_points(loss: float) -> str:
    """Turns a fall in a value from -1 to 1 into the fall in a chance."""
    return f"{50 * loss:.0f}"
