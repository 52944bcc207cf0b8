"""Plays the games of `arena play`, one after another, with bots that may also be classes."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any, TypedDict, Unpack, cast

import click

from arena.cli.driver import Player
from arena.cli.local import plan_games
from arena.cli.options import Options
from arena.cli.session import Session
from arena.lab._in_process import InProcessBot
from arena.lab._showing import Match
from bots.api import Bot
from bots.errors import UserError
from bots.limits import Clock
from bots.overrides import AS_WRITTEN
from bots.sandbox.bot_process import BotProcess
from engines.protocol import Game, State
from engines.registry import find_game
from tournaments.formats.base import Draw
from tournaments.play import referee
from tournaments.play.fixtures import Fixture
from tournaments.play.saved import starting_position

AnyBot = str | os.PathLike[str] | type[Bot]


class Settings(TypedDict, total=False):
    seed: int | str
    game: str
    clock: str
    variant: str
    stacks: int
    position: State | str
    sandbox: bool


def play(*bots: AnyBot, **settings: Unpack[Settings]) -> Match:
    """Plays one game, with the bots in this order: `play(Mine, "house:greedy", seed=1)`.

    A bot is a path, "house:NAME" or a class. A class runs in this process, without the sandbox.
    `seed`, `game`, `clock`, `variant` and `stacks` mean the same as the options of `arena play`.
    `position` is the position to begin at. With `sandbox=False`, files run without the sandbox too.

    A class has no memory limit, and its clock counts all threads of this process, so play in one thread
    at a time. Only `random` and NumPy are seeded for it. Importing `arena.lab` sets OMP_NUM_THREADS and
    OPENBLAS_NUM_THREADS to 1 unless they are set, so import NumPy or PyTorch first to train on all cores.
    """
    return play_many(*bots, games=1, **settings)[0]


def play_many(*bots: AnyBot, games: int, **settings: Unpack[Settings]) -> list[Match]:
    """Plays several games, as `arena play --games` does. Opponents change sides after each game."""
    _refuse_nonsense(bots, games, settings)
    classes = {place: bot for place, bot in enumerate(bots) if isinstance(bot, type)}
    files = [os.fspath(bot) for bot in bots if not isinstance(bot, type)]
    options = Options(
        game=_game_of(list(classes.values()), settings.get("game")),
        clock=Clock.parse(str(clock)) if (clock := settings.get("clock")) is not None else None,
        seed=None if (seed := settings.get("seed")) is None else str(seed),
        variant=settings.get("variant", ""),
        no_sandbox=not (files and settings.get("sandbox", True)),
    )
    with _in_pythons_words(), Session(files, options) as session:
        # The named bots come first among a session's players, so each class goes in at its own place.
        for place, bot in classes.items():
            names = chain([bot.__name__], (f"{bot.__name__}#{number}" for number in count(2)))
            name = next(name for name in names if name not in session.names)
            session.players.insert(place, Player(name, Path(), AS_WRITTEN, "", True, False))
        position = settings.get("position")
        starts = [] if position is None else [starting_position(session.game, str(position))]
        identities = [str(bots.index(bot)) for bot in bots]
        format, entrants = plan_games(session, identities, games, settings.get("stacks"), starts)
        fixtures = format.next_fixtures(Draw(entrants, session.seed), (), 0)
        return [_play(session, fixture, classes) for fixture in fixtures]


def _play(session: Session, fixture: Fixture, classes: dict[int, type[Bot]]) -> Match:
    def start_bot(*arguments: Any, **given: Any) -> BotProcess:
        if bot_class := classes.get(fixture.seats[given["number"]]):
            needed = {name: given[name] for name in ("game", "limits", "number", "seed", "history")}
            return cast(BotProcess, InProcessBot(bot_class, **needed))
        return BotProcess(*arguments, **given)

    task = session.driver.task(fixture)._asdict()
    report = referee.play(**task, launcher=session.launcher, limits=session.limits, start_bot=start_bot)
    return Match(report.named(session.names[player] for player in fixture.seats), session.seed)


def _refuse_nonsense(bots: Sequence[object], games: object, settings: Settings) -> None:
    if unknown := settings.keys() - Settings.__annotations__.keys():
        raise TypeError(f"There is no setting {min(unknown)}. Use {', '.join(Settings.__annotations__)}.")
    for bot in bots or [None]:
        if isinstance(bot, Bot):
            raise TypeError(f"Give the class {type(bot).__name__}, with no (). Each game makes its own bot.")
        if not (issubclass(bot, Bot) if isinstance(bot, type) else isinstance(bot, str | os.PathLike)):
            raise TypeError(f'{bot!r:.60} is not a bot. Give a path, "house:NAME" or a subclass of Bot.')
    if not isinstance(games, int) or games < 1:
        raise UserError(f"games takes a whole number, 1 or more, and not {games!r}.")
    if settings.get("position") is not None and (settings.get("variant") or settings.get("stacks")):
        raise UserError("A position sets its own difficulty. Leave out variant and stacks.")


def _game_of(classes: Sequence[type[Bot]], named: str | None) -> Game[State] | None:
    claims = [(find_game(named), "game=")] if named else []
    for bot in classes:
        if not isinstance(getattr(bot, "game", None), str):
            raise UserError(f'{bot.__name__} does not say what it plays. Add to the class: game = "NAME"')
        claims.append((find_game(bot.game), bot.__name__))
    if len({game.name for game, _ in claims}) > 1:
        listed = ", ".join(f"{who} is for {game.name}" for game, who in claims)
        raise UserError(f"These bots do not play the same game: {listed}.")
    return claims[0][0] if claims else None


@contextmanager
def _in_pythons_words() -> Iterator[None]:
    """The commands' advice names their options, which are arguments here."""
    try:
        yield
    except (UserError, click.UsageError) as error:
        text = str(error).replace("--game is", "this call is").replace("--no-sandbox", "sandbox=False")
        raise UserError(re.sub(r"--game (\w+)", r'game="\1"', text)) from None
