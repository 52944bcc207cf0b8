"""The `arena` command. Django is loaded only by the commands that need the site."""

import inspect
import io
import sys
from collections.abc import Sequence
from itertools import chain
from typing import Any

import click

from arena.cli import author, doctor, game, local, rules, site
from arena.cli.terminal import plain, warn
from arena.cli.topics import TOPICS
from arena.operations.environment import misspelt_names
from bots import libraries
from bots.errors import UserError
from bots.full_disk import is_out_of_room
from bots.sandbox.process import SandboxError
from engines.registry import all_games, plugins
from tournaments.play.fixtures import SettingsError

_INSTALL_AGAIN = "Install the arena again, so that its own games are found: pip install ."
_WANTS_TOPICS = "arena.wants_topics"

# `arena --help` and the manual list the commands in this order.
SECTIONS: dict[str, Sequence[click.Command]] = {
    "Write a bot": [*author.COMMANDS, rules.rules],
    "Play and measure on your own machine": local.COMMANDS,
    "Run a site": [*site.COMMANDS, doctor.doctor],
    "Make a game": [game.game],
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(one.name or "", one.get_short_help_str(100)) for one in commands])

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # Someone who types only `arena` wants the list of commands, and it must not scroll away.
        for title, text in TOPICS.items() if ctx.meta.get(_WANTS_TOPICS) else ():
            with formatter.section(title):
                formatter.write_text(inspect.cleandoc(text))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_WANTS_TOPICS] = bool(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SettingsError as error:
            raise click.UsageError(plain(str(error))) from None
        except (UserError, SandboxError) as error:
            raise click.ClickException(plain(str(error))) from None
        except Exception as error:
            if not is_out_of_room(error):
                raise
            raise click.ClickException(
                plain(f"The disk is full: {error}. Free some space, and try again.")
            ) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bot-arena")
def main() -> None:
    """Write bots, play and rate them on your own machine, or run the site.

    To learn about one command, type arena COMMAND --help. The last sections of arena --help explain what
    the commands share, such as how to name a bot.

    \b
    Examples:
      arena new run mine.py
      arena play mine.py house:greedy
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for warning in misspelt_names():
        warn(warning)
    for problem in (*plugins().problems.values(), *libraries.problems()):
        warn(f"Warning: {problem}")
    if not all_games():
        advice = "Fix the problem in the warning above." if plugins().problems else _INSTALL_AGAIN
        raise UserError(f"There is no game to play. {advice}")


for _command in chain(*SECTIONS.values()):
    main.add_command(_command)
