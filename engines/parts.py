"""Finds a package or a module on the disk, such as a game's parts."""

from importlib.util import find_spec
from pathlib import Path


def part_path(dotted: str) -> Path:
    """A package's folder or a module's file. It is not imported."""
    spec = find_spec(dotted)
    if spec is None:
        raise ModuleNotFoundError(f"No module named {dotted!r}")
    return Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))
