"""What importing a class list would change. Nothing here writes."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Literal

from django.contrib.auth.models import User

from arena.accounts.models import Student
from arena.course import teams
from arena.course.columns import System
from arena.course.reading import Person, Reading, rows_named
from bots.errors import UserError
from bots.site.models import Author, Bot, Membership
from bots.site.names import looks_like

# A shorter one may equal a team's number by chance.
_SHORTEST_TELLING_NUMBER = 5
_SHOWN = ("full_name", "section", "email", "login", "has_dropped")


@dataclass(slots=True)
class Step:
    person: Person
    # Their row as it is, and as it will be. A new one has no user yet.
    before: Student | None
    after: Student
    # The existing account that the sheet gives them.
    account: User | None = None
    old_team: Author | None = None
    team: Author | None = None

    @property
    def user(self) -> User | None:
        return self.account or (self.before.user if self.before else None)

    @property
    def moves(self) -> bool:
        return self.team is not self.old_team

    @property
    def change(self) -> Literal["new", "updated", "unchanged"]:
        if self.before is None:
            return "new"
        differs = any(getattr(self.before, name) != getattr(self.after, name) for name in _SHOWN)
        is_renumbered = self.before.student_id != self.after.student_id
        return "updated" if differs or is_renumbered or self.moves or self.account else "unchanged"


@dataclass(slots=True)
class Plan:
    reading: Reading
    notes: list[str]
    problems: list[str]
    steps: list[Step] = field(default_factory=list)
    # Enrolled, and not in the sheet.
    missing: list[Student] = field(default_factory=list)
    # Those that are new, and those that have a new name.
    new_teams: list[Author] = field(default_factory=list)
    renamed_teams: list[Author] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        changes = [step.change for step in self.steps]
        return {change: changes.count(change) for change in ("new", "updated", "unchanged")}


def make_plan(reading: Reading) -> Plan:
    plan = Plan(reading, list(reading.notes), list(reading.problems))
    students = list(Student.objects.select_related("user").order_by("section", "full_name"))
    known = _recognise(plan, students)
    accounts = _Accounts(students)
    for person in reading.people:
        before = known.get(person.row)
        try:
            after = _updated(before, person, reading.system)
            plan.steps.append(Step(person, before, after, accounts.take(person, before)))
        except UserError as error:
            plan.problems.append(f"Row {person.row}: {error}")
    found = {student.pk for student in known.values()}
    plan.missing = [student for student in students if student.pk not in found and not student.has_dropped]
    _warn_of_doubles(plan)
    _plan_teams(plan)
    _check_teams(plan)
    return plan


def _recognise(plan: Plan, students: Sequence[Student]) -> dict[int, Student]:
    """By row, those who are on the list already."""
    unmatched = {looks_like(student.student_id): student for student in students}
    known = {
        person.row: student
        for person in plan.reading.people
        if (student := unmatched.pop(looks_like(person.student_id), None))
    }
    by_digits = {number.lstrip("0"): student for number, student in unmatched.items()}
    by_canvas_id = {
        text: student
        for student in unmatched.values()
        for heading, _, text in student.cells
        if student.system == System.CANVAS and heading.casefold() == "id" and text
    }
    rezeroed = []
    for person in (person for person in plan.reading.people if person.row not in known):
        alike = by_digits.get(looks_like(person.student_id).lstrip("0"))
        if alike and person.full_name and _words(person.full_name) != _words(alike.full_name):
            alike = None
        student = alike or by_canvas_id.get(person.canvas_id)
        if student and unmatched.pop(looks_like(student.student_id), None):
            known[person.row] = student
            rezeroed += [person.row] if alike else []
    if rezeroed:
        plan.notes.append(
            f"The student number differs only in leading zeros from a known one in {rows_named(rezeroed)}. "
            "That is taken for the same person, and the zeros are kept."
        )
    return known


def _words(name: str) -> frozenset[str]:
    return frozenset(looks_like(name).replace(",", " ").split())


def _updated(before: Student | None, person: Person, system: System | None) -> Student:
    if before is None and person.full_name is None:
        raise UserError(
            f"No one has the student number {person.student_id} yet, and no column is known to hold names. "
            "Correct the number, or say which column has the names."
        )
    after = copy(before) if before else Student()
    for name in ("full_name", "section", "email", "login"):
        if (text := getattr(person, name)) is not None:
            setattr(after, name, text)
    after.has_dropped = False
    old, new = looks_like(after.student_id), looks_like(person.student_id)
    has_lost_zeros = len(new) < len(old) and old.lstrip("0") == new.lstrip("0")
    if not has_lost_zeros and old != new:
        after.student_id = person.student_id
    # A sheet that only sets teams, say, must not replace the columns that the marks go back in.
    if before is None or system or (not before.system and person.full_name is not None):
        after.system = system or ""
        after.cells = [
            [heading, name, after.student_id if has_lost_zeros and text == person.student_id else text]
            for heading, name, text in person.cells
        ]
    return after


class _Accounts:
    """The existing accounts that a sheet names, each for one row."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._holders = {student.pk: student.full_name for student in students}
        self._users: dict[str, User] = {}

    def take(self, person: Person, before: Student | None) -> User | None:
        if not person.account:
            return None
        if not self._users:
            users = list(User.objects.order_by("-pk"))
            self._users = {looks_like(user.username): user for user in users}
            self._users |= {user.username: user for user in users}
        user = self._users.get(person.account) or self._users.get(looks_like(person.account))
        if user is None:
            raise UserError(f"There is no account called {person.account}. Correct it, or empty the cell.")
        if before and before.pk == user.pk:
            return None
        if user.pk in self._holders:
            raise UserError(f"{user.username} is the account of {self._holders[user.pk]}. Name another.")
        self._holders[user.pk] = f"row {person.row}"
        return user


