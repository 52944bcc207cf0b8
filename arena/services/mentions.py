"""Finds a person's names in what the staff have written, which only the staff can reword."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from django.urls import reverse

from arena.course.models import Student, Submission
from bots.site.models import Author, Bot, RemovedName
from bots.site.removed_names import digest_of_name
from bots.site.searching import plain
from tournaments.site.models import Entrant, Tournament

# A name this short, such as "Wu", begins too many other words, so it counts only as a whole word.
_SHORT_NAME = 2


class Mention(NamedTuple):
    """A text that names a person. Nothing private is quoted, so a person who erases themselves may see it."""

    what: str
    # The staff can edit the text on this page.
    path: str


class Names(NamedTuple):
    known: list[str]
    # Of the names that an organiser took away, the site keeps only these hashes.
    removed: set[str]


def names_of(author: Author) -> Names:
    """Returns the names of a team, or of a person together with their details on the class list."""
    known = [author.name]
    for student in Student.objects.filter(user=author.user_id or 0):
        parts = re.findall(r"\w\w+", student.full_name)
        known += [student.full_name, *parts, student.student_id, student.email, student.login]
    removed = RemovedName.objects.filter(author=author, was_authors=True).values_list("digest", flat=True)
    return Names([plain(name) for name in known if name], set(removed))


def mentions_of(names: Names) -> list[Mention]:
    """Finds the names at the start of a word: "Ada" is in "Ada's" and "AdaBot", but not in "Canada"."""
    spelt = (re.escape(name) + ("(?![a-z0-9])" if len(name) <= _SHORT_NAME else "") for name in names.known)
    pattern = re.compile(f"(?<![a-z0-9])(?:{'|'.join(spelt)})")

    def holds_a_name(text: str) -> bool:
        words = re.findall(r"[\w.@+-]+", text) if names.removed else ()
        return bool(pattern.search(plain(text))) or not names.removed.isdisjoint(map(digest_of_name, words))

    return [mention for text, mention in _staff_texts() if holds_a_name(text)]


def _staff_texts() -> Iterator[tuple[str, Mention]]:
    for contest in Tournament.objects.contests().order_by("pk"):
        path = reverse("edit-tournament", args=[contest.pk])
        yield contest.name, Mention(f"The name of {contest}", path)
        yield contest.description, Mention(f"The description of {contest}", path)
    for entrant in Entrant.objects.exclude(reason_parts=[]).select_related("tournament"):
        path = reverse("reason", args=[entrant.tournament_id, entrant.pk])
        yield entrant.reason, Mention(f"The reason for a disqualification in {entrant.tournament}", path)
    for row in Submission.objects.exclude(reason="").select_related("contest"):
        yield row.reason, Mention(f"The reason for a grade in {row.contest}", row.get_absolute_url())
    for team in Author.objects.teams().order_by("pk"):
        yield team.name, Mention(f"The name of the team {team}", reverse("moderate-team", args=[team.pk]))
    for bot in Bot.objects.public().of_staff().order_by("pk"):
        yield (
            f"{bot.name} {bot.summary}",
            Mention("The name or summary of one of the staff's bots", bot.get_absolute_url()),
        )
