"""How a format declares a setting. The form, the API, the command and the log all read the declaration.

They handle a number or a yes-or-no by themselves. A setting of any other type needs a reader in each:
arena/web/forms/tournament_settings.py, arena/api/tournament_settings.py and arena/cli/tournament.py.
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
    # The log and error messages call the setting by this noun, as in "Changed the rounds".
    noun: str
    # The form shows the label and the hint. The hint may name the mode's `words`, as in "{swiss_round}".
    label: str = ""
    hint: str = ""
    # The form's menu shows this text for a yes-or-no that is left unset.
    unset: str = ""
    # The API's docs and the command's help show this text.
    about: str = ""
    # A site takes numbers in this range.
    least: int = 1
    most: int = 1_000_000
    # An error about the range adds this advice.
    advice: str = ""
    # `arena tournament` takes the setting as this option. Empty means its own name, and None no option.
    option: str | None = ""
    # The form offers the setting only for games that pass this test.
    suits: Callable[[GameInfo], bool] = lambda game: True
    # `settings_of` copies these three from the format's field.
    name: str = ""
    default: object = None
    annotation: object = None

    @property
    def plain_type(self) -> type | None:
        """Returns `int`, `float` or `bool`, or None for a setting that needs readers of its own."""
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
    """Returns these formats' numbers and yes-or-no settings. The first declaration of a name wins."""
    found: dict[str, Setting] = {}
    for format_type in format_types:
        for name, one in settings_of(format_type).items():
            if one.plain_type:
                found.setdefault(name, one)
    return found
