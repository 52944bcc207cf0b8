from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "arena.accounts"
    label = "arena"  # Tables, migrations and backups are named after this label.
