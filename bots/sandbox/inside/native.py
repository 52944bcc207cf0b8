"""Lets a seat do without new executable memory, which a site that is for Python only refuses it."""

import ctypes
import mmap
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from pathlib import Path

# Python's own tests and examples.
_UNWANTED = ("_test", "_xx", "xx", "_ctypes_test")
_MAP_FIXED = 0x10

_protect = ctypes.CDLL(None, use_errno=True).mprotect
_protect.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int]


def map_libraries(standard_path: list[str], packages: Iterable[Path]) -> None:
    """Every extension module that a bot may import, with all that it links to. None is initialised."""
    paths = [path for folder in standard_path for path in Path(folder).glob("*.so")]
    for path in [*paths, *(path for folder in packages for path in folder.rglob("*.so"))]:
        # A file such as libtorch.so is no module. Those that link to it bring it along.
        is_module = not re.fullmatch(r"lib[^.]*\.so", path.name)
        if is_module and not path.name.startswith(_UNWANTED):
            with suppress(OSError):  # It cannot be imported anywhere, for want of a system library.
                ctypes.CDLL(str(path), sys.getdlopenflags())


def make_memory_private() -> None:
    """Memory that a library has mapped as shared would carry notes from one seat to the next."""
    remap = ctypes.CDLL(None, use_errno=True).mmap
    remap.argtypes = [
        ctypes.c_size_t,
        ctypes.c_size_t,
        ctypes.c_int,
        ctypes.c_int,
        ctypes.c_int,
        ctypes.c_long,
    ]
    remap.restype = ctypes.c_size_t
    maps = Path("/proc/self/smaps").read_text()
    for first, last, flags in re.findall(r"^(\w+)-(\w+) .*?^VmFlags:(.*?)$", maps, re.MULTILINE | re.DOTALL):
        if "sh" in flags.split():
            start, size = int(first, 16), int(last, 16) - int(first, 16)
            content = ctypes.string_at(start, size) if "rd" in flags.split() else b""
            private = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_FIXED
            if remap(start, size, mmap.PROT_READ | mmap.PROT_WRITE, private, -1, 0) != start:
                raise OSError(ctypes.get_errno(), "Shared memory could not be made private")
            ctypes.memmove(start, content, len(content))


def writable_code() -> list[tuple[int, int]]:
    """Returns the start and size of all memory in which a bot could put its own code, such as some stacks."""
    lines = map(str.split, Path("/proc/self/maps").read_text().splitlines())
    spans = (span.split("-") for span, rights, *_ in lines if "wx" in rights)
    return [(int(start, 16), int(end, 16) - int(start, 16)) for start, end in spans]


def let_run(spans: Iterable[tuple[int, int]], may_run: bool) -> None:
    for start, size in spans:
        protect(start, size, mmap.PROT_READ | mmap.PROT_WRITE | (mmap.PROT_EXEC if may_run else 0))


def protect(start: int, size: int, rights: int) -> None:
    if _protect(start, size, rights):
        raise OSError(ctypes.get_errno(), "The rights of some memory could not be set")


def merge_mappings() -> None:
    """Each library lies in about five mappings, and a fork copies each one. This leaves two.

    Constants become runnable, and tables of addresses writable. No memory becomes both.
    """
    lines = [line.split(maxsplit=5) for line in Path("/proc/self/maps").read_text().splitlines()]
    for _, group in groupby(lines, key=lambda fields: fields[3:]):
        parts = [(span, rights) for span, rights, *_ in group]
        if [rights for _, rights in parts] == ["r--p", "r-xp", "r--p", "r--p", "rw-p"]:
            starts = [int(span.partition("-")[0], 16) for span, _ in parts]
            protect(starts[0], starts[3] - starts[0], mmap.PROT_READ | mmap.PROT_EXEC)
            protect(starts[3], starts[4] - starts[3], mmap.PROT_READ | mmap.PROT_WRITE)
