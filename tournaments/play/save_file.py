"""The file of `--save` has a line for each game, written as the game ends, so that a run can be resumed.

The file holds no settings. A resumed run asks its format for fixtures from the very first, and takes each
game from the file if that is the game which it would play now: the same deal, clock and code.
"""

import json
import math
import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from bots.errors import UserError
from bots.limits import Clock
from bots.words import counted
from tournaments.play.deals import Deal
from tournaments.play.reports import Report
from tournaments.play.saved import checked_report, documents_in, json_text_of, naming_damage

_LINE_START = '{"seats": ['
_OR_BEGIN = "or save to another file. The file was not changed."


class OtherRun(UserError):
    """The file's next game is not the one that the run would play."""


@dataclass(frozen=True, slots=True)
class _Saved:
    report: Report
    seed: str
    # Each seat has a hash of its bot's files and overrides.
    code: tuple[str, ...]


class SaveFile:
    """Nothing on the disk changes until the first new game is added."""

    def __init__(self, path: Path, resume: bool, warn: Callable[[str], None]) -> None:
        self.path, self._is_resumed, self._warn = path, resume, warn
        self._lines: list[str] = []
        self._saved: list[_Saved] = []
        self._taken = 0
        self._has_begun = False
        # The file had this size when this run last saw it.
        self._size = self._size_now()
        if resume:
            self._read()

    @property
    def seed(self) -> str | None:
        return self._saved[0].seed if self._saved else None

    @property
    def has_games_left(self) -> bool:
        return self._taken < len(self._saved)

    def take(self, deal: Deal, clock: Clock, names: Sequence[str], code: Sequence[str]) -> Report:
        """Returns the file's next game, or raises `OtherRun` if that is not the game described here."""
        saved = self._saved[self._taken]
        if difference := _difference(saved, deal, clock, names, code):
            raise OtherRun(f"{self.path} cannot be resumed: game {self._taken + 1} {difference}, {_OR_BEGIN}")
        self._taken += 1
        return saved.report.named(names)

    def require_all_taken(self) -> None:
        if self.has_games_left:
            raise OtherRun(
                f"{self.path} cannot be resumed: it holds {counted(len(self._saved), 'game')}, "
                "and this run ends after "
                f"{self._taken}. Give the same options as the first time, {_OR_BEGIN}"
            )

    def add(self, report: Report, seed: str, code: Sequence[str]) -> None:
        run = {"seed": seed, "code": code, "cpu_seconds": [round(spent, 4) for spent in report.cpu_seconds]}
        line = json.dumps(report.as_json() | {"run": run}) + "\n"
        try:
            if self._size_now() != self._size:
                raise UserError(f"Something else has changed {self.path}. Give each run a file of its own.")
            if not self._has_begun:
                self._has_begun = True
                self._begin()
            with self.path.open("ab") as file:
                file.write(line.encode())
            self._size = self._size_now()
        except OSError as error:
            raise UserError(
                f"{self.path} cannot be written: {error.strerror}. Make room, or choose another place."
            ) from None

    def _size_now(self) -> int:
        return self.path.stat().st_size if self.path.is_file() else 0

    def _read(self) -> None:
        text = json_text_of(self.path) if self.path.exists() else ""
        earlier, _, last = text.rpartition("\n")
        if _is_half_written(last):
            self._warn(f"The last line of {self.path} is half written, so that game is played again.")
            text = earlier
        try:
            documents = list(documents_in(text))
        except (ValueError, RecursionError) as error:
            raise UserError(
                f"{self.path} cannot be resumed: line {getattr(error, 'lineno', 1)} is not a saved game. "
                f"If the lines before it are games, delete that line and all later lines, {_OR_BEGIN}"
            ) from None
        for number, document in enumerate(documents, 1):
            self._saved.append(self._parse(document, number))
            self._lines.append(json.dumps(document) + "\n")
        if not documents:
            self._warn(f"There is no game in {self.path} yet, so this run begins at the start.")

    def _parse(self, document: Any, number: int) -> _Saved:
        if not (isinstance(document, dict) and "run" in document):
            raise UserError(
                f"{self.path} cannot be resumed: it does not say with which seed and code game {number} "
                f"was played. Name a file that --save wrote in this release, {_OR_BEGIN}"
            )
        with naming_damage(
            f"{self.path}, game {number}", "Delete that game and all later games, and resume again."
        ):
            run, report = document["run"], checked_report(document)
            by_seat = list(zip(run["code"], run["cpu_seconds"], report.names, strict=True))
            report = replace(report, cpu_seconds=tuple(float(spent) for _, spent, _ in by_seat))
            if not all(0 <= spent < math.inf for spent in report.cpu_seconds):
                raise ValueError("its cpu_seconds are not valid times")
            return _Saved(report, str(run["seed"]), tuple(run["code"]))

    def _begin(self) -> None:
        path = self.path.resolve()
        if not self._size:
            return
        if not self._is_resumed:
            os.replace(path, aside := _place_aside(path))
            shown = aside if self.path.is_symlink() else self.path.with_name(aside.name)
            self._warn(
                f"The games that were in {self.path} are now in {shown}. "
                f"To carry on from those games, give --save {shlex.quote(str(shown))} --resume."
            )
        elif (whole := "".join(self._lines).encode()) != path.read_bytes():
            # The file ends in half a line, or an editor has saved it in its own way.
            mended = path.with_name(f".{path.name}.new")
            mended.write_bytes(whole)
            os.replace(mended, path)
        self._lines = []


def holds_games(content: bytes) -> bool:
    return content.startswith(_LINE_START.encode())


def _is_half_written(line: str) -> bool:
    try:
        json.JSONDecoder().raw_decode(line)
    except (ValueError, RecursionError):
        return bool(line) and _LINE_START.startswith(line[: len(_LINE_START)])
    return False


def _difference(saved: _Saved, deal: Deal, clock: Clock, names: Sequence[str], code: Sequence[str]) -> str:
    """Says how the saved game differs and what to do about it, or returns an empty string."""
    report, replay = saved.report, saved.report.replay
    if saved.code != tuple(code) and report.names == tuple(names):
        changed = next(
            name for name, *both in zip(names, saved.code, code, strict=True) if len(set(both)) > 1
        )
        return f"was played before {changed} changed. Put its files back as they were"
    if saved.code != tuple(code):
        return (
            f"was played by {', '.join(report.names)}, and this run has {', '.join(names)} there. "
            "Give the same bots and options as the first time"
        )
    if replay.clock != str(clock):
        return f"had a clock of {replay.clock}. Give --clock {replay.clock}"
    seeds = tuple(seat.seed for seat in report.seats if seat)
    if Deal(replay.game, replay.setup, replay.actions[: replay.opening], seeds) != deal:
        return "had another deal, difficulty or opening. Give the same command and options as the first time"
    return ""


def _place_aside(path: Path) -> Path:
    """Returns the first name that is free, so that no run is overwritten."""
    places = (path.with_name(f"{path.stem}.old{n if n > 1 else ''}{path.suffix}") for n in count(1))
    return next(place for place in places if not os.path.lexists(place))
