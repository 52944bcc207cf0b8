"""Compiles each module that has a .pxd beside it. If any of them fails, all run as plain Python.

An editor cannot read a compiled module, so each one gets a stub, which comes and goes with it.

The .py stays ordinary Python, and every C type is in the .pxd. When you change such a module, remember:

- An inferred integer is a C integer. Keep sums within 63 bits, and look `1 << n` up in a table, since C
  shifts only 32 bits.
- Python code cannot reach a variable or a method that is declared `cdef`.
- A compiled static method cannot be pickled, as `Pool.map` would do, so write a class method.
- A bot can forge any argument of an engine, so engines use no C arrays, and keep Cython's checks.
"""

import ast
import os
import shutil
import sysconfig
from contextlib import chdir
from pathlib import Path
from typing import Any

from Cython.Build import cythonize
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools import Distribution, Extension
from setuptools.errors import CCompilerError, ExecError, PlatformError

_FOLDERS = ("engines", "bots/analysts")
# Its .pxd holds all of its C.
_HEADER = Path("engines/_bits.pxd")
_SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
_BUILD = Path("build", sysconfig.get_config_var("SOABI") or "python")
_DIRECTIVES = {
    "language_level": 3,
    # The annotations are for readers and mypy. C types are in the .pxd, or follow from those.
    "annotation_typing": False,
    "infer_types": True,
    "auto_pickle": False,
    # Python's own kind of method, which checks the type of `self`.
    "binding": False,
    "embedsignature": True,
    "embedsignature.format": "clinic",
}
_FLAGS = [
    "-O2",
    "-g0",
    # Classes stay open to change, as in Python: some bots add a method of their own to a state.
    "-DCYTHON_USE_TYPE_SPECS=1",
    *(["-mpopcnt"] if sysconfig.get_platform() == "linux-x86_64" else []),
]


class CompileHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        with chdir(self.root):
            if version == "editable":
                # Python prefers a compiled module to its source, however old it is.
                for stale in _files(_SUFFIX) + _files(".pyi"):
                    stale.unlink()
            else:
                # The site serves the manual. An editable install reads it from the checkout.
                build_data["force_include"]["docs"] = "arena/docs"
            sources = [path.with_suffix(".py") for path in _files(".pxd") if path != _HEADER]
            try:
                built = [*_compile(sources), *map(_write_stub, sources)]
            except (CCompilerError, ExecError, PlatformError, OSError) as error:
                self.app.display_warning(f"The engines will run as plain Python, and more slowly: {error}")
                return
            for file in built:
                if version == "editable":
                    shutil.copy(_BUILD / file, file)
                else:
                    build_data["force_include"][str(_BUILD / file)] = file.as_posix()
            build_data.update(pure_python=False, infer_tag=True)


def _files(suffix: str) -> list[Path]:
    return sorted(path for folder in _FOLDERS for path in Path(folder).rglob(f"*{suffix}"))


def _write_stub(source: Path) -> Path:
    """A stub is the source with each function cut down to its signature and its docstring."""
    tree = ast.parse(source.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.body = node.body[:1] if ast.get_docstring(node) else [ast.Expr(ast.Constant(...))]
    stub = source.with_suffix(".pyi")
    notice = f"# The build made this from {source.name}. Read or change the code there."
    (_BUILD / stub).write_text(f"{notice}\n{ast.unparse(tree)}\n", encoding="utf-8")
    return stub


def _compile(sources: list[Path]) -> list[Path]:
    extensions = [
        Extension(
            ".".join(source.with_suffix("").parts),
            [str(source)],
            depends=[__file__],
            extra_compile_args=_FLAGS,
        )
        for source in sources
    ]
    translated = cythonize(extensions, build_dir=str(_BUILD), compiler_directives=_DIRECTIVES, quiet=True)
    command = Distribution({"ext_modules": translated}).get_command_obj("build_ext")
    command.build_lib = command.build_temp = str(_BUILD)
    command.parallel = os.cpu_count()
    command.ensure_finalized()
    command.run()
    return [source.with_suffix(_SUFFIX) for source in sources]
