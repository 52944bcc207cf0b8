from collections.abc import Sequence

from django import forms
from django.conf import settings
from django.core import signing
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from arena.course.columns import ColumnKind
from arena.course.grids import Grid
from arena.course.models import Student
from arena.course.reading import Choices, Reading
from arena.course.teams import LONGEST_TEAM_NAME
from arena.web.forms.base import ChangeForm, Form
from arena.web.forms.fields import AS_TYPED, ListField, text_like
from bots.errors import UserError

_SALT = "class list"
_LONGEST_HEADING = 40
_TICKS = ("skip_unnumbered", "own_sheet", "drop_missing")


class ClassFileForm(Form):
    file = forms.FileField(
        allow_empty_file=True, widget=forms.FileInput({"accept": ".csv,.xlsx,.xls,.tsv,.txt"})
    )


class GridsField(forms.CharField):
    """The preview carries the file's cells, so that the site stores no list that is not confirmed."""

    widget = forms.HiddenInput

    @staticmethod
    def pack(grids: Sequence[Grid]) -> str:
        packed = signing.dumps(grids, salt=_SALT, compress=True)
        if len(packed) > 0.9 * settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise UserError(
                "The file holds too much to preview. Delete its other sheets and its columns of grades."
            )
        return packed

    def clean(self, value: str | None) -> list[Grid]:
        try:
            return [Grid(*grid) for grid in signing.loads(value or "", salt=_SALT)]
        except signing.BadSignature:
            raise ValidationError("The preview has lost its file. Upload the file again.") from None


class ReadingForm(Form):
    """The form says how to read a class list. It also has a menu for each `ColumnKind`."""

    grids = GridsField()
    sheet = forms.IntegerField(min_value=1, widget=forms.Select)
    header_row = forms.IntegerField(min_value=0)
    # This holds the sheet and the row that the menus of columns were made for.
    shown = forms.CharField(widget=forms.HiddenInput)
    skip_unnumbered = forms.BooleanField(required=False)
    team_groups = ListField(forms.CharField())
    own_sheet = forms.BooleanField(required=False)
    drop_missing = forms.BooleanField(required=False)
    # The button that imports the list sends a digest of what was previewed.
    confirm = forms.CharField(required=False)

    @classmethod
    def showing(cls, request: HttpRequest, grids: Sequence[Grid], reading: Reading) -> "ReadingForm":
        """The menus show this reading. The ticks, and a value that was refused, stay as they were sent."""
        form = cls.for_page(
            request,
            game=None,
            grids=GridsField.pack(grids),
            sheet=reading.sheet,
            header_row=reading.header_row,
            shown=f"{reading.sheet} {reading.header_row}",
            **{name: at + 1 for name, at in reading.columns.items()},
        )
        form.typed = {name: value for name, value in form.typed.items() if name in (*_TICKS, *form.errors)}
        sheets = [(number, grid.description) for number, grid in enumerate(grids, 1)]
        form.fields["sheet"].widget = forms.Select(choices=sheets) if len(grids) > 1 else forms.HiddenInput()
        headings = [
            (at, text[:_LONGEST_HEADING] or f"Column {at}") for at, text in enumerate(reading.header, 1)
        ]
        for name in ColumnKind:
            form.fields[name].widget = forms.Select(choices=[("", "None"), *headings])
        return form

    @property
    def menus(self) -> list[forms.BoundField]:
        return [self[name] for name in ColumnKind]

    def choices(self) -> Choices:
        """Another sheet, or another row of headings, has other columns, so those are guessed afresh."""
        sent = self.cleaned_data
        sheet, row = sent["sheet"], sent["header_row"]
        ticks = {name: sent[name] for name in ("skip_unnumbered", "own_sheet", "team_groups")}
        if not sent["shown"].startswith(f"{sheet} "):
            return Choices(sheet, **ticks)
        columns = {name: sent[name] for name in ColumnKind} if sent["shown"] == f"{sheet} {row}" else {}
        return Choices(sheet, row, columns, **ticks)


ReadingForm.base_fields.update(
    {name: forms.CharField(label=name.label, required=False) for name in ColumnKind}
)


class AccountForm(Form):
    account = forms.CharField(widget=forms.TextInput(AS_TYPED))


class StudentForm(ChangeForm):
    full_name = text_like(Student, "full_name")
    student_id = text_like(Student, "student_id")
    email = text_like(Student, "email", required=False)
    login = text_like(Student, "login", required=False)


class TeamForm(Form):
    team = forms.CharField(label="Team's name", widget=forms.TextInput({"maxlength": LONGEST_TEAM_NAME}))


class AssignForm(ChangeForm, AccountForm):
    team = forms.CharField(required=False, widget=forms.TextInput({"maxlength": LONGEST_TEAM_NAME}))
