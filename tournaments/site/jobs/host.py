"""What a worker runs bots on: its sandbox, and its cache of their files."""

from functools import lru_cache
from pathlib import Path

from django.conf import settings

from bots.cache import BundleCache, clear_abandoned
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.process import Launcher
from bots.sandbox.selftest import SelfTest, proven_launcher
from bots.site.models import StoredBundle, Version

_REMEMBERED_VERSIONS = 4096


class Host:
    def __init__(self) -> None:
        cache: Path = settings.ARENA_DATA / "cache"
        cache.mkdir(parents=True, exist_ok=True)
        clear_abandoned(cache)
        self.bundles = BundleCache(cache)
        self.launcher: Launcher
        if settings.ARENA_NO_SANDBOX:
            self.launcher = PortableLauncher(settings.ARENA_LIMITS.memory_bytes)
            self.self_test = SelfTest(obstacle="It was told to run without the sandbox.")
        else:
            self.launcher, self.self_test = proven_launcher(settings.ARENA_LIMITS, settings.ARENA_DATA)
        self.plays_uploads: bool = self.self_test.passed or settings.ARENA_NO_SANDBOX
        # Neither a version's files nor its bot ever change.
        versions = Version.objects.select_related("bot__author").only("bundle", "bot__author__kind")
        self._version = lru_cache(_REMEMBERED_VERSIONS)(versions.get)

    def folder(self, version_id: int) -> Path:
        digest = self._version(pk=version_id).bundle_id
        return self.bundles.folder(digest, lambda: StoredBundle.objects.get(pk=digest).unpack())

    def bot_of(self, version_id: int) -> int:
        return self._version(pk=version_id).bot_id

    def is_house(self, version_id: int) -> bool:
        return self._version(pk=version_id).bot.is_house

    def close(self) -> None:
        self.launcher.close()
        self.bundles.close()
