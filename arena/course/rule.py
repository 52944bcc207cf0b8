"""The rule that says whose version counts. Nothing here reads the database."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from bots.site.events import Event, last_by_bot


class Pick(NamedTuple):
    """A bot that is submitted, with the version that counts."""

    bot: int
    author: int
    # There is no version if no upload passed its check in time.
    version: int | None
    received_at: datetime | None
    # The version plays in this tournament: the contest itself, or an extension.
    place: int
    is_entered: bool = True
    # These two tell of the `Entrant`, where there is one already.
    entry: int | None = None
    is_disqualified: bool = False

    @classmethod
    def of(cls, event: Event, place: int, is_entered: bool) -> "Pick":
        version = event.version if event.may_play else None
        return cls(event.bot, event.author, version, event.received_at, place, is_entered)


def at_deadline(
    authors: Sequence[Sequence[int]], entered: Mapping[int, list[Pick]], unentered: Mapping[int, Pick]
) -> list[Pick]:
    """What was entered counts, or else the last upload or activation.

    `authors` has the student's team first, and then its members, whose own bots count only if the team has
    none. Both mappings are keyed by author.
    """
    for group in authors:
        if picks := [pick for author in group for pick in entered.get(author, ())]:
            return picks
    last = [
        (pick.version is not None, -rank, pick.received_at, pick)
        for rank, group in enumerate(authors)
        for author in group
        if (pick := unentered.get(author))
    ]
    return [max(last)[-1]] if last else []


def after_extension(
    before: list[Pick], fresh: Sequence[Event], place: int, takes_unentered: bool
) -> list[Pick]:
    """`fresh` holds the events under the extension that count. Without any, nothing changes."""
    has_entered = {pick.author for pick in before if pick.is_entered}
    if takes_unentered and (free := [event for event in fresh if event.author not in has_entered]):
        return [Pick.of(free[-1], place, is_entered=False)]
    last = last_by_bot(fresh)
    return [Pick.of(last[pick.bot], place, True) if pick.bot in last else pick for pick in before]
