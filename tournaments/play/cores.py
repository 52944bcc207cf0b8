"""A referee and its seats take turns, so they are fastest on one core: waking another is slow."""

import os
from contextlib import suppress


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cores_for(workers: int) -> list[int | None]:
    """A core for each, if they fill the machine. Otherwise others may share it, so they float."""
    if hasattr(os, "sched_getaffinity") and workers == usable_cores():
        return [*sorted(os.sched_getaffinity(0))]
    return [None] * workers


def pin(pid: int, core: int | None) -> None:
    """Whatever the process starts from now on stays on that core too."""
    if core is not None:
        with suppress(OSError):
            os.sched_setaffinity(pid, {core})
