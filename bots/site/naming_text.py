"""Stores a text that names bots and authors with their ids, so that it shows their present names."""

import re
from collections.abc import Sequence

from bots.site.models import Author, Bot

# A part is plain text, or a kind of name with an id, as in `["label", 12]`.
Part = str | list[str | int]


def parts_of(text: str, about: Bot) -> list[Part]:
    """Finds every full label, such as ada/Scorer, and the bare names of the bot that the text is about.

    Any other bare name may be an ordinary word.
    """
    names: dict[str, Part] = {about.name: ["bot", about.pk], about.author.name: ["author", about.author_id]}
    uploaded = Bot.objects.uploaded().exclude(author__name="").values_list("pk", "author__name", "name")
    names |= {f"{author}/{name}": ["label", pk] for pk, author, name in (uploaded if "/" in text else ())}
    found = {name.lower(): part for name, part in names.items() if name and name.lower() in text.lower()}
    longest_first = "|".join(map(re.escape, sorted(found, key=len, reverse=True))) or "(?!)"
    # A name that follows a slash belongs to someone else's bot.
    pieces = re.split(rf"(?<![\w/])({longest_first})(?!\w)", text, flags=re.IGNORECASE)
    return [
        found.get(piece.lower(), piece) if place % 2 else piece for place, piece in enumerate(pieces) if piece
    ]


def text_of(parts: Sequence[Part]) -> str:
    return "".join(part if isinstance(part, str) else _name(*part) for part in parts)


def _name(kind: object, pk: object) -> str:
    if kind == "author":
        return str(Author.objects.filter(pk=str(pk)).first() or "a deleted team")
    bot = Bot.objects.select_related("author").filter(pk=str(pk)).first()
    return "a deleted bot" if bot is None else bot.full_name if kind == "label" else bot.name
