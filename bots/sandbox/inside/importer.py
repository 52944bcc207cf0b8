"""Imports a bot's files as one private package, so that their names shadow nothing of anyone else's."""

import ast
import builtins
import os
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from types import CodeType, ModuleType
from typing import Any

from bots.sandbox.inside.explain import PACKAGE

_RESERVED = {"bots", "engines", "numpy"}


def compile_file(path: str, flags: int = 0) -> Any:
    with open(path, "rb") as file:
        source = file.read()
    try:
        return compile(source, path, "exec", flags, dont_inherit=True)
    except IndentationError:
        # Tabs mixed with spaces are taken if only one meaning fits the usual tab widths.
        readings = {}
        for width in (4, 8) if b"\t" in source else ():
            with suppress(SyntaxError):
                tree = ast.parse(_expand_indents(source, width), path)
                readings[ast.dump(tree)] = tree
        if len(readings) != 1:
            raise
    return compile(readings.popitem()[1], path, "exec", flags, dont_inherit=True)


def _expand_indents(source: bytes, width: int) -> bytes:
    lines = ((line, line.lstrip(b" \t")) for line in source.split(b"\n"))
    return b"\n".join(line[: len(line) - len(code)].expandtabs(width) + code for line, code in lines)


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        code: CodeType = compile_file(self.path)
        return code


class Importer:
    """Plain and relative imports reach the same module."""

    def __init__(self, folder: str, files: Collection[str], bot_files: Collection[str]) -> None:
        self._folder = folder
        # `import random` in random.py, or beside it, means the library when random.py is the bot itself.
        shadowing = {file for file in bot_files if os.path.basename(file)[:-3] in sys.stdlib_module_names}
        modules = [file[:-3].split("/") for file in files if file not in shadowing]
        self._own = {
            ".".join([PACKAGE, *parts[:end]]) for parts in modules for end in range(1, len(parts) + 1)
        }
        # Each folder from a bot's own up to the top.
        routes = [[PACKAGE, *file.split("/")[:-1]] for file in bot_files]
        self._homes = [".".join(route[:end]) for route in routes for end in range(len(route), 0, -1)]
        self._plain_import = builtins.__import__
        package = module_from_spec(ModuleSpec(PACKAGE, None, is_package=True))
        package.__path__ = [folder]
        sys.modules[PACKAGE] = package
        if len(files) > 1:
            sys.path_hooks.insert(0, self._finder_for)
            sys.path += [os.path.dirname(os.path.join(folder, file)) for file in bot_files]
            builtins.__import__ = self._import

    def load(self, file: str) -> ModuleType:
        *folders, stem = file[:-3].split("/")
        name = ".".join([PACKAGE, *folders, stem.replace(".", "_")])
        if folders and "." not in "".join(folders):
            import_module(name.rpartition(".")[0])
            name = name.removesuffix(".__init__")
        if name not in sys.modules:
            path = os.path.join(self._folder, *file.split("/"))
            spec = spec_from_file_location(
                name, path, loader=_Loader(name, path), submodule_search_locations=None
            )
            if spec is None or spec.loader is None:
                raise ImportError(f"{file} cannot be imported")
            sys.modules[name] = module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])
        return sys.modules[name]

    def _finder_for(self, path: str) -> FileFinder:
        if not (path + os.sep).startswith(self._folder + os.sep):
            raise ImportError(path)
        return FileFinder(path, (_Loader, [".py"]))

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        importer = str((globals or {}).get("__name__", ""))
        top = name.partition(".")[0]
        if level == 0 and importer.startswith(PACKAGE) and top not in _RESERVED:
            for home in (importer.rpartition(".")[0], *self._homes):
                own = f"{home}.{top}"
                if own in self._own and not (own == importer and top in sys.stdlib_module_names):
                    module = self._plain_import(f"{home}.{name}", globals, locals, fromlist or (), 0)
                    if top not in sys.stdlib_module_names:
                        # pickle looks a class's module up under its plain name.
                        sys.modules.setdefault(top, sys.modules[own])
                        sys.modules.setdefault(name, sys.modules[f"{home}.{name}"])
                    return module if fromlist else sys.modules[own]
        return self._plain_import(name, globals, locals, fromlist or (), level)
