"""Talks to a site's API."""

from typing import Any

import click

from bots.errors import UserError

DEFAULT_URL = "http://127.0.0.1:8000"

token_option = click.option(
    "--token",
    metavar="TOKEN",
    help="An API token, which you make on your account page on the site.  [default: $ARENA_TOKEN]",
)


class Unreachable(UserError):
    """The site did not answer properly, and a later request may succeed."""


def call(site: str, token: str | None, method: str, path: str, **options: Any) -> dict[str, Any]:
    import httpx

    if token and not (token := token.strip()).isascii():
        raise UserError("That is not a token. Make one on your account page, and copy all of it.")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        response = httpx.request(method, f"{site}/api/v1{path}", headers=headers, timeout=120, **options)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unreachable(
            f"{site} cannot be reached: {error}. Check the address, and that the site is up."
        ) from None
    failure = Unreachable if response.is_server_error else UserError
    try:
        document = dict(response.json())
    except (ValueError, TypeError):
        moved = f" It redirects to {response.headers['location']}." if response.has_redirect_location else ""
        raise failure(
            f"{site} does not seem to be an arena: it answered with HTTP status {response.status_code}."
            f"{moved} Check the address."
        ) from None
    if not response.is_success:
        raise failure(str(document.get("detail", document)))
    return document
