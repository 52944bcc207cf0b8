import pytest

from benchmarks import chaos

pytestmark = pytest.mark.slow

GAMES = 100


@pytest.fixture(scope="module")
def in_peace(sandbox, tmp_path_factory):
    return chaos.undisturbed(tmp_path_factory.mktemp("peace"), GAMES)


@pytest.mark.parametrize("embedded", [True, False], ids=["embedded", "postgres and redis"])
def test_a_tournament_comes_out_the_same_whatever_breaks(in_peace, needs, tmp_path, embedded):
    if not embedded:
        needs("postgres", "redis-server")

    found = chaos.disturbed(tmp_path, GAMES, embedded)

    assert found["counted"] == [GAMES, GAMES]
    assert [fault for *_, fault in found["games"]] == [None] * GAMES
    assert found == in_peace
