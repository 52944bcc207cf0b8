"""Reads the people in a sheet, and finds what is wrong with its rows. Nothing here reads the database."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from arena.course.columns import (
    ColumnKind,
    System,
    canvas_id_column,
    guess_columns,
    identifying_columns,
    known_headings,
    names_of,
    system_of,
)
from arena.course.grids import MOST_PEOPLE, Grid, likeliest_header, merit_of
from arena.course.workbooks import NO_VALUE
from bots.errors import UserError
from bots.site.names import clean_line, looks_like

_NAMES = (ColumnKind.FULL_NAME, ColumnKind.FIRST_NAME, ColumnKind.LAST_NAME)
_LONGEST = {ColumnKind.STUDENT_ID: 100, ColumnKind.TEAM: 60, ColumnKind.EMAIL: 254, ColumnKind.LOGIN: 254}
_ROUNDED = re.compile(r"\d(?:[.,]\d+E\+?|E\+)\d+", re.IGNORECASE)
# People and spreadsheets wrap digits in these ways: ="007", '007 and 7.0.
_WRAPPED = re.compile(r"""="(.*)"|'(\d+)|(\d+)\.0""")
_NOT_A_VALUE = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!)")
_NOTHING = re.compile(r"[-\u2010-\u2015?._ ]+|n/?a|n\.a\.|tb[acd]|none|null|no (team|group)|unassigned")
# Moodle writes one of these for a person who is in no group.
_NO_GROUP = {"default group", "standardgruppe", "groupe par défaut"}
_MOST_ROWS_NAMED = 10


@dataclass(frozen=True, slots=True)
class Choices:
    """What an organiser has corrected. Whatever is left out is guessed."""

    # Both numbers count from 1. `header_row` is 0 if the sheet has no headings.
    sheet: int | None = None
    header_row: int | None = None
    # Each value is a column's heading, its number from 1, or "" for no column.
    columns: Mapping[ColumnKind, str] = field(default_factory=dict)
    skip_unnumbered: bool = False
    # Groups are sections, except for those that are named here.
    team_groups: Collection[str] = ()
    # If this is set, an export of groups gives no teams either.
    groups_are_sections: bool = False
    # The organiser made the sheet, although its headings are those of a system's export.
    own_sheet: bool = False


@dataclass(frozen=True, slots=True)
class Person:
    row: int
    student_id: str
    # Each of these six fields is None if the sheet has no column for it.
    full_name: str | None
    section: str | None
    team: str | None
    email: str | None
    login: str | None
    account: str | None
    canvas_id: str
    # The cells have the same shape as `Student.cells`.
    cells: list[list[str]]


@dataclass(slots=True)
class Reading:
    sheet: int
    description: str
    header_row: int
    header: list[str]
    system: System | None
    canvas_ids: int | None
    columns: dict[ColumnKind, int]
    people: list[Person] = field(default_factory=list)
    # Each group in the column of groups has its number of people here. `team_groups` are taken for teams.
    groups: dict[str, int] = field(default_factory=dict)
    team_groups: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Any problem stops the import.
    problems: list[str] = field(default_factory=list)


def is_placeholder(text: str) -> bool:
    """Tells whether a cell only says that there is nothing, as "-" and "N/A" do."""
    return bool(_NOTHING.fullmatch(looks_like(text))) or looks_like(text) in _NO_GROUP


def rows_named(numbers: Sequence[int]) -> str:
    more = len(numbers) - _MOST_ROWS_NAMED
    named = ", ".join(map(str, numbers[:_MOST_ROWS_NAMED])) + (f" and {more:,} more" if more > 0 else "")
    return f"{'row' if len(numbers) == 1 else 'rows'} {named}"


