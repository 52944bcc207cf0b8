from django.db import models
from django.utils import timezone

from engines.protocol import GameInfo, Mode, Table
from engines.registry import UnknownGame, find_game, plugins

_DESCRIBED = (
    "title",
    "summary",
    "mode",
    "table_sizes",
    "sides",
    "hides_actions",
    "variants",
    "anchor",
    "opening_length",
    "unit",
    "unit_of_one",
    "limited",
)
# A fit of this many matches takes about half a second.
_QUICKLY_FITTED = 50_000


class SiteGameQuerySet(models.QuerySet["SiteGame"]):
    def touch(self) -> None:
        """Asks for a new fit of the ratings."""
        self.update(revision=models.F("revision") + 1)


class SiteGame(models.Model):
    """What the site keeps about one game."""

    game = models.CharField(primary_key=True, max_length=40)
    # This was true at the last start or `arena migrate`.
    is_installed = models.BooleanField(default=True)
    # The game's `GameInfo` and its engine's name are kept for when the game is no longer installed.
    description = models.JSONField(default=dict)
    # The site runs these versions. A worker that has others leaves the game's jobs alone.
    rules_version = models.PositiveIntegerField()
    replay_format = models.PositiveIntegerField()
    # This counts the matches that are finished and public.
    games_played = models.BigIntegerField(default=0)
    # The revision rises with everything that could move the ratings. They were fitted at `fitted_revision`.
    revision = models.BigIntegerField(default=1)
    fitted_revision = models.BigIntegerField(default=0)
    # This names the clock, the rules and the anchors for which `revision` was last raised.
    scale = models.CharField(max_length=40, blank=True)
    # The last fit asks for these spare games, each given as a lineup and two players.
    wanted_pairings = models.JSONField(default=list)
    # Fits rest until then, so that matches get the cores.
    next_fit_at = models.DateTimeField(default=timezone.now)

    objects = SiteGameQuerySet.as_manager()

    def __str__(self) -> str:
        return self.game

    @property
    def is_stale(self) -> bool:
        return self.fitted_revision < self.revision

    @property
    def fits_quickly(self) -> bool:
        return self.games_played <= _QUICKLY_FITTED


def describe(game: GameInfo) -> dict[str, object]:
    limits = [[*table, limit] for table, limit in game.limits.items()]
    described = {name: getattr(game, name) for name in _DESCRIBED}
    return described | {"limits": limits, "engine": plugins().engines[game.name]}


def known_game(name: str) -> GameInfo:
    """Returns an installed game, or else what the site remembers of it, or raises `UnknownGame`."""
    try:
        return find_game(name)
    except UnknownGame:
        stored = SiteGame.objects.filter(game=name).first() if name.isidentifier() else None
        if stored is None:
            raise
    info = GameInfo()
    vars(info).update(stored.description, name=name, mode=Mode(stored.description["mode"]))
    info.rules_version = stored.rules_version
    info.limits = {Table(*table): limit for *table, limit in stored.description.get("limits", ())}
    return info
