"""`arena rate`, which computes ratings from a file of results."""

import json
import unicodedata
from collections import Counter
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.printer import ABOUT_BETTER_THAN_NEXT, RATING_HEADER, labelled, rating_text
from arena.cli.terminal import json_option, plain, print_table, warn
from bots.errors import UserError
from bots.words import counted
from tournaments import ratings
from tournaments.ratings import Estimate, chance_text
from tournaments.ratings.anchors import RatingPool
from tournaments.ratings.board import PROVISIONAL, Section, has_rank, in_rank_order
from tournaments.ratings.results_csv import MOST_NAMES, ResultsFile, read_results
from tournaments.sheets import BadSheet

if TYPE_CHECKING:
    from tournaments.ratings.fitted import Ratings

_HEADINGS = {
    Section.PROVISIONAL: "Provisional. These bots have too few games for a rank:",
    Section.BUILT_ON: (
        "No rank yet. These bots must first be clearly stronger than the house bot that they are built on:"
    ),
}


_RATE_DETAILS = f"""
Your own file needs the columns "white", "brown" (or "black") and "result", in any order, in capitals or not.
A result is 1-0, 0-1, 1/2-1/2, ½-½ or 0.5-0.5. Other columns, empty rows and anything above the header are
ignored.

Two more columns are optional. Games of the same two bots with the same value under "pair" count as having the
same opening. A game with 1 under "void" does not count.

The file may be in UTF-8, UTF-16 or Windows-1252. Its cells may be separated by commas, semicolons, tabs or
vertical bars. A first line such as "sep=:" can name another separator. The file may hold up to {MOST_NAMES:,}
different names. PGN files cannot be read.

A site's exports of co-op games and of free-for-alls work too. A free-for-all has a row for each player. Co-op
rows with "partner" under "lineup" do not count. An export puts an apostrophe before any text that a
spreadsheet would run as a formula, and this command removes the apostrophe again.

A leaderboard's export gives the same leaderboard again, except for uploads that have no games yet. Keep its
last columns. Those that end in _standing say who is listed. Those that end in _built_on say which house bot a
bot is built on. The heading that begins with "ruler=" holds the fixed ratings.

With --anchor, every version in an export is listed and ranked. The export's fixed ratings are then ignored,
unless the bot that you name is fixed at 1500 already.

\b
With --json, "standings" has a row for each bot:
  name, rank, games  The bot, its rank and its number of games.
  rating, low, high  The rating and its likely range (a 95% interval).
  better_than_next   The chance that the bot is better than the next bot.
  linked             False if no games connect the bot to the others.
  built_on           The house bot that the bot is built on, or null.
  provisional        In an export, true if the bot has too few games.
  with_strangers     In co-op, the rating with unknown partners.
"""


