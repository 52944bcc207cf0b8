"""For the staff: the class list, and importing it."""

import hashlib
from collections.abc import Sequence
from typing import cast

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from arena.accounts.access import Request, Role, requires, student_or_404
from arena.accounts.models import Student
from arena.course import grids, importing, students
from arena.course.grids import Grid
from arena.course.planning import make_plan
from arena.course.reading import Choices, Reading, read_people
from arena.services import downloads
from arena.web.forms.accounts import FindForm
from arena.web.forms.course import AssignForm, ClassFileForm, LinksForm, ReadingForm, StudentForm
from arena.web.repeats.middleware import changed_nothing
from arena.web.views.common import page_of, submits
from bots.errors import UserError

_MOST_PREVIEWED = 200


@requires(Role.STAFF)
def class_list(request: Request) -> HttpResponse:
    find = FindForm(request.GET)
    context = {
        "tab": "class",
        "find": find,
        "form": ClassFileForm(),
        "page": page_of(request, students.listed(find.wanted)),
        "enrolled": Student.objects.enrolled().count(),
        "without_password": students.without_password(including_linked=True).count(),
        "without_link": students.without_password(including_linked=False).count(),
        "link_days": students.LINK_LIFETIME.days,
    }
    return render(request, "course/class_list.html", context)


def _seal(reading: Reading) -> str:
    """Equal for two readings of one file if they are the same, so that only what was shown is imported."""
    return hashlib.sha256(repr(reading).encode()).hexdigest()


def _preview(request: Request, found: Sequence[Grid], reading: Reading, **ticks: bool) -> HttpResponse:
    plan = make_plan(reading, ticks.get("drop_missing", False))
    context = {
        "tab": "class",
        "plan": plan,
        "reading": reading,
        "seal": _seal(reading),
        "form": ReadingForm.showing(found, reading, **ticks),
        "steps": sorted(plan.steps, key=lambda step: step.change == "unchanged")[:_MOST_PREVIEWED],
        "problems": plan.problems[: importing.MOST_PROBLEMS_SHOWN],
    }
    return changed_nothing(render(request, "course/preview.html", context))


@requires(Role.ORGANISER)
@submits(class_list)
def upload(request: Request) -> HttpResponse:
    file = ClassFileForm(request.POST, request.FILES).checked()["file"]
    found = grids.read_grids(file.read(grids.LARGEST_FILE + 1))
    return _preview(request, found, read_people(found, Choices()))


@requires(Role.ORGANISER)
@submits(class_list)
def confirm(request: Request) -> HttpResponse:
    """It shows the preview again, unless it is asked to import just what that showed."""
    form = ReadingForm(request.POST)
    sent = form.checked()
    reading = read_people(sent["grids"], Choices())
    try:
        reading = read_people(sent["grids"], form.choices())
        if sent["confirm"] == _seal(reading):
            counts = importing.import_people(reading, sent["drop_missing"]).counts
            told = ", ".join(f"{count:,} {change}" for change, count in counts.items())
            messages.success(request, f"The class list is imported: {told}.")
            return redirect("class-list")
        if sent["confirm"]:
            messages.info(
                request, "You changed how it is read, so nothing is imported yet. Check it once more."
            )
    except UserError as error:
        messages.error(request, str(error))
    ticks = {name: sent[name] for name in ("skip_unnumbered", "groups_are_sections", "drop_missing")}
    return _preview(request, sent["grids"], reading, **ticks)


@requires(Role.ORGANISER)
@submits(class_list)
def password_links(request: Request) -> HttpResponse:
    return cast(HttpResponse, downloads.password_links(request, LinksForm(request.POST).checked()["renew"]))


def _student_page(request: Request, pk: int) -> HttpResponse:
    student = students.listed().get(pk=student_or_404(pk).pk)
    context = {
        "tab": "class",
        "student": student,
        "form": StudentForm.to_show(request),
        "team_form": AssignForm.to_show(request, team=getattr(student, "team", "")),
    }
    return render(request, "course/student.html", context)


@requires(Role.ORGANISER)
@submits(_student_page)
def student(request: Request, pk: int) -> HttpResponse:
    row, sent = student_or_404(pk), StudentForm(request.POST).checked()
    if sent["dropped"] is None:
        account = students.attach(row, students.account_called(sent["account"]))
        messages.success(request, f"{row.full_name} has the account {account.username}.")
        return redirect("student", account.pk)
    students.set_dropped([pk], sent["dropped"])
    messages.success(
        request, f"{row.full_name} {'has dropped the course' if sent['dropped'] else 'is enrolled'}."
    )
    return redirect("student", pk)
