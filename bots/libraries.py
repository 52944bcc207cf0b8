"""The libraries that an operator lets bots import besides NumPy."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from importlib.metadata import Distribution

# No library may hand these to bots, and every bot has NumPy anyway.
_BUILT_IN = ("bot-arena", "numpy")
_NOT_FOR_IMPORT = ("test", "tests", "__pycache__")


class Library(NamedTuple):
    # The name is pip's, as in `scikit-learn`.
    name: str
    version: str
    # Bots import the library by these names, as in `sklearn`.
    modules: tuple[str, ...]
    # The library requires packages with these names, which its bots can import too.
    required_modules: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def main_module(self) -> str:
        return max(self.modules, key=lambda module: (module == self.name.replace("-", "_"), module[0] != "_"))

    @property
    def all_modules(self) -> tuple[str, ...]:
        return (*self.modules, *self.required_modules)

    @property
    def makes_machine_code(self) -> bool:
        return "llvmlite" in self.all_modules

    @property
    def is_installed(self) -> bool:
        """Tells whether this machine offers the library at just this version."""
        return any((self.name, self.version) == own[:2] for own in offered())


def providers(modules: Iterable[str], libraries: Collection[Library]) -> set[Library]:
    """Finds the library for each module that has one. A module's own library comes before any other."""
    found = {module: library for library in libraries for module in library.required_modules}
    found |= {module: library for library in libraries for module in library.modules}
    return {found[module] for module in modules if module in found}


def offered() -> tuple[Library, ...]:
    """Returns the libraries that `ARENA_LIBRARIES` names, as far as they are installed."""
    return tuple(filter(None, map(find_library, _names())))


def problems() -> list[str]:
    return [
        f"ARENA_LIBRARIES names {name[:40]!r}, which is not installed. Name it as pip does, as in "
        "scikit-learn, and install it beside the arena, without --editable."
        for name in _names()
        if not find_library(name)
    ]


def _names() -> list[str]:
    names = os.environ.get("ARENA_LIBRARIES", "").replace(",", " ").split()
    return sorted({*map(plain_name, names)} - {*_BUILT_IN})


def plain_name(name: str) -> str:
    """Spells a name as package indexes compare it."""
    return re.sub(r"[-_.]+", "-", name).lower()


@cache
def find_library(name: str) -> Library | None:
    found = _with_requirements(name)
    if not (found and (modules := _modules_of(found[0]))):
        return None
    return Library(name, found[0].version, modules, tuple(chain(*map(_modules_of, found[1:]))))


@cache
def paths_of(name: str) -> tuple[Path, ...]:
    """Returns the files and folders of a library and of all that it requires."""
    return tuple(Path(str(one.locate_file(top))) for one in _with_requirements(name) for top in _tops(one))


def look_again() -> None:
    """Forgets what was installed, after pip has changed it."""
    find_library.cache_clear()
    paths_of.cache_clear()


def _with_requirements(name: str) -> list["Distribution"]:
    # These imports are slow, and would make every seat larger.
    from importlib.metadata import distributions

    from packaging.requirements import Requirement

    found: dict[str, Distribution] = {}
    wanted = [name]
    while wanted:
        if (name := wanted.pop()) in (*found, *_BUILT_IN):
            continue
        if one := next(iter(distributions(name=name)), None):
            found[name] = one
            needs = map(Requirement, one.requires or ())
            wanted += [
                plain_name(need.name)
                for need in needs
                if not need.marker or need.marker.evaluate({"extra": ""})
            ]
    return list(found.values())


def _tops(distribution: "Distribution") -> Iterator[str]:
    """Yields what pip put straight into the folder of packages."""
    tops = {re.split("[/,]", line)[0] for line in (distribution.read_text("RECORD") or "").splitlines()}
    return (top for top in sorted(tops) if top not in ("", "..", *_NOT_FOR_IMPORT))


def _modules_of(distribution: "Distribution") -> tuple[str, ...]:
    names = (re.fullmatch(r"(\w+)(\.py|(\..+)?\.(so|pyd))?", top) for top in _tops(distribution))
    return tuple(dict.fromkeys(name[1] for name in names if name and not name[1].startswith("__")))
