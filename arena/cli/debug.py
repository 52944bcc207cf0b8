"""`arena debug`, which repeats one decision of a played match in this process."""

import io
import os
import pdb
import re
import signal
import subprocess
import sys
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import closing, redirect_stderr, redirect_stdout
from importlib import import_module
from itertools import repeat
from pathlib import Path

import click

from arena.cli import remote
from arena.cli.numbers import WholeRange
from arena.cli.options import Options
from arena.cli.references import Reference, is_house, namesakes, stem
from arena.cli.session import Session
from arena.cli.terminal import plain, warn
from bots.bundle import Bundle
from bots.cache import BundleCache
from bots.charts import Notepad
from bots.errors import UserError
from bots.libraries import offered, providers
from bots.limits import Clock
from bots.overrides import AS_WRITTEN, Overrides
from bots.sandbox.inside import explain
from bots.sandbox.inside.clock import recorded_readings
from bots.sandbox.inside.taming import tame_libraries
from bots.sandbox.inside.whereabouts import Whereabouts
from bots.sandbox.process import interpreter_environment
from engines import IllegalAction
from engines.protocol import Game, State, history_for
from engines.registry import find_game
from tournaments.play.replays import Json
from tournaments.play.reports import Report, SeatReport
from tournaments.play.saved import numbered, read_matches

# A link ends in #12 for the position after action 12, or in #before-12. The bot never saw
# the positions of a better line, so #before-12-better-3 stands for the decision where that line begins.
_ADDRESS = re.compile(
    r"(https?://.+?)(?:/api/v1)?/matches/(\d+)/?(?:\?[^#]*)?"
    r"(?:#(?P<before>before-)?(?P<number>\d*)(?:-better-\d+)?)?"
)


_DEBUG_DETAILS = """
BOT first repeats its earlier actions silently, with the same seed, so that it remembers what it did in the
game. It gets the parameters that it had in the game, unless you give others.

BOT also gets the same readings of self.time_left. Up to 256 KiB of readings are kept for a game, and a site
deletes them together with the bot's log. Readings from Python's time module are not kept.

On a site, your bot's seed and readings are private. To get them, give --token, or set both ARENA_URL and
ARENA_TOKEN. ARENA_TOKEN is sent only to the site in ARENA_URL.

Actions count from 1, and a random opening counts too. A link that ends in #before-12, or in #11, means action
12.
"""


@click.command(epilog=_DEBUG_DETAILS)
@click.argument("match", metavar="LINK_OR_FILE")
@click.argument("bot")
@click.option(
    "--action",
    type=WholeRange(1),
    help="The number of the action to repeat, as the replay shows it.  [default: the action after the "
    "link's position, or the action of the error, or your bot's last action]",
)
@click.option(
    "--at",
    type=WholeRange(0),
    help="Repeat the action that follows this many actions. So --at 11 is the same as --action 12.",
)
@click.option(
    "--number",
    type=WholeRange(1),
    help="Which game to use, if the file has several.  [default: the first game with an error, or game 1]",
)
@click.option(
    "--step",
    is_flag=True,
    help="Stop in Python's debugger at the first line of your choose method.",
)
@remote.token_option
def debug(
    match: str,
    bot: str,
    action: int | None,
    at: int | None,
    number: int | None,
    step: bool,
    token: str | None,
) -> None:
    """Repeat one action of a played game, to debug your bot.

    LINK_OR_FILE is the address of a game's page on a site, a game that you downloaded as JSON, or a file from
    --save. BOT is asked to choose that action again, and you see what it prints. A breakpoint() in your code
    stops only at that action.

    BOT runs without the sandbox, so debug only bots that you trust.

    \b
    Examples:
      arena debug games.jsonl mine.py --number 2 --action 12
      arena debug "https://arena.example/matches/412#before-12" mine.py
    """
    if action is not None and at is not None:
        raise click.UsageError("--action and --at both say where to stop. Give one of them.")
    at = action - 1 if action else at
    if os.environ.get("PYTHONHASHSEED") != "0":
        # The order of sets is fixed when Python starts, and must be the same as in the sandbox.
        signal.signal(signal.SIGINT, lambda *_: None)
        command = [sys.executable, "-P", "-m", "arena", *sys.argv[1:]]
        sys.exit(subprocess.call(command, env=os.environ | interpreter_environment()))
    if address := _ADDRESS.fullmatch(match):
        document = _fetch(address[1], address[2], token)
        if at is None and address["number"]:
            at = max(0, int(address["number"]) - bool(address["before"]))
    else:
        document = _read(Path(match), number)
    try:
        rerun = _Rerun(Report.from_json(document), at, bot)
    except UserError:
        raise
    except (ValueError, KeyError, TypeError, IndexError, AttributeError) as error:
        raise UserError(f"{match} is damaged ({error}). Download the game again.") from None
    home = Path.cwd()
    with closing(BundleCache()) as bundles:
        try:
            folder = bundles.add(bundle := Reference.parse(bot).bundle(rerun.game.name))
            _load_libraries(bundle)
            rerun.run(str(folder), _overrides(bot, rerun.name, rerun.game), step)
        finally:
            os.chdir(home)


