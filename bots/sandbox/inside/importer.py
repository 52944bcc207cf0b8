"""Imports a bot's files as Python does from the bot's folder: each file once, and under its own name.

It also allows two things that Python would refuse:

- A relative import works anywhere, and a plain one also finds a file beside the importing one.
- A file that is named like a library hides it only from the bot's other files, and the bot's own from none.
"""

import builtins
import importlib
import os
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    BuiltinImporter,
    ExtensionFileLoader,
    FileFinder,
    FrozenImporter,
    ModuleSpec,
    SourceFileLoader,
)
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from itertools import takewhile
from types import CodeType, ModuleType
from typing import Any

from bots.sandbox.inside.compiler import compile_file
from bots.sandbox.inside.explain import PACKAGE, RESERVED, own_name

# A path in the upload, by its parts.
Route = list[str]
# Each of these is shown the code of a file of the bot's, just before it runs.
watchers: list[Callable[[CodeType], None]] = []


class _Loader(SourceFileLoader):
    def __init__(self, importer: "Importer", name: str, path: str) -> None:
        super().__init__(name, path)
        self._importer = importer

    def get_code(self, fullname: str) -> CodeType:
        code: CodeType = self._importer.bytecode.get(self.path) or compile_file(self.path)
        for watcher in watchers:
            watcher(code)
        return code

    def exec_module(self, module: ModuleType) -> None:
        if sys.modules.get(self.name) is not module:  # No import: the bot runs the file afresh by hand.
            super().exec_module(module)
            return
        loaded = self._importer.loaded
        if self.path in loaded and loaded[self.path].__name__ == self.name:
            del loaded[self.path]  # The bot took it out of `sys.modules`, to have it run again.
        is_private = self.name.startswith(f"{PACKAGE}.")
        if self.path not in loaded and is_private and (spec := self._importer.proper_spec(self.path)):
            import_module(spec.name)
        if loaded.setdefault(self.path, module) is not module:
            sys.modules[self.name] = loaded[self.path]  # An import returns what it finds there afterwards.
            return
        try:
            super().exec_module(module)
        except BaseException:
            del loaded[self.path]
            raise


class _Finder(FileFinder):
    hidden: Collection[str] = ()

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        return None if fullname in self.hidden else super().find_spec(fullname, target)


