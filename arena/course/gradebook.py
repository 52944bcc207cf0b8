"""Writes grades in the layout that the class list came in, so that the same system can import them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from arena.course.columns import System, names_of
from arena.course.models import Student
from tournaments.sheets import csv_lines

# A layout holds each column's heading, and the field that the column was read as.
Layout = tuple[tuple[str, str], ...]

_PLAIN: Layout = (("Student number", "student_id"), ("Name", "full_name"), ("Section", "section"))
# A system finds a row's student by one of these columns.
_KEYS: dict[str, list[str]] = {
    System.CANVAS: ["id"],
    System.MOODLE: ["emailaddress", "idnumber", "username"],
    System.BLACKBOARD: ["username"],
    System.BRIGHTSPACE: ["orgdefinedid", "username"],
}
# Canvas takes a column whose heading holds such words for a total of its own, and drops it.
_CANVAS_TOTAL = re.compile(r"(current|final|override) (?=score|points|grade|status)", re.IGNORECASE)


class _Sheet(NamedTuple):
    system: str
    header: list[str]
    # The rows are keyed by user id.
    rows: dict[int, list[str]]
    left_out: list[Student]


def left_out() -> list[Student]:
    """Returns the enrolled students whom the system would refuse, or take for someone else."""
    return _sheet().left_out


def gradebook_csv(name: str, out_of: float, grades: Mapping[int, float | None]) -> Iterator[str]:
    """`grades` is keyed by user id, and a missing grade is empty."""
    system, header, students, _ = _sheet()
    rows = [[*cells, _number(grades.get(user))] for user, cells in students.items()]
    if system == System.CANVAS:
        rows.insert(0, ["    Points Possible", *[""] * (len(header) - 1), _number(out_of)])
    if system == System.BRIGHTSPACE:
        header = [*header, f"{re.sub('[<>]', '', name)} Points Grade", "End-of-Line Indicator"]
        return csv_lines(header, ([*(f"#{key}" for key in keys), grade, "#"] for *keys, grade in rows))
    return csv_lines([*header, _heading(name, system, header)], rows)


def _heading(name: str, system: str, header: Sequence[str]) -> str:
    """Returns a heading that the system takes for a new column of grades."""
    if system == System.CANVAS:
        # It would take a closing number in brackets for the id of an assignment that exists.
        name = re.sub(r"\((\d+)\)", r"\1", _CANVAS_TOTAL.sub(r"\1-", name))
    if system == System.BLACKBOARD:
        name = name.replace("|", "-")  # A column's id follows that sign.
    return f"{name} (arena)" if names_of([name])[0] in names_of(header) else name


def _sheet() -> _Sheet:
    students = list(Student.objects.enrolled().order_by("section", "full_name", "pk"))
    # A system's export is preferred, since only that can be imported again.
    uploads = Counter((student.system, _layout_of(student)) for student in students if student.cells)
    system, layout = max(uploads, key=lambda upload: (bool(upload[0]), uploads[upload]), default=("", _PLAIN))
    header = [heading for heading, _ in layout]
    if not system:
        return _Sheet("", header, {student.pk: _own_cells(student, layout) for student in students}, [])
    names = _names(layout)
    known = {one.pk: _cells_by_name(one) for one in students if one.system == system}
    holders = {key: _identified_by(key, known) for key in _KEYS[system]}
    included = max((holders[key] for key in holders if key in names), key=len, default=set(known))
    # Moodle files a row with an empty key under the student above, so no key column may have a gap.
    kept = [at for at, name in enumerate(names) if name not in holders or holders[name] >= included]
    rows = {pk: [cells.get(names[at], "") for at in kept] for pk, cells in known.items() if pk in included}
    return _Sheet(
        system, [header[at] for at in kept], rows, [one for one in students if one.pk not in included]
    )


def _identified_by(key: str, known: Mapping[int, Mapping[str, str]]) -> set[int]:
    """Returns the students whose cell in that column is filled in, and is no one else's."""
    texts = {pk: cells.get(key, "").casefold() for pk, cells in known.items()}
    counts = Counter(texts.values())
    return {pk for pk, text in texts.items() if text and counts[text] == 1}


def _layout_of(student: Student) -> Layout:
    return tuple((heading, field) for heading, field, _ in student.cells)


@lru_cache(maxsize=32)
def _names(layout: Layout) -> list[str]:
    return names_of([heading for heading, _ in layout])


def _cells_by_name(student: Student) -> dict[str, str]:
    cells = dict(zip(_names(_layout_of(student)), (text for *_, text in student.cells), strict=True))
    # The student may have come in an export that has the name in other columns.
    return {
        "student": student.full_name,
        "fullname": student.full_name,
        "lastname": student.full_name,
    } | cells


def _own_cells(student: Student, layout: Layout) -> list[str]:
    """Fills the layout of the organiser's own sheet with what is known of the student now."""
    known = {
        name: getattr(student, name) for name in ("student_id", "full_name", "section", "email", "login")
    }
    known = {"last_name": student.full_name} | {field: text for _, field, text in student.cells} | known
    return [known.get(field, "") for _, field in layout]


def _number(grade: float | None) -> float | str:
    if grade is None:
        return ""
    return int(grade) if grade == int(grade) else round(grade, 4)