def _load_libraries(bundle: Bundle) -> None:
    """Loads the libraries that the bot mentions before the bot, so that they are seeded as in its game."""
    words = re.findall(r"\w+", " ".join(bundle.sources().values()))
    for module in ("numpy", *(library.main_module for library in providers(words, offered()))):
        import_module(module)
    tame_libraries()


def _fetch(site: str, match_id: str, token: str | None) -> Json:
    # The user's token must go only to their own site, and never to the address in someone else's link.
    if site == os.environ.get("ARENA_URL", remote.DEFAULT_URL).rstrip("/"):
        token = token or os.environ.get("ARENA_TOKEN")
    document = remote.call(site, token, "GET", f"/matches/{match_id}")
    if document.get("status") != "finished":
        raise UserError("That game has not been played yet. Try again when it has.")
    return document


def _read(path: Path, number: int | None) -> Json:
    games = read_matches(path, warn)
    if number is None:
        return next((game for game in games if game.get("fault")), games[0])
    return numbered(path, games, number)


def _likely_seats(report: Report, bot: str) -> list[int]:
    """Returns the seats whose names are most like the bot's, or else the seats that the reader owns."""
    if alike := [bot] if bot in report.names else namesakes(bot, report.names):
        return [seat for seat, name in enumerate(report.names) if name in alike]
    return [seat for seat, name in enumerate(report.names) if report.seats[seat] and not is_house(name)]


def _overrides(bot: str, played_as: str, game: Game[State]) -> Overrides:
    """Returns the bot's overrides. If the command gives none, the bot takes those that it had in the game."""
    reference, recorded = Reference.parse(bot), Reference.parse(played_as).values
    if recorded and not reference.values and stem(bot) == stem(played_as):
        warn(f"The bot gets the parameters that it had in that game: {recorded}")
        bot = f"{reference.source}@{recorded}"
    elif not reference.values:
        return AS_WRITTEN
    with Session([bot], Options(game=game, no_sandbox=True)) as session:
        return session.players[0].overrides


