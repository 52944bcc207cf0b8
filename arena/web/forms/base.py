"""The base of every form, and the kinds of field that several share."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Model
from django.http import HttpRequest, QueryDict
from django.utils.datastructures import MultiValueDict

from bots.errors import UserError
from bots.site.models import Version
from bots.site.versions import find_version
from engines.protocol import GameInfo, Table
from tournaments.play.table_names import parse_table, table_code, table_title
from tournaments.times import lacks_time_of_day


class Form(forms.Form):
    was_sent = False

    def __init__(
        self,
        data: QueryDict | None = None,
        files: "MultiValueDict[str, UploadedFile[bytes]] | None" = None,
        initial: dict[str, object] | None = None,
        game: GameInfo | None = None,
    ) -> None:
        """`game` is for the fields whose choices depend on it."""
        # Labels wrap their inputs, so no id is needed, and two forms on one page cannot clash.
        super().__init__(data, files, auto_id=False, initial=initial)
        for field in self.fields.values():
            if game and isinstance(field, GameField):
                field.use(game)

    @classmethod
    def to_show(cls, request: HttpRequest, game: GameInfo | None = None, **initial: object) -> Self:
        """With whatever was just sent for its fields in place of their initial values."""
        form = cls(initial=initial, game=game)
        form.was_sent = not form.fields.keys().isdisjoint(request.POST)
        if form.was_sent:
            form.initial.update(form.sent_in(request.POST))
        return form

    def sent_in(self, data: QueryDict) -> dict[str, Any]:
        """The values as they were typed. An unticked box sends nothing, and neither does an empty list."""
        return {
            name: field.widget.value_from_datadict(data, {}, name)
            for name, field in self.fields.items()
            if name in data or isinstance(field, forms.BooleanField | ListField)
        }

    def checked(self) -> dict[str, Any]:
        """The cleaned values, or `UserError`."""
        if self.is_valid():
            return self.cleaned_data
        raise UserError(
            "\n".join(
                # Django's own messages have a code, and do not say which field they mean.
                f"{self[name].label}: {message}" if error.code else message
                for name, errors in self.errors.as_data().items()
                for error in errors
                for message in error.messages
            )
        )


class ChangeForm(Form):
    """The base of every form that shows stored values and saves them. It changes only what its user changed.

    Its template writes `{{ form.as_shown }}`, which tells what the page showed. So a page that was opened
    earlier cannot undo what someone else has saved since. A field that was not changed is cleaned from
    `initial`. Without `as_shown`, as from a single button, the fields that are sent count as changed.
    """

    as_shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None = None, *arguments: Any, **options: Any) -> None:
        super().__init__(data, *arguments, **options)
        for field in self.fields.values():
            # After Back, a browser would put the old page's ticks into the new page, as if they were changes.
            field.widget.attrs["autocomplete"] = "off"
        self.typed_changes = self._changes_in(data) if data else {}
        for name in self.fields.keys() - self.typed_changes.keys() if self.is_bound else ():
            self.fields[name].disabled, self.fields[name].required = True, False

    @classmethod
    def to_show(cls, request: HttpRequest, game: GameInfo | None = None, **initial: object) -> Self:
        """After a refusal, it shows the present values with the user's changes on top."""
        form = cls(initial=initial, game=game)
        as_shown = urlencode(
            {name: form._digest(name, value) for name, value in initial.items() if name in form.fields}
        )
        form.initial.update(form._changes_in(request.POST), as_shown=as_shown)
        return form

    def changes(self) -> dict[str, Any]:
        """The cleaned values of the fields that were changed, or `UserError`."""
        return {name: self.checked()[name] for name in self.typed_changes}

    def _changes_in(self, data: QueryDict) -> dict[str, Any]:
        shown = dict(parse_qsl(data.get("as_shown", "")))
        return {
            name: value
            for name, value in self.sent_in(data).items()
            if name != "as_shown"
            and (self._digest(name, value) != shown[name] if name in shown else name in data or value)
        }

    def _digest(self, name: str, value: Any) -> str:
        """It is the same for a value that was shown and for what a browser sends back of it."""
        if isinstance(self.fields[name], ListField):
            lines = sorted(map(str, value))
        else:
            lines = str("" if value is None else value).splitlines()
        return hashlib.sha256(repr(lines).encode()).hexdigest()[:16]


