"""A referee and its seats take turns, so they are fastest on one core, since waking another core is slow."""

import os
import sys
from contextlib import suppress


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def pool_size(wanted: int) -> int:
    """On Windows, Python refuses a pool of more than 61 processes."""
    return min(wanted, 61) if sys.platform == "win32" else wanted


def cores_for(workers: int) -> list[int | None]:
    """Gives each worker a core only if the workers fill the machine, since otherwise it may be shared."""
    if hasattr(os, "sched_getaffinity") and workers == usable_cores():
        return [*sorted(os.sched_getaffinity(0))]
    return [None] * workers


def pin(pid: int, core: int | None) -> None:
    """Keeps the process on that core, along with whatever it starts from now on."""
    if core is not None:
        with suppress(OSError):
            os.sched_setaffinity(pid, {core})
