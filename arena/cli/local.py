"""The commands that play on this machine, with no site."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from arena.cli.analyse import analyse
from arena.cli.numbers import COUNT
from arena.cli.options import Options, gain_option, html_option, table_options, tournament_options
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

_PLAY_DETAILS = """
In a two-player game, the bots change sides after each game. In a co-op game, the bots play as one team, and
you see the team's results. In a free-for-all, the order of play moves on by one after each game. If you name
only one bot there, it plays against copies of itself, with as many players as the game allows.

A file of positions has one position on each line. Empty lines, and lines that begin with #, are skipped.
Unless you give --games, two bots play each position once from each side. A team fills as many places as the
position has, and a hidden pile is shuffled again for each game.

To read about parameters, stopping and resuming, and --json, type arena --help. To play from a script or a
notebook, use arena.lab in Python.
"""


@click.command(epilog=_PLAY_DETAILS)
@click.argument("bots", nargs=-1, required=True, metavar="BOT BOT...")
@click.option(
    "--games",
    type=COUNT,
    help="How many games to play.  [default: 2; in a free-for-all, as many as there are players]",
)
@click.option(
    "--series",
    type=COUNT,
    metavar="TOTAL",
    help="In a two-player game, keep playing until one bot's scores add up to this total.",
)
@click.option(
    "--positions",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Begin the games at the positions in this file, such as the file that arena analyse --positions "
    "writes.",
)
@click.option(
    "--stacks",
    type=int,
    metavar="N",
    help="In Multi-Stacks, allow only this many stacks. Fewer stacks are harder.",
)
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
    """Play games between bots, and show the results.

    Each BOT is one player. A BOT is a .py file, a folder, a zip file or a house bot such as house:greedy.

    \b
    Examples:
      arena play mine.py house:greedy
      arena play mine.py house:greedy --games 20 --save games.jsonl
      arena play team.py team.py house:planner --html replay.html
    """
    if games and series:
        raise click.UsageError("A series ends by itself. Give --games or --series, not both.")
    if positions and (series or stacks or options["hard"] or options["variant"]):
        raise click.UsageError(
            "--positions sets up each game by itself. Leave out --series, --stacks, --variant and --hard."
        )
    with Session(bots, Options(**options)) as session:
        starts = read_positions(positions, session.game) if positions else []
        format, entrants = plan_games(session, bots, games, stacks, starts)
        if series:
            format = session.format(Series, target=series, variant=format.variant)
        printer = Printer(session, *session.play_out(format, entrants))
        decision = [printer.print_decision, click.echo] if series else []
        printer.show(*decision, printer.print_matches, printer.print_friendly)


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


_COMPARE_DETAILS = """
A comparison stops as soon as it has an answer, so the difference that it shows is often too large. To measure
the difference fairly, rate both bots with arena place.

With --json, the member "verdict" has the answer in words as "sentence", and its statistics as "details". The
difference is "elo", with its 95% interval from "low" to "high". An end of 4000 or -4000 means that the games
set no limit. The "answer" is one of these:

\b
  better      NEW is better than OLD.
  not_better  If NEW is better at all, it is by less than --gain.
  worse       OLD is better than NEW.
  undecided   The run reached --cap, or you stopped it.
"""


@click.command(epilog=_COMPARE_DETAILS)
@click.argument("new")
@click.argument("old")
@gain_option
@click.option(
    "--cap",
    type=COUNT,
    help="Give up after this many pairs of games, or in a co-op game after this many deals.  [default: "
    f"{sprt.DEFAULT_CAP}; twice that in co-op, and more for a smaller --gain]",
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
    """Find out whether one bot is better than another.

    The bots NEW and OLD play until the answer is clear. In a co-op game, each bot plays the same deals with
    copies of itself.

    \b
    Examples:
      arena compare new.py old.py
      arena compare mine.py@depth=3 mine.py --gain 30
    """
    with Session([new, old], Options(**options)) as session:
        chosen = [parse_table(session.game, table) for table in tables]
        format = session.format(Comparison, gain=gain, cap=cap, tables=chosen, table_sizes=players)
        reports, standings = session.play_out(format, [0, 1])
        printer = Printer(session, reports, format.named(standings, *session.names[:2]))
        printer.show(printer.print_decision)


COMMANDS = [play, tournament, compare, place, tune, analyse, retry, rate, similar]
