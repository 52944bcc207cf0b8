"""Finds played games. No lookup here gets slower as the site's history grows."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet, Sum

from bots.faults import FaultKind
from bots.models import Bot, Version
from bots.refusal import Refusal
from tournaments.models import Match, Scale, Side, Tally
from tournaments.results import Lineup, Result

ANY_FAULT = "any"
WITH_NAMES = ("first__bot__owner", "second__bot__owner")

_LINEUPS = {lineup.value: lineup for lineup in Lineup}


def results_of(matches: QuerySet[Match]) -> Iterator[Result]:
    """The finished ones, without holding them all in memory."""
    rows = matches.filter(status=Match.Status.FINISHED).values_list(
        "first",
        "second",
        "points",
        "deal",
        "lineup",
        "players",
        "variant",
        "margin",
        "fault_seat",
        "lead_seat",
    )
    for first, second, points, deal, lineup, players, variant, margin, at_fault, lead in rows.iterator(
        10_000
    ):
        faulted = None if at_fault is None else first if at_fault == lead else second
        yield Result(
            first, second, points or 0.0, deal, _LINEUPS[lineup], players, variant, margin or 0, faulted
        )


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
    # For a tournament's crosstable: the other version.
    against: int | None = None
    result: str = ""
    # A kind of fault, or ANY_FAULT.
    fault: str = ""

    def __post_init__(self) -> None:
        if self.result and self.result not in Side.Result.values:
            raise Refusal(f"A result is one of: {', '.join(Side.Result.values)}.")
        if self.fault and self.fault not in (ANY_FAULT, *FaultKind):
            raise Refusal(f"A fault is one of: {', '.join((ANY_FAULT, *FaultKind))}.")
        if (self.opponent or self.result) and not (self.bot or self.version):
            raise Refusal(
                "A result or an opponent is seen from one bot's side. Choose a bot or a version too."
            )
        if self.against and not (self.tournament and self.version):
            raise Refusal("against needs a tournament and a version. Otherwise use opponent.")

    def page(self, offset: int, limit: int) -> list[Match]:
        ids = (
            self._sides().values_list("match", flat=True)
            if self._is_by_side
            else self._matches().values_list("pk", flat=True)
        )
        wanted = list(ids[offset : offset + limit])
        found = Match.objects.select_related(*WITH_NAMES).in_bulk(wanted)
        return [found[pk] for pk in wanted if pk in found]

    def count(self) -> int:
        if self._is_by_side:
            tallies = Tally.objects.filter(
                self._side_filter(), version__in=self._versions(), opponent=self.opponent
            )
            counted = F("games") - F("twins") if self._hides_twins else F("games")
            return tallies.aggregate(games=Sum(counted))["games"] or 0
        if self.tournament:
            return self._matches().count()
        if self.fault:
            faults = Tally.objects.filter(self._side_filter(), opponent=None)
            faults = faults.filter(version__bot__game=self.game) if self.game else faults
            return faults.aggregate(games=Sum("games"))["games"] or 0
        scales = Scale.objects.filter(game=self.game) if self.game else Scale.objects.all()
        return sum(scales.values_list("games_played", flat=True))

    @property
    def _is_by_side(self) -> bool:
        return bool(self.bot or self.version) and not self.tournament

    @property
    def _hides_twins(self) -> bool:
        # Either filter already picks one side of a match.
        return not self.version and not self.fault

    def _versions(self) -> QuerySet[Version]:
        wanted = {"pk": self.version, "bot": self.bot, "bot__game": self.game}
        return Version.objects.filter(**{name: value for name, value in wanted.items() if value})

    def _side_filter(self) -> Q:
        found = Q(result=self.result) if self.result else Q()
        if self.fault:
            found &= Q(fault__gt="") if self.fault == ANY_FAULT else Q(fault=self.fault)
        return found

    def _sides(self) -> QuerySet[Side]:
        # Named outright, since every index but one begins with the bot.
        bot = self._versions().values_list("bot", flat=True).first()
        wanted = {"version": self.version, "opponent": self.opponent}
        given = {name: value for name, value in wanted.items() if value}
        sides = Side.objects.filter(self._side_filter(), bot=bot or 0, **given).order_by("-match_id")
        return sides.filter(is_twin=False) if self._hides_twins else sides

    def _matches(self) -> QuerySet[Match]:
        matches = Match.objects.filter(game=self.game) if self.game else Match.objects.all()
        if self.fault:
            matches = matches.filter(fault_seat__isnull=False)
            matches = matches if self.fault == ANY_FAULT else matches.filter(fault_kind=self.fault)
        if not self.tournament:
            return matches.filter(status=Match.Status.FINISHED).exclude(kind=Match.Kind.TEST).order_by("-pk")
        matches = matches.filter(tournament=self.tournament).order_by("pk")
        if self.bot or self.version:
            matches = matches.filter(self._seen_from("first", "second") | self._seen_from("second", "first"))
        return matches

    def _seen_from(self, own: str, other: str) -> Q:
        wanted = {other: self.against, f"{other}__bot": self.opponent}
        found = Q(
            **{f"{own}__in": self._versions()}, **{name: value for name, value in wanted.items() if value}
        )
        if self.result:
            points = {"win": 1.0, "draw": 0.5, "loss": 0.0}[self.result]
            in_duel = Q(lineup=Lineup.DUEL, points=points if own == "first" else 1 - points)
            found &= in_duel | (Q(points=points) & ~Q(lineup=Lineup.DUEL))
        return found


@dataclass(frozen=True, slots=True)
class Form:
    """A version's record: in all, or with one opponent or partner."""

    opponent: Bot | None
    games: int
    wins: int
    draws: int
    losses: int
    faults: int
    # For one seat in an average game.
    cpu_seconds: float


def _forms(tallies: QuerySet[Tally], limit: int) -> list[Form]:
    rows = list(
        tallies.values("opponent")
        .annotate(
            played=Sum("games"),
            win=Sum("games", filter=Q(result=Side.Result.WIN), default=0),
            draw=Sum("games", filter=Q(result=Side.Result.DRAW), default=0),
            loss=Sum("games", filter=Q(result=Side.Result.LOSS), default=0),
            faults=Sum("games", filter=~Q(fault=""), default=0),
            seconds=Sum("cpu_seconds"),
        )
        .order_by("-played", "opponent")[:limit]
    )
    bots = Bot.objects.select_related("owner").in_bulk([row["opponent"] for row in rows if row["opponent"]])
    return [
        Form(
            bots.get(row["opponent"]),
            row["played"],
            row["win"],
            row["draw"],
            row["loss"],
            row["faults"],
            row["seconds"] / row["played"],
        )
        for row in rows
    ]


def overall_form(version: Version) -> Form:
    found = _forms(Tally.objects.filter(version=version, opponent=None), 1)
    return found[0] if found else Form(None, 0, 0, 0, 0, 0, 0.0)


def forms_by_opponent(version: Version, limit: int = 20) -> list[Form]:
    """Those that it has met most often."""
    return _forms(Tally.objects.filter(version=version, opponent__isnull=False), limit)


def faults_by_kind(version: Version) -> dict[str, int]:
    faults = Tally.objects.filter(version=version, opponent=None).exclude(fault="")
    return dict(faults.values_list("fault").annotate(Sum("games")).order_by("fault"))
