from django.apps import AppConfig


class BotsConfig(AppConfig):
    name = "bots.site"
    label = "bots"  # Tables, migrations and backups are named after this label.
