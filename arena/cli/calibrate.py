"""`arena game calibrate`, which measures and fixes the ratings of a game's house bots."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import cast

import click

from arena.cli.options import Options, no_sandbox_option, parsed_by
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


@click.command()
@click.argument("game", metavar="NAME", callback=parsed_by(find_game))
@click.option(
    "--games",
    type=click.IntRange(20, 100_000),
    default=600,
    show_default=True,
    help="The fewest that each house bot plays.",
)
@click.option("--jobs", type=click.IntRange(1), help="Games at once.  [default: one for each core]")
@no_sandbox_option
def calibrate(game: Game[State], games: int, jobs: int | None, no_sandbox: bool) -> None:
    """Measure the house bots of the game NAME, and fix their ratings for every site that has the game."""
    path = house_folder(game.name) / game.ratings_file
    if is_ours(engine_module(game.name)) and not game.name.startswith(SPIEL_PREFIX):
        raise UserError(
            f"The ratings of {game.title} are fixed for all sites already, so they stay as they are."
        )
    with Session([], Options(game=game, jobs=jobs, no_sandbox=no_sandbox, seed=_SEED)) as session:
        house = {name: session.house_bot(name) for name in house_names(game.name)}
        format = session.format(Calibration, house=house, games=games)
        if len(house) < 2 and not format.pool.tables:
            raise UserError(
                f"{game.title} has only its anchor, which is fixed at 1500. Add a house bot first."
            )
        reports, standings = session.play_out(format, list(house.values()))
        if faults := Printer(session, reports, standings).faults_text():
            raise UserError(f"A house bot has faulted, so no rating was fixed. Mend it first.\n{faults}")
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
            "A rating that is not fixed is left to each site's own games. To fix it, give more --games, "
            "or add a house bot whose strength lies between it and the others."
        )


def _print(names: Mapping[int, str], estimates: Mapping[int, Estimate]) -> None:
    rows = [
        [names[player], found.games, *rating_text(found), "yes" if found.reach <= _WIDEST_REACH else "no"]
        for player, found in sorted(estimates.items(), key=lambda row: -row[1].rating)
    ]
    print_table(["", "Games", "Rating", "95% interval", "Fixed"], rows, text_columns=[0])
