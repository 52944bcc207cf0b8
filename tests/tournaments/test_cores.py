import sys

import pytest

from tournaments.play.cores import cores_for, usable_cores
from tournaments.play.local import Workers


def test_workers_get_a_core_each_only_when_they_fill_the_machine(sandbox):
    assert len(set(cores_for(usable_cores())) - {None}) == usable_cores()
    assert set(cores_for(usable_cores() + 1)) == {None}


@pytest.mark.parametrize(
    ("platform", "are_threads", "size"), [("win32", False, 61), ("win32", True, 64), ("linux", False, 64)]
)
def test_a_pool_has_no_more_processes_than_windows_allows(monkeypatch, platform, are_threads, size):
    monkeypatch.setattr(sys, "platform", platform)

    assert Workers(64, are_threads).cores == size
