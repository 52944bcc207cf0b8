"""Turns what people send into a bundle, or says why it cannot. Nothing here compiles or runs it."""

import os
import re
from pathlib import Path

from bots.bundle import Bundle
from bots.errors import UserError
from bots.intake.archive import read_zip
from bots.intake.formats import refuse_other_formats
from bots.intake.source import clean_source
from bots.intake.tree import ListedFile, bundle_of, is_clutter
from bots.limits import UploadLimits, describe_size

__all__ = ["read_path", "read_upload"]

_STANDARD = UploadLimits()


def read_upload(filename: str, data: bytes, limits: UploadLimits = _STANDARD) -> Bundle:
    """Reads one Python file or a zip. The content decides which it is, whatever the name says."""
    name = re.sub(r'[\x00-\x1f\x7f-\x9f\ud800-\udfff<>:"|?*]', "_", re.split(r"[/\\]", filename)[-1])
    name = name or "bot.py"
    if len(data) > limits.upload_bytes:
        raise UserError(
            f"{name} is larger than the {describe_size(limits.upload_bytes)} allowed. "
            "Leave out the files that your bot does not need while it plays."
        )
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return read_zip(name, data, limits)
    refuse_other_formats(name, data)
    source, notes = clean_source(name, data)
    if not source.strip():
        raise UserError(f"{name} is empty. Save the file in your editor, then send it again.")
    stem = re.sub(r"(\.(py|pyw|txt|zip))+$", "", name.strip(), flags=re.IGNORECASE).lstrip(".")[:50]
    return Bundle({f"{stem or 'bot'}.py": source}, notes)


def read_path(path: Path, limits: UploadLimits = _STANDARD) -> Bundle:
    """Reads a Python file, a zip or a folder on this machine."""
    try:
        if path.is_dir():
            return bundle_of(str(path), _entries_below(path), limits)
        with path.open("rb") as file:
            return read_upload(path.name, file.read(limits.upload_bytes + 1), limits)
    except FileNotFoundError:
        raise UserError(
            f"There is no file or folder {path}. A bot is a .py file, a folder, a zip or house:NAME."
        ) from None
    except OSError as error:
        raise UserError(f"{error.filename or path} cannot be read: {error.strerror}.") from None


def _entries_below(root: Path) -> list[ListedFile]:
    entries = []
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if not is_clutter(name)]
        for name in [*files, *(name for name in subfolders if Path(folder, name).is_symlink())]:
            path = Path(folder, name)
            is_plain = path.is_file() and not path.is_symlink()
            name = path.relative_to(root).as_posix()
            entries.append(ListedFile(name, path.lstat().st_size, not is_plain, path.read_bytes))
    return entries
