"""What the pages and the API say of ratings, the ruler and the co-op tables."""

import json
import re

import pytest
from click.testing import CliRunner

from arena.cli import main
from bots.site.versions import find_version
from engines.protocol import Table
from engines.registry import find_game
from tests.sources import bot_source
from tournaments.ratings import matchmaking
from tournaments.ratings.anchors import pools_of
from tournaments.ratings.results_csv import read_results
from tournaments.site.ladder.leaderboard import leaderboard
from tournaments.site.models import Match, Rating, Tournament

FORM = {"name": "Cup", "rounds": "1", "entries_per_author": "1"}
TEAMS = {"name": "Cup", "game": "multistacks", "entrants": ["house:greedy", "house:random"]}


@pytest.fixture
def api(call):
    def ask(path, status=200, **body):
        response = call("teacher", "post" if body or path.endswith("clone") else "get", path, **body)
        assert response.status_code == status, response.text
        return response.json()

    return ask


def test_the_leaderboard_has_the_named_house_bots_and_says_how_sure_the_order_is(world, browse, api):
    world.finish(world.tournament(world.upload("ada", "bot"), "house:random", rounds=20))

    rows = api("/ratings/run")["items"]
    page = browse().get("/leaderboards/run").text

    named = {f"house:{name}" for name in ("random", "greedy", "alphabeta", "mcts", "champion", "master")}
    assert {row["name"] for row in rows if row["pinned"]} == named
    *sure, close, last = (row["better_than_next"] for row in rows)
    assert (min(sure) > 0.9, 0.5 <= close < 1, last) == (True, True, None)
    assert api(f"/ratings/run?limit=1&offset={len(sure)}")["items"][0]["better_than_next"] == close
    assert page.count("&gt;99%") == sum(chance >= 0.995 for chance in (*sure, close)) > 0


@pytest.mark.parametrize(
    ("game", "name", "told"),
    [
        ("run", "mark01", "This is a calibration bot"),
        ("run", "greedy", "This is a house bot"),
        ("multistacks", "stranger1", "one of the unknown partners"),
    ],
)
def test_a_house_bots_page_says_what_it_is(world, browse, game, name, told):
    version = find_version(f"house:{name}", game)

    for page in (version, version.bot):
        assert told in browse().get(page.get_absolute_url()).text


def test_a_provisional_bot_is_listed_apart_and_compared_with_no_one(world, browse, api, tmp_path):
    version = world.upload("ada", "bot")
    world.finish(world.tournament(version, "house:random"))
    (tmp_path / "games.csv").write_bytes(browse().get("/api/v1/ratings/run/games.csv").getvalue())

    *_, lowest, new = rows = api("/ratings/run")["items"]
    rate = ["rate", str(tmp_path / "games.csv")]
    rebuilt = json.loads(CliRunner().invoke(main, [*rate, "--json"]).stdout)["standings"]

    assert (new["version"], new["provisional"], new["rank"]) == (version.pk, True, len(rows))
    assert (lowest["rank"], lowest["better_than_next"]) == (len(rows) - 1, None)
    assert [(row["rank"], row["better_than_next"]) for row in rebuilt[-2:]] == [
        (len(rows) - 1, None),
        (len(rows), None),
    ]
    for text in (
        browse().get("/").text,
        browse().get("/leaderboards/run").text,
        CliRunner().invoke(main, rate).stdout,
    ):
        assert text.count("Provisional.") == 1


def test_the_marks_stay_out_of_lists_and_forms_and_can_still_be_played(world, browse, api):
    version, organiser = world.upload("teacher", "bot"), browse("teacher", organiser=True)
    world.refit()
    paths = (
        f"/ /bots /matches /versions/{version.pk} /write/run /play/run /play/multistacks /tournaments/new/run"
    )

    for path in paths.split():
        assert not re.search(r"(mark|stranger)\d", organiser.get(path).text), path
    assert not re.search(r"(mark|stranger)\d", str(api("/bots")))
    mark = find_version("house:mark01", "run")
    assert "house:mark01" in organiser.get(f"/play/run?with={mark.pk}").text
    assert "house:mark01" in api("/tests", version=version.pk, other="house:mark01")["seats"]


def test_a_coop_bots_page_shows_each_table_and_says_when_it_is_below_the_scale(
    world, browse, api, monkeypatch
):
    monkeypatch.setattr(matchmaking, "PLACEMENT_GAMES", 12)
    passive = bot_source("return state.legal_actions()[-1]", game="multistacks")
    version = world.upload("ada", "bot", passive)
    world.finish(
        world.tournament(version, game="multistacks", tables=[Table(4), Table(3, "stacks:1")], rounds=3)
    )

    page = browse().get(version.bot.get_absolute_url()).text
    tables = api(f"/versions/{version.pk}/record")["tables"]

    assert re.findall(r'row">(\d players, \d stacks?) ', page) == [
        "4 players, 5 stacks",
        "3 players, 1 stack",
    ]
    assert [(table["variant"], table["self_play"]["games"]) for table in tables] == [
        ("", 18),
        ("stacks:1", 18),
    ]
    assert "is only a rough figure" in page


def test_the_form_proposes_tables_that_suit_the_field_and_plays_them_if_none_is_ticked(browse):
    organiser, pinned = (
        browse("teacher", organiser=True),
        pools_of(find_game("multistacks"))[0].anchored_tables,
    )
    played = {}
    for name in ("planner", "master"):
        form = FORM | {"entrants": [find_version(f"house:{name}", "multistacks").pk]}
        proposal = organiser.post("/tournaments/new/multistacks/estimate", form).text
        organiser.post("/tournaments/new/multistacks", form)
        played[name] = Tournament.objects.last().format.tables
        assert proposal.count(" players, ") == len(played[name])

    assert max(map(pinned.get, played["planner"])) < min(map(pinned.get, played["master"]))
    assert set(Match.objects.values_list("lineup", flat=True)) == {"self"}


