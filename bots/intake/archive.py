"""Reads a zip from a stranger in bounded time and memory."""

import io
import stat
import struct
import zipfile
import zlib
from functools import partial

from bots.bundle import Bundle
from bots.errors import UserError
from bots.intake.tree import ListedFile, bundle_of
from bots.limits import UploadLimits

# Room for a virtual environment and a .git folder. Listing more would itself take too long.
_MOST_ENTRIES = 40_000
_ENTRY_SIGNATURE = b"PK\x01\x02"
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


def read_zip(name: str, data: bytes, limits: UploadLimits) -> Bundle:
    if data.count(_ENTRY_SIGNATURE) > _MOST_ENTRIES + limits.files:
        raise UserError(f"{name} lists more than {_MOST_ENTRIES:,} files. Zip only the bot's own files.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = [
                ListedFile(
                    path,
                    info.file_size,
                    stat.S_ISLNK(info.external_attr >> 16),
                    partial(_read, archive, info),
                )
                for info in archive.infolist()
                if not (path := _path_of(info)).endswith("/")
            ]
            return bundle_of(name, entries, limits)
    except UserError:
        raise
    except _DAMAGE:
        raise UserError(
            f"{name} is a damaged or incomplete zip. Make the zip again, and send the new file."
        ) from None


def _path_of(info: zipfile.ZipInfo) -> str:
    path = info.filename
    if not info.flag_bits & _UTF8_NAME and not path.isascii():
        # macOS and Linux write UTF-8 without saying so.
        try:
            path = path.encode("cp437").decode()
        except UnicodeError:
            path = info.filename
    return path.replace("\\", "/")


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & _ENCRYPTED:
        raise UserError("The zip is encrypted. Make it again without a password.")
    # zipfile cannot bound how much the other methods inflate.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UserError(
            "The zip uses an unusual compression method. Make it again with the standard method, Deflate."
        )
    with archive.open(info) as file:
        # With a size, inflating stops there even if the entry lied about its own.
        return file.read(info.file_size + 1)
