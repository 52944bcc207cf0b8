"""How a format declares a setting. The form, the API, the command and the log are all drawn from that.

They handle a number or a yes-or-no by themselves. A setting of any other type needs a reader in each.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cache
from types import NoneType
from typing import Any, TypeVar, get_args

from engines.protocol import GameInfo

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Setting:
    # The log and errors call it this, as in "Changed the rounds".
    noun: str
    # The form shows these two. The hint may name the mode's `words`, as in "{swiss_round}".
    label: str = ""
    hint: str = ""
    # The form's menu says this for a yes-or-no that is left unset.
    unset: str = ""
    # The API's docs and the command's help say this.
    about: str = ""
    # A site takes numbers in this range.
    least: int = 1
    most: int = 1_000_000
    # An error about the range adds this.
    advice: str = ""
    # `arena tournament` takes it under its own name, under this one, or with None not at all.
    option: str | None = ""
    # The form offers it for these games only.
    suits: Callable[[GameInfo], bool] = lambda game: True
    # These three come from the format's field.
    name: str = ""
    default: object = None
    annotation: object = None

    @property
    def plain_type(self) -> type | None:
        """It is `int`, `float` or `bool`, or None for a setting that needs readers of its own."""
        return next((kind for kind in (int, float, bool) if self.annotation in (kind, kind | None)), None)

    @property
    def is_optional(self) -> bool:
        return NoneType in get_args(self.annotation)


def setting(default: T, noun: str, **details: Any) -> T:
    """Declares a format's field as something that its user chooses. `details` are those of `Setting`."""
    return field(default=default, metadata={Setting: Setting(noun=noun, **details)})


@cache
def settings_of(format_type: type) -> dict[str, Setting]:
    return {
        one.name: replace(one.metadata[Setting], name=one.name, default=one.default, annotation=one.type)
        for one in fields(format_type)
        if Setting in one.metadata
    }


def plain_settings(*format_types: type) -> dict[str, Setting]:
    """The numbers and yes-or-no settings of all these formats. The first to declare a name describes it."""
    found: dict[str, Setting] = {}
    for format_type in format_types:
        for name, one in settings_of(format_type).items():
            if one.plain_type:
                found.setdefault(name, one)
    return found
