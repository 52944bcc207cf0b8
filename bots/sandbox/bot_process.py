"""The referee's side of one seat: it asks, keeps the clock, and turns misbehaviour into a fault."""

import json
import pickle
import re
import signal
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

from bots.charts import Charts, checked_point
from bots.faults import REPORTED, BotFault, Fault, FaultKind
from bots.libraries import find_library
from bots.limits import Limits, describe_size
from bots.machine_code import PYTHON_ONLY
from bots.overrides import AS_WRITTEN, MOST_ATTRIBUTES, Overrides
from bots.sandbox import last_words, wire
from bots.sandbox.log import LOADING, Log
from bots.sandbox.process import Kit, Launcher, SandboxError
from bots.sandbox.profiles import Profile
from engines.protocol import State

_TICK_SECONDS = 0.02
# A clock may run this far into debt, so that an interrupt on the bot's time does not lose it the game.
_GRACE_SECONDS = 0.01
# A seat that is not timed is stopped this long after its clock has run out, since it must be in a loop.
_OVERTIME_SECONDS = 600.0
# A seat that neither computes nor sleeps for this long has been frozen by someone else.
_STUCK_TICKS = 15_000
# For one answer. Reading a line costs the referee far more than writing it costs the seat's clock.
_MOST_REMARKS = 100
# A confined seat can send no signal, so these come from an operator or the kernel's OOM killer.
_OUTSIDE_SIGNALS = {-1: "SIGHUP", -2: "SIGINT", -9: "SIGKILL", -15: "SIGTERM"}
# Most answers are just this, and need none of the care that the rest get.
_LONE_ACTION = re.compile(wire.ACTION.encode() + rb"([ -~]*)\n")
_HANDS_OFF = (
    "The referee talks to your bot through open files. Do not close or write to any file descriptor that "
    "your bot did not open. Use print to write to the log."
)


