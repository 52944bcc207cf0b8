"""A played match and a position, as values that a notebook draws."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any

from arena.cli.files import write_text
from arena.cli.terminal import plain
from arena.viewer.offline import framed_board, framed_replay
from bots.errors import UserError
from engines.protocol import State
from engines.registry import find_game
from tournaments.modes import mode_of
from tournaments.play.analysis import points_of
from tournaments.play.reports import Report


class Board:
    """One position. A notebook draws it, and anywhere else it prints as the position's text.

    A cell shows only its last line, so use `display(...)` for several boards. A notebook that you did not run
    yourself shows them once you trust it. A board of Run adds about 60 KB to the file, and a replay 300 KB.
    """

    def __init__(self, game: str, state: State, names: Sequence[str], seat: int | None) -> None:
        if seat is not None and seat not in range(len(names)):
            raise UserError(f"There is no seat {seat!r}. Give a number from 0 to {len(names) - 1}.")
        self._game, self._state, self._names, self._seat = find_game(game), state, names, seat

    def __repr__(self) -> str:
        return str(self._state if self._seat is None else self._game.view_for(self._state, self._seat))

    def _repr_html_(self) -> str:
        return framed_board(self._game, self._state, self._names, self._seat)


def board(game: str, position: State | str, seat: int | None = None) -> Board:
    """Returns the drawing of a state, a view or the text of either. `seat` shows only what that seat sees."""
    rules = find_game(game)
    state = rules.parse(str(position))
    return Board(game, state, [""] * rules.players_in(state), seat)


class Match:
    """A played game. A notebook shows it as a replay.

    - `outcome` has `scores` and `winner` in a two-player game, `won` and `left` in co-op, and `scores` and
      `places` in a free-for-all.
    - `points` gives each bot's name 1 for a win, 0.5 for a draw and 0 for a loss. In a free-for-all it
      gives the share of the other bots that the bot beat.
    - `faults` has the bots' errors, each with `seat`, `kind`, `message`, `detail` and the action's `index`.
    - `actions` has every action, including the opening. `positions` has the states between them.
    - `names` and `logs` have an item for each player. Only a bot in a file has a log.
    - `game` and `seed` are what `play` needs to play the same game again.
    """

    def __init__(self, report: Report, seed: str) -> None:
        self._report = report
        self.game, self.seed, self.names = report.replay.game, seed, report.names
        self.outcome: Any = report.outcome
        self.faults, self.actions = report.faults, report.replay.actions
        self.logs = tuple(map(report.printed, range(len(self.names))))
        self.points = {
            name: fmean(points_of(report, seat) for seat, other in enumerate(self.names) if other == name)
            for name in self.names
        }

    @cached_property
    def positions(self) -> list[Any]:
        """The whole state before each action, and then the last state."""
        return self._report.replay.states()

    def board(self, index: int = -1, seat: int | None = None) -> Board:
        """Returns the drawing of `positions[index]`. `seat` shows only what that seat saw."""
        if not -len(self.positions) <= index < len(self.positions):
            raise UserError(f"There is no position {index}. Give a number from 0 to {len(self.actions)}.")
        return Board(self.game, self.positions[index], self.names, seat)

    def __repr__(self) -> str:
        game = find_game(self.game)
        result = mode_of(game).result_line(game, self.outcome, self.names)
        faults = "".join(f" ({self.names[fault.seat]}: {fault.kind})" for fault in self.faults)
        return plain(f"<Match of {', '.join(self.names)}: {result}{faults}>")

    def _repr_html_(self) -> str:
        return framed_replay(self._report)


def save(matches: Match | Iterable[Match], file: str | PathLike[str]) -> None:
    """Writes the games as JSON Lines, for `arena analyse` and `arena retry`. It replaces the file."""
    if Path(file).suffix.lower() not in (".json", ".jsonl"):
        raise UserError(f"Games cannot be saved as {file}. End the name with .jsonl.")
    listed = [matches] if isinstance(matches, Match) else matches
    write_text(Path(file), "".join(json.dumps(match._report.as_json()) + "\n" for match in listed))
