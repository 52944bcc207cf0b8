"""Reads the `ARENA_*` variables that the site and the local commands share."""

import difflib
import math
import os
import re
import secrets
import tempfile
import warnings
from collections.abc import Iterator
from configparser import ConfigParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from bots import libraries
from bots.errors import UserError
from bots.limits import KIB, MIB, Clock, Limits, UploadLimits
from tournaments.times import find_zone

_PREFIX = "ARENA_"
# manual/reference_settings.py says what each setting means, and a test holds the two lists together.
SETTINGS = (
    *("DATA", "DATABASE_URL", "BROKER_URL", "SECRET_KEY", "URL", "ALLOWED_HOSTS", "PROXIES", "TITLE"),
    *("TIME_ZONE", "CLOCK", "SLEEP_SECONDS", "LOAD_SECONDS", "MEMORY_MIB", "LOG_KIB", "UPLOAD_MIB"),
    *("UNPACKED_MIB", "UPLOAD_FILES", "LADDER", "LADDER_PLACES", "PLACEMENTS_PER_DAY", "WELCOME"),
    *("RATE_FACTOR", "LOG_DAYS", "LEASE_SECONDS", "LOG_LEVEL", "GAMES", "LIBRARIES"),
    *("OIDC_ISSUER", "OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET", "OIDC_CLAIM", "OIDC_COLUMN"),
    *("EMAIL_URL", "EMAIL_FROM"),
)
# A host is a name, an IPv4 address, or an IPv6 address in brackets.
HOST = r"([a-z0-9.-]+|\[[0-9a-f:.]+\])"


def misspelt_names() -> Iterator[str]:
    """Yields a warning for near misses only, since Compose, the tests and others use the prefix too."""
    for name in os.environ:
        if not name.startswith(_PREFIX) or name.startswith(f"{_PREFIX}TEST_"):
            continue
        word = name.removeprefix(_PREFIX)
        if word not in SETTINGS and (meant := difflib.get_close_matches(word.upper(), SETTINGS, 1, 0.65)):
            yield f"Warning: {name} is not a setting, and is ignored. Did you mean {_PREFIX}{meant[0]}?"


def database(url: str) -> dict[str, Any]:
    """Returns Django's database settings. An error never quotes the URL, as it may hold a password."""
    import environ

    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        if (found := environ.Env.db_url_config(url))["NAME"] != ":memory:":
            return dict(found)
    raise UserError(
        "ARENA_DATABASE_URL names no database. Write it like postgres://user:password@host/name, "
        "or like sqlite:////full/path/arena.sqlite3. In a password, write / as %2F and # as %23."
    )


def flag(name: str, default: bool) -> bool:
    given = os.environ.get(name, "").strip()
    if (value := ConfigParser.BOOLEAN_STATES.get(given.lower()) if given else default) is None:
        raise UserError(f"{name} is {given!r}. Set it to true or false.")
    return value


def whole_number(name: str, default: int, least: int = 0) -> int:
    value = number(name, default, least)
    if not value.is_integer():
        raise UserError(f"{name} is {value:g}. Set it to a whole number, or leave it out for {default}.")
    return int(value)


def number(name: str, default: float, least: float = 0) -> float:
    given = os.environ.get(name, "").strip()
    with suppress(ValueError):
        if least <= (value := float(given or default)) < math.inf:
            return value
    raise UserError(
        f"{name} is {given!r}. Set it to a number from {least:g} up, or leave it out for {default:g}."
    )


def text(name: str, default: str, pattern: str, example: str) -> str:
    value = os.environ.get(name, "").strip()
    if value and not re.fullmatch(pattern, value, re.IGNORECASE):
        # The value is not quoted, since an address may hold a password.
        raise UserError(f"{name} cannot be read. Write it like {example}")
    return value or default


def site_url() -> str:
    url = text("ARENA_URL", "", rf"https?://{HOST}(:\d+)?/?", "https://arena.example, with no path.")
    return url.lower().rstrip("/")


def proxies(is_https: bool) -> int:
    """Returns the number of proxies. The site speaks no TLS, so an https address always has a proxy."""
    count = whole_number("ARENA_PROXIES", int(is_https))
    if is_https and not count:
        raise UserError(
            "ARENA_PROXIES is 0, but ARENA_URL begins with https, which needs a proxy in front of the site. "
            "Set ARENA_PROXIES to the number of proxies, or leave it out for 1."
        )
    return count


def allowed_hosts() -> list[str]:
    hosts = os.environ.get("ARENA_ALLOWED_HOSTS", "").replace(",", " ").split()
    for host in hosts:
        if not re.fullmatch(rf"\*|{HOST}", host, re.IGNORECASE):
            raise UserError(
                f"ARENA_ALLOWED_HOSTS holds {host!r}. List host names with no scheme or port, "
                "such as arena.example,10.0.0.5. A name that begins with a dot allows its subdomains."
            )
    return hosts


def time_zone() -> str:
    try:
        return find_zone(os.environ.get("ARENA_TIME_ZONE") or "UTC").key
    except UserError as error:
        raise UserError(f"ARENA_TIME_ZONE: {error}") from None


def limits() -> Limits:
    standard = Limits()
    try:
        clock = Clock.parse(os.environ.get("ARENA_CLOCK") or str(standard.clock))
    except ValueError as error:
        raise UserError(f"ARENA_CLOCK: {error}") from None
    return Limits(
        clock=clock,
        sleep_seconds=number("ARENA_SLEEP_SECONDS", standard.sleep_seconds, 0.1),
        load_seconds=number("ARENA_LOAD_SECONDS", standard.load_seconds, 0.1),
        memory_bytes=int(number("ARENA_MEMORY_MIB", standard.memory_bytes / MIB, 32) * MIB),
        log_bytes=int(number("ARENA_LOG_KIB", standard.log_bytes / KIB, 1) * KIB),
        libraries=libraries.offered(),
    )


def upload_limits() -> UploadLimits:
    standard = UploadLimits()
    return UploadLimits(
        upload_bytes=int(number("ARENA_UPLOAD_MIB", standard.upload_bytes / MIB, 0.01) * MIB),
        unpacked_bytes=int(number("ARENA_UNPACKED_MIB", standard.unpacked_bytes / MIB, 0.01) * MIB),
        files=whole_number("ARENA_UPLOAD_FILES", standard.files, 1),
    )


def data_path() -> Path:
    return Path(os.environ.get("ARENA_DATA") or "arena-data").expanduser().resolve()


def data_folder() -> Path:
    """Returns the data folder, and makes it if it is missing."""
    folder = data_path()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"The data folder {folder} cannot be made: {error.strerror}. Choose another with --data."
        ) from None
    return folder


def stored_secret_key(folder: Path) -> str:
    """Returns the secret key, which is generated on first use into a file that only its owner can read."""
    path = folder / "secret-key"
    if not path.exists():
        descriptor, draft = tempfile.mkstemp(dir=folder)
        with os.fdopen(descriptor, "w") as file:
            file.write(secrets.token_urlsafe(48))
        try:
            # Unlike a rename, a link fails if another process got there first.
            os.link(draft, path)
        except FileExistsError:
            pass
        except OSError:  # Some file systems have no links.
            os.replace(draft, path)
        Path(draft).unlink(missing_ok=True)
    return path.read_text().strip()
