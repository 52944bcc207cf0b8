from datetime import datetime
from typing import Annotated

from ninja import Field

from arena.api.schemas import Name, Schema, one_of
from bots.similarity.passages import Passage
from tournaments.site.contests.copying import Entry
from tournaments.site.games.analyses import Stage


class ComparedEntryOut(Schema):
    version: int = Field(alias="version.pk")
    name: Name = Field(alias="version")
    house_bot: str | None
    """The house bot from which the entry has the most code, or null."""
    house_share: float
    """How much of the entry is that house bot's code, from 0 to 1."""
    cut: bool = Field(alias="is_cut")
    """Whether the entry is so large that only a part of it was compared."""
    unread: list[str]
    """The files that could not be read as Python, and so were not compared."""

    @staticmethod
    def resolve_house_bot(entry: Entry) -> str | None:
        return entry.house_bot or None


class SimilarPairOut(Schema):
    """Two entries that have code in common."""

    first: Name
    second: Name
    first_version: int = Field(alias="first_id")
    second_version: int = Field(alias="second_id")
    similarity: float
    """How alike the two entries are, from 0 to 1."""
    flagged: bool = Field(alias="is_flagged")
    """Whether the entries are so alike that the staff should read them."""
    passages: list[Passage]
    """The shared passages, each with its place in the `first` and the `second` entry. `also_in` counts the
    other entries that have the passage too. In each place, `shared` has the ranges of lines that both entries
    have, and `given` those that everyone was given.
    """


class CopyingOut(Schema):
    status: Annotated[str, one_of(Stage)] = Field(alias="stage")
    """`unasked` until someone asks for a report, then `waiting`, and then `done` or `failed`."""
    out_of_date: bool = Field(alias="is_out_of_date")
    """Whether the entries, or the code that the staff handed out, have changed since the report was made."""
    made_at: datetime | None = Field(None, alias="report.made_at")
    compared: int = Field(0, alias="report.compared")
    """How many pairs of entries were compared."""
    flagged: int = Field(0, alias="report.flagged")
    """How many of those pairs were flagged."""
    pairs: list[SimilarPairOut]
    """The pairs that are most alike, the closest first."""
    entries: list[ComparedEntryOut]
