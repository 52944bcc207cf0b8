"""The files that a seat may read. It may write none."""

import sys
import sysconfig
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from landlockpy import AccessFS, LandlockError, Ruleset, UnsupportedError

from bots.sandbox.process import SandboxError
from engines.parts import part_path
from engines.registry import engine_paths

_READ = AccessFS.READ_FILE | AccessFS.READ_DIR
_NOT_STANDARD = {"site-packages", "dist-packages"}


def ruleset_for(folder: Path) -> Ruleset:
    try:
        ruleset = Ruleset()
    except (UnsupportedError, LandlockError) as error:
        raise SandboxError(
            f"Landlock is not available ({error}). It needs Linux 5.13 or newer, with landlock among the "
            "security modules in /sys/kernel/security/lsm."
        ) from None
    for path, access in [*_shared_rules(), *_rules_for(engine_paths().values()), (folder, _READ)]:
        ruleset.allow_path(path, access)
    return ruleset


@cache
def _shared_rules() -> list[tuple[Path, AccessFS]]:
    standard = Path(sysconfig.get_path("stdlib"))
    numpy = part_path("numpy")
    readable = [
        # One by one, because installed packages lie inside the standard library's folder.
        *(path for path in standard.iterdir() if path.name not in _NOT_STANDARD),
        Path(sysconfig.get_config_var("DESTSHARED") or standard / "lib-dynload"),
        numpy,
        numpy.with_name("numpy.libs"),
        part_path("engines"),
        # What a late import such as sqlite3 or lzma links against.
        *_system_library_folders(),
        *Path(sys.base_prefix, "lib").glob("*.so*"),
        Path("/etc/ld.so.cache"),
        Path("/dev/urandom"),
    ]
    return [(standard, AccessFS.READ_DIR), *_rules_for(readable)]


def _rules_for(paths: Iterable[Path]) -> list[tuple[Path, AccessFS]]:
    return [(path, _READ if path.is_dir() else AccessFS.READ_FILE) for path in paths if path.exists()]


def _system_library_folders() -> set[Path]:
    mapped = (Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines())
    return {path.parent for path in mapped if path.name.startswith(("libc.so", "libc-2", "ld-musl"))}
