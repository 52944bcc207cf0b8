"""Brings the database in line with the installed games, their house bots and the libraries."""

import logging
from contextlib import closing

from django.db import transaction
from django.utils import timezone

from bots import libraries
from bots.cache import BundleCache
from bots.house import house_bundle, house_names, house_summary, is_listed
from bots.sandbox.inside.finder import fingerprint
from bots.site.models import Author, Bot, StoredBundle, Version
from engines.protocol import Game, State
from engines.registry import all_games
from tournaments.play import replays
from tournaments.site import queue
from tournaments.site.ladder.fitting import notice_new_scales
from tournaments.site.ladder.labelling import label_stored_versions
from tournaments.site.models import Job, SiteGame, SiteLibrary, Tournament
from tournaments.site.models.game import describe
from tournaments.site.workers.health import library_problems

# This is enough for a small site. The scheduler labels the rest of a large site while it runs.
_LABELLING_SECONDS = 2.0


def install_games() -> None:
    _install_games()
    for problem in library_problems():
        logging.getLogger(__name__).warning(problem)
    label_stored_versions(_LABELLING_SECONDS)


@transaction.atomic
def _install_games() -> None:
    """The jobs of a game that is gone are held, and go on if it comes back."""
    gone = SiteGame.objects.exclude(game__in=all_games())
    queue.hold(Job.objects.filter(game__in=gone.values("game")))
    gone.update(is_installed=False)
    house = Author.objects.house()
    for game in all_games().values():
        if SiteGame.objects.filter(game=game.name, is_installed=False).exists():
            paused = Tournament.objects.filter(status=Tournament.Status.PAUSED)
            queue.unhold(Job.objects.filter(game=game.name).exclude(tournament__in=paused))
        running = {
            "is_installed": True,
            "description": describe(game),
            "rules_version": game.rules_version,
            "replay_format": replays.FORMAT,
        }
        has_new_rules = not SiteGame.objects.filter(game=game.name, rules_version=game.rules_version).exists()
        SiteGame.objects.update_or_create(game=game.name, defaults=running)
        # A person's game cannot go on under other rules than it began with.
        Job.objects.filter(human_game__game=game.name).exclude(
            human_game__rules_version=game.rules_version
        ).delete()
        for name in house_names(game.name):
            _install_house_bot(house, game, name, has_new_rules)
    SiteLibrary.objects.all().delete()
    SiteLibrary.objects.bulk_create(SiteLibrary(**library._asdict()) for library in libraries.offered())
    notice_new_scales()


def _install_house_bot(house: Author, game: Game[State], name: str, has_new_rules: bool) -> None:
    defaults = {
        "summary": house_summary(game.name, name)[:200],
        "is_published": True,
        "is_listed": is_listed(name),
        "has_ladder_place": is_listed(name),
    }
    bot, _ = Bot.objects.update_or_create(author=house, game=game.name, name=name, defaults=defaults)
    bundle = house_bundle(game.name, name)
    if bot.active and bot.active.bundle_id == bundle.digest:
        return
    if bot.active and name == game.anchor and not has_new_rules:
        logging.getLogger(__name__).warning(
            "In %s, the source of %s has changed. The site keeps the old source, because every rating "
            "depends on how this bot plays. To use the new source, raise the game's rules_version.",
            game.title,
            bot,
        )
        return
    with closing(BundleCache()) as bundles:
        # This is the house's own code, so it may be parsed outside the sandbox.
        code_hash = fingerprint(str(bundles.add(bundle)))
    StoredBundle.objects.get_or_create(digest=bundle.digest, defaults={"packed": bundle.pack()})
    bot.active = Version.objects.create(
        bot=bot,
        number=bot.versions.count() + 1,
        bundle_id=bundle.digest,
        status=Version.Status.READY,
        fingerprint=code_hash,
        activated_at=timezone.now(),
    )
    bot.save()
    SiteGame.objects.filter(game=game.name).touch()
