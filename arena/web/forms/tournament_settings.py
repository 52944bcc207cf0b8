"""The form of a tournament's terms, for making one and for changing it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils import timezone

from arena.services.assignments import WantedMilestone, with_references
from arena.web.forms.base import (
    ChangeForm,
    Form,
    ListField,
    TableField,
    TimeField,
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
from tournaments.ratings.anchors import pools_of
from tournaments.site.contests import seeding, setup
from tournaments.site.contests.editing import present_settings
from tournaments.site.contests.field_strength import known_ratings
from tournaments.site.games.rated import standard_clock
from tournaments.site.models import Tournament
from tournaments.times import find_zone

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


class _MilestoneRows(forms.Widget):
    """Templates write the rows. Each is sent as one value in each of four lists."""

    def value_from_datadict(self, data: Any, files: Mapping[str, Any], name: str) -> list[tuple[str, ...]]:
        rows = zip_longest(*map(data.getlist, _MILESTONE), fillvalue="")
        return [row for row in rows if row[0] or row[-1]]


class MilestonesField(ListField):
    widget = _MilestoneRows

    def __init__(self) -> None:
        super().__init__(TableField(required=False))

    def to_python(self, value: Sequence[Any] | None) -> list[object]:
        milestones: list[object] = []
        for number, (percent, against, table, points) in enumerate(value or (), 1):
            if not (percent and points):
                raise ValidationError(
                    f"Milestone {number} needs both a score and points. Fill in or clear both."
                )
            figures = forms.IntegerField().clean(percent), forms.FloatField().clean(points)
            reference = id_field(required=False).clean(against)
            milestones.append(WantedMilestone(*figures, reference, self._item.clean(table)))
        return milestones


class WordingForm(Form):
    name = text_like(Tournament, "name", autofocus=True)
    description = forms.CharField(required=False, strip=False, widget=forms.Textarea({"rows": 4}))


class SettingsForm(WordingForm):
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
    deadline = TimeField(required=False)
    starts_at = TimeField(required=False)
    time_zone = forms.CharField(required=False)
    entries_per_author = count_up_to(setup.MOST_ENTRIES_PER_AUTHOR)
    against = ListField(id_field())
    milestones = MilestonesField()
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

    def checked(self) -> dict[str, Any]:
        """A time is read in the zone that stood beside it."""
        zone = self.data.get("time_zone", self.initial.get("time_zone", ""))
        with timezone.override(find_zone(zone.strip() or "UTC")):
            return super().checked()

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
        locked = {*values["pinned"], *setup.locked_among(field)}
        return [version for version in field if version in locked]

    def _qualifiers(self, game: GameInfo) -> list[Version]:
        values = self.checked()
        return seeding.qualifiers(
            game, seeding.find_source(game, values["seeded_from"]), values["qualifiers"] or 0
        )

    def proposed_tables(self, game: GameInfo) -> list[Table]:
        values = self.checked()
        field = [*self._field(), *self._qualifiers(game)]
        return pools_of(game)[0].tables_for(known_ratings(game, field, is_open=bool(values["deadline"])))

    @property
    def milestone_rows(self) -> list[tuple[str, ...]]:
        """To show: those that it has, and some empty ones."""
        return [*(self["milestones"].value() or ()), *[("", "", "", "")] * _EMPTY_MILESTONES]

    def _format(self, game: GameInfo, kept: Collection[int]) -> Contest:
        values, milestones = self.checked(), self.checked()["milestones"]
        # The other kinds find their own tables, and so do milestones.
        needs_tables = values["kind"] == Gauntlet.kind and not milestones
        shared: dict[str, Any] = {
            "game": game,
            "tables": values["tables"] or (self.proposed_tables(game) if needs_tables else []),
            "openings": not values["no_openings"],
            "rounds": values["rounds"],
            # In co-op the tables say the variant.
            "variant": "" if game.is_coop else values["variant"],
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

    def settings(self, game: GameInfo, kept_references: Collection[int] = ()) -> setup.Settings:
        values, locked = self.checked(), self._pins()
        own = ("name", "description", "deadline", "starts_at", "entries_per_author", "clock")
        settings = setup.Settings(
            format=self._format(game, kept_references),
            entrants=locked,
            bots=find_bots([version.bot_id for version in self._field() if version not in locked]),
            time_zone=values["time_zone"] or "UTC",
            seeded_from=seeding.find_source(game, values["seeded_from"]),
            **{name: values[name] for name in own},
        )
        return setup.with_qualifiers(settings, values["qualifiers"] or 0)


def _versions(ids: list[int]) -> list[Version]:
    found = {pk: version for pk, version in versions_by_id(ids).items() if not version.bot.is_draft}
    if len(found) < len(set(ids)):
        raise ValidationError("One of those entrants does not exist. Choose them again.")
    return [found[pk] for pk in ids]


class EstimateForm(SettingsForm):
    name = forms.CharField(required=False)

    def clean_name(self) -> str:
        """The name can wait, since it changes no figure."""
        return str(self.cleaned_data["name"] or "Unnamed")


class WordingChangeForm(ChangeForm, WordingForm):
    """What can still be changed after the start."""


class EditForm(ChangeForm, SettingsForm):
    @classmethod
    def apply(cls, data: QueryDict, present: setup.Settings) -> setup.Settings:
        """The present terms, with the changes that were sent."""
        format, game = present.format, present.format.game
        form = cls(data, initial=_as_typed(present), game=game)
        if "time_zone" not in form.typed_changes:
            # The page shows a time without its seconds and its offset, and an unchanged one keeps both.
            form.initial.update(deadline=present.deadline, starts_at=present.starts_at)
        settings, changes = form.settings(game, present.references), form.changes()
        if settings.format.kind != format.kind:
            raise UserError("A tournament cannot change its kind. Make a new one instead.")
        # The form shows tables as ticks, however they were named.
        if game.is_coop and changes.keys().isdisjoint(("tables", "milestones")):
            kept = {name: getattr(format, name) for name in ("tables", "table_sizes", "variant")}
            settings = replace(settings, format=replace(settings.format, **kept))
        return settings


def _as_typed(settings: setup.Settings) -> dict[str, Any]:
    format, game = settings.format, settings.format.game
    typed: dict[str, Any] = {
        **{
            name: getattr(settings, name)
            for name in ("name", "description", "time_zone", "entries_per_author")
        },
        **{
            name: f"{moment.astimezone(ZoneInfo(settings.time_zone)):%Y-%m-%dT%H:%M}" if moment else ""
            for name, moment in (("deadline", settings.deadline), ("starts_at", settings.starts_at))
        },
        "kind": format.kind,
        "clock": settings.clock or standard_clock(),
        "variant": format.variant,
        "no_openings": not format.openings,
        "entrants": [str(version.pk) for version in settings.entrants],
        "expected": 10,
    }
    if isinstance(format, Contest):
        tables = format.tables_played if game.is_coop and not format.awaits_tables else ()
        typed |= {"rounds": format.rounds, "tables": [table_code(game, table) for table in tables]}
    if isinstance(format, RoundRobin):
        typed["cross_play"] = {True: "yes", False: "no", None: ""}[format.cross_play]
    if isinstance(format, Knockout):
        typed |= {"is_series": format.target is not None, "target": format.target or Series.target}
        typed |= {"third_place": format.third_place, "sealed": format.sealed, "qualifiers": 0}
        typed["seeded_from"] = str(settings.seeded_from.pk) if settings.seeded_from else ""
    if isinstance(format, Gauntlet):
        typed["milestones"] = [
            (str(percent), str(against or ""), table_code(game, table) if table else "", _exactly(points))
            for percent, points, against, table in format.milestones
        ]
        implied = {one.reference for one in format.milestones}
        typed |= {
            "against": [str(pk) for pk in format.against if pk not in implied],
            "most_games": format.most_games,
        }
    return typed


def _exactly(number: float) -> str:
    return str(number).removesuffix(".0")


def initial_settings(game: GameInfo, kind: str, like: Tournament | None, seeds: int = 0) -> dict[str, Any]:
    """Those of an earlier tournament, or else the usual ones. `seeds` is the id of a knockout's source."""
    if like and like.is_contest and like.game == game.name:
        return _as_typed(setup.settings_for_clone(like))
    usual = setup.Settings(name="", format=RoundRobin(game=game), time_zone=settings.TIME_ZONE)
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
    return _as_typed(present_settings(tournament))
