"""What a seat printed, cut to size and tied to the actions that printed it."""

from collections import deque
from itertools import groupby
from operator import itemgetter

LOADING = -1
# The index of the action being chosen, or LOADING, and what was printed meanwhile.
LogEntry = tuple[int, str]

_NOTE_BYTES = 64


class Log:
    """Keeps the start and the end."""

    def __init__(self, limit_bytes: int) -> None:
        self.action_index = LOADING
        self._half = max(1, (limit_bytes - _NOTE_BYTES) // 2)
        self._head: list[tuple[int, bytes]] = []
        self._head_room = self._half
        self._tail: deque[tuple[int, bytes]] = deque()
        self._tail_bytes = 0
        self._dropped_bytes = 0

    def write(self, data: bytes) -> None:
        if data and self._head_room:
            start, data = data[: self._head_room], data[self._head_room :]
            self._head.append((self.action_index, start))
            self._head_room -= len(start)
        if data:
            self._tail.append((self.action_index, data))
            self._tail_bytes += len(data)
        while (excess := self._tail_bytes - self._half) > 0:
            index, oldest = self._tail.popleft()
            if len(oldest) > excess:
                self._tail.appendleft((index, oldest[excess:]))
            self._tail_bytes -= min(excess, len(oldest))
            self._dropped_bytes += min(excess, len(oldest))

    def entries(self) -> list[LogEntry]:
        chunks = list(self._head)
        if self._dropped_bytes:
            chunks.append((self._tail[0][0], f"\n[{self._dropped_bytes:,} bytes left out]\n".encode()))
        return [
            (index, b"".join(data for _, data in group).decode(errors="replace"))
            for index, group in groupby([*chunks, *self._tail], key=itemgetter(0))
        ]

    def text(self) -> str:
        return "".join(text for _, text in self.entries())
