"""The files that commands write."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from bots.errors import UserError

# An option that writes the suffix in the key may replace only files with these suffixes.
_REPLACEABLE = {".html": (".html", ".htm"), ".jsonl": (".json", ".jsonl"), ".txt": (".txt",)}


def output_option(name: str, suffix: str, help: str) -> Callable[[Any], Any]:
    """Declares an option that names a file to write. It never overwrites a bot that was named by mistake."""

    def checked(context: click.Context, _: click.Parameter, path: Path | None) -> Path | None:
        if path and not path.parent.is_dir():
            raise click.BadParameter(f"There is no folder {path.parent}.")
        # A file that is resumed is only added to, and only if it holds games.
        is_resumed = name == "--save" and context.params.get("resume") is True
        if path and path.exists() and not is_resumed and path.suffix.lower() not in _REPLACEABLE[suffix]:
            raise click.BadParameter(f"That would overwrite {path}. Name a {suffix} file after the option.")
        return path

    kind = click.Path(dir_okay=False, writable=True, path_type=Path)
    return click.option(name, type=kind, callback=checked, help=help)


def write_text(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
