"""Knows which line of its own files the bot is on, or else which one it last returned from."""

import inspect
import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from bots.sandbox.inside.explain import own_name


class Whereabouts:
    def __init__(self, folder: str = "") -> None:
        self.folder = folder
        self._definition = self._last = "", 0
        self._frame: FrameType | None = None

    def follow(self, choose: Callable[[Any], object]) -> None:
        if code := getattr(inspect.unwrap(choose), "__code__", None):
            self._definition = self._last = code.co_filename, code.co_firstlineno

    def call(self, choose: Callable[[Any], object], view: object) -> object:
        """A frame that is kept remembers its last line. The profiler is on just until it hands it over."""
        self._last = self._definition
        if sys.getprofile():
            return choose(view)
        sys.setprofile(self._keep_frame)
        answer = choose(view)
        if frame := self._frame:
            self._last, self._frame = (frame.f_code.co_filename, frame.f_lineno), None
        else:  # A library's wrapper, such as a cache, answered in its place.
            sys.setprofile(None)
        return answer

    def _keep_frame(self, frame: FrameType, *_: object) -> None:
        if frame.f_code.co_filename.startswith(self.folder):
            self._frame = frame
            sys.setprofile(None)

    def place(self, frame: FrameType | None = None) -> str:
        """As in `mine.py:7`. Empty if the bot's code has neither run nor been found yet."""
        while frame and not frame.f_code.co_filename.startswith(self.folder + os.sep):
            frame = frame.f_back
        path, line = (
            (frame.f_code.co_filename, frame.f_lineno or frame.f_code.co_firstlineno) if frame else self._last
        )
        name = own_name(path, self.folder)
        return f"{name}:{line}" if name else ""
