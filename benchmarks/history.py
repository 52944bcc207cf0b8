"""A site with a long made-up history, for the benchmarks of pages and of the fit."""

import json
import os
import subprocess
import sys
from random import Random

from benchmarks.simulated_games import duel_pair

TOURNAMENT_GAMES = 1000


def in_site(data, module, *arguments):
    """What that module prints as JSON, in a process of its own on that data folder."""
    settings = {"ARENA_LADDER": "false", "ARENA_LOG_LEVEL": "WARNING", "ARENA_DATABASE_URL": ""}
    environment = os.environ | settings | {"ARENA_DATA": data, "DJANGO_SETTINGS_MODULE": "arena.settings"}
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return json.loads(subprocess.check_output(command, env=environment))


def _games(players, anchor, count):
    """As on a ladder, bots meet their like, and the anchor plays far more than anyone else."""
    rng = Random(0)
    ratings = sorted(rng.gauss(1700, 400) for _ in players)
    for number in range(count // 2):
        one = rng.randrange(len(players))
        near = range(max(0, one - len(players) // 8), min(len(players), one + len(players) // 8))
        other = rng.choice(near)
        rival, lead = players[other], ratings[one] - ratings[other]
        if number % 10 == 0 or one == other:
            rival, lead = anchor, ratings[one] - 1500
        for game in duel_pair(rng, players[one], rival, lead, draws=0.2):
            yield (
                game.first,
                game.second,
                number,
                game.points,
                *([0, "crash"] if rng.random() < 0.01 else [None, ""]),
            )


def fill(matches, versions):
    """Real versions and one real game, then that game's row over and over between random players."""
    from contextlib import closing

    from django.core.management import call_command
    from django.db import connection, transaction

    from bots.site.models import Bot, Version
    from tests.world import World
    from tournaments.site.contests import progress
    from tournaments.site.install import install_games
    from tournaments.site.ladder import fitting
    from tournaments.site.models import Match, SiteGame, Tournament

    call_command("migrate", verbosity=0)
    install_games()
    with closing(World()) as world:
        model = world.upload("author", "bot")
        tournament = world.finish(world.tournament(model, "house:greedy"))
    connection.cursor().executescript("PRAGMA journal_mode=OFF; PRAGMA cache_size=-2000000")
    with transaction.atomic(), connection.cursor() as cursor:
        for number in range(versions):
            bot = Bot.objects.create(
                author=world.author(f"a{number // 4}"), name=f"b{number}", game="run", has_ladder_place=True
            )
            bot.active = Version.objects.create(
                bot=bot, number=1, bundle=model.bundle, status="ready", activated_at=model.activated_at
            )
            bot.save()
        players = list(Version.objects.filter(bundle=model.bundle).values_list("pk", flat=True))
        first, greedy = tournament.matches.first(), tournament.matches.first().second
        varied = ["first_id", "second_id", "deal", "points", "fault_seat", "fault_kind"]
        copied = [f.column for f in Match._meta.fields if f.column not in (*varied, "id", "tournament_id")]
        cursor.executemany(
            f"INSERT INTO tournaments_match ({', '.join(varied + copied)}) "
            f"SELECT {', '.join(['%s'] * len(varied) + copied)} FROM tournaments_match WHERE id = {first.pk}",
            _games(players, greedy.pk, matches),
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
    with transaction.atomic():
        fitting.store_fit(fitting.fit_ratings("run"))
    ids = {
        "bot": bot.pk,
        "version": bot.active_id,
        "anchor": greedy.bot_id,
        "cup": tournament.pk,
        "match": first.pk,
    }
    return world.user("teacher"), ids
