"""What the site says of a version that is built on a house bot, and when it takes a rank."""

import csv
import json

import pytest
from click.testing import CliRunner

from arena.cli import main
from benchmarks.built_on import one_file
from bots.site.models import StoredBundle, Version
from bots.site.versions import find_version
from engines.protocol import Table
from engines.registry import find_game
from tests.played import in_hours
from tests.sources import bot_source
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.knockout import Knockout
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.series import Series
from tournaments.formats.swiss import Swiss
from tournaments.ratings import matchmaking
from tournaments.ratings.built_on import ratings_to_beat
from tournaments.site import install
from tournaments.site.contests import seeding
from tournaments.site.ladder.labelling import label_stored_versions
from tournaments.site.models import Rating, Seat

LABEL = "built on house:mcts"


def holding(name, game="run"):
    """It holds that house bot's code, and plays at random, which is quicker."""
    return f"{one_file(game, name)}\n{bot_source(game=game)}\nBOT = Mine\n"


@pytest.fixture
def copy(world):
    return world.upload("ada", "Copy", holding("mcts"))


def board(client):
    return client.get("/api/v1/ratings/run").json()["items"]


def test_the_label_is_on_the_version_and_wherever_it_is_listed(world, browse, copy):
    own, client = world.upload("bob", "Own"), browse("ada")
    world.refit()
    entered = world.tournament(copy, own, deadline=in_hours(24))
    pages = ["/", "/leaderboards/run", "/bots", "/play/run", f"/write/run?version={copy.pk}"]
    pages += [each.get_absolute_url() for each in (copy, copy.bot, entered)]

    assert [page for page in pages if LABEL not in client.get(page).text] == []
    assert [client.get(f"/api/v1/versions/{each.pk}").json()["built_on"] for each in (copy, own)] == [
        "house:mcts",
        None,
    ]
    assert "built on" not in client.get(own.bot.get_absolute_url()).text


@pytest.mark.parametrize("kind", [RoundRobin, Swiss, Knockout, Series, Gauntlet])
def test_standings_show_the_label_and_still_rank_it(world, browse, copy, kind):
    rival, teacher = find_version("house:random", "run"), browse("teacher", organiser=True)
    short = {"target": 1} if kind in (Knockout, Series) else {"rounds": 1}
    settings = short | ({"against": [rival.pk]} if kind is Gauntlet else {})
    cup = world.finish(world.tournament(copy, *([] if kind is Gauntlet else [rival]), kind=kind, **settings))

    rows = teacher.get(f"/api/v1/tournaments/{cup.pk}").json()["standings"]

    assert LABEL in teacher.get(cup.get_absolute_url()).text
    assert {row["version"]: row["built_on"] for row in rows if row["built_on"]} == {copy.pk: "house:mcts"}
    assert all(row["rank"] for row in rows)
    for page in (f"/matches?tournament={cup.pk}", cup.matches.first().get_absolute_url()):
        assert LABEL in teacher.get(page).text
    assert teacher.get(f"/api/v1/tournaments/{cup.pk}").json()["entrants"][0]["built_on"] == "house:mcts"


@pytest.mark.parametrize(("margin", "seed"), [(-1, 2), (1, 1)])
def test_its_rating_gives_it_a_seed_only_once_it_has_a_rank(world, copy, margin, seed):
    world.refit()
    low = ratings_to_beat(find_game("run"))["house:mcts"] + margin
    Rating.objects.filter(version=copy).update(games=100, is_provisional=False, low=low, rating=low + 50)

    cup = world.tournament(copy, "house:greedy", kind=Knockout)

    assert cup.entrants.get(version=copy).seed == seed


def test_co_op_standings_and_the_file_of_marks_have_the_label(world, browse):
    copy = world.upload("ada", "Copy", holding("champion", "multistacks"))
    cup = world.finish(world.tournament(copy, game="multistacks", tables=[Table(2)]))
    teacher = browse("teacher", organiser=True)

    marks = teacher.get(f"/tournaments/{cup.pk}/marks.csv").getvalue().decode("utf-8-sig")

    assert "built on house:champion" in teacher.get(cup.get_absolute_url()).text
    assert [row["built_on"] for row in csv.DictReader(marks.splitlines())] == ["house:champion"]


@pytest.mark.parametrize(("name", "expected"), [("mcts", True), ("greedy", False)])
def test_the_editor_says_what_starting_from_a_house_bot_means(browse, name, expected):
    page = browse().get(f"/write/run?version={find_version(f'house:{name}', 'run').pk}").text

    assert (f"built on house:{name}" in page) is expected


@pytest.mark.parametrize(("above", "has_rank"), [(-1, False), (0, False), (1, True)])
def test_it_takes_a_rank_only_when_its_whole_interval_is_above_the_house_bot(
    world, client, copy, above, has_rank
):
    world.refit()
    low = ratings_to_beat(find_game("run"))["house:mcts"] + above
    Rating.objects.filter(version=copy).update(
        low=low, rating=4000, high=5000, games=99, is_provisional=False
    )

    rows = [(row["rank"], row["version"] == copy.pk) for row in board(client)]

    house = range(1 + has_rank, len(rows) + has_rank)
    others = [(rank, False) for rank in house]
    assert rows == ([(1, True), *others] if has_rank else [*others, (None, True)])
    assert ("No rank yet" in client.get("/leaderboards/run").text) is not has_rank
    assert seeding.candidates(find_game("run"), None) == [copy] * has_rank


@pytest.mark.parametrize("rival", ["house:random", "house:champion"])
def test_arena_rate_rebuilds_the_labels_and_ranks_from_the_export(
    world, client, copy, rival, tmp_path, monkeypatch
):
    monkeypatch.setattr(matchmaking, "PLACEMENT_GAMES", 10)
    world.finish(world.tournament(copy, "house:random", rounds=10))
    # Its even score now counts against this rival, and so decides whether it is above house:mcts.
    Seat.objects.exclude(version=copy).update(version=find_version(rival, "run"))
    world.refit()
    (tmp_path / "games.csv").write_bytes(client.get("/api/v1/ratings/run/games.csv").getvalue())

    rebuilt = json.loads(CliRunner().invoke(main, ["rate", str(tmp_path / "games.csv"), "--json"]).stdout)

    shown, facts = board(client), ("name", "rank", "built_on", "better_than_next")
    assert [list(map(row.get, facts)) for row in rebuilt["standings"]] == [
        [row["label"], row["rank"], row["built_on"], pytest.approx(row["better_than_next"])] for row in shown
    ]
    assert [bool(row["rank"]) for row in shown if row["built_on"]] == [rival == "house:champion"]


def test_stored_versions_are_labelled_at_start_up_or_soon_after_and_keep_their_results(
    world, copy, monkeypatch
):
    damaged = world.upload("bob", "Damaged")
    standings = world.finish(cup := world.tournament(copy, "house:random")).summary
    StoredBundle.objects.filter(pk=damaged.bundle_id).update(packed=b"no zip")

    def labels_after(step):
        Version.objects.update(built_on="", is_origin_known=False)
        step()
        return dict(Version.objects.exclude(built_on="").values_list("pk", "built_on"))

    monkeypatch.setattr(install, "_LABELLING_SECONDS", 0)
    assert labels_after(install.install_games) == {}
    assert labels_after(label_stored_versions) == {copy.pk: "house:mcts"}
    monkeypatch.setattr(install, "_LABELLING_SECONDS", 600)
    assert labels_after(install.install_games) == {copy.pk: "house:mcts"}
    cup.refresh_from_db()
    assert cup.summary == standings
