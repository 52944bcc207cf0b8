"""What the views share: refusals, reading fields, and paging."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, Generic, TypeVar

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.views.decorators.http import require_http_methods

from arena.api.errors import refused
from bots.errors import UserError

PAGE_SIZE = 50
_LAST_PAGE = 10**7

T = TypeVar("T")
View = Callable[..., HttpResponse]


def submits(page: View) -> Callable[[View], View]:
    """Makes a view the handler of a form on `page`, which takes the same arguments.

    A GET shows the page. So does a refusal, with its reason; the template refills the form from the POST.
    """

    def decorate(handle: View) -> View:
        @require_http_methods(["GET", "HEAD", "POST"])
        @wraps(handle)
        def view(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if request.method != "POST":
                return page(request, **arguments)
            try:
                return handle(request, **arguments)
            except UserError as refusal:
                messages.error(request, str(refusal))
                return refused(page(request, **arguments), refusal)

        return view

    return decorate


def nothing_new() -> HttpResponse:
    """htmx leaves the page as it is, and polls on."""
    return HttpResponse(status=204)


def reload_page() -> HttpResponse:
    return HttpResponse(headers={"HX-Refresh": "true"})


def _digits(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 19 else None


def number(fields: QueryDict, name: str) -> int | None:
    """None if the field is empty."""
    text = fields.get(name, "").strip()
    if text and _digits(text) is None:
        raise UserError(f"Give a whole number for {name.replace('_', ' ')}, not {text[:20]!r}.")
    return _digits(text)


def hint(fields: QueryDict, name: str) -> int:
    """A number that only steers what is shown, so that nonsense counts as 0."""
    return _digits(fields.get(name, "")) or 0


@dataclass(frozen=True)
class Page(Generic[T]):
    """It knows whether more follows by fetching one row too many, so nothing is counted."""

    rows: Sequence[T]
    number: int
    offset: int
    has_next: bool


def page_number(request: HttpRequest) -> int:
    return min(max(1, hint(request.GET, "page")), _LAST_PAGE)


def fetch_page(
    request: HttpRequest, fetch: Callable[[int, int], Sequence[T]], size: int = PAGE_SIZE
) -> Page[T]:
    """`fetch` takes an offset and a limit."""
    wanted = page_number(request)
    offset = (wanted - 1) * size
    rows = fetch(offset, size + 1)
    return Page(rows[:size], wanted, offset, len(rows) > size)


def page_of(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], size: int = PAGE_SIZE) -> Page[Any]:
    return fetch_page(request, lambda offset, limit: list(rows[offset : offset + limit]), size)
