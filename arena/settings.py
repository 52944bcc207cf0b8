"""Every setting comes from an `ARENA_*` variable. docs/reference/settings.md lists them."""

import os
from typing import Any

import django_stubs_ext
from django.http.request import split_domain_port

from arena.operations import campus, environment
from arena.viewer.parts import page_part, static_folder
from engines.registry import all_games, keep_to_offered_games

django_stubs_ext.monkeypatch()
keep_to_offered_games()

ARENA_DATA = environment.data_folder()
ARENA_TITLE = os.environ.get("ARENA_TITLE") or "Bot arena"
# People reach the site at this address. The links that commands print begin with it.
ARENA_URL = environment.site_url()
ARENA_IS_HTTPS = ARENA_URL.startswith("https://")
ARENA_PROXIES = environment.proxies(ARENA_IS_HTTPS)
ARENA_LIMITS = environment.limits()
ARENA_UPLOAD_LIMITS = environment.upload_limits()
ARENA_LADDER = environment.flag("ARENA_LADDER", True)
ARENA_LADDER_PLACES = environment.whole_number("ARENA_LADDER_PLACES", 5)
ARENA_PLACEMENTS_PER_DAY = environment.whole_number("ARENA_PLACEMENTS_PER_DAY", 10)
ARENA_WELCOME = environment.flag("ARENA_WELCOME", True)
ARENA_LEASE_SECONDS = environment.number("ARENA_LEASE_SECONDS", 30, 1)
ARENA_LOG_DAYS = environment.number("ARENA_LOG_DAYS", 90)
ARENA_RATE_FACTOR = environment.number("ARENA_RATE_FACTOR", 1, 0.001)
# `arena up --no-sandbox` sets this for its own processes.
ARENA_NO_SANDBOX = environment.flag("_ARENA_NO_SANDBOX", False)
ARENA_BROKER_URL = environment.text("ARENA_BROKER_URL", "", r"\w+://\S+", "redis://:password@host:6379/0")
ARENA_PROVIDER = campus.provider()
ARENA_MAIL_SERVER = campus.mail_server()
DEFAULT_FROM_EMAIL = campus.mail_sender()

SECRET_KEY = os.environ.get("ARENA_SECRET_KEY") or environment.stored_secret_key(ARENA_DATA)
DEBUG = False
ALLOWED_HOSTS = [*environment.allowed_hosts(), "localhost", "127.0.0.1", "[::1]"]
if ARENA_URL:
    ALLOWED_HOSTS.append(split_domain_port(ARENA_URL.partition("://")[2])[0])
    CSRF_TRUSTED_ORIGINS = [ARENA_URL]

CSRF_FAILURE_VIEW = "arena.web.views.errors.refused_form"

if ARENA_IS_HTTPS:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = ARENA_URL.removeprefix("https://")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and preloading, would bind other people's sites, so the site asks for neither.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
else:
    # Browsers complain of this header on a class's plain-HTTP site.
    SECURE_CROSS_ORIGIN_OPENER_POLICY = None

_database: dict[str, Any]
_options: dict[str, Any]
if _database_url := environment.text(
    "ARENA_DATABASE_URL", "", r"(postgres|postgresql|sqlite)://.+", "postgres://user:password@host/name"
):
    _database = environment.database(_database_url)
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": ARENA_DATA / "arena.sqlite3"}
if _database["ENGINE"].endswith("sqlite3"):
    _database["ENGINE"] = "arena.operations.sqlite3"
    _options = {"transaction_mode": "IMMEDIATE"}
else:
    _options = {"connect_timeout": 5}
DATABASES = {
    "default": _database
    | {"OPTIONS": _options | _database.get("OPTIONS", {}), "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "arena.web",
    "arena.mail",
    "arena.course",
    "arena.accounts",
    "tournaments.site",
    "bots.site",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_ace",  # This brings the Ace editor.
    "django_htmx",  # This brings htmx.
    "ninja",  # Without this, the API's docs would load from a CDN.
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "arena.web.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "arena.web.middleware.leave_nothing_behind",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "arena.web.repeats.middleware.DoFormsOnce",
    "arena.web.middleware.LoginRequired",
]
# The preview of a class list can tick a team for each of 5,000 people.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5200
ROOT_URLCONF = "arena.urls"
APPEND_SLASH = False  # No address ends in a slash.
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["arena.web.repeats.tags"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "arena.web.context.site",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [
    (f"arena/{static_folder(game)}", folder) for game in all_games() if (folder := page_part(game, "static"))
]
WHITENOISE_USE_FINDERS = True  # There is no build step.

SESSION_ENGINE = "arena.accounts.sessions"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
TIME_ZONE = environment.time_zone()
USE_I18N = False

_log_level = environment.text(
    "ARENA_LOG_LEVEL", "INFO", "debug|info|warning|error", "INFO or WARNING"
).upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s[%(process)d] %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "arena": {"level": _log_level},
        "tournaments": {"level": _log_level},
        # Refusals and short queues are everyday events.
        "django.request": {"level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "django.security.RequestDataTooBig": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},
    },
}
