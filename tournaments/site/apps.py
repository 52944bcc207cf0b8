from django.apps import AppConfig


class TournamentsConfig(AppConfig):
    name = "tournaments.site"
    label = "tournaments"  # Tables, migrations and backups are named after it.
