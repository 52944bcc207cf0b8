"""The upload check loads the bot, and then lets it play real matches."""

import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import fmean

from bots.bundle import Bundle
from bots.claims import games_claimed
from bots.faults import REPORTED, BotFault, Fault, FaultKind
from bots.house import house_bundle, house_names
from bots.libraries import Library
from bots.limits import Limits
from bots.machine_code import PYTHON_ONLY, file_with_machine_code
from bots.overrides import Values
from bots.sandbox.bot_process import BotProcess
from bots.sandbox.process import Launcher
from bots.similarity.borrowing import MOST_TOKENS
from engines.protocol import GameInfo
from engines.registry import all_games, engine_module, plain_name
from tournaments.modes import mode_of
from tournaments.play.deals import deal, derive
from tournaments.play.referee import play
from tournaments.ratings.built_on import find_origin

_TOO_MUCH_CODE = Fault(
    0,
    FaultKind.MEMORY,
    "Has more Python code than the check can read.",
    f"The bot's .py files hold more than {MOST_TOKENS:,} tokens (names, numbers and symbols). "
    "Leave out the code that your bot does not use, and move large tables of values into data files.",
)


@dataclass(frozen=True, slots=True)
class Identity:
    game: str
    fingerprint: str
    # This names the class and its file, as in `Mine in mine.py`.
    bot_class: str
    # The bot's class attributes are here only if they were asked for.
    attributes: Values = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class CheckResult:
    identity: Identity | None
    fault: Fault | None = None
    # This is the end of what the bot printed before its fault.
    log: str = ""
    matches: int = 0
    # The author is shown this note whatever the verdict.
    note: str = ""
    # One of the bot's seats used this much in an average match of the check.
    cpu_seconds: float | None = None
    # If the bot holds a house bot's code, this names that bot, as in `house:master`.
    built_on: str = ""
    # The bot asked for these libraries, by pip's names, whether or not it then loaded.
    libraries: tuple[str, ...] = ()
    # One of them is not installed here as the site has it, so this result is no verdict.
    is_left_to_others: bool = False

    def missed(self, game: str, engine: str) -> bool:
        """Tells whether the bot failed to load because it names or imports this missing game."""
        named = re.search(r"has game = '(.*?)', which is not a game here", self.detail)
        package = re.split("[.:]", engine)[0]
        is_imported = re.search(rf"['/]{re.escape(package)}\b", self.detail)
        return self.identity is None and bool(
            is_imported or (named and plain_name(named[1]) == plain_name(game))
        )

    @property
    def headline(self) -> str:
        """The headline holds only our own words, and no text from the bot."""
        if self.fault:
            return self.fault.message
        origin = f" It is built on {self.built_on}." if self.built_on else ""
        return f"The bot played {self.matches} trial games without an error.{origin}"

    @property
    def detail(self) -> str:
        """The detail is for the bot's author only."""
        found = f"The site uses your class {self.identity.bot_class}." if self.identity else ""
        found += f" It uses {', '.join(self.libraries)}." if self.libraries else ""
        return f"{self.fault.detail if self.fault else found}\n{self.note}".strip()

    @property
    def message(self) -> str:
        return f"{self.headline} {self.detail}".strip()


def identify(folder: Path, launcher: Launcher, limits: Limits, want_attributes: bool = False) -> CheckResult:
    """Loads the bot to learn its game, and plays nothing.

    A seat has only one game's engine and libraries, so the bot must load in a seat of the game that it names.
    """
    load = partial(_load, folder, launcher, limits, want_attributes)
    claimed = games_claimed(path.read_bytes() for path in sorted(folder.rglob("*.py")) if path.is_file())
    one_of_each_engine = {engine_module(game): game for game in reversed(all_games())}
    failures = []
    for game in claimed or [game for game in all_games() if game in one_of_each_engine.values()]:
        result = load(game)
        if result.identity:
            return result if result.identity.game == game else load(result.identity.game, is_final=True)
        if not result.fault or result.fault.message != REPORTED["import"][1]:
            return result
        failures.append(result)
    return failures[0]


