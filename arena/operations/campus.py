"""Reads the settings for the campus's own servers: its sign-on provider and its mail server."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parseaddr
from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from arena.operations import environment
from arena.operations.address import is_local
from bots.errors import UserError

_MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}
_MAIL_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    # At a student's first sign-on, this claim is looked up in this column of the class list.
    claim: str = "email"
    column: str = "email"


def _are_set(*names: str) -> bool:
    """These settings work only together, so having some of them is a mistake."""
    missing = [name for name in names if not os.environ.get(name, "").strip()]
    if 0 < len(missing) < len(names):
        raise UserError(f"{missing[0]} is missing. Set all of {', '.join(names)}, or none of them.")
    return not missing


def provider() -> Provider | None:
    if not _are_set("ARENA_OIDC_ISSUER", "ARENA_OIDC_CLIENT_ID", "ARENA_OIDC_CLIENT_SECRET"):
        return None
    pattern = rf"https?://{environment.HOST}(:\d+)?(/[^\s?#]*)?"
    issuer = environment.text("ARENA_OIDC_ISSUER", "", pattern, "https://login.example.edu")
    if not issuer.startswith("https://") and not is_local(issuer):
        raise UserError("ARENA_OIDC_ISSUER must begin with https, or anyone on the way could forge a log-in.")
    return Provider(
        issuer.removesuffix("/.well-known/openid-configuration").rstrip("/"),
        os.environ["ARENA_OIDC_CLIENT_ID"].strip(),
        os.environ["ARENA_OIDC_CLIENT_SECRET"].strip(),
        environment.text("ARENA_OIDC_CLAIM", "email", r"\S+", "email, or another claim's name"),
        environment.text(
            "ARENA_OIDC_COLUMN", "email", "email|login|student_id", "email, login or student_id"
        ).lower(),
    )


def mail_server() -> dict[str, Any] | None:
    """Returns the arguments of Django's SMTP backend. No error quotes the URL, which may hold a password."""
    if not _are_set("ARENA_EMAIL_URL", "ARENA_EMAIL_FROM"):
        return None
    example = "smtp://host:25 or smtp+tls://user:password@host:587, with a / in the password written as %2F"
    pattern = rf"smtp(\+tls|\+ssl)?://([^\s/?#\[\]:]+:[^\s/?#\[\]]+@)?{environment.HOST}(:\d+)?/?"
    text = environment.text("ARENA_EMAIL_URL", "", pattern, example)
    try:
        url = urlsplit(text)
        port = url.port or _MAIL_PORTS[url.scheme]
    except ValueError:
        raise UserError(f"ARENA_EMAIL_URL cannot be read. Write it like {example}") from None
    if url.password and url.scheme == "smtp" and not is_local(text):
        raise UserError("ARENA_EMAIL_URL would send its password unencrypted. Begin it with smtp+tls://")
    return {
        "host": url.hostname,
        "port": port,
        "username": unquote(url.username or ""),
        "password": unquote(url.password or ""),
        "use_tls": url.scheme == "smtp+tls",
        "use_ssl": url.scheme == "smtp+ssl",
        "timeout": _MAIL_TIMEOUT_SECONDS,
    }


def mail_sender() -> str:
    sender = os.environ.get("ARENA_EMAIL_FROM", "").strip()
    with suppress(ValidationError):
        if sender:
            validate_email(parseaddr(sender)[1] if sender.isprintable() else "")
        return sender
    raise UserError(
        "ARENA_EMAIL_FROM cannot be read. Write it like arena@example.edu or Bot arena <arena@example.edu>"
    )
