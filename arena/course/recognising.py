"""Finds which student on the class list each row of a sheet is. Nothing here writes to the database."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from arena.course.columns import System
from arena.course.models import Student
from arena.course.reading import Person
from bots.errors import UserError
from bots.site.names import looks_like

_NUMBER = "student number"


def parts_of(text: str) -> list[str]:
    """Splits the text into runs of letters and runs of digits, without accents."""
    letters = unicodedata.normalize("NFKD", looks_like(text))
    return re.findall(r"\d+|[^\W\d_]+", "".join(char for char in letters if not unicodedata.combining(char)))


def words_of(name: str) -> frozenset[str]:
    return frozenset(parts_of(name))


def _identifiers(number: str, canvas_id: str, login: str | None, email: str | None) -> dict[str, str]:
    named = {_NUMBER: number, "Canvas ID": canvas_id, "log-in": login, "e-mail address": email}
    return {kind: looks_like(text) for kind, text in named.items() if text}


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
        self._named = defaultdict[frozenset[str], list[Student]](list)
        self._by_digits = {looks_like(student.student_id).lstrip("0"): student for student in students}
        self._rows: dict[int, int] = {}
        for student in students:
            self._named[words_of(student.full_name)].append(student)
            for identifier in _stored_identifiers(student).items():
                self._holders[identifier].append(student)

    def find(self, person: Person) -> Student | None:
        sent = _identifiers(person.student_id, person.canvas_id, person.login, person.email)
        # An address that several students share identifies no one.
        found = {kind: held[0] for kind, text in sent.items() if len(held := self._holders[kind, text]) == 1}
        if not (student := next(iter(found.values()), None) or self._with_other_zeros(person)):
            return None
        kind = next(iter(found), _NUMBER)
        claims = [(other_kind, other) for other_kind, other in found.items() if other != student]
        words, own_words = words_of(person.full_name or student.full_name), words_of(student.full_name)
        claims += [("name", other) for other in self._named[words] if words != own_words]
        if claims:
            raise UserError(
                f"Its {kind} is that of {student.full_name}, but its {claims[0][0]} is that of "
                f"{claims[0][1].full_name}. Check whether two rows are mixed up."
            )
        stored = _stored_identifiers(student)
        differing = next((one for one in sent if stored.get(one, sent[one]) != sent[one]), None)
        if differing and words.isdisjoint(own_words):
            raise UserError(
                f"Its {kind} is that of {student.full_name}, who has another name and {differing}. "
                "Check whether two rows are mixed up."
            )
        if (earlier := self._rows.setdefault(student.pk, person.row)) != person.row:
            raise UserError(
                f"Its {kind} is that of {student.full_name}, who is in row {earlier}. Correct the row."
            )
        return student

    def _with_other_zeros(self, person: Person) -> Student | None:
        """A spreadsheet may have dropped leading zeros. The name must then be the same."""
        student = self._by_digits.get(looks_like(person.student_id).lstrip("0"))
        is_same = student and words_of(person.full_name or student.full_name) == words_of(student.full_name)
        return student if is_same else None
