"""Works out from its headings what each column of a class list holds."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from enum import StrEnum


class ColumnKind(StrEnum):
    STUDENT_ID = "student_id"
    FULL_NAME = "full_name"
    FIRST_NAME = "first_name"
    LAST_NAME = "last_name"
    SECTION = "section"
    TEAM = "team"
    GROUPS = "groups"  # One cell holds both sections and teams, as in Moodle.
    EMAIL = "email"
    LOGIN = "login"
    ACCOUNT = "account"  # This is never guessed, since it hands a row to someone's existing account.

    @property
    def label(self) -> str:
        return _LABELS.get(self) or self.replace("_", " ").capitalize()


class System(StrEnum):
    CANVAS = "Canvas"
    MOODLE = "Moodle"
    BLACKBOARD = "Blackboard"


# The values are the positions of the columns, counted from 0.
Columns = Mapping[ColumnKind, int]

_LABELS = {
    ColumnKind.STUDENT_ID: "Student number",
    ColumnKind.GROUPS: "Groups of any kind",
    ColumnKind.EMAIL: "E-mail address",
    ColumnKind.LOGIN: "University log-in",
    ColumnKind.ACCOUNT: "Existing account",
}
# The headings are spelt as `_plain` writes them, with the likeliest first.
_HEADINGS = {
    ColumnKind.STUDENT_ID: "sisuserid studentid studentnumber studentno studentnr studentnum studentidnumber "
    "idnumber matriculationnumber matricnumber matricno matrikelnummer registrationnumber regno rollnumber "
    "rollno candidatenumber sid id userid number",
    ColumnKind.FULL_NAME: "fullname studentname name student",
    ColumnKind.FIRST_NAME: "firstname firstnames givenname givennames forename forenames first "
    "vorname prenom",
    ColumnKind.LAST_NAME: "lastname surname familyname last nachname nom",
    ColumnKind.SECTION: "section sections labsection lab labgroup tutorial tutorialgroup seminar class "
    "cohort childcourseid",
    ColumnKind.TEAM: "team teamname teamnumber teamno teams projectteam projectgroup group groupname",
    ColumnKind.GROUPS: "groups gruppen",
    ColumnKind.EMAIL: "emailaddress email mail emailadresse",
    ColumnKind.LOGIN: "sisloginid username loginid login netid",
}
_ALIASES = {field: headings.split() for field, headings in _HEADINGS.items()}
_KNOWN = {alias for aliases in _ALIASES.values() for alias in aliases}
# A column with one of these headings may only count the rows, so any clearer heading is preferred.
_VAGUE = {"id", "userid", "number"}
_OF_A_NUMBER = re.compile(r"student(num|id|n[or]$)|matric(?!.*(date|year|status))")
# Each system reads these columns to know whose row it is, and would take any other column for grades.
_IDENTIFYING = {
    System.CANVAS: "student lastname firstname id sisuserid sisloginid integrationid rootaccount section",
    System.MOODLE: "firstname lastname surname idnumber username emailaddress institution department groups",
    System.BLACKBOARD: "lastname firstname username studentid",
}
# Canvas puts rows of its own above the first person.
_CANVAS_ROWS = 3


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading.replace("#", "no")).casefold())


def known_headings(row: Sequence[str]) -> int:
    return len(_KNOWN.intersection(map(_plain, row)))


def system_of(header: Sequence[str], rows: Sequence[Sequence[str]]) -> System | None:
    names = [_plain(heading) for heading in header]
    begins_as_canvas = names[:2] == ["student", "id"] or names[:3] == ["lastname", "firstname", "id"]
    has_points = any(_plain(row[0]) == "pointspossible" for row in rows[:_CANVAS_ROWS] if row)
    if ("id" in names and {"sisuserid", "sisloginid"} & set(names)) or (begins_as_canvas and has_points):
        return System.CANVAS
    if {"lastname", "firstname", "username", "studentid"} <= set(names):
        return System.BLACKBOARD
    if {"firstname", "emailaddress"} <= set(names) and {"idnumber", "groups"} & set(names):
        return System.MOODLE
    return None


def canvas_id_column(header: Sequence[str], system: System | None) -> int | None:
    """Finds the column of Canvas's own ids, which even people without a student number have."""
    return [*map(_plain, header)].index("id") if system is System.CANVAS else None


def guess_columns(
    header: Sequence[str], rows: Sequence[Sequence[str]], system: System | None
) -> dict[ColumnKind, int]:
    """Guesses the columns. If no one has a student number, the log-in or else the e-mail address is used."""
    names = [_plain(heading) for heading in header]
    found = {
        field: [at for alias in aliases for at, name in enumerate(names) if name == alias]
        for field, aliases in _ALIASES.items()
    }
    # In a system's export, any other heading is the name of an assignment.
    likely = [at for at, name in enumerate(names) if not system and _OF_A_NUMBER.search(name)]
    numbers = sorted(found[ColumnKind.STUDENT_ID] + likely, key=lambda at: names[at] in _VAGUE)
    numbers += found[ColumnKind.LOGIN] + found[ColumnKind.EMAIL]
    found[ColumnKind.STUDENT_ID] = [at for at in numbers if any(row[at] for row in rows)] or numbers
    columns = {field: candidates[0] for field, candidates in found.items() if candidates}
    if ColumnKind.FULL_NAME in columns and (ColumnKind.FIRST_NAME in columns) != (
        ColumnKind.LAST_NAME in columns
    ):
        # Beside "Surname", a plain "Name" is the other half of the name.
        half = ColumnKind.LAST_NAME if ColumnKind.FIRST_NAME in columns else ColumnKind.FIRST_NAME
        if names[columns[ColumnKind.FULL_NAME]] == "name":
            columns[half] = columns.pop(ColumnKind.FULL_NAME)
    return columns


def identifying_columns(
    header: Sequence[str], columns: Columns, system: System | None
) -> list[tuple[int, str]]:
    """Returns the columns that are exported with the grades, each with the field that it was read as."""
    fields = {at: field for field in reversed(ColumnKind) if (at := columns.get(field)) is not None}
    if system:
        wanted = [at for at, heading in enumerate(header) if _plain(heading) in _IDENTIFYING[system].split()]
    else:
        wanted = sorted(at for at, field in fields.items() if field is not ColumnKind.ACCOUNT)
    return [(at, str(fields.get(at, ""))) for at in wanted]
