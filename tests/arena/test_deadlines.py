"""The short forms of benchmarks/crowding.py, on a real site with several workers."""

from contextlib import ExitStack

import pytest

from benchmarks import crowding
from tests.live import QUIET, SplitSite
from tests.servers import PgBouncer, Postgres, Redis

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["embedded", "postgres behind pgbouncer and redis"])
def site(request, sandbox, needs, tmp_path_factory):
    with ExitStack() as stack:
        settings = QUIET
        if request.param != "embedded":
            needs("postgres", "pgbouncer", "redis-server")
            pooler = stack.enter_context(PgBouncer(stack.enter_context(Postgres())))
            settings = QUIET | {
                "ARENA_DATABASE_URL": pooler.url,
                "ARENA_BROKER_URL": stack.enter_context(Redis()).url,
            }
        site = stack.enter_context(SplitSite(tmp_path_factory.mktemp("site"), 2, settings))
        yield site, site.client("organiser", organiser=True), site.authors(7)
    assert "Traceback" not in site.output


def test_what_was_sent_in_time_plays_however_long_it_then_queued(site):
    rush = crowding.rush(*site, mebibytes=6, notice_seconds=4)

    assert rush.sent_in_time == rush.played == 7
    assert rush.answered_after_the_deadline > 0
    assert (rush.told_in_time, rush.told_late) == ({"plays"}, {"too_late"})


def test_sleeping_tests_hold_up_neither_a_check_nor_a_tournament(site):
    found = crowding.sleepers(*site, sleep_seconds=1, seconds=4)

    assert found.tests_done_at_verdict < crowding.SLEEPERS
    assert found.games_beside > 0 < found.tests_done < crowding.SLEEPERS
    assert "test game" in found.last_test_was_told
