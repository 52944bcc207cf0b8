"""Lets a seat do without new executable memory, which a site that is for Python only refuses it."""

import ctypes
import mmap
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# Python's own tests and examples.
_UNWANTED = ("_test", "_xx", "xx", "_ctypes_test")


def map_libraries(standard_path: list[str], packages: Iterable[Path]) -> None:
    """Every extension module that a bot may import, with all that it links to. None is initialised."""
    paths = [path for folder in standard_path for path in Path(folder).glob("*.so")]
    for path in [*paths, *(path for folder in packages for path in folder.rglob("*.so"))]:
        if not path.name.startswith(_UNWANTED):
            with suppress(OSError):  # It cannot be imported anywhere, for want of a system library.
                ctypes.CDLL(str(path), sys.getdlopenflags())


def forbid_running_writable_memory() -> None:
    """Some builds have an executable stack, where a bot could put its code."""
    protect = ctypes.CDLL(None, use_errno=True).mprotect
    protect.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int]
    for line in Path("/proc/self/maps").read_text().splitlines():
        span, rights = line.split()[:2]
        start, end = (int(address, 16) for address in span.split("-"))
        if "wx" in rights and protect(start, end - start, mmap.PROT_READ | mmap.PROT_WRITE):
            raise OSError(ctypes.get_errno(), "Writable memory could not be kept from running")
