import pytest

from benchmarks import load

pytestmark = pytest.mark.slow


def test_a_class_at_once_sees_no_error_and_uploads_overtake_a_long_tournament(sandbox, tmp_path):
    figures = load.run(tmp_path, spectators=50, authors=10, seconds=8)

    assert figures.statuses and set(figures.statuses) <= {200, 204}
    assert figures.verdicts == ["ready"] * 10
    assert figures.games_waiting > 10_000
    assert "locked" not in figures.log
    assert "Traceback" not in figures.log
