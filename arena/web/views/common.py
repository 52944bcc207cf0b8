"""What the views share: errors in forms, polling, and paging."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, wraps
from typing import Generic, TypeVar

from django.contrib import messages
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template import Template

from arena.services.errors import refused
from arena.viewer.parts import page_part
from arena.web.forms.base import hint
from arena.web.views.errors import wrong_method
from bots.errors import UserError

PAGE_SIZE = 50
_LAST_PAGE = 10**7

T = TypeVar("T")
View = Callable[..., HttpResponse]


def submits(page: View) -> Callable[[View], View]:
    """Makes a view the handler of a form on `page`, which takes the same arguments.

    A GET shows the page. So does a `UserError`, with its reason, and the page fills its form in again.
    """

    def decorate(handle: View) -> View:
        @wraps(handle)
        def view(request: HttpRequest, **arguments: object) -> HttpResponse:
            if request.method in ("GET", "HEAD"):
                return page(request, **arguments)
            if request.method != "POST":
                return wrong_method(request)
            try:
                return handle(request, **arguments)
            except UserError as error:
                messages.error(request, str(error))
                return refused(page(request, **arguments), error)

        return view

    return decorate


def leads_to(route: str) -> View:
    """A page for `submits` that only redirects. It is for a handler that answers its own refusals."""
    return lambda request, **arguments: redirect(route, **arguments)


def nothing_new() -> HttpResponse:
    """htmx leaves the page as it is, and polls on."""
    return HttpResponse(status=204)


def reload_page() -> HttpResponse:
    return HttpResponse(headers={"HX-Refresh": "true"})


@dataclass(frozen=True)
class Page(Generic[T]):
    """It knows whether more follows by fetching one row too many, so nothing is counted."""

    rows: Sequence[T]
    number: int
    offset: int
    has_next: bool
    # The page that was asked for, if that lies past the end and this is the first instead.
    missing: int | None = None


def page_number(request: HttpRequest) -> int:
    return min(max(1, hint(request.GET, "page")), _LAST_PAGE)


def fetch_page(
    request: HttpRequest, fetch: Callable[[int, int], Sequence[T]], size: int = PAGE_SIZE
) -> Page[T]:
    """`fetch` takes an offset and a limit."""
    wanted = page_number(request)
    offset = (wanted - 1) * size
    rows = fetch(offset, size + 1)
    if offset and not rows:
        rows = fetch(0, size + 1)
        return Page(rows[:size], 1, 0, len(rows) > size, missing=wanted)
    return Page(rows[:size], wanted, offset, len(rows) > size)


def page_of(request: HttpRequest, rows: QuerySet[Model, T] | Sequence[T], size: int = PAGE_SIZE) -> Page[T]:
    return fetch_page(request, lambda offset, limit: list(rows[offset : offset + limit]), size)


@cache
def game_template(game: str, name: str) -> Template | None:
    """One that the game brings among its pages."""
    path = page_part(game, name)
    return Template(path.read_text(encoding="utf-8")) if path else None
