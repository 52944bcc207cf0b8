"""Loads the bot and answers the referee's requests, until the seat is killed."""

import builtins
import io
import json
import os
import pickle
import signal
import struct
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from os import _exit
from types import CodeType, FrameType
from typing import Any, NoReturn, Protocol

import bots
from bots.api import Bot, _facts, _seat_bot, _share_seat
from bots.charts import Notepad
from bots.libraries import providers
from bots.overrides import AS_WRITTEN, Overrides
from bots.sandbox import wire
from bots.sandbox.inside import explain, importer, wants
from bots.sandbox.inside.clock import RecordedClock
from bots.sandbox.inside.explain import Problem
from bots.sandbox.inside.finder import Survey, describe, find_bot, fingerprint, game_of, survey
from bots.sandbox.inside.overriding import attributes_of, set_attributes, with_lines
from bots.sandbox.inside.sampler import Sampler
from bots.sandbox.inside.taming import seed_libraries
from bots.sandbox.inside.whereabouts import Whereabouts
from bots.sandbox.process import NEEDED_TO_START
from engines.protocol import Game, State
from engines.registry import find_game, plugins

_READINGS_PER_LINE = 400
_HEADER_BYTES = wire.HEADER.size
# Small enough for Python's own quick allocator.
_USUAL_REQUEST_BYTES = 448
_whereabouts = Whereabouts()
# Freed when memory runs out, to leave room for saying so.
_reserve = [bytes(4 * 1024 * 1024)]

# Its kind, its body and the deadline.
Request = tuple[bytes, bytes, float]


class Line(Protocol):
    def read(self) -> Request: ...

    def write(self, data: bytes) -> None: ...


class PipeLine:
    def __init__(self, requests: int, answers: int) -> None:
        self._requests = requests
        self._answers = answers

    def read(self) -> Request:
        try:
            # The referee writes a request in one piece, so its header arrives whole.
            data = os.read(self._requests, _USUAL_REQUEST_BYTES)
            size, deadline, kind = wire.HEADER.unpack_from(data)
            body = data[_HEADER_BYTES:]
            while len(body) < size:
                body += os.read(self._requests, size - len(body)) or _exit(wire.LINE_LOST)
        except (OSError, struct.error):
            _exit(wire.LINE_LOST)
        return kind, body, deadline

    def write(self, data: bytes) -> None:
        # Makes the kernel bring its count up to date, so that this work is not billed to the next action.
        time.process_time()
        try:
            while data:
                data = data[os.write(self._answers, data) :]
        except OSError:
            _exit(wire.LINE_LOST)


class _NoKeyboard(io.TextIOBase):
    def _refuse(self, *_: object) -> NoReturn:
        raise explain.NoKeyboard

    read = readline = _refuse


def load_game() -> Game[State]:
    """Returns this interpreter's one game, with its libraries loaded while they are still within reach."""
    (name,) = [*plugins().games, *plugins().problems]
    game = find_game(name)
    for library in game.libraries:
        import_module(library)
    return game


def prepare() -> None:
    """Leave only what a bot may import within reach, so that it fails here as it would on the site."""
    bots.__path__ = []
    sys.argv[1:] = []
    for name in NEEDED_TO_START:
        os.environ.pop(name, None)
    sys.stdin = _NoKeyboard()
    sys.breakpointhook = sys.stdin.read
    vars(builtins).update(exit=sys.exit, quit=sys.exit)


def where_message(frame: FrameType | None) -> bytes:
    return wire.encode(wire.WHERE, _whereabouts.place(frame))


def report_where_on(signal_number: int, answers: int) -> None:
    def report(_: int, frame: FrameType | None) -> None:
        with suppress(Exception):
            sys.stdout.flush()
        os.write(answers, where_message(frame))

    signal.signal(signal_number, report)


