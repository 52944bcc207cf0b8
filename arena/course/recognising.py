"""Finds which student on the class list each row of a sheet is. Nothing here writes to the database."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from arena.course.columns import System
from arena.course.grids import MOST_PEOPLE
from arena.course.models import Student
from arena.course.reading import Person, is_placeholder
from bots.errors import UserError
from bots.site.names import looks_like

_NUMBER = "student number"


def parts_of(text: str) -> list[str]:
    """Splits the text into runs of letters and runs of digits, without accents."""
    letters = unicodedata.normalize("NFKD", looks_like(text))
    return re.findall(r"\d+|[^\W\d_]+", "".join(char for char in letters if not unicodedata.combining(char)))


@lru_cache(maxsize=2 * MOST_PEOPLE)
def words_of(name: str) -> frozenset[str]:
    return frozenset(parts_of(name))


def is_same_name(one: str, other: str) -> bool:
    """The order of the words does not matter, and nor does a missing middle name."""
    return one == other or words_of(one) <= words_of(other) or words_of(other) <= words_of(one)


def _identifiers(number: str, canvas_id: str, login: str | None, email: str | None) -> dict[str, str]:
    address = email if email and "@" in email else None
    named = {_NUMBER: number, "Canvas ID": canvas_id, "log-in": login, "e-mail address": address}
    return {kind: looks_like(text) for kind, text in named.items() if text and not is_placeholder(text)}


def _stored_identifiers(student: Student) -> dict[str, str]:
    cells = student.cells if student.system == System.CANVAS else ()
    canvas_id = next((text for heading, _, text in cells if heading.casefold() == "id"), "")
    return _identifiers(student.student_id, canvas_id, student.login, student.email)


def has_own_number(person: Person) -> bool:
    """Where a row has no student number, another identifier stands in for it."""
    return person.student_id not in (person.canvas_id, person.login, person.email)


class Recogniser:
    """Any identifier finds a student. A row whose identifiers or name find two students is refused."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._holders = defaultdict[tuple[str, str], list[Student]](list)
        self._by_word = defaultdict[str, list[Student]](list)
        self._by_digits = {looks_like(student.student_id).lstrip("0"): student for student in students}
        self._rows: dict[int, int] = {}
        for student in students:
            for word in words_of(student.full_name):
                self._by_word[word].append(student)
            for identifier in _stored_identifiers(student).items():
                self._holders[identifier].append(student)

    def find(self, person: Person) -> Student | None:
        sent = _identifiers(person.student_id, person.canvas_id, person.login, person.email)
        # An address that several students share identifies no one.
        found = {kind: held[0] for kind, text in sent.items() if len(held := self._holders[kind, text]) == 1}
        if not (student := next(iter(found.values()), None) or self._with_other_zeros(person)):
            return None
        kind, name = next(iter(found), _NUMBER), person.full_name or student.full_name
        doubts = [
            f"the {one} belongs to {other.full_name}" for one, other in found.items() if other != student
        ]
        if not is_same_name(name, student.full_name):
            alike = min(
                filter(None, map(self._by_word.get, words_of(name))), key=len, default=list[Student]()
            )
            doubts += [
                f"the name belongs to {one.full_name}" for one in alike if is_same_name(name, one.full_name)
            ]
            stored = _stored_identifiers(student)
            doubts += [
                f"the name and the {one} are different"
                for one in sent
                if stored.get(one, sent[one]) != sent[one]
            ]
        if doubts:
            raise UserError(
                f"The {kind} belongs to {student.full_name}, but {doubts[0]}. "
                "Correct the row. If the row is right, correct the student's details on the class list."
            )
        if (earlier := self._rows.setdefault(student.pk, person.row)) != person.row:
            raise UserError(
                f"The {kind} belongs to {student.full_name}, who is in row {earlier}. Correct the row."
            )
        return student

    def _with_other_zeros(self, person: Person) -> Student | None:
        """A spreadsheet may have dropped leading zeros. The name must then be the same."""
        student = self._by_digits.get(looks_like(person.student_id).lstrip("0"))
        is_same = student and is_same_name(person.full_name or student.full_name, student.full_name)
        return student if is_same else None
