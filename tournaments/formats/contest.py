"""What the formats that an organiser sets up have in common."""

from dataclasses import dataclass
from typing import ClassVar, Self

from engines.protocol import GameInfo
from tournaments.formats.at_tables import AtTables
from tournaments.formats.settings import plain_settings, setting

MOST_ROUNDS = 10_000


def rounds_setting(default: int, hint: str, label: str = "Rounds") -> int:
    about = (
        "How many rounds are played. In a two-player game, a round is two games: for every two bots of a "
        "round robin, for each bot of a Swiss tournament, in each match-up of a knockout, or against each "
        "reference bot of an assignment."
    )
    return setting(default, "rounds", label=label, hint=hint, about=about, most=MOST_ROUNDS)


@dataclass(frozen=True, kw_only=True)
class Contest(AtTables):
    # The form for a new tournament labels the format's tab with this text.
    tab: ClassVar[str]

    rounds: int = 1

    @classmethod
    def proposed(cls, game: GameInfo) -> Self:
        """The form for a new tournament begins with these settings."""
        return cls(game=game)

    @property
    def facts(self) -> list[tuple[str, object]]:
        """Returns the settings that a tournament's page lists, each with its label."""
        chosen = [(one, getattr(self, one.name)) for one in plain_settings(type(self)).values()]
        return [
            (one.label, "Yes" if value is True else value)
            for one, value in chosen
            if value is not None and value is not False and one.default is not True
        ]

    def shorter(self, entrants: int) -> "Contest | None":
        """Returns a format that ranks the entrants nearly as well in far fewer games, if one exists."""
        return None
