"""The house bots as the site's own versions."""

from contextlib import closing
from typing import Any

from django.db import transaction
from django.utils import timezone

from bots.house import PREFIX, house_bundle, house_names, house_summary
from bots.models import Bot, StoredBundle, Version
from bots.refusal import Refusal
from bots.sandbox.inside.finder import fingerprint
from bots.shelf import Shelf
from engines.protocol import Game
from engines.registry import all_games
from tournaments import replays
from tournaments.models import Scale


@transaction.atomic
def install_house() -> None:
    """Bring the database in line with the games and house bots of this release."""
    for game in all_games().values():
        running = {"rules_version": game.rules_version, "replay_format": replays.FORMAT}
        Scale.objects.update_or_create(game=game.name, defaults=running)
        for name in house_names(game.name):
            _install(game, name)


def _install(game: Game[Any], name: str) -> None:
    defaults = {
        "summary": house_summary(game.name, name)[:200],
        "is_published": True,
        "has_ladder_place": True,
    }
    bot, _ = Bot.objects.update_or_create(owner=None, game=game.name, name=name, defaults=defaults)
    bundle = house_bundle(game.name, name)
    # The anchor keeps its first source for ever, since every rating hangs on its play.
    if bot.active and (name == game.anchor or bot.active.bundle_id == bundle.digest):
        return
    with closing(Shelf()) as shelf:
        # The house's own code, so it may be parsed here.
        mark = fingerprint(str(shelf.add(bundle)))
    StoredBundle.objects.get_or_create(digest=bundle.digest, defaults={"packed": bundle.pack()})
    bot.active = Version.objects.create(
        bot=bot,
        number=bot.versions.count() + 1,
        bundle_id=bundle.digest,
        status=Version.Status.READY,
        fingerprint=mark,
        activated_at=timezone.now(),
    )
    bot.save()
    Scale.objects.filter(game=game.name).touch()


def house_versions(game: str) -> list[Version]:
    bots = Bot.objects.filter(owner=None, game=game).select_related("active__bot").order_by("name")
    return [bot.active for bot in bots if bot.active]


def anchor_version(game: Game[Any]) -> Version:
    return find_version(PREFIX + game.anchor, game.name)


def find_version(reference: int | str, game: str) -> Version:
    """By its id, or as `house:NAME`."""
    text = str(reference).strip()
    if text.lower().startswith(PREFIX):
        house = {str(version.bot): version for version in house_versions(game)}
        if text.lower() in house:
            return house[text.lower()]
        raise Refusal(f"There is no {text[:40]} for {game}. The house bots are: {', '.join(house)}.")
    versions = Version.objects.select_related("bot__owner").filter(bot__is_scratch=False)
    if (
        text.isascii()
        and text.isdecimal()
        and len(text) < 19
        and (version := versions.filter(pk=text).first())
    ):
        return version
    raise Refusal(f"There is no version {text[:40]!r}. Give a version's id, or house:NAME.")
