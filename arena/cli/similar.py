"""`arena similar`, which finds the bots that have code in common."""

import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import click

from arena.cli.options import game_option
from arena.cli.references import Reference, game_in_text, is_house
from arena.cli.terminal import json_option, plain, print_table, progress_bar, warn
from bots.errors import UserError
from bots.similarity.given import NOTABLE_HOUSE_SHARE, Given, HouseShare
from bots.similarity.pairs import Index, Pair, Ranking
from bots.similarity.passages import Excerpt, passages_of
from bots.similarity.prints import print_of
from bots.similarity.shelf import Shelf
from engines.protocol import Game, State
from engines.registry import all_games

_UNFLAGGED_SHOWN = 10
_MOST_SHOWN = 2000


class _Gaps(NamedTuple):
    """What was not compared of a bot. The names are those of the JSON."""

    cut: bool
    unread: Sequence[str]


_SIMILAR_DETAILS = """
A file that is not a bot is skipped, with a warning. If a file of a bot cannot be read as code, that bot's
pairs are listed only when they are flagged.

\b
With --json, the members are:
  pairs    Every pair, the most alike first. Each has first, second,
           similarity (from 0 to 1) and flagged.
  entries  Every bot. Each has name, house_bot (the house bot that it is
           most like), house_share (how much of it is in that house bot),
           cut (true if it was too large to compare in full) and unread
           (the files that could not be read as code).
  skipped  The files that are not bots.
"""


@click.command(epilog=_SIMILAR_DETAILS)
@click.argument("bots", nargs=-1, required=True, metavar="BOT BOT...")
@click.option(
    "--handout",
    "handouts",
    multiple=True,
    metavar="BOT",
    help="Code that you gave to everyone, which does not count as copied. Repeat the option for several "
    "handouts.",
)
@game_option
@json_option
def similar(bots: Sequence[str], handouts: Sequence[str], game: Game[State] | None, as_json: bool) -> None:
    """Find bots that have code in common.

    The command compares the code of every pair of bots, and flags the pairs that are very alike. Code from
    the starter bots, the tutorials and the house bots does not count. No bot is run.

    A flag is a reason to read both bots. It is not proof of copying.

    \b
    Examples:
      arena similar alice.py bob.py --handout given.py
      arena similar this-year/* last-year/*
    """
    if len(bots) < 2:
        raise click.UsageError("Name at least two bots. To compare all the bots in a folder, write FOLDER/*.")
    names: list[str] = []
    with closing(Shelf(names)) as prints:
        read, games = _read(prints, bots, handouts, game)
        names += [name for name in bots if name in read]
        if len(names) < 2:
            raise UserError("Fewer than two of the bots can be read, so there is nothing to compare.")
        given = Given.of(games or all_games(), map(prints.get, handouts))
        index = Index(prints, given)
        ranking, shares = index.ranking(), dict(zip(names, map(given.house_share, prints), strict=True))
        unsure = {place for place, name in enumerate(names) if read[name].unread}
        # A low figure says nothing about a bot that could not be read whole.
        pairs = (pair for pair in ranking if pair.is_flagged or unsure.isdisjoint(pair[:2]))
        if not as_json:
            _print(index, ranking, pairs, names, shares)
            return
    entries = [
        {"name": name, "house_bot": bot or None, "house_share": share, **read[name]._asdict()}
        for name, (bot, share) in shares.items()
    ]
    # A large class has millions of pairs, so they are written one at a time.
    click.echo('{"pairs": [', nl=False)
    for rank, pair in enumerate(pairs):
        first, second = names[pair.first], names[pair.second]
        one = {"first": first, "second": second, "similarity": pair.similarity, "flagged": pair.is_flagged}
        sys.stdout.write(", " * bool(rank) + json.dumps(one))
    skipped = [name for name in bots if name not in read]
    click.echo(f'], "entries": {json.dumps(entries)}, "skipped": {json.dumps(skipped)}}}')


def _read(
    prints: Shelf, bots: Sequence[str], handouts: Sequence[str], game: Game[State] | None
) -> tuple[dict[str, _Gaps], list[str]]:
    """Stores the prints of the bots that can be read. Returns those bots, and the games that they play."""
    read, games = {}, {game.name} if game else set()
    with progress_bar() as bar:
        # House bots come last, when the others have said which game is meant.
        for name in bar.track(sorted(dict.fromkeys([*bots, *handouts]), key=is_house)):
            if is_house(name) and len(games) != 1:
                raise click.UsageError(f"Say which game {plain(name)} plays, with --game.")
            reference = Reference.parse(name)
            try:
                bundle = reference.bundle(min(games, default=""))
            except UserError as error:
                # One student's empty file must not stop the comparison of a whole class.
                if name in handouts or not os.path.lexists(reference.source):
                    raise
                warn(f"Warning: {name} is left out. {error}")
                continue
            prints.put(name, entry := print_of(bundle.sources()))
            read[name] = _Gaps(entry.is_cut, entry.unread)
            if entry.is_cut:
                warn(f"Warning: {name} is so large that only a part of it is compared.")
            for path in entry.unread:
                warn(f"Warning: {name} is not compared in full: {path} cannot be read as Python code.")
            if not game and (stated := game_in_text(bundle)):
                games.add(stated)
    return read, sorted(games)


def _print(
    index: Index,
    ranking: Ranking,
    pairs: Iterable[Pair],
    names: Sequence[str],
    shares: Mapping[str, HouseShare],
) -> None:
    shown = list(islice(pairs, min(ranking.flagged + _UNFLAGGED_SHOWN, _MOST_SHOWN)))
    rows = (
        [
            f"{pair.similarity:.0%}",
            names[pair.first],
            names[pair.second],
            "flagged" if pair.is_flagged else "",
        ]
        for pair in shown
    )
    if not shown:
        click.echo("No two bots could be compared in full.")
        return
    print_table(["Similarity", "First bot", "Second bot", ""], rows, text_columns=(1, 2, 3))
    if ranking.flagged > len(shown):
        click.echo("These are only the closest pairs. --json lists them all.")
    if passages := passages_of(index, shown[0]):
        click.echo("\nWhat the closest pair shares:")
        places = ([_place(passage.first), _place(passage.second), passage.also_in] for passage in passages)
        print_table(
            ["In the first bot", "In the second bot", "Other bots with this code"],
            places,
            text_columns=(0, 1),
        )
    click.echo()
    for name, (bot, share) in shares.items():
        if share >= NOTABLE_HOUSE_SHARE and not is_house(name):
            click.echo(plain(f"{share:.0%} of {name} is in {bot}."))
    count = f"{ranking.flagged:,} of {ranking.compared:,}"
    click.echo(f"Flagged pairs: {count}. A flag is a reason to read both bots. It is not proof of copying.")


def _place(excerpt: Excerpt) -> str:
    return f"{excerpt.path}:{excerpt.first_line}-{excerpt.last_line}"
