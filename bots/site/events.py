"""An author says which version is meant by uploading it or by activating it. The last such event counts."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.db.models import Case, F, QuerySet, Value, When

from bots.site.models import Activation, Bot, Version


class Event(NamedTuple):
    # Events sort by when the server had their last byte, however long they then queued or were checked.
    received_at: datetime
    version: int
    bot: int
    author: int
    sender: int | None
    status: str
    is_upload: bool

    @property
    def may_play(self) -> bool:
        """The version has passed its check, or still may."""
        return self.status != Version.Status.REJECTED


def events_of(bots: QuerySet[Bot], game: str, before: datetime | None = None) -> list[Event]:
    """Returns the events in order. A version that plays another game counts as rejected."""
    versions = Version.objects.filter(bot__in=bots, is_erased=False)
    status = Case(When(bot__game__in=["", game], then=F("status")), default=Value(Version.Status.REJECTED))
    uploads = versions.values_list("created_at", "pk", "bot", "bot__author", "sent_by", status, Value(True))
    activations = Activation.objects.filter(version__in=versions, version__bot__game=game).values_list(
        "received_at",
        "version",
        "version__bot",
        "version__bot__author",
        "sent_by",
        "version__status",
        Value(False),
    )
    if before:
        uploads, activations = (
            uploads.filter(created_at__lt=before),
            activations.filter(received_at__lt=before),
        )
    events = map(Event._make, [*uploads, *activations])
    return sorted(events, key=lambda event: (event.received_at, event.version))


def last_by_bot(events: Iterable[Event]) -> dict[int, Event]:
    """Returns for each bot its last event that may play, or if there is none, its last rejected upload."""
    return {event.bot: event for event in sorted(events, key=lambda event: event.may_play)}
