"""A sealed knockout is played twice, with different results. Nothing that anyone can fetch may differ."""

import re
from datetime import timedelta
from itertools import product

import pytest
from django.core.cache import cache
from django.utils import timezone

from arena.api import api
from arena.web.urls import urlpatterns
from tests.played import in_hours, sealed_knockout
from tests.routes import undone
from tests.sources import bot_source
from tournaments.formats.knockout import Knockout
from tournaments.site.contests import controls, entries, revealing
from tournaments.site.games import matches
from tournaments.site.games.rated import rated_matches
from tournaments.site.models import Match, Participation, SchedulerBeat, Tournament, Worker

LONG_AGO = timezone.now() - timedelta(days=30)
# A form's random fields, the stamp's clock, and when a worker, the scheduler or a token was last seen.
NOISE = re.compile(
    r'[\w-]{64}|"once" value="\w+"|-\d{8}">|<time.*?</time>|"banner">.*'
    r'|"(seen_at|last_used_at|used_at)": "[^"]*"'
)


@pytest.fixture
def field(world):
    """Equally strong. With the very same play, every pair of games would be level."""
    choose = "return self.rng.choices(state.legal_actions(), k={})[0]".format
    names = ("ada", "bob", "eve", "ian")
    return [world.upload(name, "Dice", bot_source(choose(draws))) for draws, name in enumerate(names, 1)]


def sealed(world, field, **settings):
    return world.tournament(*field, kind=Knockout, rounds=1, third_place=True, sealed=True, **settings)


def addresses(cup, version):
    """Every route that can be read, for this knockout, this entrant and their game."""
    ids = {"tournaments": cup.pk, "versions": version.pk, "bots": version.bot_id}
    pages = (f"/{pattern.pattern}" for pattern in urlpatterns)
    routes = (path for path, methods in api.get_openapi_schema()["paths"].items() if "get" in methods)
    for route in (*pages, *routes):
        route = re.sub(r"<slug:game_name>|{game}", "run", route).replace("<int:number>", "4")
        route = re.sub(
            r"/(tournaments|versions|bots)/(<int:pk>|{id})", lambda at: f"/{at[1]}/{ids[at[1]]}", route
        )
        if not re.search("[<{]|^/package", route):
            yield route
    filters = ("", f"tournament={cup.pk}"), ("", f"version={version.pk}&result=win", f"bot={version.bot_id}")
    for root, query in product(("/matches", "/api/v1/matches"), product(*filters)):
        yield f"{root}?{'&'.join(query)}"


def match_addresses(pk):
    pages = (f"/{pattern.pattern}" for pattern in urlpatterns)
    routes = (*pages, *api.get_openapi_schema()["paths"], "/play/run?match={id}")
    return [re.sub("<int:pk>|{id}", str(pk), one) for one in routes if re.search("matches/[<{]|match=", one)]


@pytest.mark.slow
def test_no_page_export_rating_list_or_route_betrays_a_sealed_tie(world, field):
    cup = sealed(world, field, starts_at=in_hours(24))
    readers = [world.api("ada"), world.api("teacher")]
    for reader, name in zip(readers, ("ada", "teacher"), strict=True):
        reader.force_login(world.user(name))

    def seen_after(secret):
        with undone():
            Tournament.objects.filter(pk=cup.pk).update(secret=secret)
            controls.start_now(cup, timezone.now())
            world.finish(cup)
            world.refit()
            Tournament.objects.update(starts_at=LONG_AGO, started_at=LONG_AGO, finished_at=LONG_AGO)
            cup.submissions.update(deadline=LONG_AGO)
            # The status page counts all the workers' jobs, which says nothing of who played.
            Match.objects.update(finished_at=LONG_AGO)
            Worker.objects.update(jobs_done=0, seen_at=LONG_AGO)
            SchedulerBeat.objects.update(seen_at=LONG_AGO)
            cache.clear()
            seen = {
                (number, address): NOISE.sub("", reader.get(address).getvalue().decode(errors="replace"))
                for number, reader in enumerate(readers)
                for address in addresses(cup, field[0])
            }
            for reader, address in product(readers, match_addresses(cup.matches.last().pk)):
                ask = reader.post if address.endswith("/analyse") else reader.get
                assert ask(address).status_code == 404, address
            assert readers[1].get(f"/tournaments/{cup.pk}/show/1").status_code == 404
            final = revealing.bracket_after(cup, 4)[-1]
        return final.winner, cup.games_done, seen

    (winner, games, seen), (other_winner, other_games, other_seen) = seen_after("one"), seen_after("two")

    assert field[0].pk in (winner, other_winner)
    assert (winner != other_winner, games != other_games) == (True, True)
    assert "ada/Dice" in seen[0, f"/tournaments/{cup.pk}"]
    for key, text in seen.items():
        assert text == other_seen[key], key


