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
    GROUPS = "groups"  # One cell lists all of a person's groups, as in Moodle.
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
    BRIGHTSPACE = "Brightspace"


# The values are the positions of the columns, counted from 0.
Columns = Mapping[ColumnKind, int]

_LABELS = {
    ColumnKind.STUDENT_ID: "Student number",
    ColumnKind.GROUPS: "Groups that mix teams and sections",
    ColumnKind.EMAIL: "E-mail address",
    ColumnKind.LOGIN: "University log-in",
    ColumnKind.ACCOUNT: "Existing account",
}
# The headings are spelt as `names_of` writes them, with the likeliest first.
_HEADINGS = {
    ColumnKind.STUDENT_ID: "sisuserid orgdefinedid studentid studentnumber studentno studentnr studentnum "
    "studentidnumber idnumber matriculationnumber matricnumber matricno matrikelnummer registrationnumber "
    "regno rollnumber rollno candidatenumber sid id userid number",
    ColumnKind.FULL_NAME: "fullname studentname name student",
    ColumnKind.FIRST_NAME: "firstname firstnames givenname givennames forename forenames first",
    ColumnKind.LAST_NAME: "lastname surname familyname last",
    ColumnKind.SECTION: "section sections labsection lab labgroup tutorial tutorialgroup seminar class "
    "cohort childcourseid",
    ColumnKind.TEAM: "team teamname teamnumber teamno teams projectteam projectgroup",
    ColumnKind.GROUPS: "groups group groupname",
    ColumnKind.EMAIL: "emailaddress email mail",
    ColumnKind.LOGIN: "sisloginid username loginid login netid",
}
# Moodle writes its headings in the teacher's language. These are the German and the French ones.
_IN_OTHER_WORDS = {
    "firstname": "vorname prenom",
    "lastname": "nachname nom nomdefamille",
    "fullname": "vollstandigername nomcomplet",
    "idnumber": "idnummer numerodidentification",
    "emailaddress": "emailadresse adressedecourriel courriel",
    "username": "anmeldename nomdutilisateur",
    "groups": "gruppen groupes",
    "group": "gruppe groupe",
    "department": "abteilung departement",
}
_IN_ENGLISH = {other: name for name, others in _IN_OTHER_WORDS.items() for other in others.split()}
# Canvas's export of groups has the gradebook's columns under other headings.
_AS_IN_GRADEBOOK = {
    "name": "Student",
    "canvasuserid": "ID",
    "userid": "SIS User ID",
    "loginid": "SIS Login ID",
    "sections": "Section",
}
_ALIASES = {field: headings.split() for field, headings in _HEADINGS.items()}
_KNOWN = {alias for aliases in _ALIASES.values() for alias in aliases}
# A column with one of these headings may only count the rows, so any clearer heading is preferred.
_VAGUE = {"id", "userid", "number"}
_OF_A_NUMBER = re.compile(r"student(num|id|n[or]$)|matric(?!.*(date|year|status))")
# Each system reads these columns to know whose row it is, and would take any other column for grades.
_IDENTIFYING = {
    System.CANVAS: "student lastname firstname id sisuserid sisloginid integrationid rootaccount section",
    System.MOODLE: "firstname lastname surname fullname idnumber username emailaddress institution "
    "department groups",
    System.BLACKBOARD: "lastname firstname username studentid",
    System.BRIGHTSPACE: "orgdefinedid username",
}
_PARTICIPANT = re.compile(r"(Participant|Teilnehmer)\D*\d+")
# Canvas puts rows of its own above the first person.
_CANVAS_ROWS = 3


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading.replace("#", "no")).casefold())


def _usual_headings(header: Sequence[str]) -> list[str]:
    is_group_export = "canvasuserid" in map(_plain, header)
    return [_AS_IN_GRADEBOOK.get(_plain(one), one) if is_group_export else one for one in header]


def names_of(header: Sequence[str]) -> list[str]:
    """Returns the headings in English and in lower case, with only their letters and digits."""
    return [_IN_ENGLISH.get(name, name) for name in map(_plain, _usual_headings(header))]


def known_headings(row: Sequence[str]) -> int:
    return len(_KNOWN.intersection(names_of(row)))


def system_of(header: Sequence[str], rows: Sequence[Sequence[str]]) -> System | None:
    names = names_of(header)
    begins_as_canvas = names[:2] == ["student", "id"] or names[:3] == ["lastname", "firstname", "id"]
    has_points = any(_plain(row[0]) == "pointspossible" for row in rows[:_CANVAS_ROWS] if row)
    if ("id" in names and {"sisuserid", "sisloginid", "canvasgroupid"} & set(names)) or (
        begins_as_canvas and has_points
    ):
        return System.CANVAS
    if {"orgdefinedid", "endoflineindicator"} & set(names):
        return System.BRIGHTSPACE
    if {"lastname", "firstname", "username", "studentid"} <= set(names):
        return System.BLACKBOARD
    is_participants = {"firstname", "emailaddress"} <= set(names) and {"idnumber", "groups"} & set(names)
    return (
        System.MOODLE
        if is_participants or ({"fullname", "emailaddress"} <= set(names) and _is_worksheet(rows))
        else None
    )


def _is_worksheet(rows: Sequence[Sequence[str]]) -> bool:
    """Moodle's grading worksheet gives each row a label such as "Participant 811"."""
    return bool(rows) and all(any(map(_PARTICIPANT.fullmatch, row)) for row in rows)


def canvas_id_column(header: Sequence[str], system: System | None) -> int | None:
    """Finds the column of Canvas's own ids, which even people without a student number have."""
    return names_of(header).index("id") if system is System.CANVAS else None


def guess_columns(
    header: Sequence[str], rows: Sequence[Sequence[str]], system: System | None
) -> dict[ColumnKind, int]:
    """Guesses the columns. If no one has a student number, the log-in or else the e-mail address is used."""
    names = names_of(header)
    found = {
        field: [at for alias in aliases for at, name in enumerate(names) if name == alias]
        for field, aliases in _ALIASES.items()
    }
    # In a system's export, any other heading is the name of an assignment.
    likely = [at for at, name in enumerate(names) if not system and _OF_A_NUMBER.search(name)]
    numbers = sorted(found[ColumnKind.STUDENT_ID] + likely, key=lambda at: names[at] in _VAGUE)
    if system is System.MOODLE:  # A worksheet's own ids differ from one assignment to the next.
        numbers = [at for at in numbers if names[at] not in _VAGUE]
    numbers += found[ColumnKind.LOGIN] + found[ColumnKind.EMAIL]
    found[ColumnKind.STUDENT_ID] = [at for at in numbers if any(row[at] for row in rows)] or numbers
    columns = {field: candidates[0] for field, candidates in found.items() if candidates}
    groups = columns.get(ColumnKind.GROUPS)
    # In Canvas's export of a group set and in Moodle's worksheet, the one group is a person's team.
    if groups is not None and system and ("canvasuserid" in map(_plain, header) or _is_worksheet(rows)):
        columns.setdefault(ColumnKind.TEAM, columns.pop(ColumnKind.GROUPS))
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
) -> list[tuple[int, str, str]]:
    """Returns the columns that are exported with the grades, each with its heading and its field."""
    fields = {at: field for field in reversed(ColumnKind) if (at := columns.get(field)) is not None}
    if system:
        wanted = [at for at, name in enumerate(names_of(header)) if name in _IDENTIFYING[system].split()]
    else:
        wanted = sorted(at for at, field in fields.items() if field is not ColumnKind.ACCOUNT)
    headings = _usual_headings(header)
    return [(at, headings[at], str(fields.get(at, ""))) for at in wanted]