def read_people(grids: Sequence[Grid], choices: Choices) -> Reading:
    reading, rows = _lay_out(grids, choices)
    if ColumnKind.STUDENT_ID not in reading.columns:
        reading.problems.append(
            "No column of student numbers was found. "
            f"The headings are: {', '.join(reading.header)[:300]}. "
            "Choose the right column, or change its heading to “Student number”."
        )
        return reading
    kept = identifying_columns(reading.header, reading.columns, reading.system)
    for number, row in _of_students(reading, rows, choices.skip_unnumbered).items():
        try:
            reading.people.append(_person(reading, number, row, kept))
        except UserError as error:
            reading.problems.append(f"Row {number}: {error}")
    if ColumnKind.GROUPS in reading.columns:
        _use_groups(reading, rows, choices.team_groups)
    _empty_placeholders(reading)
    _remove_repeats(reading)
    _warn_of_counting(reading)
    if len(reading.people) > MOST_PEOPLE:
        reading.problems.append(
            f"The file has {len(reading.people):,} people. A class list holds up to {MOST_PEOPLE:,}."
        )
    if not reading.people and not reading.problems:
        reading.problems.append("No one is listed below the headings. Check that this is the right file.")
    return reading


def _lay_out(grids: Sequence[Grid], choices: Choices) -> tuple[Reading, dict[int, list[str]]]:
    """Finds the headings and columns. Also returns the rows below, by number, padded to the same width."""
    sheet = choices.sheet or 1 + max(range(len(grids)), key=lambda at: merit_of(grids[at].rows)[0])
    if not 1 <= sheet <= len(grids):
        raise UserError(f"There is no sheet {sheet}. Give a number from 1 to {len(grids)}.")
    description, cells = grids[sheet - 1]
    top = likeliest_header(cells) if choices.header_row is None else choices.header_row
    if not 0 <= top <= len(cells):
        raise UserError(f"There is no row {top}. Give a number up to {len(cells)}, or 0 for no headings.")
    header = cells[top - 1] if top else [f"Column {at}" for at in range(1, max(map(len, cells)) + 1)]
    rows = {
        number: row + [""] * (len(header) - len(row))
        for number, row in enumerate(cells[top:], top + 1)
        if any(row) and row != header
    }
    system = None if choices.own_sheet else system_of(header, list(rows.values()))
    if system is System.BRIGHTSPACE:  # It writes a # before each identifier, even an empty one.
        rows = {
            number: [cell if _NOT_A_VALUE.fullmatch(cell) else cell.removeprefix("#") for cell in row]
            for number, row in rows.items()
        }
    guessed = guess_columns(header, list(rows.values()), system)
    if (
        choices.groups_are_sections
        and (at := guessed.get(ColumnKind.TEAM))
        and names_of(header)[at].startswith("group")
    ):
        guessed[ColumnKind.GROUPS] = guessed.pop(ColumnKind.TEAM)
    chosen = {name: _column(header, text) for name, text in choices.columns.items() if text}
    # A column that the organiser chose for one field is not guessed for another field.
    kept = {
        name: at for name, at in guessed.items() if name not in choices.columns and at not in chosen.values()
    }
    # The order is fixed, so that a reading whose guesses are confirmed equals the one that made them.
    columns = {name: at for name in ColumnKind if (at := (kept | chosen).get(name)) is not None}
    reading = Reading(sheet, description, top, header, system, canvas_id_column(header, system), columns)
    numbers = reading.columns.get(ColumnKind.STUDENT_ID)
    if numbers is not None and numbers in (
        reading.columns.get(ColumnKind.LOGIN),
        reading.columns.get(ColumnKind.EMAIL),
    ):
        reading.notes.append(f"“{header[numbers]}” is used as the student number.")
    if description.casefold().startswith("text in windows-1252") and not all(
        cell.isascii() for row in cells for cell in row
    ):
        reading.notes.append(
            "The file is not Unicode, so it was read as Windows-1252. Check the accents in the names. "
            "If they are wrong, save the file as “CSV UTF-8” or as xlsx."
        )
    if len(grids) > 1:
        reading.notes.append(
            f"Only one of the workbook's {len(grids)} sheets is read. Import each sheet separately."
        )
    if top and not known_headings(header):
        reading.notes.append(
            f"Row {top} is read as the headings. If that row is a person, set the row of headings to 0."
        )
    return reading, rows


