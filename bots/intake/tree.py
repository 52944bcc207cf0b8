"""Picks a bot's own files out of a folder or an archive."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from bots.bundle import Bundle
from bots.errors import UserError
from bots.intake.formats import NOTEBOOK_FIX
from bots.intake.source import clean_source
from bots.limits import UploadLimits, describe_size

_CLUTTER = re.compile(
    r"""
    \.(?!\.?\Z).*  # Hidden files, but not the . and .. of a path.
    | __pycache__ | .*\.pyc | site-packages | node_modules
    | __macosx | icon[\r\uf00d]  # A macOS folder's own icon, also as a shared drive spells it.
    | (eh)?thumbs\.db | desktop\.ini | \$recycle\.bin | system[ ]volume[ ]information
    | .*[:\uf03a]zone\.identifier  # WSL shows Windows' mark on a download as a file.
    | .*~ | \#.*\# | ~\$.*  # Editors' backups and locks.
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_ENVIRONMENT_PARTS = {
    *("pyvenv.cfg", "cachedir.tag", "conda-meta", "bin", "scripts", "lib", "lib64", "library"),
    *("include", "share", "etc", "man", "ssl"),
}
_LONGEST_PATH_BYTES = 240
_MOST_NOTES = 4


class ListedFile(NamedTuple):
    path: str
    size: int
    is_link: bool
    read: Callable[[], bytes]


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.fullmatch(name))


def bundle_of(name: str, entries: list[ListedFile], limits: UploadLimits) -> Bundle:
    """Clutter is dropped first, so that it counts against no limit."""
    kept = _without_clutter(entries)
    if len(kept) > limits.files:
        raise UserError(
            f"{name} holds {len(kept):,} files, but at most {limits.files:,} are allowed. "
            "Leave out the files that your bot does not need while it plays."
        )
    if sum(entry.size for entry in kept) > limits.unpacked_bytes:
        largest = max(kept, key=lambda entry: entry.size)
        raise UserError(
            f"{name} unpacks to more than the {describe_size(limits.unpacked_bytes)} allowed. "
            f"Its largest file is {largest.path[:80]!r}. Make that file smaller, or leave it out."
        )
    paths = [_safe_path(entry) for entry in kept]
    _refuse_clashes(paths)
    if not any(path.endswith(".py") for path in paths):
        if any(path.lower().endswith(".ipynb") for path in paths):
            raise UserError(f"{name} holds a notebook but no .py file. {NOTEBOOK_FIX}")
        found = f"it has only {', '.join(paths[:5])}" if paths else "it is empty"
        raise UserError(f"{name} holds no .py file: {found}. Add the file with your bot's class.")
    files = {path: entry.read() for path, entry in zip(paths, kept, strict=True)}
    notes: list[str] = []
    for path in sorted(paths):
        if path.endswith(".py"):
            files[path], more = clean_source(path, files[path])
            notes += more
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES - 1 :] = [f"{len(notes) - _MOST_NOTES + 1:,} more files are not saved as UTF-8."]
    return Bundle(_without_top_folders(files), tuple(notes))


def _without_clutter(entries: list[ListedFile]) -> list[ListedFile]:
    # Only an environment's own parts go, since a bot may lie in the very folder that holds them.
    marker = re.compile(r"(?:^|(?<=/))(?:pyvenv\.cfg$|conda-meta/)")
    environments = {entry.path[: hit.start()] for entry in entries if (hit := marker.search(entry.path))}

    def is_wanted(path: str) -> bool:
        folder = ""
        for part in path.split("/", 16):
            if is_clutter(part) or (folder in environments and part.lower() in _ENVIRONMENT_PARTS):
                return False
            folder += f"{part}/"
        return True

    return [entry for entry in entries if is_wanted(entry.path)]


def _safe_path(entry: ListedFile) -> str:
    shown = repr(entry.path[:80])
    parts = [part for part in entry.path.split("/") if part not in ("", ".")]
    if entry.is_link:
        raise UserError(f"{shown} is a link or a special file. Put the file itself in its place.")
    if not parts or ".." in parts or re.match(r"/|[A-Za-z]:", entry.path):
        raise UserError(
            f"{shown} points outside the bot's folder. Zip the folder itself, with relative paths."
        )
    path = "/".join(parts)
    if re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\\]", path) or len(path.encode()) > _LONGEST_PATH_BYTES:
        raise UserError(f"{shown} has a name that is too long or holds control characters. Rename it.")
    return re.sub(r"\.py(\.txt)?$", ".py", unicodedata.normalize("NFC", path), flags=re.IGNORECASE)


def _refuse_clashes(paths: list[str]) -> None:
    taken = {path[: slash.start()] for path in paths for slash in re.finditer("/", path)}
    for path in paths:
        if path in taken:
            raise UserError(f"Two files or folders are both called {path!r}. Remove or rename one of them.")
        taken.add(path)


def _without_top_folders(files: dict[str, bytes]) -> dict[str, bytes]:
    while True:
        top = next(iter(files)).split("/")[0]
        if not all(path.startswith(f"{top}/") for path in files) or _is_imported(top, files):
            return files
        files = {path.removeprefix(f"{top}/"): content for path, content in files.items()}


def _is_imported(folder: str, files: dict[str, bytes]) -> bool:
    """Tells whether the code uses its top folder as a package, which then has to stay."""
    if folder in ("bots", "engines") or not folder.isidentifier():
        return False
    if any(path == f"{folder}/{folder}.py" or path.startswith(f"{folder}/{folder}/") for path in files):
        return False
    statements = [f"from {folder}.", f"from {folder} import", f"import {folder}."]
    sources = [content for path, content in files.items() if path.endswith(".py")]
    return any(statement.encode() in source for source in sources for statement in statements)
