"""`arena rules`, which prints a game's rules page as text."""

import click

from arena.cli.options import parsed_by
from arena.cli.terminal import plain
from engines.protocol import Game, State
from engines.registry import find_game


@click.command()
@click.argument("game", callback=parsed_by(find_game))
def rules(game: Game[State]) -> None:
    """Print the rules of a game.

    GAME is the name of a game, such as run or multistacks.

    \b
    Example:
      arena rules run
    """
    # This imports Django, which the other local commands start faster without.
    from arena.cli.page_text import page_text

    parts = [page_text(game, "rules.html") or game.summary, page_text(game, "rulings.html")]
    click.echo(plain("\n\n".join(filter(None, [f"{game.title}\n{'=' * len(game.title)}", *parts]))))
