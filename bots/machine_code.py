"""Spots a bot that brings compiled code. That is only to advise its author: the kernel does the refusing."""

import re
from pathlib import Path

PYTHON_ONLY = (
    "This site is for Python only, so that every bot has the same means: it runs no machine code but that "
    "of the libraries that it offers. Write that part in Python, or ask an organiser to allow native code."
)

# ELF, Mach-O and Windows' libraries.
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\x00")
_REACHES_C = re.compile(
    rb"^[^#\n]*\bimport\b.*\b(?:ctypes|mmap)|from (?:ctypes|mmap)|ctypeslib", re.MULTILINE
)
_CALLS_INTO_C = re.compile(
    rb"^[^#\n]*\b(?:(?i:cdll|pydll|windll)|CFUNCTYPE|load_library|PROT_EXEC)\b", re.MULTILINE
)


def file_with_machine_code(folder: Path) -> str:
    """One that is compiled, or else one that calls into compiled code. Empty if there seems to be none."""
    paths = sorted(
        (path for path in folder.rglob("*") if path.is_file()), key=lambda path: (path.suffix == ".py", path)
    )
    for path in paths:
        with path.open("rb") as file:
            if _calls_into_c(file.read()) if path.suffix == ".py" else file.read(4) in _COMPILED:
                return path.relative_to(folder).as_posix()
    return ""


def _calls_into_c(source: bytes) -> bool:
    return bool(_REACHES_C.search(source) and _CALLS_INTO_C.search(source))
