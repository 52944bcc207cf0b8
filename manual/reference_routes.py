"""Writes the reference of the HTTP API from the API's OpenAPI description."""

import json
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from arena.api import api
from manual.lines import item, wrapped

# A part of the OpenAPI description, such as a route or a JSON schema.
Node = dict[str, Any]

# Ninja wraps each list in an object with this prefix. The API's description explains that wrapper once.
_PAGED = "Paged"
_PAGING = ("limit", "offset")
# An object refers to another for its first members only if that saves at least this many lines.
_FEWEST_SHARED = 5
_FORMATS = {"binary": "file", "date-time": "time"}
_CODE = re.compile(r"(```.*?```|`[^`]*`)", re.DOTALL)
_MARKUP = re.compile(r"[<*]|\b_|_\b")


def page() -> str:
    """Returns the Markdown of docs/reference/routes.md."""
    description = api.get_openapi_schema(path_prefix="")
    blocks = [
        "# The HTTP API",
        _escaped(description["info"]["description"].strip()),
        *_Reference(description).blocks(),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


class _Reference:
    def __init__(self, description: Node) -> None:
        self._schemas: Node = description["components"]["schemas"]
        self._tags = [tag["name"] for tag in description["tags"]]
        self._routes = [
            (f"{method.upper()} {path}", route)
            for path, methods in description["paths"].items()
            for method, route in methods.items()
        ]
        self._sent = self._objects_in([route.get("requestBody") for _, route in self._routes])
        self._answered = self._objects_in([route["responses"] for _, route in self._routes])

    def blocks(self) -> Iterator[str]:
        sections: dict[str, list[str]] = {tag: [] for tag in self._tags}
        for title, route in self._routes:
            sections[route["tags"][0]] += self._route(title, route)
        for tag, blocks in sections.items():
            yield f"## {tag[0].upper()}{tag[1:]}"
            yield from blocks
        yield "## Objects in requests"
        yield "You can leave out any member that is not marked as required."
        yield from self._objects(self._sent, is_sent=True)
        yield "## Objects in answers"
        yield from self._objects(self._answered - self._sent, is_sent=False)

    def _objects_in(self, node: object) -> set[str]:
        """Returns the names of the objects that the node refers to, directly or through other objects."""
        names: set[str] = set()
        unread = [node]
        while unread:
            found = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(unread.pop())))
            unread += (self._schemas[name] for name in found - names)
            names |= found
        return {name for name in names if self._is_listed(name)}

    def _is_listed(self, name: str) -> bool:
        """Other schemas, such as a choice of values, are written out wherever they are used."""
        return "properties" in self._schemas[name] and not name.startswith(_PAGED)

    def _route(self, title: str, route: Node) -> Iterator[str]:
        yield f"### {title}"
        yield from _paragraphs(f"{route['summary']} {route['description']}")
        lines = []
        for one in route["parameters"]:
            # The route's title shows the parameters in its path, but not the values that they allow.
            if one["name"] not in _PAGING and (one["in"] != "path" or "enum" in one["schema"]):
                label = f"{one['in'].capitalize()} `{one['name']}`"
                lines.append(self._member(label, one["schema"], one["required"], is_sent=True))
        for content_type, body in route.get("requestBody", {}).get("content", {}).items():
            if content_type == "application/json":
                lines.append(item(f"Body: {self._type(body['schema'])}"))
            else:
                lines += self._members(body["schema"], is_sent=True, prefix="Form ")
        # A route that answers with a file has no schema, and its own text describes the file.
        answers = [
            self._type(content["schema"])
            for response in route["responses"].values()
            for content in response.get("content", {}).values()
        ]
        if answers := answers + ["status 204, with no body"] * (204 in route["responses"]):
            lines.append(item(f"Answer: {', or '.join(answers)}"))
        yield "\n".join(lines)

    def _objects(self, names: set[str], is_sent: bool) -> Iterator[str]:
        members = {name: self._members(self._schemas[name], is_sent) for name in sorted(names)}
        for name, lines in members.items():
            yield f"### {name}"
            yield from _paragraphs(self._schemas[name].get("description", ""))
            base, count = _base_of(name, members)
            if count < _FEWEST_SHARED:
                yield "\n".join(lines)
                continue
            last = list(self._schemas[name]["properties"])[count - 1]
            extent = "" if count == len(members[base]) else f", up to and including `{last}`"
            more = " It also has these:" if lines[count:] else ""
            yield wrapped(f"This object has the members of {_link(base)}{extent}.{more}")
            yield "\n".join(lines[count:])

    def _members(self, schema: Node, is_sent: bool, prefix: str = "") -> list[str]:
        return [
            self._member(f"{prefix}`{name}`", member, name in schema.get("required", ()), is_sent)
            for name, member in schema["properties"].items()
        ]

    def _member(self, label: str, schema: Node, is_required: bool, is_sent: bool) -> str:
        facts = [self._type(schema)]
        text = _escaped(schema.get("description", ""))
        default = schema.get("default")
        if "maxItems" in schema and "prefixItems" not in schema:
            facts.append(f"up to {schema['maxItems']:,} items")
        if is_sent and is_required:
            facts.append("required")
        # An empty default goes without saying, and a description that names the default knows better.
        elif is_sent and default and "default" not in text:
            facts.append(f"default {_value(default)}")
        return item(f"{label} ({'; '.join(facts)}){text and ': '}{text}")

    def _type(self, schema: Node) -> str:
        if "$ref" in schema:
            name = schema["$ref"].rpartition("/")[2]
            if self._is_listed(name):
                return _link(name)
            target = self._schemas[name]
            return self._type(target["properties"]["items"] if name.startswith(_PAGED) else target)
        if choices := schema.get("anyOf") or schema.get("allOf"):
            return " or ".join(dict.fromkeys(map(self._type, choices)))
        if "const" in schema:
            return _value(schema["const"])
        if "enum" in schema:
            return " or ".join(map(_value, schema["enum"]))
        if "prefixItems" in schema:
            return f"\\[{', '.join(map(self._type, schema['prefixItems']))}\\]"
        if schema.get("type") == "array":
            return f"list of {self._inner_type(schema.get('items', {}))}"
        if isinstance(values := schema.get("additionalProperties"), dict):
            return f"object with values of {self._inner_type(values)}"
        return _FORMATS.get(schema.get("format", "")) or str(schema.get("type", "any value"))

    def _inner_type(self, schema: Node) -> str:
        """Brackets tell a list of strings or nulls from a list of strings that can itself be null."""
        text = self._type(schema)
        return f"({text})" if " or " in text and "prefixItems" not in schema else text


def _base_of(name: str, members: dict[str, list[str]]) -> tuple[str, int]:
    """Finds the smaller object that shares the most first members with this one, and counts those members."""
    own = members[name]
    shared = {
        other: len(list(takewhile(lambda pair: pair[0] == pair[1], zip(own, lines, strict=False))))
        for other, lines in sorted(members.items(), key=lambda item: len(item[1]))
        if (len(lines), other) < (len(own), name)
    }
    return max(shared.items(), key=lambda item: item[1], default=("", 0))


def _link(name: str) -> str:
    return f"[{name}](#{name.lower()})"


def _value(value: object) -> str:
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _escaped(text: str) -> str:
    """Keeps text such as <NAME> or *x* from becoming HTML or italics. Code stays as it is."""
    parts = _CODE.split(text)
    parts[::2] = [_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2]]
    return "".join(parts)


def _paragraphs(text: str) -> list[str]:
    return [wrapped(paragraph) for paragraph in _escaped(text).split("\n\n")]
