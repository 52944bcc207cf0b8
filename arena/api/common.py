"""Tokens and paging."""

from collections.abc import Iterable
from typing import Annotated, Any, Generic, TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest
from ninja import Field, Schema
from ninja.security import HttpBearer
from pydantic import BaseModel, ConfigDict, StrictInt

from arena.accounts import tokens
from arena.accounts.access import Viewer
from arena.accounts.models import Policy

_LARGEST_PAGE = 500

T = TypeVar("T")
Json = dict[str, Any]
Id = Annotated[int, Field(ge=1, lt=2**63)]
# A version's id, or `house:NAME`.
Reference = StrictInt | str


class Body(BaseModel):
    """A misspelt member is refused, not ignored."""

    model_config = ConfigDict(extra="forbid")


class Request(HttpRequest):
    auth: User


class PublicRequest(HttpRequest):
    auth: Viewer


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return tokens.user_of_token(token.strip())


def _visitor(request: HttpRequest) -> AnonymousUser | None:
    # A wrong token is refused, or its owner would quietly get the public's answer.
    is_visitor = "Authorization" not in request.headers
    return AnonymousUser() if is_visitor and not Policy.current().is_private else None


token_required = Bearer()
anyone = [token_required, _visitor]


class Paging(Schema):
    limit: int = Field(100, ge=1, description=f"At most {_LARGEST_PAGE} come at once.")
    offset: int = Field(0, ge=0, le=10**9)

    @property
    def size(self) -> int:
        return min(self.limit, _LARGEST_PAGE)

    @property
    def window(self) -> slice:
        return slice(self.offset, self.offset + self.size)


class Page(BaseModel, Generic[T]):
    items: list[T]
    count: int


def page(items: Iterable[Json], count: int) -> Json:
    return {"items": list(items), "count": count}
