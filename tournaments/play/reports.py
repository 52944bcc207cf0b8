"""A played match as one value, from the referee to the viewer, the API and the files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from bots.charts import Charts
from bots.faults import Fault, is_stand_in
from bots.sandbox.log import LogEntry
from bots.sandbox.profiles import Profile
from engines.protocol import Outcome
from tournaments.modes import mode_of_outcome, outcome_from_json, outcome_json
from tournaments.play.replays import Json, Replay


@dataclass(frozen=True, slots=True)
class SeatReport:
    """One player's private record of a game, which only the bot's owner and the staff may see.

    `seed` is the seed of the bot's random numbers. `log` holds what the bot printed, in pieces: each has the
    index of the action that the bot was choosing, or -1 while it loaded. `readings` has what `time_left` told
    the bot, by the action's index. `charts` has the values of `Bot.chart`, by name and then by that index.
    """

    seed: int
    log: list[LogEntry] = field(default_factory=list)
    readings: dict[int, str] = field(default_factory=dict)
    charts: Charts = field(default_factory=dict)

    @property
    def printed(self) -> str:
        return "".join(text for _, text in self.log)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        readings = {int(index): text for index, text in data.get("readings", {}).items()}
        charts = {
            name: {int(index): float(value) for index, value in points.items()}
            for name, points in data.get("charts", {}).items()
        }
        return cls(data["seed"], [(index, text) for index, text in data.get("log", ())], readings, charts)


@dataclass(frozen=True, slots=True)
class Report:
    replay: Replay
    outcome: Outcome
    # A fault ends a match, except in a free-for-all. There each seat can have one, and the earliest is first.
    faults: tuple[Fault, ...]
    # A seat that is hidden from the reader is None.
    seats: tuple[SeatReport | None, ...]
    # The referee does not know the seats' names, so whoever shows the match adds them.
    names: tuple[str, ...] = ()
    # Only a report that comes straight from the referee has the seats' times and profiles.
    cpu_seconds: tuple[float, ...] = field(default=(), compare=False)
    profiles: Mapping[int, Profile] = field(default_factory=dict, compare=False)

    @property
    def fault(self) -> Fault | None:
        return self.faults[0] if self.faults else None

    @property
    def is_cut_short(self) -> bool:
        return bool(self.faults) and not mode_of_outcome(self.outcome).has_many_rivals

    def fault_of(self, seat: int) -> Fault | None:
        return next((fault for fault in self.faults if fault.seat == seat), None)

    def is_stand_in(self, seat: int, index: int) -> bool:
        """Tells whether the referee took the seat's action with this index, since its bot had faulted."""
        return is_stand_in(self.faults, seat, index)

    def named(self, names: Iterable[object]) -> Self:
        return replace(self, names=tuple(map(str, names)))

    def showing(self, is_shown: Sequence[bool]) -> Self:
        """Removes the seeds, logs and fault details of the seats that are not shown."""
        seats = tuple(seat if shown else None for seat, shown in zip(self.seats, is_shown, strict=True))
        faults = tuple(fault if is_shown[fault.seat] else replace(fault, detail="") for fault in self.faults)
        return replace(self, seats=seats, faults=faults)

    def printed(self, seat: int) -> str:
        return shown.printed if (shown := self.seats[seat]) else ""

    def faults_json(self) -> Json:
        if not mode_of_outcome(self.outcome).has_many_rivals:
            return {"fault": self.fault and self.fault.as_json()}
        return {"fault": self.fault and asdict(self.fault), "faults": list(map(asdict, self.faults))}

    def as_json(self, with_times: bool = True) -> Json:
        """The API's `MatchOut` describes this shape. Without measured times, one seed gives one text."""
        hidden = () if with_times else ("times_ms", "readings")

        def shown(members: Json) -> Json:
            return {name: value for name, value in members.items() if name not in hidden}

        return {
            "seats": self.names,
            **shown(self.replay.as_json()),
            **outcome_json(self.outcome),
            **self.faults_json(),
            "logs": [self.printed(seat) for seat in range(len(self.seats))],
            "seat_records": [
                seat
                and shown(
                    {"seed": seat.seed, "log": seat.log, "readings": seat.readings, "charts": seat.charts}
                )
                for seat in self.seats
            ],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        replay, faults = Replay.from_json(data), data.get("faults") or filter(None, [data.get("fault")])
        seats = data.get("seat_records") or [None] * len(data["seats"])
        return cls(
            replay,
            outcome_from_json(dict(data)),
            tuple(Fault.from_json(fault, len(replay.actions)) for fault in faults),
            tuple(seat and SeatReport.from_json(seat) for seat in seats),
            tuple(data["seats"]),
        )
