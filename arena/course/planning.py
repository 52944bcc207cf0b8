"""Works out what importing a class list would change. Nothing here writes to the database."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal

from django.contrib.auth.models import User

from arena.accounts.models import Policy
from arena.course.columns import System, names_of
from arena.course.models import Student
from arena.course.reading import Person, Reading, rows_named
from arena.course.recognising import Recogniser, has_own_number, is_same_name, parts_of, words_of
from arena.course.team_matching import Listed, Matcher
from bots.errors import UserError
from bots.site.models import Author, Bot, CodePolicy, Membership
from bots.site.names import looks_like

# A shorter student number may equal a team's number by chance.
_SHORTEST_TELLING_NUMBER = 5
_MOST_TEAM_NOTES = 20
_SHOWN = ("full_name", "section", "email", "login", "has_dropped")


@dataclass(slots=True)
class Step:
    person: Person
    # These are the student's row before and after the import. A new student's row has no user yet.
    before: Student | None
    after: Student
    # The sheet gives the student this existing account.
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
    # These students are enrolled, but are not in the sheet.
    missing: list[Student] = field(default_factory=list)
    new_teams: list[Author] = field(default_factory=list)
    renamed_teams: list[Author] = field(default_factory=list)
    # The import closes open sign-up and the publishing of sources.
    closes_site: bool = False

    @property
    def counts(self) -> dict[str, int]:
        changes = [step.change for step in self.steps]
        return {change: changes.count(change) for change in ("new", "updated", "unchanged")}


def make_plan(reading: Reading, drop_missing: bool = False) -> Plan:
    plan = Plan(reading, list(reading.notes), list(reading.problems))
    students = list(Student.objects.select_related("user").order_by("section", "full_name"))
    recogniser, accounts, found = Recogniser(students), _Accounts(students), set[int]()
    for person in reading.people:
        try:
            before = recogniser.find(person)
            found.add(before.pk if before else 0)
            plan.steps.append(
                Step(person, before, _updated(before, person, reading), accounts.take(person, before))
            )
        except UserError as error:
            plan.problems.append(f"Row {person.row}: {error}")
    plan.missing = [student for student in students if student.pk not in found and not student.has_dropped]
    if not students:
        _plan_closing(plan)
    _warn_of_numbers(plan)
    _warn_of_doubles(plan)
    _warn_of_strangers(plan)
    with_bots = set(Bot.objects.public().values_list("author", flat=True))
    _plan_teams(plan, with_bots, drop_missing)
    _check_team_names(plan, students)
    _warn_of_moves(plan, with_bots)
    return plan


def _plan_closing(plan: Plan) -> None:
    """A course's site should let in no strangers, and keep students from reading each other's work."""
    closed = ["closes open sign-up"] * (Policy.current().sign_up == Policy.SignUp.OPEN)
    closed += ["stops students from publishing their code"] * CodePolicy.current().publishing
    plan.closes_site = bool(closed)
    if closed:
        plan.notes.append(
            f"The first import {' and '.join(closed)}. You can change that under Organise > Access."
        )


def _warn_of_numbers(plan: Plan) -> None:
    known = [(step, step.before.student_id) for step in plan.steps if step.before]
    if changed := [(step, old) for step, old in known if step.after.student_id != old]:
        step, old = changed[0]
        plan.notes.append(
            "A student on the class list gets another number in "
            f"{rows_named([step.person.row for step, _ in changed])}. "
            f"The number of {step.after.full_name} changes from {old} to {step.after.student_id}."
        )


def _updated(before: Student | None, person: Person, reading: Reading) -> Student:
    if before is None and person.full_name is None:
        raise UserError(
            f"No one has the student number {person.student_id} yet, and the file has no column of names. "
            "Correct the number, or choose the column that has the names."
        )
    after = copy(before) if before else Student()
    for name in ("full_name", "section", "email", "login"):
        if (text := getattr(person, name)) is not None:
            setattr(after, name, text)
    after.has_dropped = False
    old, new = looks_like(after.student_id), looks_like(person.student_id)
    has_lost_zeros = len(new) < len(old) and old.lstrip("0") == new.lstrip("0")
    if not has_lost_zeros and old != new and (before is None or has_own_number(person)):
        after.student_id = person.student_id
    cells = [
        [heading, name, after.student_id if has_lost_zeros and text == person.student_id else text]
        for heading, name, text in person.cells
    ]
    if before and reading.system and reading.system == before.system:
        after.cells = _merged(before.cells, cells)
    elif before is None or _replaces_cells(before, person, reading.system):
        after.system, after.cells = reading.system or "", cells
    return after


def _merged(old: list[list[str]], new: list[list[str]]) -> list[list[str]]:
    """Each export of a system updates the cells that it has. The one with more columns gives their order."""
    by_name = [dict(zip(names_of([cell[0] for cell in cells]), cells, strict=True)) for cells in (old, new)]
    return list((max(reversed(by_name), key=len) | by_name[0] | by_name[1]).values())


def _replaces_cells(before: Student, person: Person, system: System | None) -> bool:
    """The grades are exported with these cells, so a sheet that only sets teams, say, must leave them."""
    if before.system:
        # Moodle's headings are so ordinary that they may be those of the organiser's own sheet.
        return system not in (None, System.MOODLE)
    return system is not None or (person.full_name is not None and has_own_number(person))


class _Accounts:
    """The existing accounts that a sheet names. Each account can be given to only one row."""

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
            raise UserError(
                f"{user.username} is the account of {self._holders[user.pk]}. Name another account."
            )
        self._holders[user.pk] = f"row {person.row}"
        return user


def _warn_of_doubles(plan: Plan) -> None:
    missing = {words_of(student.full_name) for student in plan.missing}
    if rows := [
        step.person.row
        for step in plan.steps
        if not step.before and words_of(step.after.full_name) in missing
    ]:
        plan.notes.append(
            f"The name in {rows_named(rows)} is on the class list already, under another student number. "
            "The import will make a second account. If this is the same person, correct the student number, "
            "or choose another column for it."
        )


def _warn_of_strangers(plan: Plan) -> None:
    changed = [
        (step.person.row, step.before.full_name, step.after.full_name)
        for step in plan.steps
        if step.before and not is_same_name(step.before.full_name, step.after.full_name)
    ]
    if changed:
        _, old, new = changed[0]
        rows = rows_named([row for row, *_ in changed])
        plan.notes.append(
            f"A student on the class list has a different name in {rows}. "
            f"{new} gets the account, bots and grades of {old}. "
            "If these are two people, correct the student number, or choose another column for it."
        )


def _plan_teams(plan: Plan, with_bots: Collection[int], drop_missing: bool) -> None:
    existing = Author.objects.teams().in_bulk()
    present = {membership.user_id: membership for membership in Membership.objects.current()}
    leaving = {student.pk for student in plan.missing if drop_missing}
    named, kept = defaultdict[str, list[Step]](list), []
    for step in plan.steps:
        own = [present[each.pk] for each in (step.before, step.account) if each and each.pk in present]
        step.team = step.old_team = existing[own[0].team_id] if own else None
        if name := looks_like(step.person.team or ""):
            named[name].append(step)
        elif step.person.team is not None and step.team and _may_leave(plan.reading, step.team):
            if own[0].is_imported:
                step.team = None
            else:
                kept.append(step.person.row)
        if name or step.moves:
            leaving.update(membership.user_id for membership in own)
    if kept:
        plan.notes.append(
            f"The team is empty in {rows_named(kept)}, but students whom an organiser put in a team by hand "
            "stay in that team. You can move them under Organise > Teams."
        )
    listed = {
        name: Listed(
            steps[0].person.team or "",
            [step.user.pk if step.user else None for step in steps],
            [step.old_team for step in steps],
        )
        for name, steps in named.items()
    }
    staying = {membership.team_id for user, membership in present.items() if user not in leaving}
    matching = Matcher(listed, existing.values(), staying, with_bots).match()
    plan.new_teams, plan.renamed_teams = matching.new, matching.renamed
    plan.notes += matching.notes[:_MOST_TEAM_NOTES]
    if more := len(matching.notes[_MOST_TEAM_NOTES:]):
        plan.notes.append(f"There are {more:,} more such changes to teams' names.")
    for name, steps in named.items():
        for step in steps:
            step.team = matching.found[name]


def _may_leave(reading: Reading, team: Author) -> bool:
    """An empty cell says nothing about a team that formed itself, or about a group that was not chosen."""
    return bool(team.listed_as) and (not reading.team_groups or team.listed_as in reading.team_groups)


def _numbers_in(text: str) -> set[str]:
    """Returns whatever in the text might be a student number, without punctuation or leading zeros."""
    parts = parts_of(text)
    runs = (run for start in range(len(parts)) for run in accumulate(parts[start:]))
    return {run.lstrip("0") for run in runs if len(run) >= _SHORTEST_TELLING_NUMBER}


def _check_team_names(plan: Plan, students: Sequence[Student]) -> None:
    numbers = set()
    for student in (*students, *(step.after for step in plan.steps)):
        parts = parts_of(student.student_id)
        # The digits of S0012345 give away as much as the whole number.
        telling = ["".join(parts), *filter(str.isdecimal, parts)]
        numbers |= {text.lstrip("0") for text in telling if len(text) >= _SHORTEST_TELLING_NUMBER}
    named_after = []
    for step in (step for step in plan.steps if step.person.team):
        if not numbers.isdisjoint(_numbers_in(step.person.team or "")):
            plan.problems.append(
                f"Row {step.person.row}: The team's name holds a student number, and everyone would see it. "
                "Give the team another name."
            )
        if step.team and _holds_name(step.team.name, step.after.full_name):
            named_after.append(step.person.row)
    if named_after:
        plan.notes.append(
            f"The team's name holds the student's real name in {rows_named(named_after)}. "
            "Everyone sees team names. To keep the student's name private, give the team another name."
        )


def _holds_name(text: str, full_name: str) -> bool:
    """Tells whether the text holds the first and the last name, in either order or run together."""
    names, words = [part for part in parts_of(full_name) if part.isalpha()], words_of(text)
    return bool(names) and ({names[0], names[-1]} <= words or names[0] + names[-1] in words)


def _warn_of_moves(plan: Plan, with_bots: Collection[int]) -> None:
    sections, leaving, joining = defaultdict[str, set[str]](set), [], []
    for step in (step for step in plan.steps if step.moves):
        if step.team:
            sections[step.team.name].add(step.after.section)
        if step.team and step.team.pk in with_bots:
            joining.append(step.person.row)
        if step.old_team and step.old_team.pk in with_bots:
            leaving.append(step.person.row)
    if mixed := [name for name, found in sections.items() if len(found) > 1]:
        plan.notes.append(
            f"Some teams, such as {mixed[0]}, have people from several sections. "
            "If two sections use the same name for different teams, rename one of the teams in the file."
        )
    if leaving:
        plan.notes.append(
            f"In {rows_named(leaving)}, a student leaves a team that has bots. The team keeps its bots."
        )
    if joining:
        plan.notes.append(
            f"In {rows_named(joining)}, a student joins a team that has bots, and will see their code."
        )
