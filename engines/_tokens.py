"""Cells, cards and actions: strings that exist once and carry their meaning as attributes."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NoReturn, Self, TypeVar

from engines._numbered import Numbered
from engines.protocol import IllegalAction

_LONGEST_QUOTE = 40


class Token(Numbered):
    """Compares and hashes as its text. Copying or pickling gives back the very same object."""

    __slots__ = ()
    _made: ClassVar[list[Self]]

    def __init_subclass__(cls) -> None:
        cls._made = []

    @classmethod
    def _make(cls, text: str, **attributes: object) -> Self:
        token = Numbered.__new__(cls, text)
        for name, value in {**attributes, "_serial": len(cls._made)}.items():
            object.__setattr__(token, name, value)
        cls._made.append(token)
        return token

    def __new__(cls, *args: object) -> Self:
        raise TypeError(
            f"Only the engine makes a {cls.__name__}. Use plain text, which the engine accepts everywhere."
        )

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{self} cannot be changed.")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{self} cannot be changed.")

    def __reduce__(self) -> tuple[object, ...]:
        return _find, (type(self), self._serial)


A = TypeVar("A", bound=Token)


def _find(kind: type[A], serial: int) -> A:
    return kind._made[serial]


def quote(junk: object) -> str:
    """Someone else's text, made short and printable for a message."""
    if not isinstance(junk, str):
        return f"A value of type {type(junk).__name__[:_LONGEST_QUOTE]}"
    return ascii(junk[:_LONGEST_QUOTE]) + ("..." if len(junk) > _LONGEST_QUOTE else "")


def match_loosely(text: object, legal: Sequence[A], explain: Callable[[list[str]], str | None]) -> A:
    """The legal action that `text` spells in any case and spacing, or `IllegalAction`.

    `explain` takes the words in lower case and names the rule broken, or None if they are no action at all.
    """
    words = text.lower().split() if isinstance(text, str) else []
    tidy = " ".join(words)
    for action in legal:
        if action.lower() == tidy:
            return action
    if not legal:
        raise IllegalAction("The game is over, so no action is legal.")
    reason = explain(words) or f"{quote(text)} is not an action."
    raise IllegalAction(f"{reason} Legal now: {', '.join(sorted(legal))}.")
