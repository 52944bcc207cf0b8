"""Finds the house bots that versions from an earlier release are built on. It reads code, and runs none."""

import logging
import math
import time
import zlib
from functools import partial
from zipfile import BadZipFile

from django.db.models import F, Q

from bots.site.models import Author, StoredBundle, Version
from bots.site.stored_files import open_bundle
from engines.registry import all_games, find_game
from tournaments.ratings.built_on import find_origin
from tournaments.site.models import SiteGame

logger = logging.getLogger(__name__)


def label_stored_versions(seconds: float = math.inf) -> None:
    """Active versions go first, since the leaderboard shows them. No version is begun after `seconds`."""
    end = time.monotonic() + seconds
    ready = Version.objects.filter(
        status=Version.Status.READY, bot__game__in=all_games(), bot__is_draft=False
    )
    unread = ready.filter(is_origin_known=False).exclude(bot__author__kind=Author.Kind.HOUSE)
    in_order = unread.alias(is_active=Q(bot__active=F("pk"))).order_by("-is_active", "-pk")
    for version, game, digest in list(in_order.values_list("pk", "bot__game", "bundle")):
        if time.monotonic() >= end:
            return
        try:
            label = _label_of(game, digest)
        except (StoredBundle.DoesNotExist, BadZipFile, zlib.error):
            logger.exception("version=%d could not be read, so it has no label yet.", version)
            continue
        Version.objects.filter(pk=version).update(built_on=label, is_origin_known=True)
        if label:
            SiteGame.objects.filter(game=game).touch()


def _label_of(game: str, digest: str) -> str:
    with open_bundle(digest) as bundle:
        files = {path: partial(bundle.read, path) for path in bundle.namelist() if path.endswith(".py")}
        return find_origin(find_game(game), files).house_bot
