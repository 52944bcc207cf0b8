"""Bundles unpacked on this machine's disk, where seats can read them."""

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bots.bundle import Bundle
from bots.limits import MIB
from bots.stamps import Stamp, stamp_of

# Reading a file normally sets its access time, which a later match could see. The kernel leaves a
# time in the future alone.
_NEVER_READ = 4_000_000_000
_SEATS_AT_ONCE = 8


@dataclass(frozen=True, slots=True)
class _Unpacked:
    folder: Path
    size: int
    # The folder and each of its files, as they were written.
    stamps: dict[Path, Stamp]

    @property
    def is_intact(self) -> bool:
        return all(stamp and stamp == stamp_of(path) for path, stamp in self.stamps.items())


class BundleCache:
    """One process's cache. Past its capacity it forgets the bundles that were used longest ago."""

    def __init__(self, parent: Path | None = None, capacity_bytes: int = 1024 * MIB) -> None:
        self._root = Path(tempfile.mkdtemp(prefix=f"arena-{os.getpid()}-", dir=parent)).resolve()
        self._capacity_bytes = capacity_bytes
        self._held: dict[str, _Unpacked] = {}
        self._handed_out: dict[Path, _Unpacked] = {}

    def folder(self, digest: str, fetch: Callable[[], Bundle]) -> Path:
        """Where the bundle with this hash lies. `fetch` is called unless it is here, and untouched."""
        held = self._held.pop(digest, None)
        if held is None or not held.is_intact:
            if held:
                shutil.rmtree(held.folder, ignore_errors=True)
            bundle = fetch()
            if bundle.digest != digest:
                raise OSError(f"The stored bot {digest} is damaged: its content has another hash.")
            self._make_room(bundle.size)
            held = self._unpack(bundle)
        self._held[digest] = self._handed_out[held.folder] = held
        return held.folder

    def were_left_alone(self) -> bool:
        """Whether the folders that were handed out since this was last asked are still as they were."""
        handed_out, self._handed_out = self._handed_out, {}
        return all(held.is_intact for held in handed_out.values())

    def add(self, bundle: Bundle) -> Path:
        return self.folder(bundle.digest, lambda: bundle)

    def close(self) -> None:
        shutil.rmtree(self._root, ignore_errors=True)

    def _make_room(self, size: int) -> None:
        excess = size + sum(held.size for held in self._held.values()) - self._capacity_bytes
        while excess > 0 and len(self._held) > _SEATS_AT_ONCE:
            oldest = self._held.pop(next(iter(self._held)))
            shutil.rmtree(oldest.folder, ignore_errors=True)
            excess -= oldest.size

    def _unpack(self, bundle: Bundle) -> _Unpacked:
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=self._root))
        try:
            for name, content in bundle.files.items():
                path = folder / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            for path in [*folder.rglob("*"), folder]:
                os.utime(path, (_NEVER_READ, 1_000_000_000))
        except OSError:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        paths = [folder, *(folder / name for name in bundle.files)]
        return _Unpacked(folder, bundle.size, {path: stamp_of(path) for path in paths})


def clear_abandoned(parent: Path) -> None:
    """Remove the caches that killed processes left in `parent`."""
    if os.name != "posix":
        return
    for folder in parent.glob("arena-[0-9]*-*"):
        try:
            os.getpgid(int(folder.name.split("-")[1]))
        except ProcessLookupError:
            shutil.rmtree(folder, ignore_errors=True)
