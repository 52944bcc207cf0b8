"""`arena similar`, which finds the bots that have code in common."""

import json
import os
from collections.abc import Mapping, Sequence

import click

from arena.cli.options import parsed_by
from arena.cli.references import Reference, game_in_text, is_house
from arena.cli.terminal import json_option, plain, print_table, progress_bar, warn
from bots.errors import UserError
from bots.similarity.given import NOTABLE_HOUSE_SHARE, Given, HouseShare
from bots.similarity.pairs import Index
from bots.similarity.passages import Excerpt, passages_of
from bots.similarity.prints import Print, print_of
from engines.protocol import Game, State
from engines.registry import all_games, find_game

_UNFLAGGED_SHOWN = 10


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT BOT...")
@click.option(
    "--handout", "handouts", multiple=True, metavar="BOT", help="Code that all were given. May be repeated."
)
@click.option("--game", metavar="NAME", callback=parsed_by(find_game), help="The game, where no bot says.")
@json_option
def similar(bots: Sequence[str], handouts: Sequence[str], game: Game[State] | None, as_json: bool) -> None:
    """Find the BOTs that have code in common, starters, tutorials and house bots aside. None is run."""
    if len(bots) < 2:
        raise click.UsageError("Name at least two bots. For a folder with one in each, write FOLDER/*.")
    prints, games = _read(bots, handouts, game)
    names = [name for name in bots if name in prints]
    if len(names) < 2:
        raise UserError("Fewer than two of the bots can be read, so there is nothing to compare.")
    given = Given.of(games or all_games(), [prints[name] for name in handouts])
    index = Index([prints[name] for name in names], given)
    shares = {name: given.house_share(prints[name]) for name in names}
    if not as_json:
        _print(index, names, shares)
        return
    pairs = [
        {
            "first": names[pair.first],
            "second": names[pair.second],
            "similarity": pair.similarity,
            "flagged": pair.is_flagged,
        }
        for pair in index.ranked_pairs()
    ]
    entries = [
        {"name": name, "house_bot": bot or None, "house_share": share, "cut": prints[name].is_cut}
        for name, (bot, share) in shares.items()
    ]
    skipped = [name for name in bots if name not in prints]
    click.echo(json.dumps({"pairs": pairs, "entries": entries, "skipped": skipped}))


def _read(
    bots: Sequence[str], handouts: Sequence[str], game: Game[State] | None
) -> tuple[dict[str, Print], list[str]]:
    """Returns the prints of the bots that can be read, and the games that those bots play."""
    prints, games = {}, {game.name} if game else set()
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
            prints[name] = print_of(bundle.sources())
            if prints[name].is_cut:
                warn(f"Warning: {name} is so large that only a part of it is compared.")
            if not game and (stated := game_in_text(bundle)):
                games.add(stated)
    return prints, sorted(games)


def _print(index: Index, names: Sequence[str], shares: Mapping[str, HouseShare]) -> None:
    pairs = index.ranked_pairs()
    flagged = sum(pair.is_flagged for pair in pairs)
    rows = (
        [
            f"{pair.similarity:.0%}",
            names[pair.first],
            names[pair.second],
            "flagged" if pair.is_flagged else "",
        ]
        for pair in pairs[: flagged + _UNFLAGGED_SHOWN]
    )
    print_table(["Alike", "First", "Second", ""], rows, text_columns=(1, 2, 3))
    if passages := passages_of(index, pairs[0]):
        click.echo("\nWhat the closest pair shares:")
        places = ([_place(passage.first), _place(passage.second), passage.also_in] for passage in passages)
        print_table(["In the first", "In the second", "Others that have it"], places, text_columns=(0, 1))
    click.echo()
    for name, (bot, share) in shares.items():
        if share >= NOTABLE_HOUSE_SHARE and not is_house(name):
            click.echo(plain(f"{share:.0%} of {name} is in {bot}."))
    click.echo(f"Flagged: {flagged:,} of {len(pairs):,}. A flag is a reason to read a pair, and no verdict.")


def _place(excerpt: Excerpt) -> str:
    return f"{excerpt.path}:{excerpt.first_line}-{excerpt.last_line}"
