"""What the routes share: authentication by token, the types of JSON members, and paging."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Generic, Self, TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest
from ninja import Field
from ninja.pagination import LimitOffsetPagination, paginate
from ninja.params.functions import Query
from ninja.security import HttpBearer
from pydantic import BaseModel, ConfigDict, StrictInt, model_validator

from arena.accounts import tokens
from arena.accounts.models import Policy

_LARGEST_PAGE = 500

T = TypeVar("T")
Id = Annotated[int, Field(ge=1, lt=2**63)]
# A reference is a version's id, or `house:NAME`.
Reference = StrictInt | str
# Each co-op table is its number of players and its limit on stacks, or its variant if the game has no limits.
Tables = Annotated[list[tuple[StrictInt, StrictInt | str]], Field(max_length=100)]
WithLogs = Annotated[
    bool, Query(description="`false` leaves out what the bots printed, and their readings of the clock.")
]


class Body(BaseModel):
    """This is the base of every request's JSON body. A misspelt member is refused, and not ignored."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class NameChange(Body):
    """Send either `name` or `hide_name`."""

    name: str | None = None
    """The new name."""
    hide_name: bool = False
    """Replaces the name with a neutral one, such as `user-17`. Only organisers may send this member."""

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if self.hide_name and self.name is not None:
            raise ValueError("Send either name or hide_name, but not both.")
        return self


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := tokens.user_of_token(token.strip()):
            request.user = user
        return user


def _visitor(request: HttpRequest) -> bool:
    # The API ignores session cookies, so it needs no defence against forged requests.
    request.user = AnonymousUser()
    # A wrong token is refused, or its owner would get a visitor's answer without noticing.
    return "Authorization" not in request.headers and not Policy.current().is_private


token_required = Bearer()
anyone = [token_required, _visitor]


class _Pagination(LimitOffsetPagination):
    class Input(LimitOffsetPagination.Input):
        limit: int = Field(100, ge=1, description=f"How many items to give, up to {_LARGEST_PAGE}.")
        offset: int = Field(0, ge=0, le=10**9, description="How many items to skip.")


paged = paginate(_Pagination, max_limit=_LARGEST_PAGE)


@dataclass(frozen=True)
class LazyList(Generic[T]):
    """A list that `paged` can slice although it is not a queryset. `fetch` takes an offset and a limit."""

    fetch: Callable[[int, int], list[T]]
    count: Callable[[], int]

    def __getitem__(self, window: slice) -> list[T]:
        return self.fetch(window.start, window.stop - window.start)

    def __len__(self) -> int:
        return self.count()