def test_revealing_lists_and_rates_one_tie_after_another(world, browse, field):
    cup, teacher, visitor = world.finish(sealed(world, field)), browse("teacher"), browse()
    ties = revealing.bracket_after(cup, 4)
    seen = {"Arena-Stamp": visitor.get(cup.get_absolute_url()).context["stamp"]}

    for _ in range(2):
        assert teacher.post(f"/tournaments/{cup.pk}/show/1").status_code == 200
    told = visitor.get(f"/api/v1/tournaments/{cup.pk}").json()
    listed = [match["id"] for match in visitor.get("/api/v1/matches").json()["items"]]

    assert [match_up["winner"] for match_up in told["ties"]] == [ties[0].winner, None, None, None]
    assert told["ties"][-1]["players"] == [ties[0].winner, None]
    assert sorted(listed) == told["ties"][0]["games"]
    assert (
        told["games_done"]
        == cup.matches.filter(unrated_because="").count()
        == len(listed)
        == len(ties[0].games)
    )
    assert "1 match-up is revealed" in visitor.get(cup.get_absolute_url(), headers=seen).text
    assert f"wins {ties[0].outcome}" in visitor.get(f"/tournaments/{cup.pk}/ties/1").text
    assert "is sealed" in visitor.get(f"/tournaments/{cup.pk}/ties/2").text

    cheat = cup.entrants.get(version=ties[-1].winner)
    entries.disqualify(cheat)
    page = teacher.post(f"/tournaments/{cup.pk}/reveal", follow=True).text
    cup.refresh_from_db()

    assert "Champion" in page
    assert cup.standings.champion == ties[-1].loser
    assert Participation.objects.count() == 2 * cup.games_done
    unrated = cup.matches.exclude(unrated_because="")
    assert set(unrated) == {match for match in cup.matches.all() if cheat.version_id in match.seat_ids}


def test_the_ids_and_times_of_revealed_games_tell_nothing_of_the_sealed_ones(world, browse, field):
    before = matches.start_test(world.user("ada"), field[0]).pk
    cup = world.finish(sealed(world, field, secret="one"))
    after = matches.start_test(world.user("ada"), field[0]).pk
    ties, began, teacher = revealing.bracket_after(cup, 4), timezone.now(), browse("teacher")
    packed = sorted(bytes(match.recording.packed) for match in cup.matches.all())
    # A tie that went on beside another is what left gaps.
    assert any(len(match_up.games) > 2 for match_up in ties[:2])

    revealed = []
    for told in range(1, 5):
        teacher.post(f"/tournaments/{cup.pk}/show/{told}")
        match_up = teacher.get(f"/api/v1/tournaments/{cup.pk}").json()["ties"][told - 1]
        revealed += match_up["games"]
        assert (match_up["winner"], len(match_up["games"])) == (
            ties[told - 1].winner,
            len(ties[told - 1].games),
        )
        assert {frozenset(Match.objects.get(pk=pk).seat_ids) for pk in match_up["games"]} == {
            frozenset(match_up["players"])
        }

    assert [before, after, *revealed] == list(range(before, before + 2 + cup.games_done))
    assert not cup.matches.filter(finished_at__lt=began).exists()
    assert sorted(bytes(match.recording.packed) for match in cup.matches.all()) == packed


def test_the_show_has_no_game_to_draw_for_a_walkover(world, browse):
    cup = sealed_knockout(world)
    entries.disqualify(cup.entrants.get(version=revealing.bracket_after(cup, 1)[0].winner))
    scenes = browse("teacher").get(f"/tournaments/{cup.pk}/show/0").text

    assert "by walkover" in scenes
    # The bracket, the stage and the verdict each say so.
    assert scenes.count("disqualified") == 3
    assert "playing" not in scenes
    assert "in each game" not in scenes


def test_ties_that_are_revealed_while_it_is_out_count_only_once_it_is_back(world):
    final = sealed_knockout(world)
    controls.take_out_of_ratings(final)
    revealing.reveal(final, 1, world.user("teacher"))
    assert not rated_matches("run").exists()

    controls.put_back_in_ratings(final)

    assert rated_matches("run").count() == Match.objects.filter(tournament=final).count() > 0
