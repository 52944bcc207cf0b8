"""Tells an upload's author which tournaments it counts for, and why it does not count for others."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.timesince import timesince

from arena.course import grading
from arena.course.rule import Pick
from arena.course.submissions import Work, playing, work_to_tell_of
from bots.site.models import Bot, Version
from tournaments.site.models import Entrant, Tournament, known_game

# For this long after a cutoff, an upload may have been meant for that tournament.
_JUST_MISSED = timedelta(days=1)
_MOST_TOLD = 20

Reason = Literal["plays", "too_late", "pinned", "not_entered", "rejected", "replaced", "disqualified"]


@dataclass(frozen=True, slots=True)
class Eligibility:
    """Whether an upload plays in one tournament."""

    id: int
    name: str
    plays: bool
    reason: Reason
    # The upload's author is shown this sentence.
    text: str


def eligibility_of(version: Version, viewer: User | AnonymousUser) -> list[Eligibility]:
    """Teammates can have different deadlines, so the answer is for the viewer, or else for the sender."""
    bot = version.bot
    if bot.is_draft or bot.is_house or bot.is_hidden:
        return []
    owners = (
        [bot.author.user_id]
        if bot.author.user_id
        else [*bot.author.memberships.values_list("user", flat=True)]
    )
    person = next((pk for pk in (viewer.pk, version.sent_by_id, *owners) if pk in owners), None)
    told = (
        _eligibility(version, contest, work_to_tell_of(contest, person))
        for contest in _contests(version, person)
    )
    return [found for found in told if found]


def _contests(version: Version, person: int | None) -> QuerySet[Tournament]:
    """Returns the contests that the bot is in or could enter, and those that the upload just missed."""
    bot, recently = version.bot, version.created_at - _JUST_MISSED
    entered = Q(pk__in=Entrant.objects.filter(bot=bot).values("tournament"))
    could_enter = Q(deadline__isnull=False) & (Q(started_at=None) | Q(until__lte=version.created_at))
    # A tournament that started as it was made took no uploads.
    took_uploads = Q(until__gt=recently) & Q(until__gt=F("created_at"))
    extensions = Tournament.objects.filter(
        Q(author=bot.author_id) | Q(author__user=person or 0),
        purpose=Tournament.Purpose.EXTENSION,
        starts_at__gt=recently,
    )
    contests = Tournament.objects.contests().annotate(until=Coalesce("deadline", "starts_at"))
    # Until its check, a new bot may be for any game.
    contests = contests.filter(entered | Q(game=bot.game)) if bot.game else contests
    contests = contests.filter(
        ((entered | could_enter) & took_uploads) | Q(pk__in=extensions.values("parent"))
    )
    return contests.exclude(status=Tournament.Status.CANCELLED).order_by("-until")[:_MOST_TOLD]


def _eligibility(version: Version, contest: Tournament, work: Work | None) -> Eligibility | None:
    picks = [pick for pick in (work.picks if work else ()) if pick.bot == version.bot_id]
    # In an assignment only the submission matters. Elsewhere every entry plays.
    if not (picks or (work and contest.is_assignment)):
        picks = playing(contest, contest.entrants.filter(bot=version.bot_id))
    name = contest.name

    def told(reason: Reason, text: str, place: Tournament = contest) -> Eligibility:
        return Eligibility(place.pk, place.name, reason == "plays", reason, text)

    if picks and all(pick.is_disqualified for pick in picks):
        return told("disqualified", f"This version does not play in {name}, because the bot is disqualified.")
    if pick := next((pick for pick in picks if pick.version == version.pk), None):
        place = contest if pick.place == contest.pk else Tournament.objects.get(pk=pick.place)
        return told("plays", _plays(version, contest, place, pick), place)
    locked = Version.objects.filter(pk__in={pick.version or 0 for pick in picks} & {*contest.locked_versions})
    if numbers := " and ".join(f"v{one.number}" for one in locked.order_by("number")):
        return told(
            "pinned", f"This version does not play in {name}, where the organiser has locked {numbers}."
        )
    deadline = work.deadline if work else contest.cutoff
    if version.created_at >= deadline:
        return told(
            "too_late", f"This version came {_span(version.created_at - deadline)} too late for {name}."
        )
    if version.status == Version.Status.REJECTED or version.bot.game not in ("", contest.game):
        text = f"This version has not passed the check for {name}, so it does not count there."
        return told("rejected", text) if picks or (work and contest.is_assignment) else None
    if picks:
        return told("replaced", f"Another version of this bot counts for {name}.")
    text = _not_entered(version, contest, work) if timezone.now() < deadline else ""
    return told("not_entered", text) if text else None


def _plays(version: Version, contest: Tournament, place: Tournament, pick: Pick) -> str:
    condition = " if it passes its check" if version.status == Version.Status.PENDING else ""
    if not contest.is_assignment:
        verb = "played" if place.is_over else "plays" if place.started_at else "came in time, and will play"
        return f"This version {verb} in {place.name}{condition}."
    sentences = [f"This version is your submission for {contest.name}{condition}."]
    if place != contest:
        sentences.append("It counts under your extension.")
    if not (pick.is_entered or place.started_at):
        sentences.append("You have not chosen a bot, so the version that you upload or activate last counts.")
    if house_bot := grading.held_versions(contest).get(version.pk):
        sentences.append(held_notice(house_bot))
    return " ".join(sentences)


def held_notice(house_bot: str) -> str:
    return f"This version is built on {house_bot}, so it gets no grade until the staff accept it."


def _not_entered(version: Version, contest: Tournament, work: Work | None) -> str:
    entered = Q(pk__in=contest.entrants.filter(bot__author=version.bot.author_id).values("bot"))
    bots = Bot.objects.filter(Q(pk__in=[pick.bot for pick in work.picks]) if work else entered)
    if others := " and ".join(bots.values_list("name", flat=True)):
        if work and not any(pick.is_entered for pick in work.picks):
            return (
                f"{others} is your submission for {contest.name}. "
                "To submit this bot instead, press Submit beside it on the assignment's page."
            )
        if contest.is_assignment:
            return (
                f"This version does not count for {contest.name}, where you have chosen {others}. "
                "Before the deadline, upload your code under that name, "
                "or submit this bot on the assignment's page."
            )
        return (
            f"This version does not play in {contest.name}, where you have entered {others}. "
            "Before the deadline, upload your code under that name, or enter this bot."
        )
    state, verb = ("submitted for", "submit") if contest.is_assignment else ("entered in", "enter")
    advice = (
        verb.capitalize() if version.bot.game else f"If it plays {known_game(contest.game).title}, {verb}"
    )
    return f"This bot is not {state} {contest.name}. {advice} it before the deadline."


def _span(late: timedelta) -> str:
    seconds = late.total_seconds()
    return f"{max(seconds, 0.1):.1f} seconds" if seconds < 120 else timesince(timezone.now() - late, depth=1)
