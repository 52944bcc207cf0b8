"""Writes a new game's package, from the files in `game_template`."""

import keyword
import re
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from bots.errors import UserError
from engines.registry import GROUP, SPIEL_PREFIX, name_meant

# Each file there ends in .tmpl, so that no tool takes it for a part of the arena.
_TEMPLATE = Path(__file__).parent / "game_template"


def write_package(name: str, folder: Path) -> None:
    _check_name(name)
    words = {"__game__": name, "__Title__": name.replace("_", " ").title()}
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UserError(
                f"{folder} is there already, and was left alone. "
                f"Choose another folder: arena game new {name} FOLDER"
            )
        for source in sorted(_TEMPLATE.rglob("*.tmpl")):
            relative = source.relative_to(_TEMPLATE).with_suffix("").as_posix()
            path = folder / re.sub("^package/", f"{name}/", relative)
            path.parent.mkdir(parents=True, exist_ok=True)
            text = re.sub("|".join(words), lambda found: words[found[0]], source.read_text(encoding="utf-8"))
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"{folder} cannot be written: {error.strerror}. Choose another place.") from None


def _check_name(name: str) -> None:
    """The name is also that of the package, to Python and to pip."""
    if not re.fullmatch("[a-z]([a-z0-9_]{0,38}[a-z0-9])?", name):
        problem = (
            "A name has up to 40 small letters, digits and _, begins with a letter, and does not end in _"
        )
    elif name_meant(name, list(entry_points(group=GROUP).names)):
        problem = "A game of that name is installed"
    elif name.startswith(SPIEL_PREFIX):
        problem = f"Names that begin with {SPIEL_PREFIX} are for OpenSpiel's games"
    elif keyword.iskeyword(name) or name in (*sys.stdlib_module_names, "tests") or _is_module(name):
        problem = "Python already has a module or a keyword of that name"
    else:
        return
    raise UserError(f"A game cannot be called {name[:50]!r}. {problem}. Choose another, such as my_cards.")


def _is_module(name: str) -> bool:
    # A mere folder of that name has no origin, and a real package takes precedence over it.
    return bool((spec := find_spec(name)) and spec.origin)
