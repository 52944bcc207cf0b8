"""Changing a tournament that exists, and saying so in its log."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Max

from bots.errors import UserError
from bots.limits import Clock
from bots.site.names import clean_line, clean_text
from tournaments.formats.settings import settings_of
from tournaments.site.contests import setup
from tournaments.site.contests.controls import cancel, lock
from tournaments.site.contests.setup import Settings
from tournaments.site.models import Entrant, Tournament
from tournaments.times import time_text

Status = Tournament.Status

# The log uses these nouns for the tournament's own settings. A format declares the nouns for its own.
_NOUNS = {"clock": "clock", "time_zone": "time zone", "entries_per_author": "entries per author"}


def present_settings(tournament: Tournament) -> Settings:
    """The entrants are left out. So is a start at the deadline, so that it moves with the deadline."""
    return Settings(
        name=tournament.name,
        description=tournament.description,
        format=tournament.format,
        deadline=tournament.deadline,
        entries_per_author=tournament.entries_per_author,
        starts_at=None if tournament.starts_at == tournament.deadline else tournament.starts_at,
        time_zone=tournament.time_zone,
        clock=tournament.clock,
        seeded_from=tournament.seeded_from,
    )


@transaction.atomic
def edit(
    tournament: Tournament,
    by: User,
    name: str | None = None,
    description: str | None = None,
    new_settings: Callable[[Settings], Settings] | None = None,
) -> None:
    """None leaves a part as it is. `new_settings` gets the present settings, under the tournament's lock."""
    if not lock(tournament, "changed").is_contest:
        raise UserError(f"This {tournament.noun} cannot be changed.")
    if name is not None and (name := clean_line(name, "tournament's name", 200)) != tournament.name:
        tournament.given_name = name
        tournament.log(by, "Changed the name.")
    if description is not None:
        description = clean_text(description, "description", setup.LONGEST_DESCRIPTION)
        if description != tournament.description:
            tournament.description = description
            tournament.log(by, "Changed the description.")
    if new_settings:
        _change_settings(tournament, by, new_settings(present_settings(tournament)))
    tournament.save()


def _change_settings(tournament: Tournament, by: User, settings: Settings) -> None:
    wanted = setup.unsaved(replace(settings, name=tournament.name), present=tournament)
    lines = list(differences(tournament, wanted))
    if not lines:
        return
    if tournament.started_at or tournament.is_over:
        raise UserError(
            f"This tournament is {tournament.status}, so only its name and description can change. "
            "To give a student or team more time, grant an extension. "
            "To change milestones, press Grade again."
        )
    _require_fit(tournament, wanted)
    if not (settings.starts_at or settings.deadline):
        raise UserError("Give a start time. To start at once, use the button under Manage.", "starts_at")
    if wanted.deadline and wanted.deadline != tournament.deadline:
        tournament.status = Status.OPEN
        for extension in tournament.extensions().filter(starts_at__lte=wanted.deadline):
            _absorb(tournament, extension, by)
    tournament.extensions().update(entries_per_author=wanted.entries_per_author, time_zone=wanted.time_zone)
    for name in ("purpose", "settings", "seeded_from", "deadline", "starts_at", *_NOUNS):
        setattr(tournament, name, getattr(wanted, name))
    tournament.games_total = wanted.format.planned_matches(tournament.entrants.count())
    for line in lines:
        tournament.log(by, line)


def _absorb(tournament: Tournament, extension: Tournament, by: User) -> None:
    """Everyone now has as much time as the extension gave, so its author plays with the others."""
    usual = tournament.entrants.filter(bot__author=extension.author_id, is_disqualified=False)
    bots = set(extension.entrants.filter(bot__author=extension.author_id).values_list("bot", flat=True))
    if bots and bots != set(usual.values_list("bot", flat=True)):
        usual.delete()
        Entrant.objects.bulk_create(Entrant(tournament=tournament, bot_id=bot) for bot in bots)
    cancel(extension)
    extension.log(by, "Ended an extension, because the new deadline gives everyone as much time.")


def _require_fit(tournament: Tournament, wanted: Tournament) -> None:
    if tournament.deadline and not wanted.deadline:
        raise UserError(
            "The deadline cannot be removed. Move the deadline, or start the tournament now.", "deadline"
        )
    entries = tournament.entrants.all()
    setup.require_size(wanted.format, entries.count())
    setup.require_apart(wanted, set(entries.values_list("bot", flat=True)))
    by_author = entries.filter(version=None).order_by().values("bot__author").annotate(bots=Count("bot"))
    most = by_author.aggregate(most=Max("bots", default=0))["most"]
    if wanted.entries_per_author < min(most, tournament.entries_per_author):
        raise UserError(
            f"An author has entered {most} bots already. Allow at least {most}, or withdraw some first.",
            "entries_per_author",
        )


def differences(old: Tournament, new: Tournament) -> Iterator[str]:
    """Yields a line for the log for each setting that differs."""

    def moved(what: str, before: datetime | None, after: datetime | None) -> str:
        to = time_text(after, new.time_zone) if after else "none"
        return (
            f"Moved the {what} from {time_text(before, old.time_zone)} to {to}."
            if before
            else f"Set the {what}: {to}."
        )

    if new.deadline != old.deadline:
        yield moved("deadline", old.deadline, new.deadline)
    if new.starts_at != old.starts_at and (old.starts_at, new.starts_at) != (old.deadline, new.deadline):
        yield moved("start", old.starts_at, new.starts_at)
    for name, noun in _NOUNS.items():
        was, now = getattr(old, name), getattr(new, name)
        if was != now and name == "clock":
            yield f"Changed the {noun} to {Clock.parse(now).in_words}. It was {Clock.parse(was).in_words}."
        elif was != now:
            yield f"Changed the {noun} from {was} to {now}."
    if old.seeded_from_id != new.seeded_from_id:
        yield "Changed where the seeds come from."
    for name, setting in settings_of(type(new.format)).items():
        before, after = getattr(old.format, name), getattr(new.format, name)
        if _in_any_order(before) != _in_any_order(after):
            # Only whole numbers are logged, since other values could name a bot or run long.
            values = f" from {before} to {after}" if setting.annotation is int else ""
            yield f"Changed the {setting.noun}{values}."


def _in_any_order(value: object) -> object:
    return Counter(value) if isinstance(value, list | tuple) else value
