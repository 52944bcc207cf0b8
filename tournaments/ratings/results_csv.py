"""Reads a file of results: duels from anywhere, or a site's export of any kind of game."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from bots.words import counted
from tournaments.modes.coop import Coop
from tournaments.play.results import Finisher, Lineup, Result, shares_beaten
from tournaments.ratings.board import ANCHORS, BUILT_ON, PROVISIONAL, SETTLED, STANDING, Board
from tournaments.sheets import BadSheet, NoHeader, Sheet, name_in, read_sheet, sheet_text

# This is twice as many names as the largest site that the fit is measured for has.
MOST_NAMES = 20_000
# This column flags the games of a disqualified entrant.
VOID = "void"

_COOP = ("bot", "partner", "lineup", "players", "won")
# A free-for-all has a row for each seat.
_SEATS = ("bot", "players", "place", "match")
_LAYOUTS = [("white", "brown", "result"), ("white", "black", "result"), _COOP, _SEATS]
_STANDINGS = {f"{side}_{STANDING}": side for side in ("white", "brown", "bot")}
_OPTIONAL = (
    "pair",
    "deal",
    "variant",
    VOID,
    *_STANDINGS,
    *(f"{side}_{BUILT_ON}" for side in _STANDINGS.values()),
)
_PGN_TAG = re.compile(r'^[ \t]*\[(?:Event|White|Result) +"', re.MULTILINE)
_IS_SET = re.compile(r"1([.,]0+)?|true|yes|void", re.IGNORECASE)
_POINTS = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5, "0.5-0.5": 0.5}
# Autocorrect and other locales write these dashes, the fraction slash and the decimal comma.
_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-") | {"\u2044": "/", ",": "."}
)
_DATE = re.compile(
    r"""
      \d{1,4} [-/.] \d{1,2} [-/.] \d{1,4} .*        # 2000-01-01, 1/1/2000 0:00
    | (\d{1,2} [-/.]?)? [^\W\d]{3,9} \.? ([-/,]? \d{1,4})?     # Jan-00, 1-Jan
    | [34]\d{4}                                     # 36526, a date shown as its serial number
    """,
    re.VERBOSE,
)


@dataclass
class ResultsFile:
    """Players are places in `names`, which are in order of appearance."""

    players: dict[str, int] = field(default_factory=dict)
    results: list[Result] = field(default_factory=list)
    # Only a leaderboard's export has a board.
    board: Board | None = None
    # This many rows were left out as void.
    voided: int = 0

    @property
    def names(self) -> list[str]:
        return list(self.players)

    def player(self, name: str) -> int:
        if name not in self.players and len(self.players) == MOST_NAMES:
            raise BadSheet(
                f"The file has more than {MOST_NAMES:,} different names, the most that can be rated at once. "
                "Check that the columns hold the players' names, or split the file."
            )
        return self.players.setdefault(name, len(self.players))


class _Seat(NamedTuple):
    row: int
    player: int
    deal: str
    players: int
    place: int


def read_results(data: bytes) -> ResultsFile:
    """Games of the same two bots with the same `pair` share a deal. A row with no `pair` stands alone."""
    layout, header, rows = _sheet(sheet_text(data))
    file = ResultsFile(board=_board(header))
    deals: dict[object, int] = {}
    seats: defaultdict[str, list[_Seat]] = defaultdict(list)
    rows_of = Counter[str]()
    for number, cells in rows:
        rows_of[cells.get("match", "")] += 1
        if _IS_SET.fullmatch(cells[VOID]):
            file.voided += 1
            continue
        if layout is _SEATS:
            figures = (_whole_number(cells, name, number) for name in ("players", "place"))
            seats[cells["match"]].append(
                _Seat(number, file.player(name_in(cells["bot"])), cells["deal"], *figures)
            )
        else:
            first, second = (file.player(name_in(cells[side])) for side in layout[:2])
            if layout is _COOP:
                result, deal = _team_game(first, second, cells, number), _deal(cells["deal"])
            else:
                # Spreadsheets round long numbers. With the two bots in the key, such pairs still stay apart.
                result, deal = (
                    _duel(first, second, cells, number),
                    _deal(cells["pair"], *sorted([first, second])),
                )
            file.results.append(result._replace(deal=deals.setdefault(deal or number, len(deals))))
        for column, side in _STANDINGS.items():
            standing = cells[column].casefold()
            if file.board and side in layout and standing in (SETTLED, PROVISIONAL):
                file.board.standings[name_in(cells[side])] = standing
            if file.board and side in layout and (label := cells[f"{side}_{BUILT_ON}"].casefold()):
                file.board.built_on[name_in(cells[side])] = label
    for label, match in seats.items():
        if rows_of[label] < 2 or any(seat.players != rows_of[label] for seat in match):
            raise BadSheet(
                f"The game in row {match[0].row} has {counted(rows_of[label], 'row')}, and needs one for "
                "each of its players. Download the file again, or delete all the rows of that game."
            )
        if len(match) > 1:
            deal = _deal(match[0].deal, *sorted(seat.player for seat in match))
            file.results.append(_free_for_all(match, deals.setdefault(deal or match[0].row, len(deals))))
    for name in file.board.standings if file.board else ():
        file.player(name)
    return file


def _sheet(text: str) -> Sheet:
    try:
        return read_sheet(text, _LAYOUTS, _OPTIONAL)
    except NoHeader:
        if not _PGN_TAG.search(text):
            raise
    raise BadSheet(
        "This is a PGN file, and ratings are read from CSV. Write each game's White, Black and Result "
        "tags as one row, under the header 'White,Black,Result'."
    )


def _deal(label: str, *players: int) -> tuple[object, ...]:
    return (unicodedata.normalize("NFKC", label), *players) if label else ()


def _duel(first: int, second: int, cells: Mapping[str, str], row: int) -> Result:
    points = _points(cells["result"], row)
    if first == second:
        raise BadSheet(
            f"Row {row} has {cells['white']!r} on both sides. Give the two bots different names, "
            "or delete the row."
        )
    return Result(first, second, points, deal=0)


def _team_game(first: int, second: int, cells: Mapping[str, str], row: int) -> Result:
    lineups = [lineup.value for lineup in Coop.lineups]
    lineup, won = cells["lineup"].casefold(), cells["won"].casefold()
    for name, is_valid, advice in (
        ("lineup", lineup in lineups, " or ".join(lineups)),
        ("won", re.fullmatch(r"[01]([.,]0+)?", won), "1 or 0"),
    ):
        if not is_valid:
            raise BadSheet(f"Row {row} has {cells[name][:40]!r} under '{name}'. Write {advice}.")
    seats = _whole_number(cells, "players", row)
    return Result(first, second, float(won[0]), 0, Lineup(lineup), seats, cells["variant"].casefold())


def _whole_number(cells: Mapping[str, str], name: str, row: int) -> int:
    if not (found := re.fullmatch(r"([1-9]\d?)([.,]0+)?", cells[name], re.ASCII)):
        raise BadSheet(f"Row {row} has {cells[name][:40]!r} under '{name}'. Write a whole number from 1.")
    return int(found[1])


def _free_for_all(seats: Sequence[_Seat], deal: int) -> Result:
    shares = shares_beaten([seat.place for seat in seats])
    finishers = tuple(Finisher(seat.player, share) for seat, share in zip(seats, shares, strict=True))
    return Result(
        seats[0].player, seats[1].player, shares[0], deal, Lineup.RANKED, len(seats), seats=finishers
    )


def _board(header: Sequence[str]) -> Board | None:
    names = [cell.strip().casefold() for cell in header]
    anchors = next((name for name in names if name.startswith(ANCHORS)), "")
    has_standings = not _STANDINGS.keys().isdisjoint(names)
    if not (anchors or has_standings):
        return None
    with suppress(ValueError):
        if has_standings:
            return Board.parse(anchors.removeprefix(ANCHORS))
    raise BadSheet(
        "This is a leaderboard's export, but one of the last columns' headers has been changed or deleted. "
        "Those headers hold the fixed ratings and say who is listed. Download the file again."
    )


def _points(cell: str, row: int) -> float:
    if cell in _POINTS:
        return _POINTS[cell]
    # '1-0 and ="1-0" are how people keep a spreadsheet from reading a date.
    text = "".join(unicodedata.normalize("NFKC", cell).split()).lstrip("'=").strip('"')
    plain = text.translate(_PLAIN_SIGNS)
    if plain in _POINTS:
        return _POINTS[plain]
    if _DATE.fullmatch(text) and not text.isalpha():
        raise BadSheet(
            f"Row {row}: the result {cell!r} is a date. A spreadsheet has turned the score into a date, "
            "and the score is lost. Use the original file, or import it with the 'result' column as text."
        )
    raise BadSheet(f"Row {row}: {cell!r} is not a result. Write 1-0, 0-1 or 1/2-1/2.")
