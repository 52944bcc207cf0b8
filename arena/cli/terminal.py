"""Prints to the terminal. Names, logs and faults come from strangers, so control characters are escaped."""

import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

import click
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

json_option = click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Print the result as JSON, for other programs to read.",
)


def plain(text: str) -> str:
    """Returns the text with its control characters written as escapes."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def warn(text: str) -> None:
    with suppress(BrokenPipeError):  # A closed pipe must not end a run.
        # `click.echo` would bypass a progress bar's redirection of the stream, and write into the bar's line.
        print(plain(text), file=sys.stderr, flush=True)


def print_table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    text_columns: Sequence[int] = (1,),
    err: bool = False,
) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, title in enumerate(header):
        is_text = index in text_columns
        table.add_column(title, justify="left" if is_text else "right", overflow="fold", no_wrap=not is_text)
    for row in rows:
        table.add_row(*(Text(plain(str(cell))) for cell in row))
    console = Console(stderr=err)
    if not console.is_terminal:
        console.width = 200
    console.print(table)


def progress_bar() -> Progress:
    """Returns a bar that is drawn on standard error, and only if that is a terminal."""
    console = Console(stderr=True)
    columns = (
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    return Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    )
