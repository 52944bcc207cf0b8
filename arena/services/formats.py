"""Applies what an organiser sent, by a form or by the API, to a format's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.db.models import QuerySet

from bots.errors import UserError
from bots.site.models import Bot
from bots.site.versions import find_version
from engines.protocol import Table
from tournaments.formats import CONTESTS
from tournaments.formats.contest import Contest
from tournaments.formats.milestones import Milestone
from tournaments.formats.settings import settings_of
from tournaments.ratings.built_on import ratings_to_beat


class WantedMilestone(NamedTuple):
    percent: int
    points: float
    against: int | str | None
    table: Table | None


def reference_bots() -> QuerySet[Bot]:
    """Returns the bots that can be references: the house's and the staff's, including hidden bots."""
    return Bot.objects.uploaded().of_staff() | Bot.objects.of_house()


def changed(format: Contest, sent: Mapping[str, Any]) -> Contest:
    """Returns the format with the settings in `sent` changed. References are given as people name them."""
    values = {name: value for name, value in sent.items() if name in settings_of(type(format))}
    for name in (name for name in sent if sent[name] and name not in values):
        kind, owner = next((kind, one) for kind, one in CONTESTS.items() if name in settings_of(one))
        if sent[name] != settings_of(owner)[name].default:
            raise UserError(f"The setting {name} is only for the kind {kind}. Leave the setting out.")
    # Tables are named in one of two ways, and the way that is sent replaces the other.
    if values.get("tables"):
        values = {"table_sizes": (), "variant": ""} | values
    elif values.get("table_sizes") or values.get("variant"):
        values = {"tables": ()} | values
    against, milestones = values.pop("against", None), values.pop("milestones", None)
    for name in values.get("starting_points", ()):
        if name not in (labels := ratings_to_beat(format.game)):
            allowed = ", ".join(labels) or "none in this game"
            raise UserError(
                f"{name[:40]} cannot be a starting point. Students can build on: {allowed}.",
                "starting_points",
            )
    format = replace(format, **values)
    return _with_references(format, against, milestones) if "against" in settings_of(type(format)) else format


def _with_references(
    format: Contest, against: Sequence[int | str] | None, wanted: Sequence[WantedMilestone] | None
) -> Contest:
    """Sets references and milestones, unless None. A reference or table in a milestone is played too."""

    def find(reference: int | str) -> int:
        version = find_version(reference, format.game.name, even_hidden=True)
        # A version stays a reference even if its author has left the staff.
        if version.pk not in format.against and not reference_bots().filter(pk=version.bot_id).exists():
            raise UserError(
                f"{version} cannot be a reference bot. Choose a house bot or a staff member's bot."
            )
        return version.pk

    milestones, references = format.milestones, format.against
    if wanted is not None:
        # A reference that a milestone names is dropped with the old milestones.
        references = [pk for pk in references if pk not in {one.reference for one in milestones}]
        milestones = [
            Milestone(percent, points, None if reference is None else find(reference), table)
            for percent, points, reference, table in wanted
        ]
    references = references if against is None else list(map(find, against))
    values: dict[str, Any] = {
        "against": [*references, *(one.reference for one in milestones if one.reference)],
        "milestones": milestones,
    }
    if tables := [one.table for one in milestones if one.table]:
        named = format.tables_played if format.names_tables else ()
        values |= {"tables": [*named, *tables], "table_sizes": (), "variant": ""}
    return replace(format, **values)
