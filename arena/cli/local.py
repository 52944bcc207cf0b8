"""The commands that play on this machine, with no site."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from arena.cli.analyse import analyse
from arena.cli.options import COUNT, Options, gain_option, html_option, table_options, tournament_options
from arena.cli.place import place
from arena.cli.printer import Printer
from arena.cli.rate import rate
from arena.cli.retry import retry
from arena.cli.session import Session
from arena.cli.similar import similar
from arena.cli.tournament import tournament
from arena.cli.tune import tune
from engines.protocol import State
from tournaments.formats import sprt
from tournaments.formats.base import Format
from tournaments.formats.comparison import Comparison
from tournaments.formats.friendly import Friendly, Start
from tournaments.formats.series import Series
from tournaments.modes import mode_of
from tournaments.play.fixtures import require_tables
from tournaments.play.saved import read_positions
from tournaments.play.table_names import find_table, parse_table


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT BOT...")
@click.option("--games", type=COUNT, help="How many.  [default: 2, or in a free-for-all one from each seat]")
@click.option("--series", type=COUNT, metavar="TOTAL", help="Play on until one duellist has this total.")
@click.option(
    "--positions",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Begin at these, one a line. Unless --games is given, each is played once by each duellist.",
)
@click.option("--stacks", type=int, help="A lower limit on stacks, for a harder table.")
@html_option
@tournament_options
def play(
    bots: Sequence[str],
    games: int | None,
    series: int | None,
    positions: Path | None,
    stacks: int | None,
    **options: Any,
) -> None:
    """Play games. Two duellists change sides. In any other game each BOT takes a seat.

    In a free-for-all the bots move on by a seat for each game, and a single BOT takes all the seats.
    """
    if games and series:
        raise click.UsageError("A series ends by itself. Give --games or --series, not both.")
    if positions and (series or stacks or options["hard"] or options["variant"]):
        raise click.UsageError("A position sets its own table. Leave out --series, --stacks and the variant.")
    with Session(bots, Options(**options)) as session:
        starts = read_positions(positions, session.game) if positions else []
        format, entrants = plan_games(session, bots, games, stacks, starts)
        if series:
            format = session.format(Series, target=series, variant=format.variant)
        printer = Printer(session, *session.play_out(format, entrants))
        decision = [click.echo, printer.print_decision] if series else []
        printer.show(printer.print_matches, printer.print_friendly, *decision)


def plan_games(
    session: Session, bots: Sequence[str], games: int | None, stacks: int | None, positions: Sequence[State]
) -> tuple[Format, list[int]]:
    """Returns the format of `arena play`, and its entrants as places among `bots`."""
    game = session.game
    seats = mode_of(game).friendly_seats(game, len(bots))
    entrants = mode_of(game).friendly_players(game, bots)
    if not positions:
        _, variant = find_table(game, seats, stacks, session.options.chosen_variant)
        matches = games or mode_of(game, seats).games_per_pairing
        return session.format(Friendly, matches=matches, variant=variant), entrants
    mode = mode_of(game, len(entrants))
    # The bots take the seats in turn, so there may be fewer bots than seats.
    if not mode.entrants_per_match <= seats <= max(game.table_sizes):
        require_tables(game, [seats])
    starts = [Start(str(state), game.players_in(state)) for state in positions]
    matches = games or len(starts) * mode.games_per_deal
    return session.format(Friendly, matches=matches, starts=starts), entrants


@click.command()
@click.argument("new")
@click.argument("old")
@gain_option
@click.option(
    "--cap",
    type=COUNT,
    help=f"Most pairs or deals.  [default: {sprt.DEFAULT_CAP}; more in co-op, and for a smaller gain]",
)
@table_options
@tournament_options
def compare(
    new: str,
    old: str,
    gain: float | None,
    cap: int | None,
    players: Sequence[int],
    tables: Sequence[str],
    **options: Any,
) -> None:
    """Is NEW better than OLD? Plays until it knows."""
    with Session([new, old], Options(**options)) as session:
        chosen = [parse_table(session.game, table) for table in tables]
        format = session.format(Comparison, gain=gain, cap=cap, tables=chosen, table_sizes=players)
        reports, standings = session.play_out(format, [0, 1])
        printer = Printer(session, reports, format.named(standings, *session.names[:2]))
        printer.show(printer.print_decision)


COMMANDS = [play, tournament, compare, place, tune, analyse, retry, rate, similar]
