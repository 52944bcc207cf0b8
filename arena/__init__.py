"""The Django project: settings, accounts, pages, the HTTP API and the commands."""
