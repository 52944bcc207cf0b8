"""`arena tournament`, which plays the site's formats on this machine."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click

from arena.cli.numbers import COUNT, NumberRange, WholeRange
from arena.cli.options import Options, all_of, html_option, table_options, tournament_options
from arena.cli.printer import Printer
from arena.cli.session import Session
from tournaments.formats import CONTESTS, contest_type
from tournaments.formats.settings import Setting, plain_settings, settings_of
from tournaments.play.table_names import parse_table

# `--format` does not offer the format that has references, since `--against` chooses it.
_KINDS = {kind.replace("_", "-"): kind for kind, one in CONTESTS.items() if "against" not in settings_of(one)}
_SETTINGS = [one for one in plain_settings(*CONTESTS.values()).values() if one.option is not None]


def _flag(setting: Setting) -> str:
    return setting.option or "--" + setting.name.replace("_", "-")


def _option(setting: Setting) -> Callable[[Any], Any]:
    """Declares a setting's option. It defaults to None, so that each format keeps its own default."""
    flag = _flag(setting)
    if setting.plain_type is bool:
        flags = flag if setting.default is False else f"{flag}/--no-{flag[2:]}"
        return click.option(flags, setting.name, is_flag=True, default=None, help=setting.about)
    having = {name: settings_of(CONTESTS[kind]).get(setting.name) for name, kind in _KINDS.items()}
    defaults = ", ".join(f"{name} {one.default}" for name, one in having.items() if one and one.default)
    help = f"{setting.about}  [default: {defaults}]" if defaults else setting.about
    kind = WholeRange(setting.least, COUNT.max) if setting.plain_type is int else NumberRange(setting.least)
    return click.option(flag, setting.name, type=kind, help=help)


_TOURNAMENT_DETAILS = """
In a co-op round robin, every bot plays the same deals with copies of itself.

The Elo ratings in the standings compare only the bots of this tournament. For a rating on the site's scale,
use arena place.

To read about parameters, stopping and resuming, and --json, type arena --help.
"""


@click.command(epilog=_TOURNAMENT_DETAILS)
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(_KINDS), case_sensitive=False),
    help="The kind of tournament. For a knockout, name the bots from the strongest to the weakest.  "
    "[default: round-robin]",
)
@click.option(
    "--against",
    metavar="BOT",
    multiple=True,
    help="Play every bot against this reference bot, as an assignment does, and not against the others. "
    "Repeat the option for several reference bots.",
)
@all_of(*map(_option, _SETTINGS))
@table_options
@html_option
@tournament_options
def tournament(
    bots: Sequence[str],
    format_name: str | None,
    against: Sequence[str],
    players: Sequence[int],
    tables: Sequence[str],
    **options: Any,
) -> None:
    """Play a tournament on your own machine, as the site does.

    In a round robin, every bot meets every other bot. In a Swiss tournament, bots meet others of about the
    same strength, which takes fewer games. In a knockout, the loser of each match-up is out.

    \b
    Examples:
      arena tournament mine.py old.py house:greedy --rounds 5
      arena tournament mine.py old.py house:greedy --format knockout
      arena tournament mine.py old.py --against house:greedy
      arena tournament team.py house:planner --table 2:2
    """
    if against and format_name:
        raise click.UsageError("--against is a format of its own. Leave out --format or --against.")
    format_type = contest_type(_KINDS.get(format_name or ""), has_references=bool(against))
    values = {}
    for setting in _SETTINGS:
        if (value := options.pop(setting.name)) is not None and setting.name in settings_of(format_type):
            values[setting.name] = value
        elif value:
            kind = next(name for name, kind in _KINDS.items() if setting.name in settings_of(CONTESTS[kind]))
            raise click.UsageError(
                f"{_flag(setting)} is for another format. Add --format {kind}, or leave it out."
            )
    if values.keys() >= {"target", "rounds"}:
        raise click.UsageError("A series ends by itself. Give --rounds or --series, not both.")
    with Session([*bots, *dict.fromkeys(against)], Options(**options)) as session:
        if against:
            values["against"] = range(len(bots), len(session.references))
        chosen = [parse_table(session.game, table) for table in tables]
        format = session.format(format_type, tables=chosen, table_sizes=players, **values)
        if len(bots) < format.fewest_entrants:
            raise click.UsageError(f"This tournament of {session.game.title} needs two bots or more.")
        printer = Printer(session, *session.play_out(format, range(len(bots))))
        printer.show(partial(printer.print_tournament, format))
