"""Changes the name of a bot or an author. Text is stored with ids, so it shows the new name by itself."""

from collections.abc import Callable
from itertools import count

from django.db import transaction
from django.db.models import Q, QuerySet

from bots.errors import UserError
from bots.site import removed_names
from bots.site.models import Author, Bot, Version
from bots.site.names import looks_like
from bots.site.uploads import clean_bot_name, require_visible
from tournaments.site.contests.references import with_references_among
from tournaments.site.models import Entrant, Tournament


@transaction.atomic
def rename_bot(bot: Bot, name: str, is_moderation: bool = False) -> None:
    """After moderation, the bot's author can change neither its name nor its summary."""
    bot.lock()
    bot.require_changeable()
    name = clean_bot_name(name)
    if name == bot.name:
        return
    require_visible(name)
    if looks_like(name) in _other_names(bot):
        raise UserError(f"{bot.author} has a bot called {name} already. Choose another name.", "name")
    if is_moderation:
        removed_names.remember(bot, bot.name, name)
        bot.is_name_locked = True
    else:
        bot.require_unlocked()
        removed_names.require_open_to_bots(bot.author, name)
        keep_name_in_reasons(bot)
    set_bot_name(bot, name)


def keep_name_in_reasons(bot: Bot) -> None:
    """An author must not be able to reword an organiser's reason, by renaming or deleting a bot."""
    for pk, parts in Entrant.objects.filter(is_disqualified=True).values_list("pk", "reason_parts"):
        if (mention := {"bot": bot.pk}) in parts:
            kept = [bot.name if part == mention else part for part in parts]
            Entrant.objects.filter(pk=pk, reason_parts=parts).update(reason_parts=kept)


@transaction.atomic
def hide_bot_name(bot: Bot) -> None:
    """The bot's summary is cleared too."""
    bot.lock()
    rename_bot(bot, placeholder(f"Bot-{bot.pk}", _other_names(bot).__contains__), is_moderation=True)
    bot.summary, bot.is_name_locked = "", True
    bot.save()


def placeholder(name: str, is_taken: Callable[[str], bool]) -> str:
    """Adds a number if someone has taken the name first."""
    candidates = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if not is_taken(looks_like(candidate)))


def _other_names(bot: Bot) -> set[str]:
    others = bot.author.bots.filter(is_draft=False).exclude(pk=bot.pk)
    return set(map(looks_like, others.values_list("name", flat=True)))


def set_bot_name(bot: Bot, name: str) -> None:
    bot.name = name
    bot.save()
    _redraw_scoreboards(Bot.objects.filter(pk=bot.pk))


def set_author_name(author: Author, name: str) -> None:
    author.name = name
    author.save(update_fields=["name"])
    _redraw_scoreboards(author.bots.all())


def _redraw_scoreboards(bots: QuerySet[Bot]) -> None:
    """Web servers cache scoreboards, which name entrants and references and give the reasons."""
    showing = Entrant.objects.filter(Q(bot__in=bots) | Q(is_disqualified=True)).values("tournament")
    referring = [tournament.pk for tournament in with_references_among(Version.objects.filter(bot__in=bots))]
    Tournament.objects.filter(Q(pk__in=showing) | Q(pk__in=referring)).redraw()
