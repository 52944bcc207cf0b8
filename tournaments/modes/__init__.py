"""The modes of play, one class in each file. A further mode is a further file, and is named here."""

from collections.abc import Sequence
from typing import Any

from bots.faults import Fault
from bots.house import PREFIX
from engines.protocol import GameInfo, Mode, Outcome
from tournaments.modes.base import GameMode
from tournaments.modes.coop import Coop, CoopCell, CoopRow
from tournaments.modes.duel import Duel, DuelCell, DuelRow
from tournaments.modes.free_for_all import FreeForAll, RankedCell, RankedRow
from tournaments.play.fixtures import Fixture
from tournaments.play.replays import Json
from tournaments.play.results import Finisher, Result

AnyRow = DuelRow | CoopRow | RankedRow
AnyCell = DuelCell | CoopCell | RankedCell
# A game's outcomes are those of its own mode, which the types cannot tell.
AnyMode = GameMode[Any, Any, Any]

# These read stored results, also of a game that is gone. To seat or score a match, ask `mode_of`.
MODES: dict[Mode, AnyMode] = {Mode.DUEL: Duel(), Mode.COOP: Coop(), Mode.FREE_FOR_ALL: FreeForAll()}
BY_LINEUP = {lineup: mode for mode in MODES.values() for lineup in mode.lineups}
_BY_OUTCOME = {mode.outcome_type: mode for mode in MODES.values()}


def mode_of(game: GameInfo, players: int = 0) -> AnyMode:
    """A free-for-all's mode is for this many seats, or by default the fewest."""
    return MODES[game.mode].of(game, players)


def mode_of_outcome(outcome: Outcome) -> AnyMode:
    return _BY_OUTCOME[type(outcome)]


def outcome_json(outcome: Outcome) -> Json:
    return mode_of_outcome(outcome).as_json(outcome)


def outcome_from_json(data: Json) -> Outcome:
    """Tells the mode from the members, as the game need not be installed. Raises `KeyError` if none fit."""
    mode = max(MODES.values(), key=lambda mode: sum(member in data for member in mode.json_members))
    outcome: Outcome = mode.from_json(data)
    return outcome


def result_of(game: GameInfo, fixture: Fixture, outcome: Outcome, faults: Sequence[Fault] = ()) -> Result:
    mode, faulted = mode_of(game), [fault.seat for fault in faults]
    seats = [
        Finisher(fixture.seats[seat], *result, fixture.is_entrant(seat), seat in faulted)
        for seat, result in enumerate(mode.seat_results(outcome, len(fixture.seats)))
    ]
    own = seats[fixture.lead_seat]
    other = next((seat for seat in seats if seat[:3] != own[:3]), own)
    return Result(
        fixture.first,
        fixture.second,
        own.points,
        fixture.deal_number,
        fixture.lineup,
        len(fixture.seats),
        fixture.variant,
        mode.margin(own.score, other.score),
        fixture.seats[faulted[0]] if faulted else None,
        tuple(seats) if mode.has_many_rivals else (),
    )


def rivals_to_try(game: GameInfo, house_bot: str) -> str:
    """Returns what follows an author's own bot in an example of `arena play`."""
    bots = 2 if game.mode is Mode.DUEL else min(game.table_sizes)
    return " ".join([PREFIX + house_bot] * (bots - 1))