class Importer:
    """Every file also has a private name, its path under `PACKAGE`, for where Python would give it none."""

    def __init__(
        self,
        folder: str,
        files: Collection[str],
        bot_files: Collection[str],
        bytecode: Mapping[str, CodeType],
    ) -> None:
        self._folder = folder
        self.bytecode = bytecode
        self._bot_paths = [self._path_of(*file.split("/")) for file in bot_files]
        # By path.
        self.loaded: dict[str, ModuleType] = {}
        routes = [file[:-3].split("/") for file in files]
        self._private_names = {_private(route[:end]) for route in routes for end in range(1, len(route) + 1)}
        self._stems = Counter(name.rpartition(".")[2] for name in self._private_names)
        self._contested = {
            stem for stem in self._stems if stem in sys.stdlib_module_names or stem in sys.modules
        }
        # By a library's name, its modules, while a file of the bot's has their place.
        self._displaced: dict[str, dict[str, ModuleType]] = {}
        # Bots in folders side by side, such as v1 and v2, each keep their own helpers.
        own = [file.split("/")[:-1] for file in bot_files]
        self._rival_folders = [one for one in own[1:] if one[: len(own[0])] != own[0]]
        # A bot in a package is named as from the folder above that, so that its __init__.py runs first.
        roots = [_package_root(file, files) for file in bot_files]
        above = [home for file in bot_files for home in _folders_above(file)]
        self._named_from = self._paths_of([*roots, *above])
        first = self._paths_of([*map(self._start_folder, bot_files, roots), *roots])
        sys.path[:] = dict.fromkeys([*first, *sys.path, *self._named_from])
        sys.path_hooks.insert(0, partial(self._finder_for, hidden=self._contested))
        package = module_from_spec(ModuleSpec(PACKAGE, None, is_package=True))
        package.__path__ = [folder]
        sys.modules[PACKAGE] = package
        self._plain_import = builtins.__import__
        if len(files) > 1:
            builtins.__import__ = self._import
            vars(importlib).update(import_module=self._import_module)

    def load(self, file: str) -> ModuleType:
        path = self._path_of(*file.split("/"))
        # A pickle that the bot's file wrote while it ran as a script names its classes there.
        _lend(lambda: self.loaded[path], to=sys.modules["__main__"])
        sys.argv[0] = path
        if path in self.loaded:
            return self.loaded[path]
        if (spec := self.proper_spec(path)) and spec.parent:
            return import_module(spec.name)
        name = _private([part.replace(".", "_") for part in file[:-3].split("/")])
        spec = spec or spec_from_file_location(
            name, path, loader=_Loader(self, name, path), submodule_search_locations=None
        )
        if spec is None:
            raise ImportError(f"{file} cannot be imported")
        return _execute(spec, module_from_spec(spec))

    def proper_spec(self, path: str) -> ModuleSpec | None:
        """Under the name by which Python finds this file, if it has one."""
        for home in self._named_from:
            route = (own_name(path, home) or "").removesuffix(".py").removesuffix("/__init__").split("/")
            if route[0] not in ("", "__init__", *self._contested) and "." not in "".join(route):
                with suppress(ModuleNotFoundError):
                    if (spec := find_spec(".".join(route))) and spec.origin == path:
                        return spec
        return None

    def _path_of(self, *route: str) -> str:
        return os.path.join(self._folder, *route)

    def _paths_of(self, routes: Iterable[Route]) -> list[str]:
        return list(dict.fromkeys(self._path_of(*route) for route in routes))

    def _start_folder(self, bot_file: str, root: Route) -> Route:
        """The bot's own, unless something in it would hide the bot's package, as in herd/herd.py."""
        own = bot_file.split("/")[:-1]
        return root if _private([*own, *own[len(root) :][:1]]) in self._private_names else own

    def _is_own_folder(self, path: str) -> bool:
        return (os.path.abspath(path) + os.sep).startswith(self._folder + os.sep)

    def _finder_for(self, path: str, hidden: Collection[str] = ()) -> FileFinder:
        if not (self._is_own_folder(path) and os.path.isdir(path)):
            raise ImportError(path)
        loaders: Any = (ExtensionFileLoader, EXTENSION_SUFFIXES), (partial(_Loader, self), [".py"])
        finder = _Finder(os.path.abspath(path), *loaders)
        finder.hidden = hidden
        return finder

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        scope, fromlist = globals or {}, fromlist or ()
        package = scope.get("__package__") or "" if level else ""
        top = (package if level else name).partition(".")[0]
        if not level and (top not in self._stems or top in RESERVED):
            return self._plain_import(name, globals, locals, fromlist, 0)
        if not (file := own_name(scope.get("__file__"), self._folder)):
            with self._library_in_place(top):
                return self._plain_import(name, globals, locals, fromlist, level)
        if not level:
            return self._import_plainly(name, fromlist, file)
        if not package or package.count(".") + 1 < level:
            scope = {"__package__": _private(file.split("/")[:-1])}
        return self._plain_import(name, scope, locals, fromlist, level)

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        if name.partition(".")[0] in self._contested:
            return self._import(name, sys._getframe(1).f_globals, None, ["__name__"])
        return import_module(name, package)

    def _import_plainly(self, name: str, fromlist: Sequence[str], file: str) -> ModuleType:
        """For `file`, a name that something in the upload has."""
        top = name.partition(".")[0]
        if top in self._contested:
            spec = self._spec_before_library(top)
            if spec and spec.origin == self._path_of(*file.split("/")) and not spec.parent:
                with self._library_in_place(top):
                    return self._plain_import(name, None, None, fromlist, 0)
            if spec and spec.origin not in self._bot_paths and top not in self._displaced:
                self._displace_library(spec)
        folder = file.split("/")[:-1]
        beside = [*folder, top]
        if _private(beside) not in self._private_names or beside == file[:-3].split("/"):
            return self._plain_import(name, None, None, fromlist, 0)
        if self._stems[top] > 1 and folder in self._rival_folders:
            return self._import_privately(beside, name, fromlist)
        try:
            module = self._plain_import(name, None, None, fromlist, 0)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
            return self._import_privately(beside, name, fromlist)
        # Python takes a folder of data for an empty package, which would hide the file beside this one.
        if self._stems[top] == 1 and _is_other_bare_folder(sys.modules[top], self._path_of(*beside)):
            return self._import_privately(beside, name, fromlist)
        return module

    def _import_privately(self, route: Route, name: str, fromlist: Sequence[str]) -> ModuleType:
        """With the file or folder at `route` for the first part of the name."""
        top, dot, rest = name.partition(".")
        module = self._plain_import(_private(route) + dot + rest, None, None, fromlist, 0)
        if self._stems[top] == 1 and top not in self._contested:
            sys.modules.setdefault(top, sys.modules[_private(route)])  # Where pickle looks.
        return module if fromlist else sys.modules[_private(route)]

    def _spec_before_library(self, name: str) -> ModuleSpec | None:
        """Of the bot's file that Python would take in place of this library."""
        if (
            name in ("encodings", "__main__")
            or BuiltinImporter.find_spec(name)
            or FrozenImporter.find_spec(name)
        ):
            return None
        folders = filter(os.path.isdir, takewhile(self._is_own_folder, sys.path))
        specs = (self._finder_for(folder).find_spec(name) for folder in folders)
        # A folder with no __init__.py has no loader, and hides nothing.
        return next((spec for spec in specs if spec and spec.loader), None)

    def _displace_library(self, spec: ModuleSpec) -> None:
        def library() -> ModuleType:
            with self._library_in_place(spec.name):
                return import_module(spec.name)

        self._displaced[spec.name] = _take_out(spec.name)
        module = module_from_spec(spec)
        # Pickles and libraries also look a library up in `sys.modules`, where they now meet this file.
        _lend(library, to=module)
        try:
            _execute(spec, module)
        except BaseException:
            _take_out(spec.name)
            sys.modules.update(self._displaced.pop(spec.name))
            raise

    @contextmanager
    def _library_in_place(self, name: str) -> Iterator[None]:
        if name not in self._displaced:
            yield
            return
        own = _take_out(name)
        sys.modules.update(self._displaced.pop(name))
        try:
            yield
        finally:
            self._displaced[name] = _take_out(name)
            sys.modules.update(own)


