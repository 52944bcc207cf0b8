"""Turns a Markdown page of the manual into HTML, with its links leading to the site's own copy."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from urllib.parse import urlsplit

from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from arena.operations.manual import manual_files
from arena.web.colouring import Colourist

CONTENTS = "README"


@dataclass(frozen=True)
class Page:
    title: str
    html: SafeString


@dataclass(frozen=True)
class Chapter:
    """One reader's part of the table of contents. Each of its pages is an address with a title."""

    title: str
    pages: list[tuple[str, str]]


class _Renderer(RendererHTML):
    def fence(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        code = tokens[idx].content
        if tokens[idx].info not in ("python", "pycon"):
            return format_html("<pre><code>{}</code></pre>", code)
        lines = format_html_join("\n", "{}", zip(Colourist().lines(code.splitlines())))
        return format_html('<pre class="listing"><code>{}</code></pre>', lines)


_MARKDOWN = MarkdownIt("js-default", renderer_cls=_Renderer)


def anchor(heading: str) -> str:
    """Returns the id that GitHub gives the heading, so that a link works both there and here."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


@cache
def page(name: str) -> Page:
    tokens = _parse(name)
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            opening.attrSet("id", anchor(inline.content))
    return Page(tokens[1].content, SafeString(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})))


@cache
def chapters() -> list[Chapter]:
    """Reads the table of contents, where each second-level heading is followed by links to its pages."""
    found: list[Chapter] = []
    for opening, inline in pairwise(_parse(CONTENTS)):
        if opening.type == "heading_open" and opening.tag == "h2":
            found.append(Chapter(inline.content, []))
        for link, text in pairwise(inline.children or ()):
            if found and link.type == "link_open":
                found[-1].pages.append((str(link.attrs["href"]), text.content))
    return found


def _parse(name: str) -> list[Token]:
    tokens = _MARKDOWN.parse(manual_files()[f"{name}.md"].read_text(encoding="utf-8"))
    for token in tokens:
        token.attrs.pop("style", None)  # The page's security policy would refuse a table's alignment.
        for child in token.children or ():
            for attribute in child.attrs.keys() & {"href", "src"}:
                child.attrSet(attribute, _address(str(child.attrs[attribute]), name))
    return tokens


def _address(link: str, name: str) -> str:
    """Returns where a link on the page of that name leads on the site."""
    target = urlsplit(link)
    if target.scheme or not target.path:
        return link
    path = posixpath.normpath(posixpath.join(posixpath.dirname(name), target.path))
    return target._replace(path=reverse("manual", args=[path.removesuffix(".md")])).geturl()
