"""The modes of play, one class in each file. A further mode is a further file, and is named here."""

from typing import Any

from bots.faults import Fault
from engines.protocol import GameInfo, Mode, Outcome
from tournaments.modes.base import GameMode
from tournaments.modes.coop import Coop, CoopCell, CoopRow
from tournaments.modes.duel import Duel, DuelCell, DuelRow
from tournaments.play.fixtures import Fixture
from tournaments.play.replays import Json
from tournaments.play.results import Result

AnyRow = DuelRow | CoopRow
AnyCell = DuelCell | CoopCell
# A game's outcomes are those of its own mode, which the types cannot tell.
AnyMode = GameMode[Any, Any, Any]

MODES: dict[Mode, AnyMode] = {Mode.DUEL: Duel(), Mode.COOP: Coop()}
BY_LINEUP = {lineup: mode for mode in MODES.values() for lineup in mode.lineups}
_BY_OUTCOME = {mode.outcome_type: mode for mode in MODES.values()}


def mode_of(game: GameInfo) -> AnyMode:
    return MODES[game.mode]


def outcome_json(outcome: Outcome) -> Json:
    return _BY_OUTCOME[type(outcome)].as_json(outcome)


def outcome_from_json(data: Json) -> Outcome:
    """Tells the mode from the members, as the game need not be installed. Raises `KeyError` if none fit."""
    modes = [mode for mode in MODES.values() if mode.json_members[0] in data]
    outcome: Outcome = (modes or [*MODES.values()])[0].from_json(data)
    return outcome


def result_of(fixture: Fixture, outcome: Outcome, fault: Fault | None) -> Result:
    mode = BY_LINEUP[fixture.lineup]
    seats = mode.seat_results(outcome, len(fixture.seats))
    own, other = seats[fixture.lead_seat], seats[fixture.lead_seat - 1]
    return Result(
        fixture.first,
        fixture.second,
        own.points,
        fixture.deal_number,
        fixture.lineup,
        len(fixture.seats),
        fixture.variant,
        mode.margin(own.score, other.score),
        fixture.seats[fault.seat] if fault else None,
    )