def _load(
    folder: Path, launcher: Launcher, limits: Limits, want_attributes: bool, game: str, is_final: bool = False
) -> CheckResult:
    """Each library that the bot asks for is added to its seat, and the bot is loaded afresh."""
    sit = partial(
        BotProcess, launcher, folder, limits, want_fingerprint=True, want_attributes=want_attributes
    )
    libraries: set[Library] = set()
    while True:
        names = tuple(sorted(library.name for library in libraries))
        if not all(library.is_installed for library in libraries):
            return CheckResult(None, libraries=names, is_left_to_others=True)
        named, fault = "", None
        with closing(sit(game=game, libraries=names)) as seat:
            try:
                named = seat.await_ready()
            except BotFault as failure:
                fault = failure.fault
        if (wanted := {one for one in limits.libraries if one.name in seat.wanted_libraries}) <= libraries:
            break
        libraries |= wanted
    if fault:
        return CheckResult(None, fault, _tail(seat.log.text()), libraries=names)
    if named not in ([game] if is_final else all_games()):
        return CheckResult(None, Fault(0, *REPORTED["no_game"]))
    return CheckResult(Identity(named, seat.fingerprint, seat.bot_class, seat.attributes), libraries=names)


def check(
    folder: Path, unpack: Callable[[Bundle], Path], launcher: Launcher, limits: Limits, secret: str = "check"
) -> CheckResult:
    """The game's mode says which matches the bot plays.

    The default `secret` makes a local check repeatable. The site draws a new one, as for any match.
    """
    result = _play_trials(folder, unpack, launcher, limits, secret)
    if result.identity and not result.fault:
        result = _with_origin(result, all_games()[result.identity.game], folder)
    # A bot may hide the kernel's refusal behind an error of its own, or fall back on Python.
    if (
        not limits.native_code
        and PYTHON_ONLY not in result.detail
        and (file := file_with_machine_code(folder))
    ):
        return replace(result, note=f"The file {file} seems to hold or load compiled code. {PYTHON_ONLY}")
    return result


def _play_trials(
    folder: Path, unpack: Callable[[Bundle], Path], launcher: Launcher, limits: Limits, secret: str
) -> CheckResult:
    loaded = identify(folder, launcher, limits)
    if loaded.identity is None:
        return loaded
    game = all_games()[loaded.identity.game]
    rival = "random" if "random" in house_names(game.name) else game.anchor
    lineups = [
        [folder if is_own else unpack(house_bundle(game.name, rival)) for is_own in seating]
        for seating in mode_of(game).check_seatings(game)
    ]
    spent: list[float] = []
    for number, lineup in enumerate(lineups):
        # The first match has no opening, so that the bot also meets the very first position.
        dealt = deal(game, derive(secret, str(number)), len(lineup), with_opening=number > 0)
        house_seats = [seat for seat, player in enumerate(lineup) if player != folder]
        libraries = [loaded.libraries if player == folder else () for player in lineup]
        report = play(dealt, lineup, launcher, limits, house_seats, libraries=libraries)
        if fault := next((fault for fault in report.faults if lineup[fault.seat] == folder), None):
            return replace(loaded, fault=fault, log=_tail(report.printed(fault.seat)))
        spent += (seconds for seat, seconds in enumerate(report.cpu_seconds) if seat not in house_seats)
    return replace(loaded, matches=len(lineups), cpu_seconds=fmean(spent))


def _with_origin(result: CheckResult, game: GameInfo, folder: Path) -> CheckResult:
    """Code that cannot be read to its end could hide a house bot, so it is rejected."""
    paths = [path for path in folder.rglob("*.py") if path.is_file()]
    files = {path.relative_to(folder).as_posix(): path.read_bytes for path in paths}
    origin = find_origin(game, files)
    return replace(result, built_on=origin.house_bot, fault=None if origin.is_read_whole else _TOO_MUCH_CODE)


def _tail(printed: str) -> str:
    return printed[-4000:].replace("\0", "\ufffd")
