"""A match can begin at a position that someone typed, or at a position from a replay."""

from bots.errors import UserError
from engines.protocol import Game, State
from tournaments.play.deals import require_playable_from
from tournaments.site.games import analyses
from tournaments.site.models import Match

LONGEST_POSITION = 2000
_NOTHING_TO_PLAY = "The game is over at that position. Choose an earlier position."


def read_position(game: Game[State], text: str) -> State:
    """Returns a position that can be played on from, or raises `UserError`."""
    text = " ".join(text.split())
    if len(text) > LONGEST_POSITION:
        raise _unusable(game, f"It has over {LONGEST_POSITION:,} characters")
    try:
        state = game.parse(text)
        require_playable_from(game, state)
    except (ValueError, LookupError) as error:
        raise _unusable(game, str(error)[:500]) from None
    if state.is_over:
        raise _unusable(game, "The game is already over there")
    players = game.players_in(state)
    if players not in game.table_sizes or state.player not in range(players) or not state.legal_actions():
        raise _unusable(game, "No player can act there")
    return state


def _unusable(game: Game[State], reason: str) -> UserError:
    return UserError(
        f"The test cannot begin at that position. {reason.rstrip('.')}.\n"
        f"Copy a position from under the graph in a replay of {game.title}. "
        "To start a new game, leave the position empty.",
        "position",
    )


def position_in(match: Match, index: int, better: int = 0) -> State:
    """Returns the position after `index` actions of a finished match, with whatever the game hides.

    With `better`, that many actions of the analyst's better line follow.
    """
    if match.status != Match.Status.FINISHED:
        raise UserError("That game has not been played yet.")
    states = match.recording.replay.states()
    if not 0 <= index < len(states):
        raise UserError(_NOTHING_TO_PLAY)
    state = states[index]
    for action in _better_line(match, index, better) if better else ():
        state = state.apply(state.action(action))
    if state.is_over:
        raise UserError(_NOTHING_TO_PLAY)
    return state


def _better_line(match: Match, index: int, length: int) -> tuple[str, ...]:
    analysis = analyses.kept(match)
    for mistake in analysis.mistakes if analysis else ():
        if mistake.index == index and 0 < length <= 1 + len(mistake.line):
            return (mistake.better, *mistake.line)[:length]
    raise UserError("The game's analysis has no such position. Choose a position in the replay.")
