"""`arena tournament`: the site's formats, played on this machine."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from arena.cli.options import COUNT, Options, html_option, table_options, tournament_options
from arena.cli.printer import Printer
from arena.cli.session import Session
from tournaments.formats.base import Format
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.knockout import Knockout
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.swiss import Swiss
from tournaments.play.table_names import parse_table

_FORMATS: dict[str, type[Format]] = {"round-robin": RoundRobin, "swiss": Swiss, "knockout": Knockout}


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(_FORMATS), case_sensitive=False),
    help="A knockout is seeded in the order given.  [default: round-robin]",
)
@click.option("--against", metavar="BOT", multiple=True, help="A gauntlet against this; repeat for several.")
@click.option(
    "--rounds",
    type=COUNT,
    help=f"Swiss counts pairs a bot ({Swiss.rounds}), and a knockout pairs a tie ({Knockout.rounds})."
    f"  [default: {RoundRobin.rounds}]",
)
@click.option("--series", "target", type=COUNT, metavar="TOTAL", help="A knockout's ties are series to this.")
@click.option("--third-place", is_flag=True, help="A knockout has a match for third place.")
@table_options
@click.option(
    "--cross-play/--no-cross-play", default=None, help="Pairs share a table.  [default: up to 8 bots]"
)
@html_option
@tournament_options
def tournament(
    bots: Sequence[str],
    format_name: str | None,
    against: Sequence[str],
    rounds: int | None,
    target: int | None,
    third_place: bool,
    players: Sequence[int],
    tables: Sequence[str],
    cross_play: bool | None,
    **options: Any,
) -> None:
    """Play a round robin, a Swiss tournament, a knockout or a gauntlet, as the site does."""
    format_type = Gauntlet if against else _FORMATS[format_name or "round-robin"]
    if against and format_name:
        raise click.UsageError("--against makes it a gauntlet. Leave out --format or --against.")
    if cross_play and format_type is not RoundRobin:
        raise click.UsageError("Only the entrants of a round robin share tables. Leave out --cross-play.")
    if (target or third_place) and format_type is not Knockout:
        raise click.UsageError("--series and --third-place are for a knockout. Add --format knockout.")
    if target and rounds:
        raise click.UsageError("A series ends by itself. Give --rounds or --series, not both.")
    with Session([*bots, *dict.fromkeys(against)], Options(**options)) as session:
        own_terms: dict[type[Format], dict[str, object]] = {
            RoundRobin: {"cross_play": cross_play},
            Gauntlet: {"against": range(len(bots), len(session.references))},
            Knockout: {"target": target, "third_place": third_place},
        }
        format = session.format(
            format_type,
            tables=[parse_table(session.game, table) for table in tables],
            table_sizes=players,
            **({"rounds": rounds} if rounds else {}),
            **own_terms.get(format_type, {}),
        )
        if len(bots) < format.fewest_entrants:
            raise click.UsageError(f"This tournament of {session.game.title} needs two bots or more.")
        printer = Printer(session, *session.play_out(format, range(len(bots))))
        if isinstance(format, Gauntlet):
            printer.show(printer.print_standings, partial(printer.print_scorecards, format))
        elif isinstance(format, Knockout):
            printer.show(printer.print_match_ups, printer.print_standings, click.echo, printer.print_decision)
        else:
            printer.show(printer.print_standings)
