"""Changes a name, and the stored text that was made from it."""

import re
from collections.abc import Callable, Mapping
from itertools import count

from django.db import transaction
from django.db.models import Q, QuerySet

from bots.errors import UserError
from bots.site import removed_names
from bots.site.models import Author, Bot, Version
from bots.site.names import looks_like
from bots.site.uploads import clean_bot_name, require_visible
from tournaments.site.contests import setup
from tournaments.site.contests.references import with_references_among
from tournaments.site.models import Entrant, Tournament

ERASED_REASON = "Its author was erased."


@transaction.atomic
def rename_bot(bot: Bot, name: str, is_moderation: bool = False) -> None:
    """After moderation, its author can change neither its name nor its summary."""
    bot.lock()
    bot.require_changeable()
    name = clean_bot_name(name)
    if name == bot.name:
        return
    require_visible(name)
    if looks_like(name) in _other_names(bot):
        raise UserError(f"{bot.author} has a bot called {name} already. Choose another name.")
    if is_moderation:
        removed_names.remember(bot, bot.name, name)
        bot.is_name_locked = True
        set_bot_name(bot, name)
    else:
        bot.require_unlocked()
        removed_names.require_open_to_bots(bot.author, name)
        bot.name = name
        bot.save()
        # Not the reasons, or an author could edit an organiser's words by naming a bot after them.
        _rewrite_titles(Bot.objects.filter(pk=bot.pk))


@transaction.atomic
def hide_bot_name(bot: Bot) -> None:
    """And its summary."""
    bot.lock()
    rename_bot(bot, placeholder(f"Bot-{bot.pk}", _other_names(bot).__contains__), is_moderation=True)
    bot.summary, bot.is_name_locked = "", True
    bot.save()


def placeholder(name: str, is_taken: Callable[[str], bool]) -> str:
    """Someone may have taken it first."""
    candidates = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if not is_taken(looks_like(candidate)))


def _other_names(bot: Bot) -> set[str]:
    others = bot.author.bots.filter(is_draft=False).exclude(pk=bot.pk)
    return set(map(looks_like, others.values_list("name", flat=True)))


def set_bot_name(bot: Bot, name: str) -> None:
    old, bot.name = bot.name, name
    bot.save()
    _rewrite_reasons({bot.pk: (f"{bot.author}/{old}", bot.full_name)}, old, name)
    _rewrite_titles(Bot.objects.filter(pk=bot.pk))


def set_author_name(author: Author, name: str) -> None:
    old, author.name = author.name, name
    author.save(update_fields=["name"])
    bots = author.bots.values_list("pk", "name")
    _rewrite_reasons({pk: (f"{old}/{bot}", f"{name}/{bot}") for pk, bot in bots}, old, name)
    _rewrite_titles(author.bots.all())


def _entered_by(bots: QuerySet[Bot]) -> QuerySet[Tournament]:
    return Tournament.objects.filter(pk__in=Entrant.objects.filter(bot__in=bots).values("tournament"))


def _rewrite_reasons(labels: Mapping[int, tuple[str, str]], old: str, new: str) -> None:
    """Rewrites the reasons for disqualifications. `labels` has each bot's old and new full name.

    The bare name changes only in those bots' own entries: in another's, it may be an ordinary word.
    """
    for entrant in Entrant.objects.exclude(reason__in=("", ERASED_REASON)) if labels else ():
        changes = [*labels.values(), *([(old, new)] if entrant.bot_id in labels else [])]
        if (reason := _replaced(entrant.reason, changes)) != entrant.reason:
            Entrant.objects.filter(pk=entrant.pk, reason=entrant.reason).update(reason=reason[:200])
            Tournament.objects.filter(pk=entrant.tournament_id).redraw()


def _replaced(text: str, changes: list[tuple[str, str]]) -> str:
    """In one pass and the longest first, so that no new name is taken for an old one."""
    changes = sorted(changes, key=lambda change: -len(change[0]))
    names = "|".join(f"({re.escape(old)})" for old, _ in changes)
    # After a slash stands the name of someone else's bot.
    pattern = re.compile(rf"(?<![\w/])(?:{names})(?!\w)", re.IGNORECASE)
    return pattern.sub(lambda found: changes[(found.lastindex or 1) - 1][1], text)


def _rewrite_titles(bots: QuerySet[Bot]) -> None:
    """And notes and scoreboards. Everything else reads a name from its row each time."""
    entered = _entered_by(bots)
    for tournament in entered.filter(parent=None).defer("summary"):
        if not tournament.format.is_official:
            entrants = tournament.entrants.select_related("version__bot__author")
            versions = [entrant.version for entrant in entrants if entrant.version]
            entered.filter(pk=tournament.pk).update(name=setup.name_for(tournament.format, *versions))
    # It may say whose check it waits for, and the scheduler writes it again.
    entered.filter(status=Tournament.Status.SCHEDULED).update(note="")
    referring = [tournament.pk for tournament in with_references_among(Version.objects.filter(bot__in=bots))]
    Tournament.objects.filter(Q(pk__in=entered) | Q(pk__in=referring)).redraw()
