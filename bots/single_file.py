"""Joins a house bot's files into one that plays the same, to edit, to import in a test or to paste."""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from symtable import SymbolTable, symtable

# True of the house's file, and not of an author's copy.
_HOUSE_RULE = re.compile(r"\A# .* play must never change\.\n")


class CannotJoin(Exception):
    """Its text completes a sentence that ends in "since"."""


@dataclass
class _Module:
    name: str
    source: str

    def __post_init__(self) -> None:
        self.tree = ast.parse(self.source)
        self.scope = symtable(self.source, self.name, "exec")
        self.imports = [node for node in self.tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        # What each of its global names is called in the joined file.
        self.names: dict[str, str] = {}


def as_own(source: str) -> str:
    return _HOUSE_RULE.sub("", source)


def joined(sources: Mapping[str, str], main: str) -> str:
    """Helpers come before the files that use them. A name that two files define gets its file's in front."""
    modules = {
        file.removesuffix(".py"): _Module(file.removesuffix(".py"), source)
        for file, source in sources.items()
    }
    last = modules[main.removesuffix(".py")]
    if len(modules) == 1:
        return last.source
    needs = {name: list(_helpers(module, modules)) for name, module in modules.items()}
    try:
        order = [modules[name] for name in TopologicalSorter(needs).static_order()]
    except CycleError:
        raise CannotJoin("its files import each other") from None
    imports = _library_imports(order, modules)
    _name_definitions(order, taken=set(imports))
    for module in order:
        for node in module.imports:
            if helper := _helper_of(node, modules):
                theirs = modules[helper].names
                module.names |= {
                    each.asname or each.name: theirs.get(each.name, each.name) for each in node.names
                }
    return "\n\n\n".join([_import_lines(imports), *map(_section, order)]) + "\n"


def _helper_of(node: ast.AST, modules: Mapping[str, _Module]) -> str | None:
    """The file beside it that this statement imports from. A plain `random` is the library's."""
    if isinstance(node, ast.ImportFrom) and node.module in modules:
        return node.module if node.level or node.module not in sys.stdlib_module_names else None
    return None


def _helpers(module: _Module, modules: Mapping[str, _Module]) -> Iterator[str]:
    for node in ast.walk(module.tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        names = {alias.name for alias in node.names}
        if (helper := _helper_of(node, modules)) and node in module.imports and "*" not in names:
            yield helper
        elif (
            helper
            or "*" in names
            or (
                node.level
                if isinstance(node, ast.ImportFrom)
                else names & (modules.keys() - sys.stdlib_module_names)
            )
        ):
            raise CannotJoin(f"{module.name}.py has the line {ast.unparse(node)}")


def _library_imports(order: list[_Module], modules: Mapping[str, _Module]) -> dict[str, tuple[str, str]]:
    """By the name that it binds: the module that it is from, if any, and the rest of the statement."""
    imports: dict[str, tuple[str, str]] = {}
    for node in (node for module in order for node in module.imports if not _helper_of(node, modules)):
        for alias in node.names:
            found = getattr(node, "module", ""), ast.unparse(alias)
            if imports.setdefault(alias.asname or alias.name, found) != found:
                raise CannotJoin(f"its files import different things as {alias.asname or alias.name}")
    return imports


def _name_definitions(order: list[_Module], taken: set[str]) -> None:
    """The bot's own file is the first to keep its names."""
    defined = {
        module.name: [each.get_name() for each in module.scope.get_symbols() if each.is_assigned()]
        for module in order
    }
    # One file's `max` must not hide the built-in one from another.
    for module in order:
        used = {
            each.get_name()
            for scope in _scopes(module.scope)
            for each in scope.get_symbols()
            if each.is_global()
        }
        taken |= used - _bound(module)
    for module in reversed(order):
        for name in defined[module.name]:
            prefix, new = module.name.strip("_"), name
            while new in taken or (new != name and any(new in other.source for other in order)):
                new = f"{prefix.upper() if name.isupper() else prefix}_{new}"
            taken.add(new)
            module.names[name] = new


def _bound(module: _Module) -> set[str]:
    return {
        each.get_name() for each in module.scope.get_symbols() if each.is_assigned() or each.is_imported()
    }


def _scopes(scope: SymbolTable) -> Iterator[SymbolTable]:
    yield scope
    for child in scope.get_children():
        yield from _scopes(child)


def _import_lines(imports: Mapping[str, tuple[str, str]]) -> str:
    """The standard library's first."""
    by_module = defaultdict(list)
    for module, rest in imports.values():
        by_module[module].append(rest)
    lines = [f"import {name}" for name in sorted(by_module.pop("", []))]
    lines += [
        f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(by_module.items())
    ]
    lines.sort(key=lambda line: "__future__" not in line)
    standard = [line for line in lines if re.split("[ .]", line)[1] in sys.stdlib_module_names]
    others = [line for line in lines if line not in standard]
    return "\n\n".join("\n".join(group) for group in (standard, others) if group)


def _section(module: _Module) -> str:
    """Its text without its imports, and with its docstring as a heading."""
    lines = _renamed(module)
    about = ast.get_docstring(module.tree)
    for node in reversed([*module.tree.body[: about is not None], *module.imports]):
        del lines[node.lineno - 1 : node.end_lineno]
    heading = [f"# {line}".rstrip() for line in (about or "").splitlines()]
    rule = f"# ---- {module.name.strip('_')} ".ljust(80, "-")
    return "\n".join([rule, *heading, "", "\n".join(lines).strip()])


def _renamed(module: _Module) -> list[str]:
    changes = {old: new for old, new in module.names.items() if old != new}
    for scope in list(_scopes(module.scope))[1:]:
        for symbol in scope.get_symbols():
            name = symbol.get_name()
            is_hidden = name in (*changes, *changes.values()) and not symbol.is_global()
            if is_hidden or (name in changes and symbol.is_declared_global()):
                raise CannotJoin(f"{name} means several things in {module.name}.py")
    # Columns count bytes.
    lines = module.source.encode().split(b"\n")
    places = []
    for node in ast.walk(module.tree):
        if isinstance(node, ast.Name) and node.id in changes:
            places.append((node.lineno - 1, node.col_offset, node.id))
        elif isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in changes:
            keyword = "def " if isinstance(node, ast.FunctionDef) else "class "
            places.append((node.lineno - 1, node.col_offset + len(keyword), node.name))
    for row, column, name in sorted(places, reverse=True):
        before, found, after = (
            lines[row][:column],
            lines[row][column:],
            lines[row][column + len(name.encode()) :],
        )
        if not found.startswith(name.encode()):
            raise CannotJoin(f"{name} cannot be renamed in {module.name}.py")
        lines[row] = before + changes[name].encode() + after
    return [line.decode() for line in lines]
