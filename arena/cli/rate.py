"""`arena rate`: ratings from a file of results."""

import json
import unicodedata
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import click

from arena.cli.printer import rating_text
from arena.cli.terminal import json_option, plain, print_table, warn
from bots.errors import UserError
from tournaments import ratings
from tournaments.ratings.results_csv import BadResults, read_results


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--anchor", metavar="NAME", help="Pin this bot at 1500.  [default: the bots average 1500]")
@json_option
def rate(file: Path, anchor: str | None, as_json: bool) -> None:
    """Rate duels from a CSV file with the columns white, brown, result and, if there is one, pair."""
    try:
        names, results = read_results(file.read_bytes())
    except OSError as error:
        raise UserError(f"{file} cannot be read: {error.strerror}.") from None
    except BadResults as error:
        raise UserError(f"{file}: {error}") from None
    spellings = Counter(unicodedata.normalize("NFKC", name).casefold().strip(" .") for name in names)
    if repeated := [name for name, count in spellings.items() if count > 1]:
        warn(
            f"Warning: these are spelt in several ways, and each is rated as a bot of its own: "
            f"{', '.join(repeated)}"
        )
    pinned = None if anchor is None else _find_name(anchor, names)
    fitted = ratings.fit(results, range(len(names)), pinned)
    ranked = sorted(
        ((names[player], found) for player, found in fitted.items()), key=lambda row: (-row[1].rating, row[0])
    )
    if as_json:
        click.echo(json.dumps({"standings": [{"name": name, **asdict(found)} for name, found in ranked]}))
        return
    rows = [[n, name, found.games, *rating_text(found)] for n, (name, found) in enumerate(ranked, 1)]
    print_table(["#", "Bot", "Games", "Elo", "95% interval"], rows)
    if apart := [name for name, found in ranked if not found.linked]:
        click.echo(
            plain(
                f"\nNo games link these to the rest, so they cannot be compared with it: {', '.join(apart)}"
            )
        )


def _find_name(wanted: str, names: list[str]) -> int:
    alike = [name for name in names if name.casefold() == wanted.strip().casefold()]
    if wanted not in names and len(alike) != 1:
        raise UserError(
            f"The anchor {wanted} has no games in the file. Choose one of: {', '.join(names[:20])}."
        )
    return names.index(wanted if wanted in names else alike[0])