@click.command(epilog=_RATE_DETAILS)
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--anchor",
    metavar="NAME",
    help="Give this bot a rating of 1500, and rate the others from there.  [default: the site's scale for "
    "a leaderboard's export; otherwise the ratings average 1500]",
)
@json_option
def rate(file: Path, anchor: str | None, as_json: bool) -> None:
    """Work out ratings from a CSV file of results.

    FILE is a file of games that you downloaded from a site, or a file of your own that looks like this:

    \b
      white,brown,result
      alice,bob,1-0
      bob,alice,1/2-1/2

    \b
    Examples:
      arena rate results.csv
      arena rate results.csv --anchor alice
    """
    found = _read(file)
    names, board = found.names, found.board
    anchored = None if anchor is None else _find_name(anchor, names)
    fitted, *others = _fit(found, anchored)
    standings = board.standings if board and anchor is None else dict.fromkeys(names, "")
    provisional = {found.players[name] for name, standing in standings.items() if standing == PROVISIONAL}
    labels = {found.players[name]: label for name, label in board.built_on.items()} if board else {}
    # If the user chose an anchor, the ratings are no longer the site's leaderboard.
    to_beat = board.pools[0].bots if board and anchor is None else None
    unranked = {
        one for one, label in labels.items() if to_beat and not has_rank(label, fitted[one].low, to_beat)
    }
    order = in_rank_order((found.players[name] for name in sorted(standings)), fitted, provisional, unranked)
    sections = {player: Section.of(player in provisional, player in unranked) for player in order}
    ranked = [player for player in order if sections[player] is Section.RANKED]
    ranks = {player: rank for rank, player in enumerate(ranked, 1)}
    chances = dict(zip(ranked, fitted.better_than_next(ranked), strict=False))
    with_strangers = {player: rated for other in others for player, rated in other.items() if rated.linked}
    if as_json:
        rows = [
            {"name": names[player], **asdict(fitted[player]), "better_than_next": chances.get(player)}
            | {"rank": None if player in unranked else place, "built_on": labels.get(player)}
            | ({"provisional": player in provisional} if board else {})
            | (
                {"with_strangers": with_strangers[player].as_json() if player in with_strangers else None}
                if others
                else {}
            )
            for place, player in enumerate(order, 1)
        ]
        click.echo(json.dumps({"standings": rows}))
        return
    for section, players in groupby(order, sections.__getitem__):
        is_ranked = section is Section.RANKED
        if not is_ranked:
            click.echo(f"\n{_HEADINGS[section]}")
        # The last of the rating's columns compares a bot with the next.
        header = ["#", "Bot", "Games", *(RATING_HEADER if is_ranked else RATING_HEADER[:-1])]
        lines = [
            [
                ranks.get(player, "-"),
                labelled(names[player], labels.get(player)),
                fitted[player].games,
                *rating_text(fitted[player]),
                *([chance_text(chances.get(player))] if is_ranked else []),
                *([_rounded(with_strangers.get(player))] if others else []),
            ]
            for player in players
        ]
        print_table([*header, "With unknown partners"] if others else header, lines)
    click.echo(f"\nEach likely range is a 95% interval.\n{ABOUT_BETTER_THAN_NEXT}")
    if apart := ", ".join(names[player] for player in order if not fitted[player].linked):
        click.echo(
            plain(f"\nNo games link these bots to the others, so their ratings cannot be compared: {apart}")
        )


def _read(file: Path) -> ResultsFile:
    try:
        found = read_results(file.read_bytes())
    except OSError as error:
        raise UserError(f"{file} cannot be read: {error.strerror}.") from None
    except BadSheet as error:
        raise UserError(f"{file}: {error}") from None
    if found.voided:
        warn(f"Note: the ratings leave out {counted(found.voided, 'row')} that the column 'void' marks.")
    spellings = Counter(unicodedata.normalize("NFKC", name).casefold().strip(" .") for name in found.players)
    if repeated := [name for name, count in spellings.items() if count > 1]:
        warn(
            "Warning: these names are spelt in several ways, and each spelling is rated as a separate bot: "
            f"{', '.join(repeated)}"
        )
    return found


def _fit(file: ResultsFile, anchor: int | None) -> "list[Ratings]":
    """Fits each rating pool. An anchor that is not fixed at 1500 already replaces the file's anchors."""
    players, board = file.players, file.board
    if board is None:
        return [ratings.fit(file.results, players.values(), anchor)]
    pools, name = board.pools, None if anchor is None else file.names[anchor]
    if name and pools[0].bots.get(name) != ratings.CENTRE:
        pools = [
            RatingPool(pool.lineup, {name: ratings.CENTRE}, dict.fromkeys(pool.tables)) for pool in pools
        ]
    return [pool.fit(file.results, players.values(), players) for pool in pools]


def _rounded(found: Estimate | None) -> str:
    return "{} ({})".format(*rating_text(found)) if found else ""


def _find_name(wanted: str, names: list[str]) -> int:
    alike = [name for name in names if name.casefold() == wanted.strip().casefold()]
    if wanted not in names and len(alike) != 1:
        raise UserError(
            f"{wanted} has no games in the file. Give --anchor one of these: {', '.join(names[:20])}."
        )
    return names.index(wanted if wanted in names else alike[0])