def load_bot(
    folder: str,
    seat: int,
    seed: int,
    history: list[Any],
    read_clock: Callable[[], float],
    increment: float,
    notepad: Notepad,
    overrides: Overrides = AS_WRITTEN,
    known: Survey | None = None,
) -> Bot:
    # Before the import, which may itself draw numbers.
    seed_libraries(seed)
    _share_seat(facts := _facts(seat, seed, history, read_clock, increment, notepad))
    if overrides.lines:
        known = with_lines(known or survey(folder), folder, overrides.lines)
    bot_class = find_bot(folder, known)
    set_attributes(bot_class, overrides.attributes)
    return _seat_bot(bot_class, facts)


def serve(line: Line, recall: Callable[[str], Survey | None] = lambda _: None) -> NoReturn:
    start: wire.Start = pickle.loads(line.read()[1])
    folder, history = start.folder, start.history
    _whereabouts.folder = folder
    # If the files are out of reach, that is not the bot's fault.
    os.listdir(folder)
    line.write(wire.encode(wire.STARTED, fingerprint(folder) if start.want_fingerprint else ""))
    printed = sys.stdout
    clock, notepad = RecordedClock(start.clock.base), Notepad()
    sampler = None

    def answer(message: bytes) -> None:
        try:
            sys.stdout.flush()  # The bot may have put its own there.
            printed.flush()
        except Exception:
            pass
        if record := clock.record:
            parts = (
                "".join(record[at : at + _READINGS_PER_LINE])
                for at in range(0, len(record), _READINGS_PER_LINE)
            )
            message = b"".join(wire.encode(wire.READINGS, part) for part in parts) + message
        for name, value in reversed(notepad.take().items()):
            message = wire.encode(wire.POINT, f"{value} {name}") + message
        line.write(sampler.stop() + message if sampler else message)

    def say_where_and_exit(status: int) -> NoReturn:
        line.write(where_message(sys._getframe()))
        _exit(status)

    def want(modules: Iterable[str]) -> None:
        for library in providers(modules, start.libraries) if start.want_fingerprint else ():
            line.write(wire.encode(wire.WANTS, library.name))

    os._exit = say_where_and_exit
    # A bot that can do without a compiler plays without it, on a site that is for Python only.
    usable = [one for one in start.libraries if start.native_code or not one.makes_machine_code]
    if start.want_fingerprint and (untold := {module for one in usable for module in one.modules}):

        def tell(code: CodeType) -> None:
            want(named := set(wants.named_in(code, untold)))
            untold.difference_update(named)

        importer.watchers.append(tell)
    try:
        bot = load_bot(
            folder,
            start.seat,
            start.seed,
            history,
            clock.read,
            start.clock.increment,
            notepad,
            start.overrides,
            recall(folder),
        )
        _whereabouts.follow(bot.choose)
        ready = wire.encode(wire.READY, f"{game_of(type(bot))} {describe(type(bot), folder)}")
        for name, value in attributes_of(type(bot)).items() if start.want_attributes else ():
            line.write(wire.encode(wire.ATTRIBUTE, f"{name} {json.dumps(value)}"))
        answer(where_message(None) + ready)
        sampler = Sampler(folder) if start.want_profile else None
        while True:
            kind, body, deadline = line.read()
            if kind == wire.PICKLED:
                view, news = pickle.loads(body)
                history += news
            else:
                for text in body.decode().split("\n"):
                    history.append(action := view.action(text))
                    view = view.apply(action)
            clock.start(deadline)
            # Not in a `with` block, which Python can fail to leave for ever once memory has run out.
            if sampler:
                sampler.start()
            action = _whereabouts.call(bot.choose, view)
            if not isinstance(action, str):
                raise explain.not_an_action(action, _whereabouts.place())
            answer(wire.encode(wire.ACTION, action[: wire.LONGEST_ACTION]))
    except BaseException as error:
        _reserve.clear()
        sys.setprofile(None)
        want(wants.missed_in(error))
        place = _whereabouts.place()
        problem = error if isinstance(error, Problem) else explain.diagnose(error, folder, place, usable)
        answer(wire.encode(wire.FAULT, f"{problem.code} {problem.detail[: wire.LONGEST_DETAIL]}"))
    while True:
        line.read()