@contextmanager
def as_invalid() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise ValidationError(str(error)) from None


def text_like(model: type[Model], name: str, required: bool = True, **attributes: object) -> forms.CharField:
    """As long as that column allows."""
    longest = getattr(model._meta.get_field(name), "max_length", None)
    return forms.CharField(max_length=longest, required=required, widget=forms.TextInput(attributes))


def count_up_to(most: int, least: int = 1, required: bool = True) -> forms.IntegerField:
    """Only the browser is told the range. The function that takes the number explains it better."""
    return forms.IntegerField(required=required, widget=forms.NumberInput({"min": least, "max": most}))


def id_field(required: bool = True) -> forms.IntegerField:
    return forms.IntegerField(min_value=0, max_value=2**63 - 1, required=required)


class TimeField(forms.DateTimeField):
    """Clean it inside `timezone.override`, or the time is read in the site's zone."""

    widget = forms.TextInput({"type": "datetime-local"})
    input_formats = []
    default_error_messages = {
        "invalid": "That is not a date and time. Write it like 2030-05-31 18:00.",
        "ambiguous_timezone": "The clocks in %(current_timezone)s skip %(datetime)s or show it twice. "
        "Choose another time.",
    }

    def to_python(self, value: Any) -> Any:
        if lacks_time_of_day(value) and value.strip():
            raise ValidationError(self.error_messages["invalid"])
        try:
            return super().to_python(value)
        except ValidationError as error:
            # Django does not look up the field's own message for an unclear time.
            raise ValidationError(self.error_messages[error.code or "invalid"], params=error.params) from None


def yes_or_no(neither: str = "") -> forms.TypedChoiceField:
    """True, False, or None if it is left out."""
    choices = [("", neither), ("yes", "Yes"), ("no", "No")]
    return forms.TypedChoiceField(choices=choices, coerce="yes".__eq__, empty_value=None, required=False)


def hint(query: QueryDict, name: str) -> int:
    """A number in the address that only steers what is shown, so that nonsense counts as 0."""
    try:
        return int(id_field().clean(query.get(name)))
    except ValidationError:
        return 0


class GameField(forms.Field, ABC):
    @abstractmethod
    def use(self, game: GameInfo) -> None: ...


class VersionField(GameField):
    """A version's id, or `house:NAME`. Templates write its options: widgets are slow for a long menu."""

    def use(self, game: GameInfo) -> None:
        self._game = game.name

    def to_python(self, value: str | None) -> Version | None:
        with as_invalid():
            return find_version(value, self._game) if value else None


class ListField(GameField):
    """One name sent several times, in the order sent."""

    widget: type[forms.Widget] = forms.MultipleHiddenInput

    def __init__(self, item: forms.Field) -> None:
        super().__init__(required=False)
        self._item = item

    def use(self, game: GameInfo) -> None:
        self._item = copy(self._item)
        if isinstance(self._item, GameField):
            self._item.use(game)

    def to_python(self, value: Sequence[str] | None) -> list[object]:
        return [self._item.clean(text) for text in value or ()]


class TableField(GameField):
    def use(self, game: GameInfo) -> None:
        self._game = game
        self.widget = forms.Select(
            choices=[(table_code(game, one), table_title(game, one)) for one in game.tables]
        )

    def to_python(self, value: str | None) -> Table | None:
        with as_invalid():
            return parse_table(self._game, value) if value else None


class VariantField(GameField, forms.CharField):
    def use(self, game: GameInfo) -> None:
        self.widget = forms.Select(choices=[("", "standard"), *((name, name) for name in game.variants)])
