"""Plays matches, and does other long work, on this machine's cores, with no database."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache, partial
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from typing import NamedTuple, TypeVar

from bots.limits import Limits
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.process import Launcher
from tournaments.play.cores import cores_for, pin
from tournaments.play.deals import Deal
from tournaments.play.referee import play
from tournaments.play.reports import Report

T = TypeVar("T")
R = TypeVar("R")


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
    play_one = partial(_play, limits=limits, is_portable=is_portable)
    if is_portable:  # Starting the seats is most of the work, so threads are enough.
        yield from _in_order(ThreadPoolExecutor(cores), play_one, tasks, cores)
    else:
        yield from in_processes(play_one, tasks, cores)


def in_processes(work: Callable[[T], R], tasks: Iterable[T], cores: int) -> Generator[R, None, None]:
    """The results in the order of `tasks`. Close the generator to stop early."""
    if cores == 1:
        yield from map(work, tasks)
        return
    context = multiprocessing.get_context("spawn")
    free_cores: SimpleQueue[int | None] = context.SimpleQueue()
    for core in cores_for(cores):
        free_cores.put(core)
    yield from _in_order(ProcessPoolExecutor(cores, context, _settle_in, (free_cores,)), work, tasks, cores)


def _in_order(pool: Executor, work: Callable[[T], R], tasks: Iterable[T], cores: int) -> Iterator[R]:
    queued: deque[Future[R]] = deque()
    try:
        for task in tasks:
            queued.append(pool.submit(work, task))
            if len(queued) >= cores * _QUEUED_PER_CORE:
                yield queued[0].result()
                queued.popleft()
        while queued:
            yield queued[0].result()
            queued.popleft()
    finally:
        for child in multiprocessing.active_children() if any(not job.done() for job in queued) else ():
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
