"""A tournament's stored standings, with the versions' names put in."""

from dataclasses import asdict
from typing import Any

from bots.site.models import Version
from tournaments.site.models import Tournament


def named(version: Version) -> dict[str, Any]:
    return {
        "name": str(version.bot),
        "author": version.bot.author.name,
        "label": str(version),
        "bot": version.bot_id,
        "version": version.pk,
    }


def standings_of(tournament: Tournament) -> list[dict[str, Any]]:
    """The rows of `tournaments.standings`, in rank order."""
    rows = list(map(asdict, tournament.standings.rows))
    versions = Version.objects.select_related("bot__author").in_bulk([row["player"] for row in rows])
    return [
        named(versions[row["player"]]) | {key: row[key] for key in row if key != "player"} for row in rows
    ]
