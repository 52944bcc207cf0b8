"""Keeps a seat's imports to its own libraries, and loads those."""

import os
import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec
from types import ModuleType
from typing import Any, NamedTuple

from bots.libraries import plain_name
from bots.sandbox.inside import taming


class Imports(NamedTuple):
    standard_path: list[str]
    # These modules are loaded before any bot, and at no cost to it.
    loaded: list[str]
    # A bot may import these modules, besides the standard library and the game's.
    allowed: list[str]
    # These files and folders hold them all, and the game's engine.
    folders: list[str]

    def load(self) -> None:
        """The rest is put out of reach first, since libraries pick up optional packages as they load."""
        specs = {name: spec for name in self.allowed if name not in sys.modules and (spec := find_spec(name))}
        if numpy := specs.get("numpy"):
            numpy.loader = _SeedingLoader("numpy", str(numpy.origin))
        sys.path[:] = self.standard_path
        sys.meta_path.insert(0, _Finder(specs, [one for one in self.folders if one.endswith(".dist-info")]))
        for name in self.loaded:
            if not name.startswith("_"):
                import_module(name)
        taming.tame_libraries()


class _Finder:
    """Finds packages without listing the folder that they lie in, which a seat may not read."""

    def __init__(self, specs: dict[str, ModuleSpec], metadata_folders: list[str]) -> None:
        self._specs, self._metadata_folders = specs, metadata_folders

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return self._specs.get(name)

    def find_distributions(self, context: Any) -> Iterator[object]:
        """Some packages look their own version up, or that of another."""
        from importlib.metadata import Distribution

        for folder in self._metadata_folders:
            name = os.path.basename(folder).partition("-")[0]
            if plain_name(context.name or name) == plain_name(name):
                yield Distribution.at(folder)


class _SeedingLoader(SourceFileLoader):
    """A bot that imports NumPy late finds it seeded, as if it had been there from the start."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        taming.seed_numpy()
