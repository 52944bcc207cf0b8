"""Do pages slow down as history grows? Times them with 1,000 versions and 10,000, then 1,000,000, matches."""

import json
import os
import subprocess
import sys
import tempfile
import time
from random import Random

VERSIONS = 1000
SIZES = (10_000, 1_000_000)
TOURNAMENT_GAMES = 1000


def fill(matches):
    """Real versions and one real game, then that game's row over and over between random players."""
    from contextlib import closing

    from django.db import connection, transaction

    from bots.site.models import Bot, Version
    from tests.world import World
    from tournaments.site.ladder import fitting
    from tournaments.site.models import Match, SiteGame, Tournament
    from tournaments.site.organising import progress

    with closing(World()) as world:
        model = world.upload("author", "bot")
        tournament = world.finish(world.tournament(model, "house:greedy"))
    connection.cursor().executescript("PRAGMA journal_mode=OFF; PRAGMA cache_size=-2000000")
    with transaction.atomic(), connection.cursor() as cursor:
        for number in range(VERSIONS):
            bot = Bot.objects.create(
                author=world.author(f"a{number // 4}"), name=f"b{number}", game="run", has_ladder_place=True
            )
            bot.active = Version.objects.create(
                bot=bot, number=1, bundle=model.bundle, status="ready", activated_at=model.activated_at
            )
            bot.save()
        players = list(Version.objects.filter(bot__game="run").values_list("pk", flat=True))
        first, greedy, rng = tournament.matches.first(), tournament.matches.first().second, Random(0)

        def rows():
            for number in range(matches):
                # As on a ladder, the anchor plays far more than anyone else.
                one, other = rng.sample(players, 2)
                other = greedy.pk if number % 10 == 0 and one != greedy.pk else other
                yield (
                    one,
                    other,
                    number // 2,
                    rng.choice([0, 0.5, 1]),
                    *([0, "crash"] if rng.random() < 0.01 else [None, ""]),
                )

        varied = ["first_id", "second_id", "deal", "points", "fault_seat", "fault_kind"]
        copied = [f.column for f in Match._meta.fields if f.column not in (*varied, "id", "tournament_id")]
        cursor.executemany(
            f"INSERT INTO tournaments_match ({', '.join(varied + copied)}) "
            f"SELECT {', '.join(['%s'] * len(varied) + copied)} FROM tournaments_match WHERE id = {first.pk}",
            rows(),
        )
        cursor.execute(
            "INSERT INTO tournaments_recording (match_id, packed, fault_detail) SELECT m.id, r.packed, '' "
            "FROM tournaments_match m, tournaments_recording r "
            f"WHERE r.match_id = {first.pk} AND m.tournament_id IS NULL"
        )
        for own, other, win in (("first", "second", 1), ("second", "first", 0)):
            cursor.execute(
                "INSERT INTO tournaments_side "
                "(match_id, version_id, bot_id, opponent_id, result, fault, is_twin) "
                f"SELECT m.id, v.id, v.bot_id, o.bot_id, "
                f"CASE m.points WHEN 0.5 THEN 'draw' WHEN {win} THEN 'win' "
                f"ELSE 'loss' END, CASE {win} WHEN 1 THEN m.fault_kind ELSE '' END, false "
                "FROM tournaments_match m "
                f"JOIN bots_version v ON v.id = m.{own}_id "
                f"JOIN bots_version o ON o.id = m.{other}_id WHERE m.tournament_id IS NULL"
            )
        cursor.execute("DELETE FROM tournaments_tally")
        for opponent in ("opponent_id", "NULL"):
            cursor.execute(
                "INSERT INTO tournaments_tally "
                "(version_id, opponent_id, result, fault, games, twins, cpu_seconds) "
                f"SELECT version_id, {opponent}, result, fault, count(*), 0, count(*) "
                "FROM tournaments_side GROUP BY 1, 2, 3, 4"
            )
        Match.objects.filter(pk__lte=TOURNAMENT_GAMES).update(tournament=tournament)
        SiteGame.objects.filter(game="run").update(games_played=matches)
    connection.close()  # Back to the site's own journal and cache.
    progress.summarise(Tournament.objects.get())
    started = time.perf_counter()
    with transaction.atomic():
        fitting.store_fit(fitting.fit_ratings("run"))
    refit_seconds = time.perf_counter() - started
    ids = {
        "bot": bot.pk,
        "version": bot.active_id,
        "anchor": greedy.bot_id,
        "cup": tournament.pk,
        "match": first.pk,
    }
    return world.user("teacher"), ids, refit_seconds


def paths():
    from django.urls import reverse

    filters = [
        "",
        "?game=run",
        "?game=multistacks",
        "?fault=any",
        "?fault=memory",
        "?tournament={cup}",
        "?bot={anchor}",
    ]
    filters += [
        "?bot={anchor}&result=draw",
        "?bot={anchor}&fault=any",
        "?bot={anchor}&opponent={bot}",
        "?version={version}",
    ]
    lists = [f"{root}{query}" for query in filters for root in (reverse("matches"), "/api/v1/matches")]
    pages = [
        "/",
        reverse("leaderboard", args=["run"]),
        reverse("tournaments"),
        reverse("status"),
        "/tournaments/{cup}",
    ]
    pages += ["/bots/{bot}", "/bots/{anchor}", "/versions/{version}", "/matches/{match}"]
    api = ["ratings/run", "bots", "tournaments", "tournaments/{cup}", "versions/{version}/record", "status"]
    # A limit that both sizes of history can fill, so that equal amounts are compared.
    return [
        *pages,
        *(f"{path}{'&' if '?' in path else '?'}limit=10" if "api" in path else path for path in lists),
        *(f"/api/v1/{path}" for path in api),
    ]


def measure(matches):
    import django

    django.setup()
    from django.core.management import call_command
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from arena.accounts import tokens

    call_command("migrate", verbosity=0)
    organiser, ids, refit_seconds = fill(matches)
    client = Client(
        SERVER_NAME="localhost", headers={"Authorization": f"Bearer {tokens.make_token(organiser, 'x')[1]}"}
    )
    client.force_login(organiser)
    figures = {}
    for path in paths():
        times = []
        for _ in range(15):
            with CaptureQueriesContext(connection) as queries:
                started = time.perf_counter()
                if (status := client.get(path.format(**ids)).status_code) != 200:
                    sys.exit(f"{path} answered {status}.")
                times.append(time.perf_counter() - started)
        figures[path] = min(times) * 1000, len(queries)
    print(json.dumps([figures, refit_seconds]))


def main():
    runs = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as data:
            settings = {
                "ARENA_DATA": data,
                "ARENA_LADDER": "false",
                "ARENA_LOG_LEVEL": "WARNING",
                "ARENA_DATABASE_URL": "",
            }
            environment = os.environ | settings | {"DJANGO_SETTINGS_MODULE": "arena.settings"}
            runs.append(
                json.loads(
                    subprocess.check_output(
                        [sys.executable, "-m", "benchmarks.pages", str(size)], env=environment
                    )
                )
            )
    (small, _), (large, refit_seconds) = runs
    print(f"{'':66} ms at {SIZES[0]:,} and {SIZES[1]:,} matches; ratio; queries")
    for path, (before, queries) in small.items():
        after, later_queries = large[path]
        print(f"{path:66} {before:6.1f} {after:6.1f} {after / before:5.2f} {queries:3} {later_queries:3}")
    print(f"Reading {SIZES[1]:,} games from the database, fitting and storing: {refit_seconds:.1f} s")


if __name__ == "__main__":
    measure(int(sys.argv[1])) if sys.argv[1:] else main()
