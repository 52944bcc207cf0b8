from datetime import datetime
from typing import Annotated

from ninja import Field, Schema

from arena.api.schemas import Name, one_of
from bots.similarity.passages import Passage
from tournaments.site.contests.copying import Entry
from tournaments.site.games.analyses import Stage


class ComparedEntryOut(Schema):
    version: int = Field(alias="version.pk")
    name: Name = Field(alias="version")
    house_bot: str | None = Field(description="The house bot that it has most of.")
    house_share: float
    cut: bool = Field(alias="is_cut", description="It is so large that only a part was compared.")
    unread: list[str] = Field(description="Files that could not be split into tokens, and were not compared.")

    @staticmethod
    def resolve_house_bot(entry: Entry) -> str | None:
        return entry.house_bot or None


class SimilarPairOut(Schema):
    first: Name
    second: Name
    first_version: int = Field(alias="first_id")
    second_version: int = Field(alias="second_id")
    similarity: float = Field(description="From 0 to 1.")
    flagged: bool = Field(alias="is_flagged")
    passages: list[Passage]


class CopyingOut(Schema):
    status: Annotated[str, one_of(Stage)] = Field(alias="stage")
    out_of_date: bool = Field(alias="is_out_of_date", description="Entries or handouts have changed since.")
    made_at: datetime | None = Field(None, alias="report.made_at")
    compared: int = Field(0, alias="report.compared", description="Pairs, of which the closest are listed.")
    flagged: int = Field(0, alias="report.flagged")
    pairs: list[SimilarPairOut] = Field(description="The most alike first.")
    entries: list[ComparedEntryOut]
