"""Finds a person's names in what the staff have written, which only the staff can reword."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from django.contrib.auth.models import User
from django.urls import reverse

from arena.accounts.models import Student
from bots.site.models import Author, Bot
from bots.site.searching import plain
from tournaments.site.models import Entrant, Tournament

# A shorter part of a full name, such as "de" or an initial, begins too many other words.
_SHORTEST_PART = 3


class Mention(NamedTuple):
    """It quotes no private text, so a person who erases their own account may be told of it too."""

    what: str
    # The page on which the staff can edit the text.
    path: str


def names_of(user: User) -> list[str]:
    names = [user.username]
    for student in Student.objects.filter(user=user):
        parts = [part for part in re.findall(r"\w+", student.full_name) if len(part) >= _SHORTEST_PART]
        names += [student.full_name, *parts, student.student_id, student.email, student.login]
    return [name for name in names if name]


def mentions_of(names: list[str]) -> list[Mention]:
    """A name counts where a word begins with it: "Ada" is in "Ada's" and "AdaBot", and not in "Canada"."""
    pattern = re.compile(f"(?<![a-z0-9])(?:{'|'.join(re.escape(plain(name)) for name in names)})")
    return [mention for text, mention in _staff_texts() if pattern.search(plain(text))]


def _staff_texts() -> Iterator[tuple[str, Mention]]:
    for contest in Tournament.objects.filter(parent=None).defer("summary").order_by("pk"):
        if contest.is_contest:
            path = reverse("edit-tournament", args=[contest.pk])
            yield contest.name, Mention(f"The name of {contest}", path)
            yield contest.description, Mention(f"The description of {contest}", path)
    reasons = Entrant.objects.exclude(reason="").values_list("pk", "reason", "tournament", "tournament__name")
    for pk, reason, tournament, title in reasons:
        path = reverse("reason", args=[tournament, pk])
        yield reason, Mention(f"The reason for a disqualification in {title}", path)
    for team in Author.objects.teams().order_by("pk"):
        yield team.name, Mention(f"The name of the team {team}", reverse("moderate-team", args=[team.pk]))
    for bot in Bot.objects.uploaded().of_staff().order_by("pk"):
        yield (
            f"{bot.name} {bot.summary}",
            Mention("The name or summary of a bot of the staff's", bot.get_absolute_url()),
        )
