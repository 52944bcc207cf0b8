"""Writes grades in the layout that the class list came in, so that the same system can import them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from arena.accounts.models import Student
from arena.course.columns import ColumnKind, System
from tournaments.sheets import csv_lines

# A layout holds each column's heading, and the field that the column was read as.
Layout = tuple[tuple[str, str], ...]

_PLAIN: Layout = (
    ("Student number", ColumnKind.STUDENT_ID),
    ("Name", ColumnKind.FULL_NAME),
    ("Section", ColumnKind.SECTION),
)
_STORED = (
    ColumnKind.STUDENT_ID,
    ColumnKind.FULL_NAME,
    ColumnKind.SECTION,
    ColumnKind.EMAIL,
    ColumnKind.LOGIN,
)


def gradebook_csv(column: str, out_of: float, grades: Mapping[int, float | None]) -> Iterator[str]:
    """Writes a row for each enrolled student. `grades` is keyed by user id, and a missing grade is empty."""
    students = list(Student.objects.enrolled().order_by("section", "full_name", "pk"))
    system, layout = _commonest(students)
    rows = [[*_cells(student, layout), _number(grades.get(student.pk))] for student in students]
    if system == System.CANVAS:
        rows.insert(0, ["    Points Possible", *[""] * (len(layout) - 1), _number(out_of)])
    return csv_lines([*(heading for heading, _ in layout), column], rows)


def _layout_of(student: Student) -> Layout:
    return tuple((heading, field) for heading, field, _ in student.cells)


def _commonest(students: Sequence[Student]) -> tuple[str, Layout]:
    """Chooses the commonest layout. A system's export is preferred, since only that can be imported again."""
    uploads = Counter((student.system, _layout_of(student)) for student in students if student.cells)
    return max(uploads, key=lambda upload: (bool(upload[0]), uploads[upload]), default=("", _PLAIN))


def _cells(student: Student, layout: Layout) -> list[str]:
    """Returns a student's cells. If the student came in another file, known details fill this layout."""
    if layout == _layout_of(student):
        return [text for _, _, text in student.cells]
    by_heading = {heading: text for heading, _, text in student.cells}
    by_field: dict[str, str] = {name: getattr(student, name) for name in _STORED}
    by_field |= {field: text for _, field, text in student.cells if field}
    if not by_field.get(ColumnKind.LAST_NAME):
        by_field[ColumnKind.LAST_NAME] = student.full_name
    # Canvas's `ID` is a number of its own, whereas in an organiser's sheet `ID` is the student number.
    spare = by_heading if student.system else {}
    return [by_field.get(field, "") if field else spare.get(heading, "") for heading, field in layout]


def _number(grade: float | None) -> float | str:
    if grade is None:
        return ""
    return int(grade) if grade == int(grade) else round(grade, 4)