def _lend(lender: Callable[[], ModuleType], to: ModuleType) -> None:
    """A name that `to` lacks is looked up in the lender's module."""

    def borrow(name: str) -> object:
        if not name.startswith("__"):
            with suppress(KeyError, ModuleNotFoundError):
                return vars(lender())[name]
        raise AttributeError(f"module {to.__name__!r} has no attribute {name!r}")

    vars(to)["__getattr__"] = borrow


def _is_other_bare_folder(module: ModuleType, path: str) -> bool:
    """Whether it is a folder with no __init__.py, and not the one at `path`."""
    return vars(module).get("__file__", "") is None and path not in module.__path__


def _private(route: Sequence[str]) -> str:
    return ".".join([PACKAGE, *route])


def _folders_above(file: str) -> list[Route]:
    """From its own up to the top."""
    route = file.split("/")
    return [route[:end] for end in reversed(range(len(route)))]


def _package_root(file: str, files: Collection[str]) -> Route:
    """The first folder above it that is no package."""
    return next((home for home in _folders_above(file) if "/".join([*home, "__init__.py"]) not in files), [])


def _execute(spec: ModuleSpec, module: ModuleType) -> ModuleType:
    sys.modules[spec.name] = module
    if spec.loader:
        spec.loader.exec_module(module)
    return sys.modules[spec.name]


def _take_out(name: str) -> dict[str, ModuleType]:
    """A module and all beneath it, out of `sys.modules`."""
    return {key: sys.modules.pop(key) for key in list(sys.modules) if key.partition(".")[0] == name}
