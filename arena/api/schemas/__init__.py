"""The API's answers. Each reads the site's own objects, and holds only what the viewer may see."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Annotated

from django.http import HttpRequest
from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

# With microseconds and a numeric offset, which Ninja's encoder would drop.
Moment = Annotated[datetime, PlainSerializer(datetime.isoformat)]
# An object, by its name.
Name = Annotated[str, BeforeValidator(str)]
# What Ninja gives a resolver.
Context = Mapping[str, HttpRequest]


def one_of(values: Iterable[str]) -> WithJsonSchema:
    """Lists them in place. The docs name an enum after its class, so several `Status` would become one."""
    return WithJsonSchema({"type": "string", "enum": list(map(str, values))})
