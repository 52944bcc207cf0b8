"""`arena game calibrate`, which measures and fixes the ratings of a game's house bots."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import cast

import click

from arena.cli.numbers import WholeRange
from arena.cli.options import Options, jobs_option, no_sandbox_option, parsed_by
from arena.cli.printer import Printer, rating_text
from arena.cli.session import Session
from arena.cli.terminal import plain, print_table, warn
from bots.errors import UserError
from bots.house import PREFIX, house_folder, house_names
from bots.words import counted
from engines.protocol import Game, State
from engines.registry import SPIEL_PREFIX, engine_module, find_game, is_ours
from tournaments.formats.calibration import Calibration, CalibrationStandings
from tournaments.play.fixtures import table_id
from tournaments.play.table_names import table_title
from tournaments.ratings import Estimate

# A fixed rating has no interval on a site, so it must be known at least this closely.
_WIDEST_REACH = 150
_SEED = "calibration"


_CALIBRATE_DETAILS = f"""
A rating is fixed only if it is known to within {_WIDEST_REACH} Elo points. The likely range in the output is
a 95% interval.
"""


@click.command(epilog=_CALIBRATE_DETAILS)
@click.argument("game", metavar="NAME", callback=parsed_by(find_game))
@click.option(
    "--games",
    type=WholeRange(20, 100_000),
    default=600,
    show_default=True,
    help="Each house bot plays at least this many games.",
)
@jobs_option
@no_sandbox_option
def calibrate(game: Game[State], games: int, jobs: int | None, no_sandbox: bool) -> None:
    """Give your game's house bots fixed ratings.

    The house bots of the game NAME play on this machine. Their ratings are written to ruler.json, in the
    folder of the house bots. Every site that has the game then uses these ratings, so all sites share one
    scale.

    \b
    Example:
      arena game calibrate my_cards
    """
    path = house_folder(game.name) / game.ratings_file
    if is_ours(engine_module(game.name)) and not game.name.startswith(SPIEL_PREFIX):
        raise UserError(
            f"The house bots of {game.title} have fixed ratings already, which all sites share. "
            "Calibrate only a game of your own."
        )
    with Session([], Options(game=game, jobs=jobs, no_sandbox=no_sandbox, seed=_SEED)) as session:
        house = {name: session.house_bot(name) for name in house_names(game.name)}
        format = session.format(Calibration, house=house, games=games)
        if len(house) < 2 and not format.pool.tables:
            raise UserError(
                f"{game.title} has only one house bot, {PREFIX}{game.anchor}, whose rating is always 1500. "
                "Add a house bot first."
            )
        reports, standings = session.play_out(format, list(house.values()))
        if faults := Printer(session, reports, standings).faults_text():
            raise UserError(
                f"A house bot had an error, so no rating was fixed. Correct that bot first.\n{faults}"
            )
    estimates = cast(CalibrationStandings, standings).estimates
    names = {player: PREFIX + name for name, player in house.items()}
    _print(names | {table_id(table): table_title(game, table) for table in format.pool.tables}, estimates)
    fixed = {
        player: round(found.rating) for player, found in estimates.items() if found.reach <= _WIDEST_REACH
    }
    pool = replace(
        format.pool,
        bots={name: fixed[player] for name, player in house.items() if player in fixed},
        tables={table: fixed.get(table_id(table)) for table in format.pool.tables},
    )
    command = f"arena game calibrate {game.name} --games {games}"
    document = {"measured by": command, "tracks": {pool.lineup: pool.as_json()}}
    try:
        path.write_text(json.dumps(document, indent=1) + "\n")
    except OSError as error:
        raise UserError(
            f"{path} cannot be written: {error.strerror}. Install the game with pip install --editable."
        ) from None
    played = counted(len(reports), "game")
    click.echo(plain(f"\nWrote {path}, after {played}. Start the site again to use these ratings."))
    if len(fixed) < len(estimates):
        warn(
            "Some ratings are too uncertain to be fixed, so each site will measure them from its own "
            "games. To fix such a rating, give more --games, or add a house bot whose strength fills the "
            "gap."
        )


def _print(names: Mapping[int, str], estimates: Mapping[int, Estimate]) -> None:
    rows = [
        [names[player], found.games, *rating_text(found), "yes" if found.reach <= _WIDEST_REACH else "no"]
        for player, found in sorted(estimates.items(), key=lambda row: -row[1].rating)
    ]
    print_table(["", "Games", "Rating", "Likely range (95%)", "Fixed"], rows, text_columns=[0])
