"""A host holds a worker's sandbox and its cache of bots' files, and mends both by itself."""

import logging
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from bots import libraries
from bots.bundle import Bundle
from bots.cache import BundleCache, clear_abandoned
from bots.limits import Limits
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.process import Kit, Launcher, SandboxError, library_folders
from bots.sandbox.selftest import SelfTest, proven_launcher
from bots.site.models import CodePolicy, StoredBundle, Version
from bots.stamps import Stamp, stamp_of
from engines.registry import all_games
from tournaments.site.models.library import site_libraries

_REMEMBERED_VERSIONS = 4096
# An upgrade counts as over once nothing has changed for this long.
_SETTLING_SECONDS = 1.0
_RETRY_SECONDS = 10.0

logger = logging.getLogger(__name__)


class Host:
    launcher: Launcher
    self_test: SelfTest
    # These are the libraries' stamps and the time at which the sandbox was last started.
    _stamps: list[Stamp]
    _started: float

    def __init__(self) -> None:
        self._cache: Path = settings.ARENA_DATA / "cache"
        self._cache.mkdir(parents=True, exist_ok=True)
        clear_abandoned(self._cache)
        self.bundles = BundleCache(self._cache)
        self._unpacked: dict[str, Path] = {}
        self.limits: Limits = settings.ARENA_LIMITS
        self._start_sandbox()
        self._has_had_sandbox = self.self_test.passed
        # A version's bot never changes, and nor do its files for as long as it has jobs.
        versions = Version.objects.select_related("bot__author").only("bundle", "bot__author__kind")
        self._version = lru_cache(_REMEMBERED_VERSIONS)(versions.get)

    @property
    def plays_uploads(self) -> bool:
        return bool(self.self_test.passed or settings.ARENA_NO_SANDBOX)

    def get_ready(self) -> None:
        """The worker calls this before each claim, since a sandbox that cannot be mended plays no uploads."""
        native_code, offered = CodePolicy.current().native_code, tuple(site_libraries())
        self.limits = replace(settings.ARENA_LIMITS, native_code=native_code, libraries=offered)
        is_broken = self._has_had_sandbox and not self.self_test.passed
        if self._stamps != self._stamps_now() or (
            is_broken and time.monotonic() - self._started > _RETRY_SECONDS
        ):
            logger.warning("Python's files have changed under this worker, so its sandbox is started anew.")
            while self._stamps != (stamps := self._stamps_now()):
                self._stamps = stamps
                time.sleep(_SETTLING_SECONDS)
            self.launcher.close()
            self._start_sandbox()
            self._has_had_sandbox |= self.self_test.passed

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """A job runs inside this block. If files change under a bot, the job fails and the bot does not."""
        try:
            yield
        finally:
            were_left_alone = self.bundles.were_left_alone()
        # An unconfined bot can write among its own files.
        if not were_left_alone and self.self_test.passed:
            raise SandboxError(f"A bot's files under {self._cache} were changed while it played.")
        if self._stamps != self._stamps_now():
            raise SandboxError("Python's files were changed while a bot played.")

    def folder(self, version_id: int) -> Path:
        digest = self._version(pk=version_id).bundle_id
        if digest == Bundle({}).digest:
            raise LookupError(f"Version {version_id} was erased, and so cannot play.")
        folder = self.bundles.folder(digest, lambda: StoredBundle.objects.get(pk=digest).unpack())
        self._unpacked[digest] = folder
        return folder

    def remove_deleted_files(self) -> None:
        """This removes erased and deleted bots' files. Any thread may call it, as the cache mends itself."""
        held = self._unpacked.copy()
        stored = StoredBundle.objects.filter(pk__in=held).values_list("pk", flat=True)
        for digest in held.keys() - set(stored):
            shutil.rmtree(held[digest], ignore_errors=True)
            self._unpacked.pop(digest, None)

    def is_house(self, version_id: int) -> bool:
        return self._version(pk=version_id).bot.is_house

    def close(self) -> None:
        self.launcher.close()
        self.bundles.close()

    def _stamps_now(self) -> list[Stamp]:
        return list(map(stamp_of, self._libraries))

    def _start_sandbox(self) -> None:
        libraries.look_again()
        names = tuple(library.name for library in libraries.offered())
        folders = {folder for game in all_games() for folder in library_folders(Kit(game, names))}
        self._libraries = [*folders, Path(sys.executable), Path("/etc/ld.so.cache")]
        self._stamps, self._started = self._stamps_now(), time.monotonic()
        if settings.ARENA_NO_SANDBOX:
            self.launcher = PortableLauncher(self.limits.memory_bytes)
            self.self_test = SelfTest(obstacle="The site was started with --no-sandbox.")
        else:
            self.launcher, self.self_test = proven_launcher(self.limits, settings.ARENA_DATA)
        if not self.plays_uploads:
            logger.error("This worker plays house bots only. %s", self.self_test.problem)