class BotProcess:
    """The bot starts loading at once. `await_ready` and `choose` raise `BotFault` or `SandboxError`."""

    def __init__(
        self,
        launcher: Launcher,
        folder: Path,
        limits: Limits,
        *,
        game: str,
        libraries: Collection[str] = (),
        number: int = 0,
        seed: int = 0,
        history: Sequence[str | None] = (),
        overrides: Overrides = AS_WRITTEN,
        want_fingerprint: bool = False,
        want_attributes: bool = False,
        want_profile: bool = False,
        is_timed: bool = True,
    ) -> None:
        self.number = number
        self.log = Log(limits.log_bytes)
        self.time_left = limits.clock.base
        # The CPU time charged for the latest decision.
        self.spent_seconds = 0.0
        self.fingerprint = ""
        # The class that plays and its file, in the seat's words.
        self.bot_class = ""
        # What `time_left` told the bot, by action index, in the notation of `inside.clock`.
        self.readings: dict[int, str] = {}
        self.charts: Charts = {}
        self.attributes: dict[str, object] = {}
        # If a fingerprint was asked for, the bot has said that it imports these libraries.
        self.wanted_libraries: set[str] = set()
        self.profile = Profile() if want_profile else None
        self._attributes_room = MOST_ATTRIBUTES if want_attributes else 0
        self._readings_room = wire.MOST_READINGS_BYTES
        self._remarks = 0
        self._limits = limits
        self._overtime = 0.0 if is_timed else _OVERTIME_SECONDS
        self._sleep_left = limits.sleep_seconds
        self._charged_until = 0.0
        self._told = len(history)
        self._reader = wire.Reader()
        self._has_started = False
        self._folder = folder
        # The line that it last named of its own accord: at first, that of `choose`.
        self._place = ""
        kit = Kit(game, tuple(sorted(libraries)), bool(libraries) or _may_use_numpy(folder))
        self._process = launcher.start(kit, folder, self.log, limits.native_code)
        self._libraries = kit.libraries
        self._is_ended = False
        self._can_follow = False
        wanted = want_fingerprint, want_attributes, want_profile
        start = wire.Start(
            str(folder),
            number,
            seed,
            list(history),
            limits.clock,
            overrides,
            limits.libraries,
            limits.native_code,
            *wanted,
        )
        self._process.send(wire.request(wire.PICKLED, pickle.dumps(start)))

    def await_ready(self) -> str:
        """Returns the game that the bot says it plays."""
        # Where the kernel refuses new machine code, a compiler would die without a word of why.
        for library in () if self._limits.native_code else filter(None, map(find_library, self._libraries)):
            if library.makes_machine_code:
                self._report(f"native The bot imports {library.name}, which compiles code as it runs.")
        return self.await_loading()

    def await_loading(self) -> str:
        game, _, bot_class = self._await(wire.READY, self._limits.load_seconds).partition(" ")
        self.bot_class = bot_class[:200]
        return game

    def choose(self, view: State, history: Sequence[str | None], hides_nothing: bool = False) -> str:
        """Returns the bot's answer, unchecked. If the view hides nothing, the seat works later views out."""
        self.log.action_index = len(history)
        started = self._charged_until
        deadline = started + self.time_left
        news = history[self._told :]
        if self._can_follow and hides_nothing:
            request = wire.request(wire.NEWS, "\n".join(map(str, news)).encode(), deadline)
        else:
            request = wire.request(wire.PICKLED, pickle.dumps((view, news)), deadline)
        if len(request) > wire.LONGEST_REQUEST:
            raise SandboxError(
                f"The game's view takes over {describe_size(wire.LONGEST_REQUEST)} as a pickle."
            )
        self._process.send(request)  # If it is not taken, waiting for the answer shows why.
        self._told, self._can_follow = len(history), hides_nothing
        try:
            return self._await(wire.ACTION, deadline + _GRACE_SECONDS)[: wire.LONGEST_ACTION]
        finally:
            self.spent_seconds = self._charged_until - started
            self.time_left += self._limits.clock.increment - self.spent_seconds

    def where(self) -> str:
        """Names the line that the bot is on or last returned from, to begin a fault's detail. Ask once."""
        return _prefix(last_words.place_when_asked(self._process, self._folder) or self._place)

    def close(self) -> None:
        with suppress(SandboxError):  # A seat whose template has died is dead too.
            self._end()

    def _end(self) -> int | None:
        if self._is_ended:
            return None
        self._is_ended = True
        return self._process.end()

    def _await(self, tag: str, cpu_deadline: float) -> str:
        process = self._process
        last_tick = time.monotonic()
        timeout = _TICK_SECONDS
        idle_ticks = self._remarks = 0
        while True:
            data = process.receive(timeout)
            if data and data.startswith(wire.DYING):
                self._place = last_words.place_of_death(process, self._folder, data) or self._place
                data = b""
            if data == b"":
                self._explain_silence()
            answer = self._take(data, tag) if data else None
            cpu_seconds = process.cpu_seconds()
            idle_ticks = idle_ticks + 1 if cpu_seconds == self._charged_until else 0
            self._charged_until = cpu_seconds
            if cpu_seconds > cpu_deadline + self._overtime:
                self._time_out(has_answered=answer is not None)
            if answer is not None:
                return answer
            now = time.monotonic()
            if now - last_tick >= _TICK_SECONDS:
                if process.is_asleep():
                    idle_ticks = 0
                    # Capped, because a long gap means that the referee itself was kept waiting.
                    self._sleep(min(now - last_tick, 2 * _TICK_SECONDS))
                elif idle_ticks > _STUCK_TICKS:
                    raise SandboxError("A bot's sandbox got no CPU time for several minutes.")
                last_tick = now
            timeout = last_tick + _TICK_SECONDS - now

    def _take(self, data: bytes, wanted: str) -> str | None:
        """Returns the wanted message's text, if `data` completes it."""
        if wanted == wire.ACTION and not self._reader.unfinished and (usual := _LONE_ACTION.fullmatch(data)):
            return usual[1].decode()
        try:
            messages = self._reader.feed(data)
        except wire.Garbled as error:
            self._break_protocol(str(error))
        for position, (tag, text) in enumerate(messages, 1):
            if tag == wanted and position == len(messages) and not self._reader.unfinished:
                return text
            self._remarks += tag in (wire.POINT, wire.WHERE, wire.WANTS)
            if self._remarks > _MOST_REMARKS:
                self._break_protocol("The bot sent far too much data.")
            elif tag == wire.FAULT:
                self._report(text)
            elif tag == wire.WHERE:
                self._place = text
            elif tag == wire.WANTS and self.log.action_index == LOADING:
                self.wanted_libraries.add(text)
            elif tag == wire.READINGS:
                self._keep_readings(text)
            elif tag in (wire.POINT, wire.SAMPLE, wire.ATTRIBUTE):
                try:
                    self._keep_note(tag, text)
                except (ValueError, RecursionError):
                    self._break_protocol("The bot sent something that is not an answer.")
            elif tag == wire.STARTED and not self._has_started:
                self._has_started = True
                self.fingerprint = text[:64]
            else:
                self._break_protocol("The bot answered out of turn.")
        return None

    def _keep_readings(self, text: str) -> None:
        self._readings_room -= len(text) or 1
        if self._readings_room < 0:
            self._break_protocol("The bot sent far too much data.")
        index = self.log.action_index
        self.readings[index] = self.readings.get(index, "") + text

    def _keep_note(self, tag: str, text: str) -> None:
        """Raises `ValueError` if the note is malformed, or was not asked for."""
        first, _, rest = text.partition(" ")
        if tag == wire.POINT:
            value = checked_point(rest, float(first), self.charts)
            if self.log.action_index != LOADING:
                self.charts.setdefault(rest, {})[self.log.action_index] = value
        elif tag == wire.SAMPLE and self.profile:
            self.profile.add_sample(text)
        elif tag == wire.ATTRIBUTE and len(self.attributes) < self._attributes_room:
            self.attributes[first] = json.loads(rest)
        else:
            raise ValueError(text)

    def _report(self, text: str) -> NoReturn:
        code, _, detail = text.partition(" ")
        if code == "native" and self._limits.native_code:
            code = "crash"  # Its library failed to load for some other reason.
        elif code == "native":
            detail = f"{detail[: wire.LONGEST_DETAIL - len(PYTHON_ONLY)]}\n{PYTHON_ONLY}"
        kind, message = REPORTED.get(code, REPORTED["crash"])
        if kind is FaultKind.MEMORY:
            detail += (
                f"\nA bot may use {describe_size(self._limits.memory_bytes)} of memory. "
                "Limit the size of your lists, dictionaries and caches."
            )
        self._fail(kind, message, detail[: wire.LONGEST_DETAIL + 100])

    def _sleep(self, seconds: float) -> None:
        self._sleep_left -= seconds
        if self._sleep_left >= 0:
            return
        if not self._has_started:
            raise SandboxError("A sandbox hung before it loaded its bot.")
        if self._reader.unfinished:
            self._break_protocol("The bot left an answer half written.")
        self._fail(
            FaultKind.TIMEOUT,
            "Slept or waited for too long.",
            f"{self.where()}The bot waited for more than {self._limits.sleep_seconds:g} seconds "
            "in this game. Remove calls such as time.sleep.",
        )

    def _time_out(self, has_answered: bool) -> NoReturn:
        is_loading = self.log.action_index == LOADING
        where = "" if has_answered and is_loading else self.where()
        if is_loading:
            self._fail(
                FaultKind.TIMEOUT,
                "Took too long to load.",
                f"{where}Importing the bot and running its __init__ may take at most "
                f"{self._limits.load_seconds:g} CPU seconds. Do less work there. "
                'Put training and test code under the line if __name__ == "__main__":',
            )
        self._fail(
            FaultKind.TIMEOUT,
            "Ran out of time.",
            f"{where}The bot had {max(self.time_left, 0):.3f} CPU seconds left, and needed more for this "
            f"action. Its clock gives {self._limits.clock.in_words}. Look for an endless loop, "
            "or check self.time_left as you search and stop sooner.",
        )

    def _explain_silence(self) -> NoReturn:
        code = self._end()
        if not self._has_started:
            complaint = self.log.text().strip().rpartition("\n")[2]
            raise SandboxError(f"A sandbox ended with status {code} before it loaded its bot. {complaint}")
        if code is None or code == wire.LINE_LOST:
            self._break_protocol("The bot closed its connection to the referee.")
        if code in _OUTSIDE_SIGNALS:
            raise SandboxError(f"A bot's sandbox was stopped from outside, by {_OUTSIDE_SIGNALS[code]}.")
        cause = f"exited with status {code}" if code >= 0 else f"died: {signal.strsignal(-code)}"
        advice = "Look for os._exit, very deep recursion or a mistake with ctypes."
        if self._libraries and not self._limits.native_code:
            advice += " A library can also cause this by compiling code, which this site does not allow."
        self._fail(FaultKind.CRASH, "Crashed.", f"{_prefix(self._place)}The bot's process {cause}. {advice}")

    def _break_protocol(self, what: str) -> NoReturn:
        self._fail(
            FaultKind.PROTOCOL,
            "Broke its connection to the referee.",
            f"{_prefix(self._place)}{what} {_HANDS_OFF}",
        )

    def _fail(self, kind: FaultKind, message: str, detail: str) -> NoReturn:
        raise BotFault(Fault(self.number, kind, message, detail))


@lru_cache(maxsize=4096)
def _may_use_numpy(folder: Path) -> bool:
    """A wrong guess costs only time. Data files may hold arrays, as do the engines' encodings and batches."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return any(
        path.suffix != ".py" or re.search(rb"numpy|encoding|batch", path.read_bytes()) for path in files
    )


def _prefix(place: str) -> str:
    return place and f"{place[:300]}: "
