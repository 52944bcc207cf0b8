"""Speaks OpenID Connect to the campus's provider, through Authlib.

Nothing is kept between requests. So a provider that is down is noticed before anyone is sent there, and keys
that it has rotated are always known.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import DjangoOAuth2App, OAuth
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from arena.accounts import sign_ons
from arena.accounts.sign_ons import Identity, SignOnFailed, configured
from arena.operations.address import site_address

TIMEOUT_SECONDS = 5

_TELL = "Tell an organiser: the site's log has the details."
_DOWN = "The campus sign-on cannot be reached just now. Try again in a few minutes."
_SLOW = "The campus sign-on took too long to answer. Try again in a few minutes."
_WRONG_SECRET = f"The campus sign-on does not accept this site's client id or secret. {_TELL}"
_WRONG_KEY = "This site could not verify the signature of the campus sign-on. Try again in a minute."
_UNEXPECTED = f"The campus sign-on gave an answer that this site cannot accept. {_TELL}"
# The keys are the errors of OAuth, and Authlib's own.
_EXPLANATIONS = {
    "access_denied": "The sign-on was cancelled, or the campus does not let you use this site.",
    "mismatching_state": "This sign-on was used already, has expired, or began in another browser "
    "or at another address of this site.",
    "invalid_grant": "The campus sign-on says that this attempt was used already, or has expired.",
    "invalid_client": _WRONG_SECRET,
    "unauthorized_client": _WRONG_SECRET,
    "expired_token": "The campus sign-on's answer had expired. Start again. If this happens again, tell an "
    "organiser that a server's clock may be wrong.",
    "invalid_key_id": _WRONG_KEY,
    "bad_signature": _WRONG_KEY,
    "mismatching_issuer": f"The campus sign-on has another address than this site expects. {_TELL}",
    "temporarily_unavailable": _DOWN,
    "server_error": _DOWN,
}

_is_slow = threading.Event()
_one_try = threading.Lock()


@contextmanager
def _sparing_the_site() -> Iterator[None]:
    """After a timeout only one request at a time waits for the provider, so that pages still get threads."""
    is_trial = _is_slow.is_set()
    if is_trial and not _one_try.acquire(blocking=False):
        raise requests.Timeout("The provider's last answer timed out, and another request is trying it.")
    try:
        yield
    except requests.Timeout:
        _is_slow.set()
        raise
    else:
        _is_slow.clear()
    finally:
        if is_trial:
            _one_try.release()


@contextmanager
def _client() -> Iterator[DjangoOAuth2App]:
    """Yields a client that has read the discovery document. Every failure becomes a `SignOnFailed`."""
    provider = configured()
    client = OAuth().register(
        "campus",
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        server_metadata_url=f"{provider.issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email" if provider.claim == "email" else "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )
    try:
        with _sparing_the_site():
            methods = client.load_server_metadata().get("token_endpoint_auth_methods_supported", [])
            if "client_secret_post" in methods and "client_secret_basic" not in methods:
                client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
            yield client
    except requests.Timeout as error:
        raise SignOnFailed(_SLOW, str(error), 504) from error
    except AuthlibBaseError as error:
        raise SignOnFailed(_EXPLANATIONS.get(str(error.error), _UNEXPECTED), str(error)) from error
    except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
        # Authlib raises these when a document lacks a part, or is not JSON.
        raise SignOnFailed(_UNEXPECTED, repr(error), 502) from error
    except requests.RequestException as error:
        raise SignOnFailed(_DOWN, str(error), 502) from error


def return_address(request: HttpRequest | None = None) -> str:
    """The operator registers this address with the provider."""
    return site_address(request) + reverse("signed-on")


def send_there(request: HttpRequest) -> HttpResponse:
    with _client() as client:
        return client.authorize_redirect(request, return_address(request))


def who_came_back(request: HttpRequest) -> Identity:
    with _client() as client:
        issuer = client.server_metadata["issuer"]
        # Google's tokens may name their issuer without its scheme.
        spellings = [issuer, issuer.removeprefix("https://")]
        token = client.authorize_access_token(request, claims_options={"iss": {"values": spellings}})
        # Authlib puts the ID token's claims here once it has checked them.
        identity = Identity.of(token["userinfo"])
        if not identity.listed_as and "userinfo_endpoint" in client.server_metadata:
            # The standard lets a provider keep these claims out of the ID token.
            try:
                return Identity.of(client.userinfo(token=token))
            except requests.RequestException:
                # Someone who has an account already needs no more claims.
                if not sign_ons.current().filter(pk=identity.digest).exists():
                    raise
        return identity


def problem() -> str:
    """Reads the provider's keys, and offers it a made-up code to see whether it refuses the secret."""
    try:
        with _client() as client:
            client.fetch_jwk_set()
            try:
                client.fetch_access_token(return_address(), code="arena-doctor", code_verifier="0" * 43)
            except AuthlibBaseError as error:
                if _EXPLANATIONS.get(str(error.error)) == _WRONG_SECRET:
                    return f"The provider refuses ARENA_OIDC_CLIENT_ID or ARENA_OIDC_CLIENT_SECRET: {error}"
    except SignOnFailed as failure:
        return f"The provider cannot be used. Check ARENA_OIDC_ISSUER: {failure.detail}"
    return ""
