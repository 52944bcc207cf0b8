"""Proves on this host that forbidden things fail and allowed ones work."""

import json
import os
import sys
import tempfile
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from bots.bundle import Bundle
from bots.cache import BundleCache
from bots.faults import BotFault
from bots.limits import Limits
from bots.sandbox.bot_process import BotProcess
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.process import Launcher, SandboxError
from engines.registry import all_games


@dataclass(frozen=True)
class SelfTest:
    checks: dict[str, bool] = field(default_factory=dict)
    # Why the checks could not be run at all.
    obstacle: str = ""

    @property
    def passed(self) -> bool:
        return bool(self.checks) and all(self.checks.values())

    @property
    def problem(self) -> str:
        failed = "; ".join(name for name, holds in self.checks.items() if not holds)
        return self.obstacle or (f"These tests of the sandbox failed: {failed}." if failed else "")


def is_linux() -> bool:
    return sys.platform == "linux" and hasattr(os, "fork")


def proven_launcher(limits: Limits, private: Path | None = None, game: str = "") -> tuple[Launcher, SelfTest]:
    """The confined launcher if it passes. Otherwise the portable one, which is for trusted code only.

    The test starts the template of `game`, or of the first game, which is then ready for its matches.
    """
    if not is_linux():
        return PortableLauncher(limits.memory_bytes), SelfTest(
            obstacle="The sandbox needs Linux 5.13 or newer."
        )
    from bots.sandbox.confined import ConfinedLauncher

    launcher = ConfinedLauncher(limits.memory_bytes)
    result = self_test(launcher, limits, private, game)
    if result.passed:
        return launcher, result
    launcher.close()
    return PortableLauncher(limits.memory_bytes), result


def self_test(
    launcher: Launcher,
    limits: Limits,
    private: Path | None = None,
    game: str = "",
    libraries: Collection[str] = (),
) -> SelfTest:
    """`private` is a folder that no bot may read. The probe's files go inside it, where real bots' will."""
    game = game or next(iter(all_games()))
    try:
        with (
            tempfile.TemporaryDirectory(dir=private) as temporary,
            closing(BundleCache(Path(temporary))) as bundles,
        ):
            outside = Path(temporary, "outside")
            outside.write_text("not for bots")
            targets = {
                "outside": str(outside),
                "private": str(private or temporary),
                "referee": os.getpid(),
                "memory_bytes": limits.memory_bytes,
                "game": game,
            }
            source = Path(__file__).with_name("probe_bot.py").read_bytes()
            folder = bundles.add(Bundle({"probe.py": source, "targets.json": json.dumps(targets).encode()}))
            strictest = Limits(memory_bytes=limits.memory_bytes, native_code=False)
            with closing(BotProcess(launcher, folder, strictest, game=game, libraries=libraries)) as seat:
                seat.await_loading()
            return SelfTest(json.loads(seat.log.entries()[0][1].splitlines()[-1]))
    except BotFault as failure:
        return SelfTest(obstacle=f"The test bot could not run: {failure.fault.detail}")
    except (SandboxError, OSError) as error:
        return SelfTest(obstacle=str(error))
