"""Plays matches, and does other long work, on this machine's cores, with no database."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache, partial
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from typing import NamedTuple, TypeVar

from bots.limits import Limits
from bots.overrides import Overrides
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.process import Launcher, SandboxError
from tournaments.play.cores import cores_for, pin, pool_size
from tournaments.play.deals import Deal
from tournaments.play.referee import play
from tournaments.play.reports import Report

T = TypeVar("T")
R = TypeVar("R")


class Task(NamedTuple):
    """The arguments of `referee.play` for one match."""

    deal: Deal
    folders: Sequence[Path]
    untimed: Collection[int] = ()
    overrides: Sequence[Overrides] = ()
    profiled: Collection[int] = ()
    libraries: Sequence[Collection[str]] = ()

    def play(self, launcher: Launcher, limits: Limits) -> Report:
        return play(self.deal, self.folders, launcher, limits, *self[2:])


# Tasks are queued so far ahead that one slow match does not leave the other cores idle.
_QUEUED_PER_CORE = 16


class Workers:
    """A worker for each core. Workers are slow to start, so they are kept from one batch to the next."""

    def __init__(self, cores: int, are_threads: bool = False) -> None:
        self.cores, self._are_threads = cores if are_threads else pool_size(cores), are_threads
        self._pool: Executor | None = None

    def map(self, work: Callable[[T], R], tasks: Iterable[T]) -> Generator[R, None, None]:
        """Yields the results in the order of `tasks`. Closing the generator stops the work early."""
        if self.cores == 1:
            yield from map(work, tasks)
            return
        queued: deque[Future[R]] = deque()
        try:
            for task in tasks:
                self._pool = self._pool or self._start()
                with _deaf_to_ctrl_c():
                    queued.append(self._pool.submit(work, task))
                if len(queued) >= self.cores * _QUEUED_PER_CORE:
                    yield queued[0].result()
                    queued.popleft()
            while queued:
                yield queued[0].result()
                queued.popleft()
        except BrokenExecutor:
            raise SandboxError(
                "One of this command's processes was killed. If memory ran out, give a lower --jobs."
            ) from None
        finally:
            if not all(job.done() for job in queued):
                for child in multiprocessing.active_children():
                    child.terminate()
                self.close()

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(cancel_futures=True)

    def _start(self) -> Executor:
        if self._are_threads:
            return ThreadPoolExecutor(self.cores)
        context = multiprocessing.get_context("spawn")
        free_cores: SimpleQueue[int | None] = context.SimpleQueue()
        for core in cores_for(self.cores):
            free_cores.put(core)
        return ProcessPoolExecutor(self.cores, context, _settle_in, (free_cores,))


class Referees(Workers):
    def __init__(self, launcher: Launcher, limits: Limits, cores: int) -> None:
        # Starting a portable seat is most of the work, so threads are enough.
        is_portable = isinstance(launcher, PortableLauncher)
        super().__init__(cores, are_threads=is_portable)
        self._play: Callable[[Task], Report] = (
            partial(Task.play, launcher=launcher, limits=limits)
            if is_portable or cores == 1
            else partial(_play_confined, limits=limits)
        )

    def play(self, tasks: Iterable[Task]) -> Generator[Report, None, None]:
        return self.map(self._play, tasks)


def in_processes(work: Callable[[T], R], tasks: Iterable[T], cores: int) -> Generator[R, None, None]:
    with closing(Workers(cores)) as workers:
        yield from workers.map(work, tasks)


def _play_confined(task: Task, limits: Limits) -> Report:
    return task.play(_launcher(limits.memory_bytes), limits)


@cache
def _launcher(memory_bytes: int) -> Launcher:
    from bots.sandbox.confined import ConfinedLauncher

    return ConfinedLauncher(memory_bytes)


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Holds back Ctrl-C. A worker that starts meanwhile inherits that, so it does not die half started."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _settle_in(free_cores: "SimpleQueue[int | None]") -> None:
    """A new worker takes a core, leaves Ctrl-C to its parent, and exits when the parent does."""
    pin(0, free_cores.get())
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
