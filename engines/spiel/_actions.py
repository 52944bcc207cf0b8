"""Gives OpenSpiel's numbered actions the texts by which the arena knows them."""

from collections import Counter
from collections.abc import Mapping

import pyspiel

from engines.protocol import IllegalAction

_LONGEST_TEXT = 180
_MOST_LISTED = 30


def _plain(text: str) -> str:
    return "".join(text.lower().split())


def numbers_by_text(state: pyspiel.State, seat: int) -> dict[str, int]:
    """Names the seat's legal actions. Those that read alike, as bxc3 and Bxc3 do, end in their number."""
    texts = {
        number: " ".join(state.action_to_string(seat, number).split())[:_LONGEST_TEXT]
        for number in state.legal_actions(seat)
    }
    uses = Counter(map(_plain, texts.values()))
    return {
        text if text and uses[_plain(text)] == 1 else f"{text} ({number})".lstrip(): number
        for number, text in texts.items()
    }


class Choices:
    """The legal actions of a position or an observation. An action is a plain `str`."""

    @property
    def _numbers(self) -> Mapping[str, int]:
        raise NotImplementedError

    def legal_actions(self) -> list[str]:
        """The texts of the actions that may be taken now, in OpenSpiel's order."""
        return list(self._numbers)

    def action(self, text: str) -> str:
        """The legal action with this text, letter case and spacing aside."""
        if text in self._numbers:
            return text
        wanted = _plain(text)
        return next((one for one in self._numbers if _plain(one) == wanted), None) or self._refuse(text[:60])

    def number_of(self, action: str) -> int:
        """OpenSpiel's number for a legal action."""
        return self._numbers[self.action(action)]

    def action_for(self, number: int) -> str:
        """The legal action that has this number in OpenSpiel."""
        return next((text for text, own in self._numbers.items() if own == number), None) or self._refuse(
            number
        )

    def _refuse(self, wanted: str | int) -> str:
        legal = self.legal_actions()
        more = f"; and {len(legal) - _MOST_LISTED} more" if len(legal) > _MOST_LISTED else ""
        listed = "; ".join(legal[:_MOST_LISTED]) or "nothing"
        raise IllegalAction(f"{wanted!r} is not a legal action here. Legal now: {listed}{more}.")
