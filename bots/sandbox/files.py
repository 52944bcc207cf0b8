"""The files that a seat may read. It may write none."""

import os
import sys
from pathlib import Path

from landlockpy import AccessFS, LandlockError, Ruleset, UnsupportedError

from bots.sandbox.process import Kit, SandboxError, library_folders

_READ = AccessFS.READ_FILE | AccessFS.READ_DIR
_NOT_STANDARD = {"site-packages", "dist-packages"}

Rules = list[tuple[Path, AccessFS]]


def ruleset_for(folder: Path, shared: Rules) -> Ruleset:
    """A rule holds for the file that has its path now, and not for one that takes its place."""
    try:
        ruleset = Ruleset()
    except (UnsupportedError, LandlockError) as error:
        raise SandboxError(
            f"Landlock is not available ({error}). It needs Linux 5.13 or newer, with landlock among the "
            "security modules in /sys/kernel/security/lsm."
        ) from None
    for path, access in [*shared, (folder, _READ)]:
        ruleset.allow_path(path, access)
    return ruleset


def shared_rules(kit: Kit) -> Rules:
    standard, *others = library_folders(kit)
    readable = [
        # One by one, because installed packages lie inside the standard library's folder.
        *(path for path in standard.iterdir() if path.name not in _NOT_STANDARD),
        *others,
        # What a bot that may run machine code links against.
        *_system_library_folders(),
        *Path(sys.base_prefix, "lib").glob("*.so*"),
        Path("/etc/ld.so.cache"),
        Path("/dev/urandom"),
    ]
    return [
        (standard, AccessFS.READ_DIR),
        (Path(os.devnull), AccessFS.READ_FILE | AccessFS.WRITE_FILE),
        *((path, _READ if path.is_dir() else AccessFS.READ_FILE) for path in readable if path.exists()),
    ]


def _system_library_folders() -> set[Path]:
    lines = Path("/proc/self/maps").read_text().splitlines()
    mapped = (Path(line.removesuffix(" (deleted)").split()[-1]) for line in lines)
    return {path.parent for path in mapped if path.name.startswith(("libc.so", "libc-2", "ld-musl"))}
