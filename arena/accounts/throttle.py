"""The rate limits are set above what a whole class behind one address does in earnest."""

import hashlib
import math
from datetime import timedelta
from enum import Enum

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from arena.accounts.models import Usage
from bots.errors import UserError
from bots.site.models import Membership
from bots.words import counted


class TooOften(UserError):
    def __init__(self, what: str, seconds: int) -> None:
        minutes = math.ceil(seconds / 60)
        super().__init__(f"Too many {what}. Try again in {counted(minutes, 'minute')}.")
        self.seconds = seconds


class Rate(Enum):
    """Each rate says what is counted, how many are allowed, and in how many minutes."""

    LOG_IN_BY_ADDRESS = ("failed log-ins from this network address", 300, 10)
    LOG_IN_BY_NAME = ("failed log-ins to this account from this network address", 15, 10)
    SIGN_UP = ("sign-ups from this network address", 300, 60)
    SIGN_ON = ("sign-ons from this network address", 1000, 10)
    MAIL_BY_ADDRESS = ("requests for mail from this network address", 300, 60)
    MAIL_BY_RECIPIENT = ("requests for mail to that e-mail address", 5, 60)
    NEW_ADDRESS = ("new e-mail addresses for this account", 5, 60)
    UPLOAD = ("uploads from this account", 120, 60)
    TEST_MATCH = ("test games from this account", 240, 60)
    TABLE = ("games against bots from this account", 120, 60)
    TOURNAMENT = ("comparisons, series and practice runs from this account", 30, 60)
    ANALYSIS = ("analyses from this account", 40, 60)
    ANALYSIS_BY_ADDRESS = ("analyses from this network address without an account", 10, 60)
    # Addresses are cheap, so all visitors also share one allowance.
    ANALYSIS_BY_VISITORS = ("analyses for visitors without an account", 60, 60)
    TEAM = ("new teams from this account", 5, 60)

    def __init__(self, what: str, standard: int, minutes: int) -> None:
        self.what, self._standard, self.minutes = what, standard, minutes

    @property
    def allowed(self) -> int:
        return math.ceil(self._standard * settings.ARENA_RATE_FACTOR)

    @transaction.atomic
    def spend_with_team(self, person: User) -> None:
        """A team shares one allowance. The person's own counts too, or forming a team would renew it."""
        if team := Membership.objects.teams_of(person).first():
            self.spend(f"team {team}", self.what.replace("this account", "your team"))
        self.spend(person.pk)

    def spend(self, who: object, what: str = "") -> None:
        """Counts one try by `who`, which is an address or a user's id, or raises `TooOften`."""
        now = timezone.now()
        with transaction.atomic():
            Usage.objects.filter(resets_at__lte=now).delete()
            fresh = Usage(key=self._key(who), resets_at=now + timedelta(minutes=self.minutes))
            Usage.objects.bulk_create([fresh], ignore_conflicts=True)
            usage = Usage.objects.filter(key=fresh.key)
            if usage.filter(count__lt=self.allowed).update(count=F("count") + 1):
                return
            resets_at = (usage.first() or fresh).resets_at
        raise TooOften(what or self.what, math.ceil((resets_at - now).total_seconds()))

    def refund(self, who: object) -> None:
        """Takes back a log-in that was right. Counting first keeps parallel guesses within the limit."""
        Usage.objects.filter(key=self._key(who), count__gt=0).update(count=F("count") - 1)

    def _key(self, who: object) -> str:
        return hashlib.sha256(f"{self.name} {who}".encode(errors="replace")).hexdigest()
