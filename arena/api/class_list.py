from typing import Annotated

from django.db import transaction
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from ninja import Field, File, Form, Router, UploadedFile
from pydantic import TypeAdapter, ValidationError

from arena.api.common import Body, LazyList, paged
from arena.api.schemas import Schema
from arena.api.schemas.course import SentLinksOut, StudentOut, UnreachableOut
from arena.course import columns, grids, importing, students
from arena.course.models import Student
from arena.course.planning import make_plan
from arena.course.reading import Choices, read_people
from arena.mail import outbox
from arena.services import downloads
from arena.services.access import Request, Role, requires, student_or_404
from arena.services.import_report import ImportOut
from bots.errors import UserError

router = Router(tags=["the class list"])

_COLUMNS = TypeAdapter(dict[columns.ColumnKind, str | int])
_HOW_TO_MAP = (
    'Send a JSON object such as `{"team": "Project", "section": ""}`. Each value is a column\'s heading, '
    "a column's number from 1, or an empty string for no column. "
    f"The keys can be: {', '.join(f'`{kind}`' for kind in columns.ColumnKind)}."
)


class ImportChoices(Schema):
    preview: bool = False
    """Only reports what the import would do, and changes nothing."""
    columns: str = Field(
        "{}", description=f"Says which column is which, if the site guesses wrong. {_HOW_TO_MAP}"
    )
    sheet: Annotated[int, Field(ge=1)] | None = None
    """Which sheet of a workbook to read, counted from 1."""
    header_row: int | None = None
    """Which row has the headings, counted from 1. Send 0 if the file has no headings."""
    skip_unnumbered: bool = False
    """Leaves out the rows that have no student number, such as teachers' rows."""
    groups_are_sections: bool = False
    """Reads the groups in an export of groups as sections, and not as teams."""
    team_groups: list[str] = []
    """The groups that are teams. Send the field once for each group. Other groups become sections."""
    own_sheet: bool = False
    """Treats the file as a sheet of your own, even if its headings look like an export from a system such as
    Canvas.
    """
    drop_missing: bool = False
    """Records that everyone who is not in the file has dropped the course."""


class StudentChange(Body):
    """Send only the members that you want to change."""

    full_name: str | None = None
    student_id: str | None = None
    """The student number."""
    email: str | None = None
    """An e-mail address, or an empty string to remove the address."""
    login: str | None = None
    """The student's log-in name at the campus."""
    dropped: bool | None = None
    """Whether the student has dropped the course."""
    account: str | None = None
    """The name of an existing account. The student's row of the class list moves to that account."""


@router.get("/students", response=list[StudentOut])
@requires(Role.STAFF)
@paged
def list_students(request: Request) -> LazyList[Student]:
    """List the students on the class list.

    For the staff.
    """
    listed = students.listed()
    return LazyList(lambda offset, limit: _with_mail(listed[offset : offset + limit]), listed.count)


def _with_mail(listed: QuerySet[Student]) -> list[Student]:
    letters = outbox.welcomes_of(listed)
    for student in listed:
        vars(student)["link_mail"] = letters.get(student.pk)
    return list(listed)


@router.post("/students", response=ImportOut)
@requires(Role.ORGANISER)
def import_students(request: Request, file: File[UploadedFile], wanted: Form[ImportChoices]) -> ImportOut:
    """Import a class list.

    For organisers. `file` is a CSV or xlsx file of up to 10 MiB and 5,000 people. New students get accounts,
    and students who are already on the list are updated. If any row is wrong, nothing is imported. The answer
    is the same as that of `arena roster --json`.
    """
    try:
        chosen = {name: str(text) for name, text in _COLUMNS.validate_json(wanted.columns).items()}
    except ValidationError:
        raise UserError(f"The field `columns` cannot be read. {_HOW_TO_MAP}") from None
    choices = Choices(columns=chosen, **wanted.model_dump(exclude={"columns", "preview", "drop_missing"}))
    reading = read_people(grids.read_grids(file.read(grids.LARGEST_FILE + 1)), choices)
    act = make_plan if wanted.preview else importing.import_people
    return ImportOut.of(act(reading, wanted.drop_missing))


@router.post("/students/password-links.csv")
@requires(Role.ORGANISER)
def make_password_links(request: Request, renew: bool = False) -> StreamingHttpResponse:
    """Make links with which students choose their passwords.

    For organisers. The answer is a CSV file with a new link for each student who has neither a password nor a
    link. With `renew=true`, unused links are replaced too. A link works once, within 30 days.
    """
    return downloads.password_links(request, renew)


@router.post("/students/send-links", response=SentLinksOut)
@requires(Role.ORGANISER)
def send_links(request: Request, again: bool = True) -> SentLinksOut:
    """Mail students the links with which they choose their passwords.

    For organisers, on a site that sends mail. Each student who has no password and has never logged in with a
    campus account gets a link. With `again=false`, students whose mailed link still works are left out. The
    mails are sent after the answer: `link_mail` in `GET /students` shows what became of each.
    """
    letters = outbox.send_class_links(again)
    refused = [UnreachableOut(id=one.user_id, problem=one.problem) for one in letters if one.problem]
    return SentLinksOut(queued=len(letters) - len(refused), refused=refused)


@router.patch("/students/{int:id}", response=StudentOut)
@requires(Role.ORGANISER)
def change_student(request: Request, id: int, change: StudentChange) -> Student:
    """Correct a student's details.

    For organisers. `id` is the id of the student's account.
    """
    student = student_or_404(id)
    with transaction.atomic():
        students.correct(student, **change.model_dump(exclude={"dropped", "account"}, exclude_none=True))
        if change.account is not None:
            id = students.attach(student, students.account_called(change.account)).pk
        if change.dropped is not None:
            students.set_dropped([id], change.dropped)
    return _with_mail(students.listed().filter(pk=id))[0]
