"""Renders a game's templates as plain text. It needs no site, so the site's tags have stand-ins here."""

import shutil
import textwrap
from html.parser import HTMLParser
from random import Random

from django import template
from django.conf import settings
from django.utils.html import format_html

from arena.viewer.parts import page_part
from bots.errors import UserError
from engines.protocol import Game, State

_PARAGRAPHS = {"p", "div", "section", "figure", "pre", "dl", "ol", "ul", "table", "h1", "h2", "h3", "h4"}
_LINES = {"li", "dt", "dd", "tr", "br", "figcaption"}
_UNSEEN = {"script", "style", "svg"}
_WIDEST = 100

register = template.Library()
for _name in ("static", "url"):
    register.simple_tag(lambda *_, **__: "", name=_name)


@register.simple_tag
def diagram(game: Game[State], position: str = "", action: str = "", players: int = 0) -> str:
    state = game.parse(position) if position else game.setup(Random(1), players or min(game.table_sizes), "")
    state = state.apply(state.action(action)) if action else state
    return format_html("<pre>Position: {}</pre>", game.view(state))


def page_text(game: Game[State], name: str) -> str:
    """Returns the text of that template, which is empty if the game has none."""
    if not (path := page_part(game.name, name)):
        return ""
    if not settings.configured:
        settings.configure(USE_I18N=False)
    libraries = {"pages": __name__, "static": __name__}
    engine = template.Engine(dirs=[str(path.parent)], libraries=libraries, builtins=[__name__])
    try:
        markup = engine.get_template(name).render(template.Context({"game": game}))
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise UserError(f"The template {path} is broken. {cause}\nCorrect it, and try again.") from None
    return _Reader().text_of(markup)


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._lines: list[str] = []
        self._words = ""
        # The words began inside this tag.
        self._block = ""
        self._is_unseen = False
        # Each open list has the number of its last item, or None if it has bullets.
        self._numbers: list[int | None] = []

    def text_of(self, markup: str) -> str:
        self.feed(markup)
        self.close()
        self._end_block("")
        return "\n".join(self._lines).strip("\n")

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_unseen |= tag in _UNSEEN
        if tag in _PARAGRAPHS | _LINES and (self._words.strip() or self._block != "li"):
            self._end_block(tag)
            self._block = tag
        if tag in ("ol", "ul"):
            self._numbers.append(0 if tag == "ol" else None)
        elif tag in ("td", "th") and self._words.strip():
            self._words += " | "

    def handle_endtag(self, tag: str) -> None:
        self._is_unseen &= tag not in _UNSEEN
        if tag in _PARAGRAPHS | _LINES:
            self._end_block("" if tag == "pre" else tag)
        if tag in ("ol", "ul"):
            del self._numbers[-1:]

    def handle_data(self, data: str) -> None:
        self._words += "" if self._is_unseen else data

    def _end_block(self, tag: str) -> None:
        if words := " ".join(self._words.split()):
            self._lines += self._laid_out(words)
        if tag in _PARAGRAPHS and self._lines[-1:] != [""]:
            self._lines.append("")
        self._words = self._block = ""

    def _laid_out(self, words: str) -> list[str]:
        if self._block == "pre":
            return textwrap.indent(self._words.strip("\n"), "    ").splitlines()
        if self._block.startswith("h"):
            return [words, "-" * len(words)]
        lead = "    " if self._block in ("dd", "figcaption") else ""
        if self._block == "li" and self._numbers:
            number = self._numbers[-1] = None if self._numbers[-1] is None else self._numbers[-1] + 1
            lead = f"{number}. " if number else "- "
        width = min(_WIDEST, shutil.get_terminal_size().columns)
        return textwrap.wrap(words, width, initial_indent=lead, subsequent_indent=" " * len(lead))
