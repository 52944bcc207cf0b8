"""Plays matches on this machine's cores, with no database."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Collection, Generator, Iterable, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from typing import NamedTuple

from bots.limits import Limits
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.process import Launcher
from tournaments.play.cores import cores_for, pin
from tournaments.play.deals import Deal
from tournaments.play.referee import play
from tournaments.play.reports import Report


class Task(NamedTuple):
    """As `referee.play` takes them."""

    deal: Deal
    folders: Sequence[Path]
    untimed: Collection[int] = ()


# Far enough ahead that one slow match does not leave the other cores idle.
_QUEUED_PER_CORE = 16


def play_all(
    tasks: Iterable[Task], launcher: Launcher, limits: Limits, cores: int
) -> Generator[Report, None, None]:
    """The reports in the order of `tasks`. Close the generator to stop early."""
    if cores == 1:
        yield from (play(task.deal, task.folders, launcher, limits, task.untimed) for task in tasks)
        return
    is_portable = isinstance(launcher, PortableLauncher)
    pool: Executor
    if is_portable:  # Starting the seats is most of the work, so threads are enough.
        pool = ThreadPoolExecutor(cores)
    else:
        context = multiprocessing.get_context("spawn")
        free_cores: SimpleQueue[int | None] = context.SimpleQueue()
        for core in cores_for(cores):
            free_cores.put(core)
        pool = ProcessPoolExecutor(cores, context, _settle_in, (free_cores,))
    queued: deque[Future[Report]] = deque()
    try:
        for task in tasks:
            queued.append(pool.submit(_play, task, limits, is_portable))
            if len(queued) >= cores * _QUEUED_PER_CORE:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
    finally:
        for child in multiprocessing.active_children() if queued else ():
            child.terminate()
        pool.shutdown(cancel_futures=True)


def _play(task: Task, limits: Limits, is_portable: bool) -> Report:
    return play(task.deal, task.folders, _launcher(limits.memory_bytes, is_portable), limits, task.untimed)


@cache
def _launcher(memory_bytes: int, is_portable: bool) -> Launcher:
    if is_portable:
        return PortableLauncher(memory_bytes)
    from bots.sandbox.confined import ConfinedLauncher

    return ConfinedLauncher(memory_bytes)


def _settle_in(free_cores: "SimpleQueue[int | None]") -> None:
    """Take a core, leave Ctrl-C to the parent, and go when it goes."""
    pin(0, free_cores.get())
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