class _Rerun:
    def __init__(self, report: Report, at: int | None, name: str) -> None:
        self._replay = replay = report.replay
        self._states = replay.states()
        self.game, self._clock = find_game(replay.game), Clock.parse(replay.clock)
        # A bot was asked up to its fault. The referee played its seat from there.
        decisions = [
            index
            for index, state in enumerate(self._states)
            if index >= replay.opening
            and not state.is_over
            and not report.is_stand_in(state.player, index - 1)
        ]
        seats = _likely_seats(report, name)
        faults = [fault for fault in report.faults if fault.seat in seats or report.is_cut_short]
        if at is None and faults:
            # A bot that faulted while loading may not be the player whose turn it was.
            at, self._seat = faults[0].index, faults[0].seat
        else:
            own = [index for index in decisions if self._states[index].player in seats]
            at = (own or decisions)[-1] if at is None else at
            if at not in decisions:
                first, last = decisions[0] + 1, decisions[-1] + 1
                raise UserError(
                    f"No bot chose action {at + 1}. Give another --action, from {first} to {last}."
                )
            self._seat = self._states[at].player
        self._has_faulted = report.is_stand_in(self._seat, at)
        self._at, self.name = at, report.names[self._seat]
        self._calls = [
            index for index in decisions if index <= at and self._states[index].player == self._seat
        ]
        if not report.seats[self._seat]:
            warn(
                "This bot's seed and clock readings are private, so it may play differently here. "
                "If the bot is yours, give --token."
            )
        self._secrets = report.seats[self._seat] or SeatReport(seed=0)
        self._readings: Iterator[float] = repeat(self._clock.base)

    def run(self, folder: str, overrides: Overrides, step: bool) -> None:
        try:
            self._repeat_calls(folder, overrides, step)
        except explain.Problem as problem:
            raise UserError(problem.detail) from None
        except BdbQuit:
            return
        except Exception as error:
            warn(explain.diagnose(error, folder).detail)
            if sys.stdin.isatty():
                pdb.post_mortem(error.__traceback__)
            sys.exit(1)

    def _repeat_calls(self, folder: str, overrides: Overrides, step: bool) -> None:
        from bots.sandbox.inside.runner import load_bot

        actions = [
            state.action(text) for state, text in zip(self._states, self._replay.actions, strict=False)
        ]
        seen = history_for(self.game, self._states, actions, self._seat)
        history, told = seen[: self._replay.opening], self._replay.opening
        notepad = Notepad()
        bot = load_bot(
            folder,
            self._seat,
            self._secrets.seed,
            history,
            lambda: next(self._readings),
            self._clock.increment,
            notepad,
            overrides,
        )
        time_left, has_strayed = self._clock.base, False
        for index in self._calls:
            history += seen[told:index]
            told, view = index, self.game.view_for(self._states[index], self._seat)
            self._readings = recorded_readings(self._secrets.readings.get(index, ""), time_left)
            if index == self._at:
                click.echo(
                    f"{self.game.seat_name(self._seat).capitalize()} is to choose action {index + 1}: {view}"
                )
                whereabouts = Whereabouts(folder)
                notepad.take()
                answer = pdb.runcall(bot.choose, view) if step else whereabouts.call(bot.choose, view)
                for name, value in notepad.take().items():
                    click.echo(f"The bot charts {name}: {value:g}")
                self._show(view, answer, whereabouts.place())
                return
            sys.breakpointhook = lambda *_, **__: None
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                answer = bot.choose(view)
            sys.breakpointhook = sys.__breakpointhook__
            if not has_strayed and (
                has_strayed := str(answer).lower().split() != actions[index].lower().split()
            ):
                warn(
                    f"At action {index + 1} the bot now chooses {answer}, not {actions[index]}. "
                    "The command carries on with the action from the game."
                )
            time_left += self._clock.increment - self._replay.times_ms[index] / 1000
        click.echo(
            "The bot loads without an error here. In the game it failed before it was asked to choose."
        )

    def _show(self, view: State, answer: object, place: str) -> None:
        played = self._replay.actions[self._at : self._at + 1]
        deed = "had an error here" if self._has_faulted or not played else f"chose {played[0]}"
        try:
            chosen = view.action(str(answer))
        except IllegalAction as error:
            raise explain.Problem(
                "illegal", f"{place and f'{place}: '}The bot chooses {answer!r}. {error}"
            ) from None
        click.echo(plain(f"The bot chooses {chosen}. In the game it {deed}."))
        if (in_words := self.game.action_in_words(chosen)) != chosen:
            click.echo(plain(f'A replay shows {chosen} as "{in_words}".'))
