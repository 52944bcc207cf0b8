"""Finds matches. A page is read through an index, and only a tournament's matches are counted one by one."""

from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum

from bots.errors import UserError
from bots.faults import FaultKind
from bots.site.models import Version
from tournaments.modes import mode_of
from tournaments.play.results import Lineup
from tournaments.ratings.anchors import pools_of
from tournaments.site.games.rated import rated_matches
from tournaments.site.models import (
    Match,
    Participation,
    ResultCount,
    Seat,
    SiteGame,
    Tournament,
    WinDrawLoss,
    known_game,
)
from tournaments.site.models.match import has_seat, with_result

ANY_FAULT = "any"
_MOST_COUNTED = 10_000


@dataclass(frozen=True, kw_only=True)
class Search:
    """`opponent` (a bot, or in co-op a partner) and `result` are seen from `bot` or `version`.

    Games come newest first, and only finished ones, except that a tournament lists all in playing order.
    """

    tournament: int | None = None
    game: str = ""
    bot: int | None = None
    version: int | None = None
    opponent: int | None = None
    # A cell of a tournament's crosstable names the other version here.
    against: int | None = None
    result: str = ""
    # This is a kind of fault, or ANY_FAULT.
    fault: str = ""
    # This keeps only the matches behind `version`'s figures in the standings, or else on the leaderboard.
    counted: bool = False
    # The reader may see these of the tournament's matches.
    allowed: Q = field(default_factory=lambda: Q(audience=Match.Audience.EVERYONE))

    def __post_init__(self) -> None:
        if self.result and self.result not in WinDrawLoss.values:
            raise UserError(f"The result must be one of: {', '.join(WinDrawLoss.values)}.")
        if self.fault and self.fault not in (ANY_FAULT, *FaultKind):
            raise UserError(
                f"The kind of error (fault) must be one of: {', '.join((ANY_FAULT, *FaultKind))}."
            )
        if (self.opponent or self.result) and not (self.bot or self.version):
            raise UserError(
                "Choose a bot or a version too, so that the site knows whose result or opponent you mean."
            )
        if self.against and not (self.tournament and self.version):
            raise UserError(
                "The filter 'against' needs a tournament and a version. Without them, use 'opponent'."
            )

    def page(self, offset: int, limit: int) -> list[Match]:
        wanted = list(self._ids()[offset : offset + limit])
        found = Match.objects.with_seats().in_bulk(wanted)
        return [found[pk] for pk in wanted if pk in found]

    def quick_count(self) -> int | None:
        """Returns None if no result count holds the answer and there are too many matches to count."""
        if not (
            self.tournament or self.counted or self._is_among_many or (self.fault and not self._is_by_bot)
        ):
            return self.count()
        found = self._ids()[: _MOST_COUNTED + 1].count()
        return found if found <= _MOST_COUNTED else None

    def count(self) -> int:
        if self.counted or self._is_among_many:
            return self._ids().count()
        if self._is_by_bot:
            counts = ResultCount.objects.filter(
                self._result_filter(), version__in=self._versions(), opponent=self.opponent
            )
            counted = F("games") - F("twins") if self._hides_twins else F("games")
            return counts.aggregate(games=Sum(counted))["games"] or 0
        if self.tournament or self.fault:
            return self._matches().count()
        games = SiteGame.objects.filter(game=self.game) if self.game else SiteGame.objects.all()
        return sum(games.values_list("games_played", flat=True))

    @property
    def _is_by_bot(self) -> bool:
        return bool(self.bot or self.version) and not self.tournament

    @cached_property
    def _is_among_many(self) -> bool:
        """Tells whether an opponent is sought in free-for-alls, where a participation names only one."""
        game = self.opponent and self._versions().values_list("bot__game", flat=True).first()
        return bool(game) and mode_of(known_game(str(game))).has_many_rivals

    @property
    def _hides_twins(self) -> bool:
        # A filter by version or by fault already picks one participation in each match.
        return not self.version and not self.fault

    def _ids(self) -> "QuerySet[Participation, int] | QuerySet[Match, int]":
        if self._is_by_bot:
            return self._participations().values_list("match", flat=True)
        return self._matches().values_list("pk", flat=True)

    def _versions(self) -> QuerySet[Version]:
        wanted = {"pk": self.version, "bot": self.bot, "bot__game": self.game}
        return Version.objects.filter(**{name: value for name, value in wanted.items() if value})

    def _result_filter(self) -> Q:
        found = Q(result=self.result) if self.result else Q()
        if self.fault:
            found &= Q(fault__gt="") if self.fault == ANY_FAULT else Q(fault=self.fault)
        return found

    def _participations(self) -> QuerySet[Participation]:
        # The query always names the bot, since every index but one begins with the bot.
        is_known = self.bot and not self.game
        bot = self.bot if is_known else self._versions().values_list("bot", flat=True).first()
        wanted = {"version": self.version, "opponent": not self._is_among_many and self.opponent}
        given = {name: value for name, value in wanted.items() if value}
        rows = Participation.objects.filter(self._result_filter(), bot=bot or 0, **given).order_by(
            "-match_id"
        )
        if self._is_among_many:
            rivals = Seat.objects.filter(match=OuterRef("match"), version__bot=self.opponent)
            rows = rows.filter(Exists(rivals.exclude(version=OuterRef("version"))))
        if self.counted and (game := self._versions().values_list("bot__game", flat=True).first()):
            rated = rated_matches(game).filter(lineup=pools_of(known_game(game))[0].lineup)
            rows = rows.filter(Exists(rated.filter(pk=OuterRef("match"))))
        return rows.filter(is_twin=False) if self._hides_twins else rows

    def _matches(self) -> QuerySet[Match]:
        matches = Match.objects.filter(game=self.game) if self.game else Match.objects.all()
        if self.fault:
            matches = matches.filter(fault_seat__isnull=False)
            matches = matches if self.fault == ANY_FAULT else matches.filter(has_seat(fault_kind=self.fault))
        if not self.tournament:
            public = matches.filter(audience=Match.Audience.EVERYONE)
            return public.filter(status=Match.Status.FINISHED).order_by("-pk")
        matches = matches.filter(self.allowed, tournament=self.tournament).order_by("pk")
        if self.bot or self.version:
            matches = matches.filter(Exists(self._own_seats()))
        return self._in_standings(matches) if self.counted else matches

    def _own_seats(self) -> QuerySet[Seat]:
        """Selects the bot's or version's seats in a match, if they have the wanted result and opponent."""
        seats = Seat.objects.filter(match=OuterRef("pk"), version__in=self._versions())
        if self.result:
            # A version with several seats has the result of its first, as in its record.
            earlier = Seat.objects.filter(
                match=OuterRef("match"), version=OuterRef("version"), number__lt=OuterRef("number")
            )
            seats = seats.filter(with_result(self.result), ~Exists(earlier))
        wanted = {"version": self.against, "version__bot": self.opponent}
        if given := {name: value for name, value in wanted.items() if value}:
            others = Seat.objects.filter(match=OuterRef("match"), **given).exclude(number=OuterRef("number"))
            seats = seats.filter(Exists(others))
        return seats

    def _in_standings(self, matches: QuerySet[Match]) -> QuerySet[Match]:
        """Keeps what the standings count in the version's row, or with `against` in a cell."""
        if not (tournament := Tournament.objects.filter(pk=self.tournament or 0).first()):
            return matches.none()
        format, played = tournament.format, tournament.counted_matches.filter(status=Match.Status.FINISHED)
        if format.stops_early:  # Matches that were under way at the decision are played out.
            used = sum(row.games for row in tournament.rows) // format.mode.entrants_per_match
            played = Match.objects.filter(pk__in=played.order_by("pk").values("pk")[:used])
        out = tournament.entrants.filter(is_disqualified=True).exclude(version=None).values("version")
        found = matches & played
        if not format.mode.has_many_rivals:
            found = found.exclude(has_seat(version__in=out, role=Seat.Role.ENTRANT))
        if self.fault:
            found = found.filter(has_seat(version=self.version, fault_kind__gt=""))
        if self.against:
            return found.exclude(lineup=Lineup.PARTNER).exclude(lineup=Lineup.SELF, players__gt=2)
        return found.exclude(lineup=Lineup.CROSS).filter(
            has_seat(version=self.version, role=Seat.Role.ENTRANT)
        )
