"""These pages let the staff read and import the class list."""

import hashlib
from collections.abc import Sequence
from typing import cast

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render

from arena.accounts import sign_ons
from arena.accounts.models import Policy
from arena.course import addresses, grids, importing, students
from arena.course.columns import ColumnKind
from arena.course.grids import Grid
from arena.course.models import Student
from arena.course.planning import make_plan
from arena.course.reading import Choices, Reading, read_people
from arena.mail import outbox
from arena.mail.models import Letter
from arena.operations.address import is_local, site_address
from arena.services import downloads, signing_on
from arena.services.access import Request, student_or_404
from arena.web.forms.accounts import FindForm
from arena.web.forms.base import about, show_refusal
from arena.web.forms.course import AccountForm, AssignForm, ClassFileForm, ReadingForm, StudentForm
from arena.web.repeats.middleware import changed_nothing
from arena.web.views.common import done, page_of, submits
from bots.errors import UserError
from bots.site.models import Author
from bots.words import counted

_MOST_PREVIEWED = 200
_DETAILS = ("full_name", "student_id", "email", "login")


def class_list(request: Request) -> HttpResponse:
    find = FindForm(request.GET)
    page = page_of(request, students.listed(find.wanted))
    letters, address = outbox.welcomes_of(page.rows), site_address(request)
    context = {
        "tab": "class",
        "find": find,
        "form": ClassFileForm.for_page(request),
        "page": page,
        "rows": [(row, addresses.is_address(row.address), letters.get(row.pk)) for row in page.rows],
        "shows_teams": any(getattr(row, "team", "") for row in page.rows),
        "site_address": address,
        "is_local": is_local(address),
        "enrolled": Student.objects.enrolled().count(),
        "without_password": students.without_password(including_linked=True).count(),
        "without_link": students.without_password(including_linked=False).count(),
        "link_days": students.LINK_LIFETIME.days,
        "allows_passwords": Policy.current().allows_passwords,
        "unmatchable": signing_on.unmatchable,
        "matched_by": lambda: ColumnKind(sign_ons.configured().column).label.lower(),
        "mailing": outbox.class_mailing,
        "mail": outbox.health(),
    }
    return render(request, "course/class_list.html", context)


def _seal(reading: Reading) -> str:
    """Two readings of one file have the same seal if they agree, so that only what was shown is imported."""
    return hashlib.sha256(repr(reading).encode()).hexdigest()


def _preview(request: Request, found: Sequence[Grid], reading: Reading, drops: bool = False) -> HttpResponse:
    plan = make_plan(reading, drops)
    context = {
        "tab": "class",
        "plan": plan,
        "reading": reading,
        "groups": list(reading.groups.items()),
        "ticked": set(reading.team_groups),
        "seal": _seal(reading),
        "form": ReadingForm.showing(request, found, reading),
        "steps": sorted(plan.steps, key=lambda step: step.change == "unchanged")[:_MOST_PREVIEWED],
        "problems": plan.problems[: importing.MOST_PROBLEMS_SHOWN],
    }
    return changed_nothing(render(request, "course/preview.html", context))


@submits(class_list)
def upload(request: Request) -> HttpResponse:
    file = ClassFileForm.read(request)["file"]
    with about("file"):
        found = grids.read_grids(file.read(grids.LARGEST_FILE + 1))
        # The groups that an earlier import made into teams are ticked again.
        listed = Author.objects.teams().exclude(listed_as="").values_list("listed_as", flat=True)
        reading = read_people(found, Choices())
        if ticked := reading.groups.keys() & set(listed):
            reading = read_people(found, Choices(team_groups=ticked))
        return _preview(request, found, reading)


@submits(class_list)
def confirm(request: Request) -> HttpResponse:
    """Shows the preview again, unless the organiser asks to import just what the preview showed."""
    form = ReadingForm.valid(request)
    sent = form.cleaned_data
    reading = read_people(sent["grids"], Choices())
    try:
        with about("header_row"):  # The other choices are menus.
            reading = read_people(sent["grids"], form.choices())
        if sent["confirm"] == _seal(reading):
            counts = importing.import_people(reading, sent["drop_missing"]).counts
            told = ", ".join(f"{count:,} {change}" for change, count in counts.items())
            return done(request, f"The class list is imported: {told}.", "class-list")
        if sent["confirm"]:
            messages.info(
                request,
                "You changed how the file is read, so nothing is imported yet. Check the new preview.",
            )
    except UserError as error:
        show_refusal(request, error)
    return _preview(request, sent["grids"], reading, sent["drop_missing"])


@submits(class_list)
def password_links(request: Request) -> HttpResponse:
    return cast(HttpResponse, downloads.password_links(request, "renew" in request.POST))


@submits(class_list)
def send_links(request: Request) -> HttpResponse:
    letters = outbox.send_class_links(again="again" in request.POST)
    queued = sum(letter.status == Letter.Status.WAITING for letter in letters)
    told = f"{counted(queued, 'link')} will be mailed."
    if unreachable := len(letters) - queued:
        told += f" For {counted(unreachable, 'student')}, the class list has no address that can be used."
    return done(request, told, "class-list")


def _student_page(request: Request, pk: int) -> HttpResponse:
    student = students.listed().get(pk=student_or_404(pk).pk)
    context = {
        "tab": "class",
        "student": student,
        "form": AccountForm.for_page(request),
        "details_form": StudentForm.for_page(request, **{name: getattr(student, name) for name in _DETAILS}),
        "team_form": AssignForm.for_page(request, team=getattr(student, "team", "")),
    }
    return render(request, "course/student.html", context)


@submits(_student_page)
def student(request: Request, pk: int) -> HttpResponse:
    row = student_or_404(pk)
    if "dropped" not in request.POST:
        account = students.attach(row, students.account_called(AccountForm.read(request)["account"]))
        return done(
            request, f"{row.full_name} now has the account {account.username}.", "student", account.pk
        )
    has_dropped = request.POST["dropped"] == "yes"
    students.set_dropped([pk], has_dropped)
    state = "has dropped the course" if has_dropped else "is enrolled"
    return done(request, f"{row.full_name} {state}.", "student", pk)


@submits(_student_page)
def correct_student(request: Request, pk: int) -> HttpResponse:
    students.correct(student_or_404(pk), **StudentForm.read(request))
    return done(request, "The change is saved.", "student", pk)
