"""A site with a long made-up history, for the benchmarks of pages and of the fit."""

import json
import os
import subprocess
import sys
from datetime import timedelta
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
        first = tournament.matches.first()
        greedy = first.versions[1]
        # The status page counts the last minute's games, and no site plays its whole history in a minute.
        tournament.matches.update(finished_at=first.finished_at - timedelta(days=1))
        cursor.execute("CREATE TEMP TABLE played (first, second, deal, points, fault_seat, fault_kind)")
        cursor.executemany(
            "INSERT INTO played VALUES (%s, %s, %s, %s, %s, %s)", _games(players, greedy.pk, matches)
        )
        varied, offset = ["deal", "fault_seat", "fault_kind"], Match.objects.latest("pk").pk
        copied = [f.column for f in Match._meta.fields if f.column not in (*varied, "id", "tournament_id")]
        cursor.execute(
            f"INSERT INTO tournaments_match (id, {', '.join(varied + copied)}) "
            f"SELECT p.rowid + {offset}, {', '.join([f'p.{name}' for name in varied] + copied)} "
            f"FROM played p, tournaments_match WHERE id = {first.pk}"
        )
        cursor.execute(
            "INSERT INTO tournaments_seat (match_id, number, version_id, role, points, score, fault_kind) "
            f"SELECT p.rowid + {offset}, n, iif(n, second, first), 'entrant', "
            "abs(n - points), 2 * abs(n - points), iif(n, '', fault_kind) "
            "FROM played p CROSS JOIN (SELECT 0 AS n UNION ALL SELECT 1)"
        )
        cursor.execute(
            "INSERT INTO tournaments_recording (match_id, packed, fault_detail) SELECT m.id, r.packed, '' "
            "FROM tournaments_match m, tournaments_recording r "
            f"WHERE r.match_id = {first.pk} AND m.tournament_id IS NULL"
        )
        cursor.execute(
            "INSERT INTO tournaments_participation "
            "(match_id, version_id, bot_id, opponent_id, result, fault, is_twin) "
            "SELECT m.id, v.id, v.bot_id, o.bot_id, "
            "CASE own.points WHEN 0.5 THEN 'draw' WHEN 1 THEN 'win' ELSE 'loss' END, "
            "iif(own.number, '', m.fault_kind), false FROM tournaments_match m "
            "JOIN tournaments_seat own ON own.match_id = m.id JOIN bots_version v ON v.id = own.version_id "
            "JOIN tournaments_seat other ON other.match_id = m.id AND other.number <> own.number "
            "JOIN bots_version o ON o.id = other.version_id WHERE m.tournament_id IS NULL"
        )
        cursor.execute("DELETE FROM tournaments_resultcount")
        for opponent in ("opponent_id", "NULL"):
            cursor.execute(
                "INSERT INTO tournaments_resultcount "
                "(version_id, opponent_id, result, fault, games, twins, cpu_seconds) "
                f"SELECT version_id, {opponent}, result, fault, count(*), 0, count(*) "
                "FROM tournaments_participation GROUP BY 1, 2, 3, 4"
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
