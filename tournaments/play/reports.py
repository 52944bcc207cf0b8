"""A game as JSON: one shape for the commands, the API, downloads and the viewer."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bots.faults import Fault
from engines.protocol import Outcome
from tournaments.play.referee import Report, SeatReport
from tournaments.play.replays import Replay
from tournaments.play.results import outcome_json


def game_json(
    names: Sequence[str],
    replay: Replay,
    outcome: Outcome,
    fault: Fault | None,
    seats: Sequence[SeatReport | None],
) -> dict[str, Any]:
    """`seats` has None where the reader may not see a seat's secrets: its log and fault detail."""
    return {
        "seats": list(names),
        **replay.as_json(),
        **outcome_json(outcome),
        "fault": fault and fault_json(fault, with_detail=seats[fault.seat] is not None),
        "logs": ["".join(text for _, text in seat.log) if seat else "" for seat in seats],
        "seat_records": [seat and _seat_json(seat) for seat in seats],
    }


def record_json(names: Sequence[str], record: Report) -> dict[str, Any]:
    return game_json(names, record.replay, record.outcome, record.fault, record.seats)


def fault_json(fault: Fault, with_detail: bool) -> dict[str, Any]:
    return asdict(fault) | {"kind": str(fault.kind), "detail": fault.detail if with_detail else ""}


def _seat_json(seat: SeatReport) -> dict[str, Any]:
    return {
        "seed": seat.seed,
        # Each piece with the index of the action that was being chosen, or -1 while loading.
        "log": [list(entry) for entry in seat.log],
        "readings": {str(index): text for index, text in seat.readings.items()},
    }
