"""Where a match begins if not at a new deal: at a position that someone typed, or at one from a replay."""

from random import Random

from bots.errors import UserError
from engines.protocol import Game, State
from tournaments.site.models import Match

LONGEST_POSITION = 2000


def read_position(game: Game[State], text: str) -> State:
    """One that can be played on from, or `UserError`."""
    text = " ".join(text.split())
    if len(text) > LONGEST_POSITION:
        raise _not_a_position(game, f"it has over {LONGEST_POSITION:,} characters")
    try:
        state = game.parse(text)
    except (ValueError, LookupError) as error:
        raise _not_a_position(game, str(error)[:300].rstrip(".")) from None
    if state.is_over:
        raise UserError("In that position the game is over. Give one from before its end.")
    players = game.players_in(state)
    if players not in game.table_sizes or state.player not in range(players) or not state.legal_actions():
        raise _not_a_position(game, "no seat can act in it")
    return state


def _not_a_position(game: Game[State], reason: str) -> UserError:
    example = game.view(game.setup(Random(1), min(game.table_sizes), ""))
    return UserError(
        f"That is not a position of {game.title}: {reason}.\n"
        f"Copy one from under a replay's graph. A first position looks like this: {example}"
    )


def position_in(match: Match, index: int) -> State:
    """After `index` actions of a finished match, with whatever the game hides."""
    if match.status != Match.Status.FINISHED:
        raise UserError("That game has not been played yet.")
    states = match.recording.replay.states()
    if not 0 <= index < len(states) or states[index].is_over:
        raise UserError("There is nothing to play from that position. Choose an earlier one.")
    return states[index]
