"""The form of a tournament's terms, for making one and for changing it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone

from arena.course.assignments import WantedMilestone, with_references
from arena.web.forms.base import (
    Form,
    ListField,
    TableField,
    VariantField,
    count_up_to,
    id_field,
    text_like,
    yes_or_no,
)
from bots.errors import UserError
from bots.site.models import Version
from bots.site.versions import anchor_version, find_bots, versions_by_id
from engines.protocol import GameInfo, Table
from tournaments.formats import Contest
from tournaments.formats.gauntlet import HIGHEST_CAP, Gauntlet
from tournaments.formats.knockout import Knockout
from tournaments.formats.milestones import FEWEST_GAMES, USUAL_MOST_GAMES
from tournaments.formats.round_robin import LARGEST_CROSS_PLAY_FIELD, RoundRobin
from tournaments.formats.series import Series
from tournaments.formats.swiss import Swiss
from tournaments.play.table_names import table_code
from tournaments.site.models import Tournament
from tournaments.site.organising import seeding, setup
from tournaments.site.organising.editing import present_terms
from tournaments.site.rated import standard_clock
from tournaments.times import find_zone, in_zone, require_unambiguous, time_text

# Those that an organiser can set up.
KINDS = {
    RoundRobin.kind: "Round robin",
    Swiss.kind: "Swiss",
    Knockout.kind: "Knockout",
    Gauntlet.kind: "Assignment",
}
_MILESTONE = ("milestone_percent", "milestone_against", "milestone_table", "milestone_points")
_EMPTY_MILESTONES = 2
# In a duel, 20 games against each reference. In co-op, 24 deals.
_ASSIGNMENT_ROUNDS = {False: 10, True: 2}
_USUAL_QUALIFIERS = 8


class TypedTimeField(forms.CharField):
    """Left without a zone, since the terms name one. Django's own field would give it the site's."""

    widget = forms.DateTimeInput({"type": "datetime-local"})

    def clean(self, value: str | None) -> datetime | None:
        text = super().clean(value)
        try:
            return datetime.fromisoformat(text) if text else None
        except ValueError:
            raise ValidationError(
                f"{text[:40]!r} is not a date and time. Write it like 2030-05-31 18:00."
            ) from None


class WordingForm(Form):
    name = text_like(Tournament, "name", autofocus=True)
    description = forms.CharField(required=False, strip=False, widget=forms.Textarea({"rows": 4}))


class TermsForm(WordingForm):
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in KINDS], required=False)
    # Both hold versions' ids. Ticking one enters its bot.
    entrants = ListField(id_field())
    pinned = ListField(id_field())
    rounds = count_up_to(setup.MOST_ROUNDS)
    clock = forms.CharField(required=False)
    variant = VariantField(required=False)
    tables = ListField(TableField())
    cross_play = yes_or_no(f"With up to {LARGEST_CROSS_PLAY_FIELD} entrants")
    no_openings = forms.BooleanField(required=False)
    deadline = TypedTimeField(required=False)
    starts_at = TypedTimeField(required=False)
    time_zone = forms.CharField(required=False)
    entries_per_author = count_up_to(setup.MOST_ENTRIES_PER_AUTHOR)
    against = ListField(id_field())
    # One of each for every row of milestones.
    milestone_percent = ListField(forms.IntegerField(required=False))
    milestone_against = ListField(id_field(required=False))
    milestone_table = ListField(TableField(required=False))
    milestone_points = ListField(forms.FloatField(required=False))
    most_games = count_up_to(HIGHEST_CAP, least=FEWEST_GAMES, required=False)
    seeded_from = id_field(required=False)
    qualifiers = count_up_to(setup.MOST_ENTRANTS, least=0, required=False)
    is_series = forms.BooleanField(required=False)
    target = count_up_to(setup.HIGHEST_TARGET, required=False)
    third_place = forms.BooleanField(required=False)
    sealed = forms.BooleanField(required=False)
    # Only for the estimate.
    hours = forms.FloatField(required=False, widget=forms.NumberInput({"min": 0, "step": "any"}))
    expected = count_up_to(Gauntlet.most_entrants, least=0, required=False)

    def clean_entrants(self) -> list[Version]:
        return _versions(self.cleaned_data["entrants"])

    def clean_pinned(self) -> list[Version]:
        return _versions(self.cleaned_data["pinned"])

    def _field(self) -> list[Version]:
        ticked = self.checked()["entrants"]
        return [*ticked, *(version for version in self.checked()["pinned"] if version not in ticked)]

    def _pins(self) -> list[Version]:
        values, field = self.checked(), self._field()
        if not (values["deadline"] or values["starts_at"]):
            return field
        pins = {*values["pinned"], *setup.pinned_among(field)}
        return [version for version in field if version in pins]

    def _qualifiers(self, game: GameInfo) -> list[Version]:
        values = self.checked()
        return seeding.qualifiers(
            game, seeding.find_source(game, values["seeded_from"]), values["qualifiers"] or 0
        )

    def proposed_tables(self, game: GameInfo) -> list[Table]:
        """A Swiss tournament finds each bot its tables, so it may as well have them all."""
        values = self.checked()
        if values["kind"] == Swiss.kind and game.is_coop:
            return list(Swiss(game=game).tables_played)
        return setup.tables_for(
            game, [*self._field(), *self._qualifiers(game)], is_open=bool(values["deadline"])
        )

    @property
    def milestone_rows(self) -> list[tuple[object, ...]]:
        """To show: those that it has, and some empty ones."""
        rows = zip_longest(*(self[name].value() or () for name in _MILESTONE), fillvalue="")
        return [*(row for row in rows if row[0] or row[-1]), *[("", "", "", "")] * _EMPTY_MILESTONES]

    def _milestones(self) -> Iterator[WantedMilestone]:
        rows = zip_longest(*(self.checked()[name] for name in _MILESTONE))
        for number, (percent, against, table, points) in enumerate(rows, 1):
            if percent is not None and points is not None:
                yield WantedMilestone(percent, points, against, table)
            elif percent is not None or points is not None:
                raise UserError(f"Milestone {number} needs both a score and points. Fill in or clear both.")

    def _format(self, game: GameInfo, kept: Collection[int]) -> Contest:
        values, milestones = self.checked(), list(self._milestones())
        shared: dict[str, Any] = {
            "game": game,
            "tables": values["tables"] or ([] if milestones else self.proposed_tables(game)),
            "openings": not values["no_openings"],
            **{name: values[name] for name in ("rounds", "variant")},
        }
        if values["kind"] == Swiss.kind:
            return Swiss(**shared)
        if values["kind"] == Knockout.kind:
            if values["is_series"] and values["target"] is None:
                raise UserError(f"A series needs a total to play to, such as {Series.target}.")
            target = values["target"] if values["is_series"] else None
            return Knockout(
                target=target, third_place=values["third_place"], sealed=values["sealed"], **shared
            )
        if values["kind"] != Gauntlet.kind:
            return RoundRobin(cross_play=values["cross_play"], **shared)
        gauntlet = Gauntlet(most_games=values["most_games"] or USUAL_MOST_GAMES, **shared)
        return with_references(gauntlet, values["against"], milestones, kept)

    def terms(self, game: GameInfo) -> setup.Terms:
        terms = self._as_sent(game)
        _require_meant_times(terms)
        return terms

    def _as_sent(self, game: GameInfo, kept_references: Collection[int] = ()) -> setup.Terms:
        values, pins = self.checked(), self._pins()
        own = ("name", "description", "deadline", "starts_at", "entries_per_author", "clock")
        terms = setup.Terms(
            format=self._format(game, kept_references),
            entrants=pins,
            bots=find_bots([version.bot_id for version in self._field() if version not in pins]),
            time_zone=values["time_zone"] or "UTC",
            seeded_from=seeding.find_source(game, values["seeded_from"]),
            **{name: values[name] for name in own},
        )
        return setup.with_qualifiers(terms, values["qualifiers"] or 0)


def _require_meant_times(terms: setup.Terms, present: setup.Terms | None = None) -> None:
    """A typed time that is unclear or past is a slip. Only a script can mean "at once" by it."""
    zone = find_zone(terms.time_zone)
    for what, moment in (("deadline", terms.deadline), ("start", terms.starts_at)):
        if moment:
            require_unambiguous(moment, zone, what)
    # A new deadline that has passed is refused wherever it comes from.
    start = terms.starts_at or (terms.deadline if present and terms.deadline == present.deadline else None)
    if start is None or (present and start == (present.starts_at or present.deadline)):
        return
    if (start := in_zone(start, zone)) <= timezone.now():
        at_once = "press Start now on its page" if present else "leave it empty"
        raise UserError(
            f"The start, {time_text(start, zone.key)}, has already passed. "
            f"Choose a later one, and check the time zone. To start at once, {at_once}."
        )


def _versions(ids: list[int]) -> list[Version]:
    found = {pk: version for pk, version in versions_by_id(ids).items() if not version.bot.is_draft}
    if len(found) < len(set(ids)):
        raise ValidationError("One of those entrants does not exist. Choose them again.")
    return [found[pk] for pk in ids]


class EstimateForm(TermsForm):
    name = forms.CharField(required=False)

    def clean_name(self) -> str:
        """The name can wait, since it changes no figure."""
        return str(self.cleaned_data["name"] or "Unnamed")


class EditForm(TermsForm):
    def applied_to(self, present: setup.Terms) -> setup.Terms:
        """What the form cannot show stays as it is, unless it was changed."""
        format, shown = present.format, _as_typed(present)
        terms = self._as_sent(format.game, present.references)
        if terms.format.kind != format.kind:
            raise UserError("A tournament cannot change its kind. Make a new one instead.")
        # The form has no way to ask for table sizes and the house partner, so it must not drop them either.
        has_sizes = (
            isinstance(format, RoundRobin | Swiss | Knockout) and format.game.is_coop and not format.tables
        )
        if has_sizes and set(self["tables"].value()) == set(shown["tables"]):
            kept = {name: getattr(format, name) for name in ("tables", "table_sizes", "variant")}
            terms = replace(terms, format=replace(terms.format, **kept))
        # Nor does it show seconds.
        same = [name for name in ("deadline", "starts_at") if self[name].value() == shown[name]]
        is_same_zone = terms.time_zone == present.time_zone
        terms = replace(terms, **{name: getattr(present, name) for name in same if is_same_zone})
        _require_meant_times(terms, present)
        return terms


def _as_typed(terms: setup.Terms) -> dict[str, Any]:
    format, game = terms.format, terms.format.game
    typed: dict[str, Any] = {
        **{name: getattr(terms, name) for name in ("name", "description", "time_zone", "entries_per_author")},
        **{
            name: f"{moment.astimezone(ZoneInfo(terms.time_zone)):%Y-%m-%dT%H:%M}" if moment else ""
            for name, moment in (("deadline", terms.deadline), ("starts_at", terms.starts_at))
        },
        "kind": format.kind,
        "clock": terms.clock or standard_clock(),
        "variant": format.variant,
        "no_openings": not format.openings,
        "entrants": [str(version.pk) for version in terms.entrants],
        "expected": 10,
    }
    if isinstance(format, Contest):
        tables = format.tables_played if game.is_coop else ()
        typed |= {"rounds": format.rounds, "tables": [table_code(game, table) for table in tables]}
    if isinstance(format, RoundRobin):
        typed["cross_play"] = {True: "yes", False: "no", None: ""}[format.cross_play]
    if isinstance(format, Knockout):
        typed |= {"is_series": format.target is not None, "target": format.target or Series.target}
        typed |= {"third_place": format.third_place, "sealed": format.sealed, "qualifiers": 0}
        typed["seeded_from"] = str(terms.seeded_from.pk) if terms.seeded_from else ""
    if isinstance(format, Gauntlet):
        rows = [
            (percent, str(against or ""), table_code(game, table) if table else "", f"{points:g}")
            for percent, points, against, table in format.milestones
        ]
        implied = {one.reference for one in format.milestones}
        typed |= dict(zip(_MILESTONE, zip(*rows, strict=True), strict=False))
        typed |= {
            "against": [str(pk) for pk in format.against if pk not in implied],
            "most_games": format.most_games,
        }
    return typed


def initial_terms(game: GameInfo, kind: str, like: Tournament | None, seeds: int = 0) -> dict[str, Any]:
    """Those of an earlier tournament, or else the usual ones. `seeds` is the id of a knockout's source."""
    if like and like.is_contest and like.game == game.name:
        return _as_typed(setup.terms_of(like))
    usual = setup.Terms(name="", format=RoundRobin(game=game), time_zone=settings.TIME_ZONE)
    more: dict[str, Any] = {"tables": []}
    if kind == Gauntlet.kind:
        usual = replace(usual, format=Gauntlet(game=game, rounds=_ASSIGNMENT_ROUNDS[game.is_coop]))
    elif kind == Knockout.kind:
        source = seeding.sources(game).filter(pk=seeds).first()
        usual = replace(usual, format=Knockout(game=game), seeded_from=source)
        more["qualifiers"] = min(_USUAL_QUALIFIERS, len(seeding.candidates(game, source)))
    else:
        format = Swiss(game=game) if kind == Swiss.kind else usual.format
        usual = replace(usual, format=format, entrants=[anchor_version(game)])
    return _as_typed(usual) | more


def present_values(tournament: Tournament) -> dict[str, Any]:
    return _as_typed(present_terms(tournament))
