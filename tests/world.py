"""The site's worker and scheduler, run step by step in the test's own process. Games are real."""

from django.contrib.auth.models import User

from engines.registry import all_games
from tests.sources import bot_source
from tournaments.models import Tournament
from tournaments.services import contests, leaderboard, runner, uploads
from tournaments.services.house import find_version, install_house
from tournaments.services.scheduler import Scheduler


class World:
    def __init__(self):
        install_house()
        runner._version_facts.cache_clear()  # Ids are used again after a test's rollback.
        self.worker = runner.Runner()
        self.worker.beat()

    def close(self):
        self.worker.close()

    def user(self, name, organiser=False):
        return User.objects.get_or_create(username=name, defaults={"is_staff": organiser})[0]

    def submit(self, author, name, source=None):
        return uploads.submit(self.user(author), name, "bot.py", (source or bot_source()).encode())

    def upload(self, author, name, source=None):
        """Checked, along with whatever else waits."""
        version = self.submit(author, name, source)
        self.worker.drain()
        return find_version(version.pk, "")

    def tournament(self, *entrants, game="run", **terms):
        """Started, if the terms say so, but not yet played."""
        versions = [
            find_version(entrant, game) if isinstance(entrant, str) else entrant for entrant in entrants
        ]
        terms = contests.Terms(**{"name": "Cup", "game": game, "entrants": versions} | terms)
        return contests.create(self.user("teacher", organiser=True), terms)

    def tick(self):
        Scheduler(wake=int).tick()

    def finish(self, tournament):
        for _ in range(200):
            self.worker.drain()
            self.tick()
            tournament.refresh_from_db()
            if tournament.status == Tournament.Status.FINISHED:
                return tournament
        raise AssertionError(f"It is still {tournament.status}.")

    def refit(self):
        for game in all_games():
            leaderboard.refit(game)