def _warn_of_doubles(plan: Plan) -> None:
    missing = {_words(student.full_name) for student in plan.missing}
    if rows := [
        step.person.row for step in plan.steps if not step.before and _words(step.after.full_name) in missing
    ]:
        plan.notes.append(
            f"The name in {rows_named(rows)} is on the class list already, under another student number, "
            "and will get a second account. If it is the same person, check the number and its column."
        )


def _plan_teams(plan: Plan) -> None:
    existing = Author.objects.teams().in_bulk()
    present = dict(Membership.objects.current().values_list("user", "team"))
    named = defaultdict[str, list[Step]](list)
    for step in plan.steps:
        ids = [present[each.pk] for each in (step.before, step.account) if each and each.pk in present]
        step.team = step.old_team = existing[ids[0]] if ids else None
        if name := looks_like(step.person.team or ""):
            named[name].append(step)
        elif step.person.team is not None and step.team and step.team.listed_as:
            step.team = None  # An empty cell leaves a team that formed itself alone.
    listed = {looks_like(team.name): team for team in existing.values() if team.listed_as}
    listed |= {looks_like(team.listed_as): team for team in existing.values() if team.listed_as}
    found = {
        # A team that formed itself is meant only if the sheet lists one of its members there.
        name: listed.get(name)
        or next(
            (step.old_team for step in steps if step.old_team and looks_like(step.old_team.name) == name),
            None,
        )
        for name, steps in named.items()
    }
    sizes = defaultdict[int, int](int)
    for team_id in present.values():
        sizes[team_id] += 1
    kept, taken = {team.pk for team in found.values() if team}, teams.taken_names()
    for name, steps in named.items():
        if (team := found[name]) is None:
            old = steps[0].old_team
            is_whole = old and sizes[old.pk] == len(steps) and all(step.old_team is old for step in steps)
            team = _name_team(plan, old if old and is_whole and old.pk not in kept else None, steps[0], taken)
        for step in steps:
            step.team = team


def _name_team(plan: Plan, same_people: Author | None, step: Step, taken: set[str]) -> Author:
    """The same people under another name are the same team, and so keep their bots."""
    team, wanted = same_people or Author(kind=Author.Kind.TEAM), step.person.team or ""
    name = teams.free_name(wanted, taken)
    if same_people:
        plan.notes.append(f"The team {team} has the same members as {name}, and takes that name.")
    elif name != wanted:
        plan.notes.append(
            f"The team {wanted} is called {name} here, since its name is taken or has a / or :."
        )
    team.name, team.listed_as = name, wanted
    taken.add(looks_like(name))
    (plan.renamed_teams if same_people else plan.new_teams).append(team)
    return team


def _check_teams(plan: Plan) -> None:
    numbers = {looks_like(step.after.student_id) for step in plan.steps}
    with_bots = set(Bot.objects.public().values_list("author", flat=True))
    sections, leaving = defaultdict[str, set[str]](set), []
    for step in plan.steps:
        name = looks_like(step.person.team or "")
        if any(word in numbers and len(word) >= _SHORTEST_TELLING_NUMBER for word in name.split()):
            plan.problems.append(
                f"Row {step.person.row}: The team's name holds a student number, and everyone would see it. "
                "Call it something else."
            )
        if step.team and step.moves:
            sections[step.team.name].add(step.after.section)
        if step.moves and step.old_team and step.old_team.pk in with_bots:
            leaving.append(step.person.row)
    if mixed := [name for name, found in sections.items() if len(found) > 1]:
        plan.notes.append(
            f"Some teams, such as {mixed[0]}, have people from several sections. "
            "If each section numbers its own teams, give those names that differ."
        )
    if leaving:
        plan.notes.append(
            f"Whoever is in {rows_named(leaving)} leaves a team that has bots. The team keeps them."
        )
