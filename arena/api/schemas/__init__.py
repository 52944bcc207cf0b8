"""The schemas of the API's answers. Each reads the site's objects, and holds only what the viewer may see."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Annotated

import ninja
from django.http import HttpRequest
from pydantic import BeforeValidator, ConfigDict, PlainSerializer, WithJsonSchema

# A moment keeps its microseconds and its numeric offset, which Ninja's encoder would drop.
Moment = Annotated[datetime, PlainSerializer(datetime.isoformat)]
# An object of this type is written as its name.
Name = Annotated[str, BeforeValidator(str)]
# Ninja passes this context to a resolver.
Context = Mapping[str, HttpRequest]


class Schema(ninja.Schema):
    """The string below a member becomes its description in the API's reference."""

    model_config = ConfigDict(use_attribute_docstrings=True)


def one_of(values: Iterable[str]) -> WithJsonSchema:
    """Lists the values inline. The docs name an enum after its class, so all `Status` enums would merge."""
    return WithJsonSchema({"type": "string", "enum": list(map(str, values))})
