"""Finds the manual's files. A checkout has them in docs/, and the build copies them to arena/docs/."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
PACKAGED_AS = "arena/docs"


@cache
def manual_files() -> dict[str, Path]:
    """Returns each page and picture by its path within the manual, such as "authors/start.md"."""
    folder = _PACKAGE / "docs" if (_PACKAGE / "docs").is_dir() else _PACKAGE.parent / "docs"
    files = sorted(path for path in folder.rglob("*") if path.suffix in (".md", ".png"))
    return {path.relative_to(folder).as_posix(): path for path in files}
