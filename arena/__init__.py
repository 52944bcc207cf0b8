"""The doors: settings, the Celery app, pages, the HTTP API, the command line and accounts."""
