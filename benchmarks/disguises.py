"""What a copier does to a bot. Each disguise leaves a bot that still plays."""

import ast
from itertools import pairwise
from random import Random

# Python, the engines or a string use these too.
_KEPT = {"game", "choose", "seat", "rng", "history", "time_left", "action", "line", "range", "value"}
_DEFINITIONS = ast.FunctionDef | ast.ClassDef


def _bodies(tree):
    """Every list of statements inside a function."""
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    nodes = dict.fromkeys(node for function in functions for node in ast.walk(function))
    return [node.body for node in nodes if isinstance(node, ast.stmt) and hasattr(node, "body")]


def _names(node, context=ast.expr_context):
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def rename(tree, rng):
    nodes = list(ast.walk(tree))
    members = {n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
    for statement in (s for n in nodes if isinstance(n, ast.ClassDef) for s in n.body):
        members |= {statement.name} if isinstance(statement, _DEFINITIONS) else _names(statement, ast.Store)
    own = _names(tree, ast.Store) | {n.arg for n in nodes if isinstance(n, ast.arg)}
    own |= {n.name for n in nodes if isinstance(n, _DEFINITIONS)}
    new = {name: f"v{rng.getrandbits(32):x}" for name in sorted(own | members) if not name.startswith("__")}
    for node in nodes:
        field = {ast.Name: "id", ast.arg: "arg", ast.keyword: "arg", ast.Attribute: "attr"}.get(type(node))
        field = "name" if isinstance(node, _DEFINITIONS) else field
        name = getattr(node, field) if field else None
        is_foreign = (field == "attr" and name not in members) or name in ("key", "default")
        if name in new and name not in _KEPT and not is_foreign:
            setattr(node, field, new[name])


def reorder(tree, rng):
    """Functions, methods, and assignments that do not depend on each other."""
    for scope in (node for node in ast.walk(tree) if isinstance(node, ast.Module | ast.ClassDef)):
        places = [i for i, node in enumerate(scope.body) if isinstance(node, ast.FunctionDef)]
        for place, node in zip(places, [scope.body[i] for i in reversed(places)], strict=True):
            scope.body[place] = node
    for body in _bodies(tree):
        for i, j in pairwise(range(len(body))):
            one, other = body[i], body[j]
            clash = _names(one, ast.Store) & _names(other) or _names(other, ast.Store) & _names(one)
            if isinstance(one, ast.Assign) and isinstance(other, ast.Assign) and not clash:
                body[i], body[j] = other, one


def comment(tree, rng):
    """Docstrings, annotations and other weights. Writing the tree out changes the layout too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.body.insert(0, ast.Expr(ast.Constant(f"My own idea, number {rng.random()}.")))
            node.returns = ast.Name("object", ast.Load())
            for argument in node.args.args:
                argument.annotation = ast.Name("object", ast.Load())
        elif isinstance(node, ast.Constant) and type(node.value) in (int, float) and node.value > 20:
            node.value += 1


def add_dead_code(tree, rng):
    """A statement before every other one, of which some are not plainly dead, and unused functions."""
    junk = [
        "spare{0} = {0}",
        "if False:\n    print({0})",
        "pass",
        "note{0} = [{0}]\nnote{0}.append({0})",
        "for step{0} in range(0):\n    abs(step{0})",
    ]
    for body in _bodies(tree):
        for place in range(len(body) - 1, -1, -2):
            body[place:place] = ast.parse(rng.choice(junk).format(rng.randrange(1000))).body
    for _ in range(6):
        terms = " ".join(
            f"{rng.choice(['a', 'b', 'abs(a)', 'b[0]'])} {rng.choice('+-*%')}" for _ in range(20)
        )
        tree.body += ast.parse(f"def unused{rng.getrandbits(32)}(a, b):\n    return {terms} 1").body


def flood(tree, rng, statements):
    """So many statements that do run, before each statement of every function."""
    junk = ast.parse("\n".join(f"abs({rng.randrange(1000)} - {n})" for n in range(statements))).body
    for body in _bodies(tree):
        body[:] = [each for own in body for each in (*junk, own)]


def rewrite(tree, rng):
    """Turns round every comparison, product and if-else. The measure is not built to see through this."""
    mirror = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq}
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in mirror:
            node.left, node.comparators = node.comparators[0], [node.left]
            node.ops = [mirror[type(node.ops[0])]()]
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            node.left, node.right = node.right, node.left
        elif isinstance(node, ast.If | ast.IfExp) and node.orelse:
            node.test, node.body, node.orelse = ast.UnaryOp(ast.Not(), node.test), node.orelse, node.body


def nest(tree, rng):
    """Puts each definition under a condition that always holds."""
    for place, node in enumerate(tree.body):
        if isinstance(node, _DEFINITIONS):
            condition = ast.parse(rng.choice(["1", "__name__ != '__main__'"]), mode="eval").body
            tree.body[place] = ast.If(condition, [node], [])


def by_module(names):
    """The import, and what each of the names is then called."""
    return "import helpers", {name: f"helpers.{name}" for name in names}


def by_alias(names):
    aliases = {name: f"borrowed{number}" for number, name in enumerate(sorted(names))}
    return "\n".join(f"from helpers import {name} as {alias}" for name, alias in aliases.items()), aliases


def _split(tree, reach):
    """The bot's class in one file, and the rest in another that it reaches `by_module` or `by_alias`."""
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    (bot,) = (node for node in tree.body if isinstance(node, ast.ClassDef) and "Bot" in _names(node))
    rest = [node for node in tree.body if node is not bot and node not in imports]
    moved = {node.name for node in rest if isinstance(node, _DEFINITIONS)}
    moved.update(*(_names(node, ast.Store) for node in rest if isinstance(node, ast.Assign)))
    importing, called = reach(moved)
    for node in ast.walk(bot):
        if isinstance(node, ast.Name) and node.id in moved:
            node.id = called[node.id]
    return {
        "main.py": ast.unparse(ast.Module([*imports, *ast.parse(importing).body, bot], [])),
        "helpers.py": ast.unparse(ast.Module([*imports, *rest], [])),
        "notes.txt": "All my own work.",
    }


def disguised(source, steps, seed=0, split=None):
    """Its files, by path."""
    tree, rng = ast.parse(source), Random(seed)
    for step in steps:
        step(tree, rng)
    return _split(tree, split) if split else {"bot.py": f"# Written by me.\n{ast.unparse(tree)}\n"}


USUAL = (reorder, rename, add_dead_code, comment)