def _column(header: Sequence[str], text: str) -> int:
    if text.isascii() and text.isdecimal() and len(text) < 5 and 1 <= int(text) <= len(header):
        return int(text) - 1
    headings = [looks_like(heading) for heading in header]
    if looks_like(text) not in headings:
        raise UserError(f"There is no column “{text[:60]}”. The headings are: {', '.join(header)[:300]}.")
    return headings.index(looks_like(text))


def _of_students(
    reading: Reading, rows: Mapping[int, list[str]], skip_unnumbered: bool
) -> dict[int, list[str]]:
    numbers, canvas_ids = reading.columns[ColumnKind.STUDENT_ID], reading.canvas_ids
    kept, left_out = {}, dict[str, list[int]]()
    for number, row in rows.items():
        has_number = bool(row[numbers] or (canvas_ids is not None and row[canvas_ids]))
        name = " ".join(row[reading.columns[part]] for part in _NAMES if part in reading.columns)
        name = name.replace(",", "").casefold()
        if canvas_ids is not None and not has_number and name.strip() in ("", "points possible"):
            left_out.setdefault("added by Canvas, such as Points Possible", []).append(number)
        elif (
            canvas_ids is not None
            and name in ("student test", "test student")
            and (numbers == canvas_ids or not row[numbers])
        ):
            left_out.setdefault("Canvas's test student", []).append(number)
        elif skip_unnumbered and not has_number:
            left_out.setdefault("no student number", []).append(number)
        else:
            kept[number] = row
    reading.notes += [f"Left out: {rows_named(found)} ({why})." for why, found in left_out.items()]
    if standing_in := [number for number, row in kept.items() if canvas_ids is not None and not row[numbers]]:
        reading.notes.append(
            f"Canvas's ID is used instead of the missing student number in {rows_named(standing_in)}."
        )
    return kept


def _person(reading: Reading, number: int, row: list[str], kept: Sequence[tuple[int, str, str]]) -> Person:
    if any(row[len(reading.header) :]):
        raise UserError(
            "The row has more cells than there are headings. If a name holds a comma, "
            "put the name in quotation marks."
        )
    texts = {name: _text(name, row[at]) for name, at in reading.columns.items()}
    canvas_id = "" if reading.canvas_ids is None else _text(ColumnKind.STUDENT_ID, row[reading.canvas_ids])
    if not (student_id := texts[ColumnKind.STUDENT_ID] or canvas_id):
        raise UserError("The student number is missing. Fill it in, or leave the row out.")
    if _ROUNDED.fullmatch(student_id):
        raise UserError(
            f"A spreadsheet has rounded the student number to {student_id}. "
            "Export the list again, and upload it without opening it."
        )
    full_name = _full_name(texts, reading.system) if texts.keys() & set(_NAMES) else None
    cells = [[heading, name, row[at]] for at, heading, name in kept]
    section, team, email, login, account = map(
        texts.get,
        (ColumnKind.SECTION, ColumnKind.TEAM, ColumnKind.EMAIL, ColumnKind.LOGIN, ColumnKind.ACCOUNT),
    )
    return Person(number, student_id, full_name, section, team, email, login, account, canvas_id, cells)


def _text(name: ColumnKind, cell: str) -> str:
    if cell.startswith(NO_VALUE):
        raise UserError(
            f"The formula in cell {cell.removeprefix(NO_VALUE)[:12]} was saved without its value. "
            "Open the workbook in a spreadsheet program, and save it again."
        )
    if _NOT_A_VALUE.fullmatch(cell):
        raise UserError(f"A formula gives {cell} for “{name.label}”. Correct the formula, or empty the cell.")
    if name in (ColumnKind.STUDENT_ID, ColumnKind.SECTION, ColumnKind.TEAM) and (
        wrapped := _WRAPPED.fullmatch(cell)
    ):
        cell = "".join(wrapped.groups(""))
    visible = cell.replace("\N{ZERO WIDTH SPACE}", "")
    return clean_line(visible, name.label.lower(), _LONGEST.get(name, 200), may_be_empty=True)


