"""A duel and a co-op game from another package, on a real site: installed, removed, and installed again."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.live import QUIET, LiveSite, answer, await_status, upload, wait_for
from tests.plugins import with_games
from tests.sources import bot_source
from tests.whole_site.browser.steps import assert_accessible, code_in, enter, write_code

PERFECT = bot_source("print('mine')\nreturn f'take {state.stones % 4 or 1}'", game="nim")
# Whoever takes one stone of 4n + 2 or 4n + 3 throws a win away. The patient bot offers that, and then wins.
TIMID = bot_source(
    "print('<b>at', state.stones)\nself.chart('stones', state.stones)\nreturn 'take 1'", game="nim"
)
PATIENT = bot_source("return f'take {state.stones < 12 and state.stones % 4 or 1}'", game="nim")


@pytest.fixture(scope="module")
def site(tmp_path_factory, sandbox, little_games):
    settings = QUIET | with_games(little_games)
    with LiveSite(tmp_path_factory.mktemp("site"), "--workers", "1", settings=settings) as site:
        yield site
    assert "Traceback" not in site.output


@pytest.fixture
def api(site):
    return site.teacher.api


def start(api, game, *entrants, **settings):
    wanted = {"name": "Cup", "game": game, "entrants": entrants} | settings
    return f"/tournaments/{answer(api.post('/tournaments', json=wanted))['id']}"


def first_match(api, cup):
    return answer(api.get("/matches", params={"tournament": cup.rpartition("/")[2]}))["items"][0]


def test_a_duel_goes_from_upload_to_ratings_and_is_drawn_and_played(site, api, page):
    cup = start(api, "nim", upload(api, "perfect", PERFECT)["id"], "house:random", rounds=10)
    await_status(api, cup, "finished")

    # With so few games it is provisional, and listed last.
    anchor, best = answer(api.get("/ratings/nim"))["items"]
    assert (best["name"], best["games"], best["low"] > 1500, anchor["rating"]) == ("perfect", 20, True, 1500)
    match = first_match(api, cup)
    page.goto(f"/matches/{match['id']}")
    expect(page.locator(".stone")).to_have_count(int(match["setup"].split()[0]))
    expect(page.locator(".stone").first).to_have_css("border-radius", "50%")
    assert_accessible(page)

    page.goto("/rules/nim")
    expect(page.locator("figure .stone")).to_have_count(5)
    enter(page, site.newcomer())
    page.goto("/write/nim")
    expect(code_in(page)).to_have_value(re.compile("How many stones should you leave"))
    write_code(page, "state")
    page.keyboard.type(".")
    expect(page.locator(".ace_autocomplete")).to_contain_text("stones")
    expect(page.locator(".crib")).to_contain_text("state.stones")
    page.goto("/play/nim")
    page.get_by_role("button", name="Start the game").click()
    expect(page.get_by_role("status")).to_contain_text("marked stone")
    page.get_by_role("button", name="stone 3", exact=True).click()
    expect(page.locator(".turns button").first).to_have_text("take 3")


def test_a_co_op_game_does_too_and_its_bots_see_only_views(site, api, page):
    choose = "assert list(state.blocks[1:]) == sorted(state.blocks[1:])\nreturn state.legal_actions()[-1]"
    cup = start(
        api, "towers", upload(api, "last", bot_source(choose, "towers"))["id"], "house:snug", variant="tight"
    )
    finished = await_status(api, cup, "finished")

    assert [(row["games"], row["faults"]) for row in finished["standings"]] == [(12, 0)] * 2
    assert "fewer blocks dropped" in finished["tie_breaks"]
    assert {row["name"]: row["games"] for row in answer(api.get("/ratings/towers"))["items"]} == {
        "last": 12,
        "house:snug": 12,
        "house:random": 0,
    }
    page.goto(f"/matches/{first_match(api, cup)['id']}")
    expect(page.locator(".block")).to_have_count(3)
    expect(page.get_by_text("analyse this game")).to_have_count(0)

    site.run("play", "house:snug", "house:snug", "house:snug", "--html", "towers.html", check=True)
    page.goto((site.folder / "towers.html").as_uri())
    expect(page.locator(".block")).to_have_count(4)


def test_an_analysis_appears_in_the_replay_and_its_better_lines_can_be_followed_offline_too(site, api, page):
    slow = upload(api, "slow", TIMID)["id"]
    match = answer(api.post("/tests", json={"version": slow, "other": slow}))["id"]
    stones = int(await_status(api, f"/matches/{match}", "finished")["setup"].split()[0])
    first, second, *later = (index for index in range(stones) if (stones - index) % 4 > 1)
    enter(page, site.teacher)
    page.goto(f"/matches/{match}#{stones}")
    page.evaluate("() => (window.isSameVisit = true)")
    # Nim has no graph of its own.
    expect(page.get_by_role("img", name="What the bots charted")).to_be_visible()
    expect(page.locator(".chart-keys button")).to_contain_text(["stones (player 1", "stones (player 2"])

    # As a log-in in another tab would.
    page.context.add_cookies([{"name": "csrftoken", "value": "a" * 32, "url": site.url}])
    page.get_by_role("button", name="Analyse this game").click()

    expect(page.locator(".headline")).to_contain_text("mattered most")
    expect(page.locator(".counter")).to_have_text(f"{stones} / {stones}")
    assert page.evaluate("() => window.isSameVisit")
    with page.expect_download() as download:
        page.get_by_label("Download the replay as HTML").click()
    download.value.save_as(site.folder / "analysed.html")
    page.locator(".turns .mistake").first.click()
    expect(page.locator(".marks .advised > rect")).to_have_count(1)
    assert_accessible(page)

    page.goto(f"{(site.folder / 'analysed.html').as_uri()}#{first}")
    expect(page.locator(".swing .dot")).to_have_count(2 + len(later))
    expect(page.locator(".headline")).to_contain_text([f"Action {first + 1}:", "mattered most"])
    left = stones - second
    for key, caption, shown in [
        ("n", f"Next is action {second + 1}, player {second % 2 + 1}: take 1 (big mistake", left),
        ("b", "better action, step 1 of", left - left % 4),
        ("ArrowRight", "better action, step 2 of", left - left % 4 - 1),
        ("Escape", f"Next is action {second + 1},", left),
        ("p", f"Next is action {first + 1},", stones - first),
    ]:
        page.keyboard.press(key)
        expect(page.locator(".caption")).to_contain_text(caption)
        expect(page.locator(".stone")).to_have_count(shown)


def test_an_author_asks_why_a_version_loses_and_repeats_its_worst_decision(site, api, page):
    version, rival = upload(api, "timid", TIMID)["id"], upload(api, "patient", PATIENT)["id"]
    match = answer(api.post("/tests", json={"version": version, "other": rival}))["id"]
    await_status(api, f"/matches/{match}", "finished")
    enter(page, site.teacher)
    page.goto(f"/versions/{version}")

    page.get_by_role("button", name="Why does it lose?").click()

    worst = page.locator(".worst li").first
    expect(worst.locator(".log")).to_contain_text("<b>at")
    assert_accessible(page)
    stones = int(worst.locator(".log").inner_text().split()[1])
    (site.folder / "mine.py").write_text(TIMID)
    worst.get_by_text("Debug this action").click()
    repeated = site.run(
        *worst.locator(".command pre").inner_text().split()[1:], "--token", site.teacher.token
    )
    assert (f"<b>at {stones}" in repeated.stdout, repeated.stderr) == (True, "")
    number = worst.get_by_role("link", name="action").inner_text().split()[-1]
    assert f"action {number}:" in repeated.stdout
    worst.get_by_role("link", name="action").click()
    expect(page.locator(".caption")).to_contain_text(f"Next is action {number},")
    expect(page.locator(".headline").first).to_contain_text(re.compile(rf"action {number}\b", re.IGNORECASE))
    expect(page.locator(".turns .coming")).to_have_attribute("data-number", number)
    expect(page.locator("[data-debug-action]")).to_have_text(f"--action {number}")
    assert page.url.endswith(f"#before-{number}")
    assert site.run("debug", page.url, "mine.py", "--token", site.teacher.token).stdout == repeated.stdout
    expect(page.locator(".stone")).to_have_count(stones)
    expect(page.locator(".finding .advised")).to_have_text(f"take {stones % 4}")


def test_a_persons_own_game_can_be_analysed_as_soon_as_it_ends(site, api, page):
    cup = start(api, "nim", upload(api, "perfect", PERFECT)["id"], "house:random")
    await_status(api, cup, "finished")
    match = first_match(api, cup)
    last = len(match["actions"]) - 1
    seats = ["house:random", None] if last % 2 else [None, "house:random"]
    table = answer(
        api.post("/tables", json={"game": "nim", "seats": seats, "match": match["id"], "index": last})
    )
    enter(page, site.teacher)
    page.goto(f"/tables/{table['id']}")
    take_all = page.get_by_role("button", name=f"stone {match['actions'][-1][-1]}", exact=True)
    expect(take_all).to_be_visible()
    expect(page.locator(".offer button")).to_have_count(0)

    take_all.click()
    page.get_by_role("button", name="Analyse this game").click()

    expect(page.locator(".jumps")).to_contain_text("No mistakes")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("engine.py", "ready"),
        ("house/random.py", "rejected"),
        ("analyst.py", "rejected"),
        ("starter.py", "rejected"),
        ("pages/rules.html", "rejected"),
    ],
)
def test_a_seat_reads_the_engine_and_no_other_part(api, little_games, name, status):
    path = little_games / "little_games/nim" / name

    verdict = upload(api, "reader", bot_source(game="nim", top=f"open({str(path)!r}).read()"))

    assert (verdict["status"], "PermissionError" in verdict["message"]) == (status, status == "rejected")


def test_a_removed_game_stays_readable_stops_no_other_and_goes_on_when_it_is_back(site, api, page):
    version = upload(api, "kept", PERFECT)
    cup = start(api, "nim", version["id"], "house:random")
    finished, match = await_status(api, cup, "finished"), first_match(api, cup)
    team = start(api, "towers", "house:snug")
    await_status(api, team, "finished")
    table = answer(api.post("/tables", json={"game": "towers", "seats": [None, "house:snug"]}))["id"]
    long = start(api, "nim", version["id"], "house:random", rounds=5000)
    installed = site.environment["PYTHONPATH"]

    site.restart(PYTHONPATH=installed.partition(os.pathsep)[2])

    assert await_status(
        api, start(api, "run", upload(api, "runner", bot_source())["id"], "house:random"), "finished"
    )
    assert (answer(api.get(cup)), first_match(api, cup)) == (finished, match)
    assert "kept" in [row["name"] for row in answer(api.get("/ratings/nim"))["items"]]
    assert "not a game here" in upload(api, "late", PERFECT)["message"]
    for refused in (
        api.post("/tests", json={"version": version["id"]}),
        api.post(f"{cup}/clone"),
        api.post(f"/tables/{table}/actions", json={"action": "drop"}),
    ):
        assert (refused.status_code, "not installed" in refused.text) == (400, True)
    downloads = [
        f"{path}/{name}" for path in (cup, team) for name in ("games.csv", "marks.csv", "replays.jsonl")
    ]
    for path in [
        *downloads,
        "/ratings/nim/games.csv",
        "/tournaments",
        "/matches?game=nim",
        f"/tables/{table}",
    ]:
        assert api.get(path).status_code == 200, path
    enter(page, site.teacher)
    paths = [
        cup,
        team,
        long,
        f"/bots/{version['bot']}",
        f"/versions/{version['id']}",
        "/leaderboards/nim",
        f"/tables/{table}",
    ]
    for path in [*paths, f"/matches/{match['id']}"]:
        page.goto(path)
        expect(page.locator("main")).to_contain_text("is not installed")
    expect(page.locator("#actions li")).to_have_text(match["actions"])
    expect(page.locator("h2")).to_have_text(re.compile("1 point to 0"))
    for path in ("/", "/matches", "/bots", "/tournaments", "/organise/status"):
        assert page.goto(path).status == 200, path
    page.close()  # Or it would poll a site that is restarting.
    done = answer(api.get(long))["games_done"]
    status = answer(api.get("/status"))
    assert (status["errors"], len(status["game_problems"]), answer(api.get(long))["seconds_left"]) == (
        [],
        4,
        None,
    )

    site.restart(PYTHONPATH=installed)
    wait_for(lambda: answer(api.get(long))["games_done"] > done, "its matches to go on")
    answer(api.post(f"{long}/cancel"))
