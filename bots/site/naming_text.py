"""Stores a text that names bots and authors with their ids, so that it shows their present names."""

import re
from collections.abc import Sequence

from bots.site.models import Author, Bot

# A part is plain text, or the id of what is named, as in `{"bot": 12}` or `{"author": 3}`.
Part = str | dict[str, int]


def parts_of(text: str, about: Bot) -> list[Part]:
    """Finds every full label, such as ada/Scorer, and the bare names of the bot that the text is about.

    Any other bare name may be an ordinary word.
    """
    names: dict[str, list[Part]] = {about.name: [{"bot": about.pk}]}
    names[about.author.name] = [{"author": about.author_id}]
    bots = Bot.objects.public().exclude(author__name="").values_list("pk", "name", "author", "author__name")
    for pk, name, author, author_name in bots if "/" in text else ():
        names[f"{author_name}/{name}"] = [{"author": author}, "/", {"bot": pk}]
    found = {name.lower(): parts for name, parts in names.items() if name and name.lower() in text.lower()}
    longest_first = "|".join(map(re.escape, sorted(found, key=len, reverse=True))) or "(?!)"
    # After a slash stands the name of someone else's bot.
    pieces = re.split(rf"(?<![\w/])({longest_first})(?!\w)", text, flags=re.IGNORECASE)
    # The names are at the odd places.
    named = (found.get(piece.lower(), [piece]) if at % 2 else [piece] for at, piece in enumerate(pieces))
    return [part for parts in named for part in parts if part]


def text_of(parts: Sequence[Part]) -> str:
    return "".join(part if isinstance(part, str) else _name(part) for part in parts)


def _name(part: dict[str, int]) -> str:
    named = Bot.objects.filter(pk=part["bot"]) if "bot" in part else Author.objects.filter(pk=part["author"])
    return named.values_list("name", flat=True).first() or "(deleted)"