def _full_name(texts: Mapping[ColumnKind, str], system: System | None) -> str:
    whole, first, last = (texts.get(name, "") for name in _NAMES)
    if system is System.CANVAS and "," in whole:
        last, first, *suffixes = map(str.strip, whole.split(","))
        whole = ", ".join([f"{first} {last}", *suffixes])
    return clean_line(whole or f"{first} {last}", "name", 200)


def _use_groups(reading: Reading, rows: Mapping[int, list[str]], team_groups: Collection[str]) -> None:
    """A person's groups are their section, and a chosen one is their team, unless those have columns."""
    cells = (
        _text(ColumnKind.GROUPS, rows[one.row][reading.columns[ColumnKind.GROUPS]]) for one in reading.people
    )
    everyones = [
        [
            group
            for group in dict.fromkeys(map(str.strip, cell.split(",")))
            if group and group.casefold() not in _NO_GROUP
        ]
        for cell in cells
    ]
    reading.groups = dict(sorted(Counter(group for groups in everyones for group in groups).items()))
    if ColumnKind.TEAM not in reading.columns:
        known = {looks_like(group): group for group in reading.groups}
        reading.team_groups = sorted({known[name] for name in map(looks_like, team_groups) if name in known})
        reading.problems += [
            f"No group in the file is called “{name[:60]}”. Check its spelling."
            for name in team_groups
            if looks_like(name) not in known
        ]
    teams = set(reading.team_groups)
    has_sections = ColumnKind.SECTION not in reading.columns and len(teams) < len(reading.groups)
    for at, (person, groups) in enumerate(zip(reading.people, everyones, strict=True)):
        own = [group for group in groups if group in teams]
        try:
            if len(own) > 1:
                raise UserError(
                    f"The student is in both {own[0]} and {own[1]}. "
                    "Choose only one of these groups as a team."
                )
            reading.people[at] = replace(
                person,
                team=_text(ColumnKind.TEAM, "".join(own)) if teams else person.team,
                section=", ".join(one for one in groups if one not in teams)
                if has_sections
                else person.section,
            )
        except UserError as error:
            reading.problems.append(f"Row {person.row}: {error}")
    if reading.groups and not teams and ColumnKind.TEAM not in reading.columns:
        reading.notes.append(
            "The groups are read as sections, which only the staff see. If some groups are teams, "
            "choose those groups as teams."
        )


def _empty_placeholders(reading: Reading) -> None:
    rows = []
    for at, person in enumerate(reading.people):
        if is_placeholder(person.team or ""):
            reading.people[at] = replace(person, team="")
            rows.append(person.row)
    if rows:
        reading.notes.append(
            f"A team such as “-”, “TBD” or “Default group” is read as no team, in {rows_named(rows)}."
        )


def _warn_of_counting(reading: Reading) -> None:
    numbers = [person.student_id for person in reading.people]
    if numbers[:3] == ["1", "2", "3"]:
        heading = reading.header[reading.columns[ColumnKind.STUDENT_ID]]
        reading.notes.append(
            f"The numbers under “{heading}” run 1, 2, 3. If they only count the rows, choose another column "
            "for the student number. Otherwise a later import may give people each other's accounts."
        )


def _remove_repeats(reading: Reading) -> None:
    first: dict[str, Person] = {}
    repeats = []
    for person in reading.people:
        earlier = first.setdefault(looks_like(person.student_id), person)
        if replace(person, row=earlier.row) != earlier:
            reading.problems.append(
                f"Row {person.row}: The student number {person.student_id} is in row {earlier.row} too. "
                "Correct it, or delete one of the rows."
            )
        elif person is not earlier:
            repeats.append(person.row)
    reading.people = list(first.values())
    if repeats:
        reading.notes.append(f"Left out: {rows_named(repeats)} (the same as an earlier row).")
