"""Spots a bot that brings compiled code. That is only to advise its author: the kernel does the refusing."""

import re
from pathlib import Path

PYTHON_ONLY = (
    "This site is for Python only, which keeps the games fair. Only the site's own libraries may use "
    "compiled code. Write that part of your bot in Python, or ask an organiser to allow compiled code."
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
    """Names a file that is compiled, or else one that calls compiled code, or returns an empty string."""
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
