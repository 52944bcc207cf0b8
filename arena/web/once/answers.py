"""A stored answer. It may hold a token, password links or a session's cookie, so it is encrypted."""

import zlib
from collections.abc import Mapping
from typing import Self

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from nacl.secret import SecretBox
from pydantic import BaseModel, ConfigDict


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    status: int
    headers: dict[str, str]
    cookies: list[str]
    body: bytes
    # The browser that asked, as it was and as this answer leaves it. It may or may not have got the answer.
    browsers: list[list[str]]

    @classmethod
    def of(cls, request: HttpRequest, response: HttpResponse | StreamingHttpResponse) -> Self:
        body = response.getvalue()
        if isinstance(response, StreamingHttpResponse):
            response.streaming_content = [body]
        changed = {name: cookie.value for name, cookie in response.cookies.items()}
        return cls(
            status=response.status_code,
            headers=dict(response.items()),
            cookies=[cookie.OutputString() for cookie in response.cookies.values()],
            body=body,
            browsers=[_browser(request.COOKIES), _browser(request.COOKIES | changed)],
        )

    def is_for(self, request: HttpRequest) -> bool:
        """Not for whoever has the browser after a log-out, nor for one that another site made send it."""
        return _browser(request.COOKIES) in self.browsers

    def response(self) -> HttpResponseBase:
        response = HttpResponse(self.body, status=self.status, headers=self.headers)
        for cookie in self.cookies:
            response.cookies.load(cookie)
        return response

    def encrypted(self, key: bytes) -> bytes:
        return bytes(SecretBox(key).encrypt(zlib.compress(self.model_dump_json().encode())))

    @classmethod
    def decrypted(cls, stored: bytes, key: bytes) -> Self:
        return cls.model_validate_json(zlib.decompress(SecretBox(key).decrypt(stored)))


def _browser(cookies: Mapping[str, str]) -> list[str]:
    return [cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)]
