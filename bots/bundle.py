"""A bot's files as one immutable value, named by the hash of its content."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self


@dataclass(frozen=True)
class Bundle:
    """Paths are relative and use `/`. Python files are UTF-8 with `\\n` line ends."""

    files: Mapping[str, bytes]
    # What intake has to tell the author. They are no part of the bot, so `digest` and `pack` leave them out.
    notes: tuple[str, ...] = field(default=(), compare=False)

    @cached_property
    def digest(self) -> str:
        total = hashlib.sha256()
        for path, content in sorted(self.files.items()):
            total.update(path.encode() + b"\0" + hashlib.sha256(content).digest())
        return total.hexdigest()

    @property
    def size(self) -> int:
        return sum(map(len, self.files.values()))

    def sources(self) -> dict[str, str]:
        return {path: data.decode() for path, data in sorted(self.files.items()) if path.endswith(".py")}

    def pack(self) -> bytes:
        """The stored form, an ordinary zip."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for path, content in sorted(self.files.items()):
                archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED, compresslevel=3)
        return buffer.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        """Undo `pack`. Not for uploads: those go through `bots.intake`."""
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            return cls({path: archive.read(path) for path in archive.namelist()})
