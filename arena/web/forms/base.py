"""The base of every form, and the kinds of field that several share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any, Self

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
        for name, field in form.fields.items() if form.was_sent else ():
            # An unticked box sends nothing, and neither does an empty list.
            if name in request.POST or isinstance(field, forms.BooleanField | ListField):
                form.initial[name] = field.widget.value_from_datadict(request.POST, {}, name)
        return form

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

    widget = forms.MultipleHiddenInput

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
