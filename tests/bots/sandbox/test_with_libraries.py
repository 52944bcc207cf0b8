"""The tests of confinement again, with each library loaded in every seat."""

from contextlib import closing
from pathlib import Path

import pytest

from bots.bundle import Bundle
from bots.limits import Limits
from bots.sandbox.bot_process import BotProcess
from tests.bots.sandbox.test_confinement import (  # noqa: F401
    targets,
    test_a_bot_cannot_reach_an_analyst,
    test_changing_its_own_copy_of_the_engine_changes_no_result,
    test_nothing_forbidden_works_and_everything_allowed_does,
    test_nothing_is_carried_between_seats_or_games,
    test_the_self_test_passes_in_the_sandbox_and_fails_outside_it,
)
from tests.bots.sandbox.test_python_only import (  # noqa: F401
    library,
    test_every_extension_of_python_and_numpy_can_still_be_imported_late,
    test_it_is_refused_with_the_reason_or_runs_where_it_is_allowed,
)
from tests.sources import bot_source
from tests.trained_bots import BY_LIBRARY, require_library

pytestmark = pytest.mark.slow


class WithLibrary:
    def __init__(self, launcher, name):
        self._launcher, self._name = launcher, name

    def start(self, kit, *more):
        process = self._launcher.start(kit._replace(libraries=(self._name,), has_numpy=True), *more)
        self.last_pid = process.pid
        return process


@pytest.fixture(scope="module", params=BY_LIBRARY)
def sandbox(proven, request):
    require_library(request.param)
    return WithLibrary(proven[0], request.param)


def test_a_seat_has_one_thread_five_descriptors_and_no_memory_that_is_shared_or_could_take_code(
    sandbox, bundles
):
    folder = bundles.add(Bundle({"mine.py": bot_source().encode()}))

    with closing(BotProcess(sandbox, folder, Limits(native_code=False), game="run")) as seat:
        seat.await_ready()
        process = Path(f"/proc/{sandbox.last_pid}")
        flags = [
            set(line.split()) for line in (process / "smaps").read_text().splitlines() if "VmFlags" in line
        ]

        assert [len(list((process / part).iterdir())) for part in ("task", "fd")] == [1, 5]
        assert [each for each in flags if "sh" in each or {"wr", "ex"} <= each] == []


def test_the_bot_has_all_of_its_memory_and_no_more(play):
    within, beyond = (play(bot_source(top=f"kept = bytes({mib} * 2**20)")).fault for mib in (490, 530))

    assert (within, beyond.kind) == (None, "memory")
