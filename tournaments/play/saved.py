"""Reads the files that people hand to the commands: saved matches, and lists of positions."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from bots.errors import UserError
from bots.limits import Clock
from bots.text import decode
from engines.protocol import Game, State
from engines.registry import find_game
from tournaments.modes import mode_of
from tournaments.play.deals import require_playable_from
from tournaments.play.replays import Json
from tournaments.play.reports import Report

T = TypeVar("T")

_NOT_BLANK = re.compile(r"\S")
_WHERE_FROM = "Download a game from its page as JSON, or save games with arena play --save."


def text_of(path: Path) -> str:
    try:
        return decode(path.read_bytes(), errors="replace").text
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. Check the file's name.") from None


def json_text_of(path: Path) -> str:
    """Reads the file, without what a power cut or an old editor leaves at its end."""
    return text_of(path).rstrip("\0\x1a \t\r\n")


def read_matches(path: Path, warn: Callable[[str], None]) -> list[Json]:
    """Reads a download, the output of `--json`, or a `--save` file that may still be growing."""
    text, matches = json_text_of(path), []
    try:
        for document in documents_in(text):
            matches += [dict(match) for match in document.get("games", [document])]
    except json.JSONDecodeError as error:
        if not matches or error.lineno <= text.count("\n"):
            advice = "Delete the game that is cut short there." if matches else _WHERE_FROM
            trouble = "is damaged" if matches else "holds no game to read"
            raise UserError(
                f"{path} {trouble}: its JSON breaks off in line {error.lineno}. {advice}"
            ) from None
        warn(f"Warning: the last line of {path} is half written, so it is read up to game {len(matches)}.")
    except (ValueError, AttributeError, TypeError, RecursionError):
        matches = []
    if not matches:
        raise UserError(f"{path} holds no game. {_WHERE_FROM}")
    return matches


def documents_in(text: str) -> Iterator[Any]:
    end = 0
    while start := _NOT_BLANK.search(text, end):
        document, end = json.JSONDecoder().raw_decode(text, start.start())
        yield document


def numbered(path: Path, matches: Sequence[T], number: int) -> T:
    if number > len(matches):
        raise UserError(f"{path} has no game {number}. Choose a --number up to {len(matches)}.")
    return matches[number - 1]


def read_reports(path: Path, warn: Callable[[str], None]) -> list[Report]:
    """Replays every match as it is read, so that a damaged match is named before any work is done."""
    reports = []
    for number, match in enumerate(read_matches(path, warn), 1):
        with naming_damage(f"{path}, game {number}", "Download or save it again."):
            reports.append(checked_report(match))
    return reports


@contextmanager
def naming_damage(where: str, advice: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{where}: {error}") from None
    except (ValueError, KeyError, TypeError, IndexError, AttributeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise UserError(f"{where} is damaged ({cause}). {advice}") from None


def checked_report(match: Json) -> Report:
    report = Report.from_json(match)
    states, game = report.replay.states(), find_game(report.replay.game)
    acting = {state.player for state in states if not state.is_over} | {
        0,
        *(fault.seat for fault in report.faults),
    }
    if not all(isinstance(name, str) for name in report.names) or acting - set(range(len(report.names))):
        raise ValueError("not every player has a name")
    if len(report.names) > game.players_in(states[0]):
        raise ValueError("it names more players than the game has")
    if report.replay.clock:
        Clock.parse(report.replay.clock)
    if not report.is_cut_short and not states[-1].is_over:
        raise ValueError("its actions stop before the end")
    if report.outcome != mode_of(game).final_outcome(
        game, states[-1], [fault.seat for fault in report.faults]
    ):
        raise ValueError("its result does not follow from its actions")
    return report


def starting_position(game: Game[State], text: str) -> State:
    """Raises `ValueError` unless a match can begin at this position."""
    state = game.parse(text.strip())
    require_playable_from(game, state)
    if state.is_over:
        raise UserError("That game is over. Give a position from before its end.")
    return state


def read_positions(path: Path, game: Game[State]) -> list[State]:
    """Reads a position from each line. Blank lines and lines that begin with # are skipped."""
    positions = []
    for number, line in enumerate(text_of(path).splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            positions.append(starting_position(game, line))
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}") from None
    if not positions:
        raise UserError(f"{path} holds no position. Write one position on each line, as a replay shows it.")
    return positions
