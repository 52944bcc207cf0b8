"""A site that a release left, killed in the middle of its work, opens whole and carries on."""

import json

import pytest

from tests.live import answer, await_status, upload
from tests.released import players, records
from tests.released.comparing import FREE, INTERVALS, assert_kept
from tests.released.driving import Site, await_idle, post, visit
from tests.released.questions import (
    Visitors,
    as_self_play,
    in_seat_order,
    lasting,
    outcomes,
    without_unsettled,
)
from tests.released.storage import DATABASES, unpacked

pytestmark = pytest.mark.slow

STORED = [release / database for release in records.RELEASES for database in DATABASES]
# Times, and the words of a check's verdict.
FREE_IN_NEW_WORK = FREE | INTERVALS | {"finished_at", "times_ms", "readings", "message"}


@pytest.fixture(scope="module", params=STORED, ids=lambda path: f"{path.parent.name}-{path.name}")
def stored(request, needs):
    if request.param.name == "postgres":
        needs("postgres")
    files = {path.name: records.read(path) for path in request.param.iterdir()}
    return files | {"release": request.param.parent.name}


@pytest.fixture(scope="module")
def said(stored):
    """Release 0.3 changed a few answers of the earlier releases on purpose."""
    said = stored["said.json.xz"]
    if stored["release"] not in ("0.1", "0.2"):
        return said
    said = as_self_play(json.loads(json.dumps(said).replace("some ties are", "some match-ups are")))
    said["opening"] = without_unsettled(in_seat_order(said["opening"]))
    return said


@pytest.fixture(scope="module")
def visitors(stored, sandbox, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with unpacked(stored, folder) as settings, Site(folder, settings) as site:
        yield Visitors(site, stored["keys.json"])


@pytest.fixture(scope="module")
def opened(visitors, said):
    """The answers, before anything has changed."""
    return visitors.ask(said["opening"])


def without_polls(pages):
    """The releases' live pages asked for their parts at these addresses. Pages now ask for themselves."""
    return [page for page in pages if not page.endswith(("/happenings", "/live", "/progress"))]


@pytest.fixture(scope="module")
def pages(visitors, said, opened):
    """Their statuses. From here on a worker runs."""
    under_way = visitors.visit(without_polls(said["pages"]))
    visitors.resume_the_paused()
    with visitors.site.worker():
        yield under_way | visitors.visit(without_polls(said["replay pages"]))


@pytest.fixture(scope="module")
def finished(visitors, said, pages):
    await_idle(visitors.teacher)
    return visitors.ask(said["closing"])


def test_the_api_and_the_downloads_say_all_that_they_said(said, opened):
    assert_kept(lasting(said["opening"]), lasting(opened))


def test_the_games_at_each_table_are_counted(visitors, opened):
    tallied, played = visitors.site.python("""
        from tournaments.site.models import Match, TableResultCount
        print(sum(tally.games for tally in TableResultCount.objects.filter(lineup="self")))
        print(Match.objects.filter(lineup="self", status="finished").exclude(kind="test").count())
        """).split()

    assert int(tallied) == int(played) > 0


def test_native_code_stays_allowed_on_a_site_of_0_1_until_an_organiser_decides(stored, visitors, opened):
    assert answer(visitors.teacher.get("/site"))["native_code"] is (stored["release"] == "0.1")


def test_every_page_opens_for_those_who_were_logged_in(pages):
    assert {page: status for page, status in pages.items() if status != 200} == {}


def test_the_work_that_waited_ends_as_the_release_ended_it(said, finished):
    assert_kept(outcomes(said["closing"]), outcomes(finished), FREE_IN_NEW_WORK)


def test_old_passwords_and_links_work_and_what_was_shut_stays_shut(visitors, finished):
    site, keys = visitors.site, visitors.keys

    browsers = [
        site.fill_in("/login", name="bén", password=keys["password"]),
        site.fill_in(keys["password_link"], password="another long password"),
        site.fill_in(keys["invitation"], name="newcomer", password="another long password"),
    ]

    assert [visit(browser, "/account") for browser in browsers] == [200] * 3
    assert site.client(token=keys["revoked_token"]).get("/me").status_code == 401
    assert site.client().get("/bots").status_code == 401


def test_new_accounts_and_uploads_join_the_old_ones(visitors, finished):
    teacher, newcomer = visitors.teacher, visitors.site.client("cleo")
    (open_one,) = answer(teacher.get("/tournaments?status=open"))["items"]
    path = f"/tournaments/{open_one['id']}"

    new, next_version = (
        upload(newcomer, "New", players.RANDOM),
        upload(visitors.clients["Ada"], "Chatty 牛", players.RANDOM),
    )
    post(newcomer, f"{path}/entries", bot=new["bot"])
    post(teacher, f"{path}/start")

    assert (next_version["status"], next_version["number"]) == ("ready", 4)
    standings = await_status(teacher, path, "finished")["standings"]
    assert [(row["games"], row["faults"]) for row in standings] == [(4, 0)] * 3


def test_a_suspension_ends_a_log_in_from_before_the_upgrade(visitors, finished):
    browser = visitors.site.browser(visitors.keys["cookies"]["Ada"])
    account = f"/users/{answer(visitors.clients['Ada'].get('/me'))['id']}"
    assert visit(browser, "/account") == 200

    for is_suspended in (True, False):
        answer(visitors.teacher.patch(account, json={"suspended": is_suspended}))

    assert visit(browser, "/account") == "log in"
