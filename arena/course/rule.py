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
    before: list[Pick],
    entered: list[Pick],
    events: Sequence[Event],
    since: datetime,
    place: int,
    any_bot: bool,
) -> list[Pick]:
    """Returns what is submitted once an extension is counted. Unless a version is new, that is `before`.

    `events` holds all that passed their check in time, and `entered` what was entered in the extension.
    With `any_bot`, no entry binds the student, and so their last event counts whichever bot it is for.
    """
    fresh = [event for event in events if event.received_at >= since]
    if any_bot and fresh and not entered:
        picks = [Pick.of(fresh[-1], place, is_entered=False)]
    else:
        last = last_by_bot(events if entered else fresh)
        # An entry of the extension that has a time already is one that the staff have locked.
        picks = [
            Pick.of(last[pick.bot], place, True)
            if pick.bot in last and not (entered and pick.received_at)
            else pick
            for pick in entered or before
        ]
    versions = {pick.version for pick in picks} - {None}
    return picks if versions and versions != {pick.version for pick in before} - {None} else before
