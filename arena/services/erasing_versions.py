"""Erases the sources and logs of versions. Their finished games stay as they are, and so do all ratings."""

from django.db.models import CharField, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Cast

from arena.services.deleting import matches_with
from bots.bundle import Bundle
from bots.errors import UserError
from bots.site.models import Bot, StoredBundle, Version
from tournaments.site.contests import controls, progress, references, renaming
from tournaments.site.games.human_games import human_games_with
from tournaments.site.games.matches import drop_unplayed
from tournaments.site.models import (
    Entrant,
    Job,
    Match,
    Recording,
    Seat,
    SeatLog,
    SimilarPair,
    SiteGame,
    Tournament,
)

_ERASED_REASON = ["Its author was erased."]
_OVER = (Tournament.Status.FINISHED, Tournament.Status.CANCELLED)


def erase_versions(ids: list[int]) -> None:
    """Erases versions, in the caller's transaction. Their bots retire, and an emptied bot loses its name."""
    versions = Version.objects.filter(pk__in=ids)
    entered = Entrant.objects.filter(
        Q(version__in=versions) | Q(version=None, bot__in=versions.values("bot"))
    )
    referring = [one for one in references.with_references_among(versions) if not one.is_over]
    if needy := next(
        (one for one in referring if one.is_contest or (one.is_extension and one.format.milestones)), None
    ):
        raise UserError(
            f"One of this person's bots is a reference bot in {needy}, which is not over. "
            "First let that tournament finish, cancel it, or change its reference bots."
        )
    unfinished = Tournament.objects.filter(pk__in=entered.values("tournament")).exclude(status__in=_OVER)
    tournaments = [
        controls.lock(one, "changed") for one in sorted({*unfinished, *referring}, key=lambda t: t.pk)
    ]
    _remove_sources(versions)
    for tournament in tournaments:
        _go_on_without(tournament, versions)
    drop_unplayed(matches_with(versions))
    _remove_logs(versions)
    # An organiser's reason may name the person in any way, so the whole reason is replaced.
    _entries_of(versions).exclude(reason_parts=[]).update(reason_parts=_ERASED_REASON)
    for bot in Bot.objects.filter(pk__in=versions.values("bot")):
        _retire(bot)


def _remove_sources(versions: QuerySet[Version]) -> None:
    """Replaces the sources with an empty bundle, so that whatever reads a version's files finds none."""
    digests, empty = set(versions.values_list("bundle", flat=True)), Bundle({})
    StoredBundle.objects.get_or_create(digest=empty.digest, defaults={"packed": empty.pack()})
    Job.objects.filter(version__in=versions).delete()
    versions.filter(status=Version.Status.PENDING).update(
        status=Version.Status.REJECTED, message="It was erased before its check."
    )
    # Each version gets its own fingerprint, so that erased versions do not count as copies.
    fingerprint = Cast("pk", CharField())
    versions.update(is_erased=True, bundle=empty.digest, detail="", log="", fingerprint=fingerprint)
    StoredBundle.delete_unused(digests)
    SimilarPair.objects.filter(Q(first__in=versions) | Q(second__in=versions)).delete()


def _entries_of(versions: QuerySet[Version]) -> QuerySet[Entrant]:
    """Returns the erased versions' entries. An entry without a version counts if its bot has none left."""
    emptied = Bot.objects.filter(pk__in=versions.values("bot")).exclude(versions__is_erased=False)
    return Entrant.objects.filter(Q(version__in=versions) | Q(version=None, bot__in=emptied))


def _go_on_without(tournament: Tournament, versions: QuerySet[Version]) -> None:
    entries = _entries_of(versions).filter(tournament=tournament)
    if tournament.is_over:
        return
    if not tournament.is_official or (tournament.is_extension and entries.exists()):
        controls.cancel(tournament, because="A bot in it was erased.")
    elif not tournament.started_at:
        entries.delete()
    elif (own := matches_with(versions).filter(tournament=tournament, job__isnull=False)).exists() or (
        not tournament.is_all_scheduled
    ):
        # The entrant cannot meet everyone, so it leaves the standings. Its games stay rated.
        entries.filter(is_disqualified=False).update(is_disqualified=True, reason_parts=_ERASED_REASON)
        played = progress.take_out_of_games(tournament, list(versions.values_list("pk", flat=True)))
        drop_unplayed(own)
        unrated = played.filter(unrated_because__in=[Match.Unrated.UNSUITED, Match.Unrated.SEALED])
        unrated.update(unrated_because=Match.Unrated.VOID)
        progress.count_again(tournament)


def _remove_logs(versions: QuerySet[Version]) -> None:
    seats = Seat.objects.filter(match=OuterRef("match"), version__in=versions)
    SeatLog.objects.filter(Exists(seats.filter(number=OuterRef("seat")))).delete()
    faulted = Seat.objects.filter(version__in=versions, number=F("match__fault_seat"))
    Recording.objects.filter(match__in=faulted.values("match")).update(fault_detail="")
    human_games, ids = human_games_with(versions), set(versions.values_list("pk", flat=True))
    for seat in Seat.objects.filter(version__in=versions, fault__isnull=False):
        Seat.objects.filter(pk=seat.pk).update(fault=(seat.fault or {}) | {"detail": ""})
    # An unfinished game cannot go on, since no code is left to take the bot's turn.
    human_games.filter(is_over=False).delete()
    for human_game in human_games:
        for fault in human_game.stored_faults:
            if human_game.seats[fault["seat"]] in ids:
                fault["detail"] = ""
                human_game.save(update_fields=["stored_faults"])


def _retire(bot: Bot) -> None:
    bot.is_retired, bot.has_ladder_place, bot.benched_because = True, False, ""
    bot.save()
    if not bot.versions.filter(is_erased=False).exists():
        bot.summary, bot.is_published, bot.is_listed, bot.is_erased = "", False, False, True
        others = {
            name.casefold() for name in bot.author.bots.exclude(pk=bot.pk).values_list("name", flat=True)
        }
        renaming.set_bot_name(bot, renaming.placeholder(f"Bot-{bot.pk}", others.__contains__))
    SiteGame.objects.filter(game=bot.game).touch()