def test_a_comparison_is_by_self_play_at_the_same_tables_from_the_page_and_from_the_api(world, browse, api):
    version = world.upload("teacher", "bot", bot_source(game="multistacks"))
    browse("teacher").post(f"/versions/{version.pk}/compare", {"other": "house:greedy"})
    api("/comparisons", new=version.pk, old="house:greedy", tables=[[3, 2]])
    unnamed = api("/comparisons", new=version.pk, old="house:greedy")

    page, named = Tournament.objects.order_by("pk")
    assert (unnamed["id"], len(page.format.tables) > 2, len(named.format.tables)) == (page.pk, True, 1)
    assert set(Match.objects.values_list("lineup", flat=True)) == {"self"}


def test_the_api_takes_tables_or_players_and_otherwise_suits_the_field(world, browse, api):
    tight, usual = (
        api("/tournaments", **TEAMS, tables=[[2, 2], [4, 1]]),
        api("/tournaments", **TEAMS, players=[2]),
    )
    for made in Tournament.objects.all():
        world.finish(made)
    tight, usual = (api(f"/tournaments/{made['id']}") for made in (tight, usual))

    assert (tight["tables"], tight["players"], usual["players"]) == ([[2, 2], [4, 1]], [2, 4], [2])
    for made in (tight, usual):
        assert [(row["games"], row["with_partner"]["games"]) for row in made["standings"]] == [(12, 0)] * 2
    assert Rating.objects.get(version=tight["standings"][0]["version"]).games == 24
    assert api(f"/tournaments/{tight['id']}/clone")["tables"] == tight["tables"]
    strong = TEAMS | {"entrants": ["house:champion", "house:master"]}
    for kind in ("round_robin", "knockout"):
        weak_tables, strong_tables = (
            api("/tournaments", **one, kind=kind)["tables"] for one in (TEAMS, strong)
        )
        assert [] != weak_tables != strong_tables


def test_an_export_with_no_games_still_has_the_pinned_leaderboard(world, browse):
    world.refit()

    file = read_results(b"".join(browse().get("/leaderboards/multistacks/games.csv").streaming_content))

    assert set(file.board.standings) == {str(row.version) for row in leaderboard("multistacks")}
    assert file.board.pools[1].tables == pools_of(find_game("multistacks"))[1].tables


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"tables": [[2, 4]]}, "1 to 3"),
        ({"tables": [[5, 1]]}, "2, 3 or 4 players, and not for 5"),
        ({"tables": [[2, 2]], "hard": True}, "either difficulties"),
        ({"game": "run", "tables": [[2, ""]]}, "not a co-op game"),
    ],
)
def test_tables_that_cannot_be_played_are_refused(api, settings, advice):
    assert advice in api("/tournaments", 400, **TEAMS | settings)["detail"]


def test_people_and_test_games_can_use_the_tighter_tables(world, browse, api):
    ada, version = browse("ada"), world.upload("teacher", "bot", bot_source(game="multistacks"))

    assert "1 stack (extra hard)" in ada.get("/play/multistacks").text
    page = ada.post("/play/multistacks", {"bot": "house:greedy", "variant": "stacks:1"}, follow=True)
    assert '"max_stacks": 1' in page.text
    assert api("/tables", game="multistacks", seats=[None, "house:greedy"], stacks=1)["setup"].endswith(
        "stacks:1"
    )
    assert api("/tests", version=version.pk, players=4, stacks=2)["variant"] == "stacks:2"
    assert "not part of the published game" in ada.get("/rules/multistacks").text


@pytest.mark.real_games
def test_the_front_page_features_the_strongest_pairing_and_not_the_latest(world, browse):
    strong = world.finish(world.tournament("house:alphabeta", "house:greedy"))
    world.finish(world.tournament("house:random", "house:greedy", rounds=3))

    featured = re.search(r'A game to watch: <a href="/matches/(\d+)"', browse().get("/").text)[1]

    assert Match.objects.get(pk=featured).tournament == strong


def test_a_finished_tournament_leaves_the_ratings_and_their_export_and_comes_back(
    world, teacher, client, call
):
    own = world.upload("ada", "Mine")
    cup = world.tournament(own, "house:random", rounds=2)
    assert "cancel it instead" in call("teacher", "post", f"/tournaments/{cup.pk}/unrate").json()["detail"]
    world.finish(cup)

    def seen():
        world.refit()
        rating = Rating.objects.get(version=own)
        return rating.games, rating.rating, client.get("/leaderboards/run/games.csv").getvalue()

    before, standings = seen(), cup.rows
    page = teacher.post(f"/tournaments/{cup.pk}/unrate", follow=True).text
    games, _, export = seen()

    assert (before[0], games, len(export.splitlines())) == (4, 0, 1)
    assert "ratings" in cup.changes.latest("pk").text
    assert f'"/tournaments/{cup.pk}/rate"' in page
    assert Tournament.objects.get().rows == standings
    assert call("teacher", "post", f"/tournaments/{cup.pk}/unrate").status_code == 400
    assert call("teacher", "post", f"/tournaments/{cup.pk}/rate").json()["out_of_ratings"] is False
    assert seen() == before
