"""The site's forms derive from these classes, which show each refusal at its field.

A handler reads its form with `read` or `valid`, and the request keeps that form. If the form or the function
behind it refuses, `show_refusal` adds the reason, and the page gets the form back from `for_page`.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from django import forms
from django.contrib import messages
from django.http import HttpRequest, QueryDict
from django.template.defaultfilters import linebreaksbr
from django.utils.html import format_html
from django.utils.safestring import SafeString

from arena.accounts.throttle import TooOften
from arena.web.forms.fields import GameField, ListField
from bots.errors import UserError
from engines.protocol import GameInfo


class BoundField(forms.BoundField):
    """A field writes its error after its widget. A hand-written widget uses `aria` and `error`."""

    form: "Form"

    @property
    def data(self) -> Any:
        return self.form.typed.get(self.name, self.form.initial.get(self.name))

    @property
    def _aria(self) -> dict[str, str]:
        return {"aria-invalid": "true", "aria-describedby": f"{self.name}-error"} if self.errors else {}

    def aria(self) -> str:
        return forms.utils.flatatt(self._aria)

    def error(self) -> str:
        text = linebreaksbr(" ".join(map(str, self.errors)))
        return text and format_html('<span class="field-error" id="{}-error">{}</span>', self.name, text)

    def __str__(self) -> SafeString:
        if self.is_hidden:
            return self.as_widget()
        return format_html("{}{}", self.as_widget(attrs={**self._aria}), self.error())


class Form(forms.Form):
    bound_field_class = BoundField

    def __init__(self, data: QueryDict | None = None, game: GameInfo | None = None, **options: Any) -> None:
        """`game` is for the fields whose choices depend on the game."""
        # Labels wrap their inputs, so no id is needed, and two forms on one page cannot clash.
        super().__init__(data=data, auto_id=False, **options)
        for field in self.fields.values():
            if game and isinstance(field, GameField):
                field.use(game)

    @classmethod
    def valid(cls, request: HttpRequest, **options: Any) -> Self:
        """Returns the form that the request has sent, or raises `UserError` if the form has errors."""
        form = cls(request.POST if request.method == "POST" else request.GET, files=request.FILES, **options)
        vars(request)["sent_form"] = form
        form.require_valid()
        return form

    @classmethod
    def read(cls, request: HttpRequest, **options: Any) -> dict[str, Any]:
        return cls.valid(request, **options).cleaned_data

    @classmethod
    def for_page(cls, request: HttpRequest, game: GameInfo | None = None, **initial: object) -> Self:
        """Returns the form that the request has sent, with its errors, or else a fresh form."""
        sent = sent_form(request)
        form = sent if isinstance(sent, cls) else cls(game=game, initial=initial)
        form.initial = initial
        return form

    @cached_property
    def typed(self) -> dict[str, Any]:
        """Holds the values as they were sent. Any field that is missing here has its initial value."""
        return {
            name: field.widget.value_from_datadict(self.data, self.files, name)
            for name, field in self.fields.items()
            # An unticked box sends nothing, and neither does an empty list.
            if name in self.data or name in self.files or isinstance(field, forms.BooleanField | ListField)
        }

    def require_valid(self) -> None:
        if self.errors:
            raise UserError("\n".join(self.error_lines(self.errors)), next(iter(self.errors)))

    def error_lines(self, names: Iterable[str]) -> list[str]:
        """Words the errors of these fields for a place away from the fields."""
        return [
            # Django's own messages have a code, and do not say which field they mean.
            f"{self[name].label}: {message}" if error.code else message
            for name in names
            for error in self.errors[name].as_data()
            for message in error.messages
        ]

    def field_for(self, error: UserError) -> str:
        return error.field


class ChangeForm(Form):
    """A form that shows stored values and saves them. It changes only what its user changed.

    Its template writes `{{ form.as_shown }}`, which tells what the page showed. So a page that was opened
    earlier cannot undo what someone else has saved since. Without `as_shown`, as from a single button, the
    fields that are sent count as changed.
    """

    as_shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None = None, **options: Any) -> None:
        super().__init__(data, **options)
        shown = dict(parse_qsl(self.data.get("as_shown", "")))
        self.typed = {
            name: value
            for name, value in self.typed.items()
            if self.is_bound and name != "as_shown"
            if (self._digest(name, value) != shown[name] if name in shown else name in self.data or value)
        }
        for name, field in self.fields.items():
            # After Back, a browser would put the old page's ticks into the new page, as if they were changes.
            field.widget.attrs["autocomplete"] = "off"
            if field.required and name not in self.typed:
                field.required, field.widget.attrs["required"] = False, True

    @classmethod
    def read(cls, request: HttpRequest, **options: Any) -> dict[str, Any]:
        """Returns the values of only those fields that the user changed."""
        form = cls.valid(request, **options)
        return {name: form.cleaned_data[name] for name in form.typed}

    @classmethod
    def for_page(cls, request: HttpRequest, game: GameInfo | None = None, **initial: object) -> Self:
        """After a refusal, the form shows the present values with the user's changes on top."""
        form = super().for_page(request, game, **initial)
        digests = {name: form._digest(name, value) for name, value in initial.items() if name in form.fields}
        form.initial["as_shown"] = urlencode(digests)
        return form

    def field_for(self, error: UserError) -> str:
        """If the user changed only one field, the refusal is about that field."""
        return error.field or (next(iter(self.typed)) if len(self.typed) == 1 else "")

    def _digest(self, name: str, value: Any) -> str:
        """The digest is the same for a value that was shown and for what a browser sends back of it."""
        if isinstance(self.fields[name], ListField):
            lines = sorted(map(str, value))
        else:
            lines = str("" if value is None else value).splitlines()
        return hashlib.sha256(repr(lines).encode()).hexdigest()[:16]


def sent_form(request: HttpRequest | None) -> Form | None:
    return getattr(request, "sent_form", None)


def show_refusal(request: HttpRequest, error: UserError) -> None:
    """Puts the reason at its field of the form that was sent, or else at the top of the page."""
    form = sent_form(request)
    if form and form.errors:  # The form itself has refused.
        return
    if form and (name := form.field_for(error)) in form.fields:
        form.add_error(name, str(error))
    else:
        messages.error(request, str(error))


@contextmanager
def about(field: str, instead_of: str = "") -> Iterator[None]:
    """Gives this field to a refusal in the block that names no field, or that names `instead_of`."""
    try:
        yield
    except UserError as error:
        if error.field == instead_of and not isinstance(error, TooOften):
            error.field = field
        raise
