"""One form holds a tournament's settings, both to make a tournament and to change it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest
from typing import Any, cast
from zoneinfo import ZoneInfo

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import QueryDict

from arena.course.models import Student
from arena.services.formats import WantedMilestone, changed
from arena.web.forms.base import ChangeForm, Form, about
from arena.web.forms.fields import (
    ListField,
    TableField,
    TimeField,
    as_invalid,
    count_up_to,
    id_field,
    text_like,
    yes_or_no,
)
from bots.errors import UserError
from bots.site.models import Membership, Version
from bots.site.versions import anchor_version, find_bots, versions_by_id
from engines.protocol import GameInfo, Table
from tournaments.formats import CONTESTS
from tournaments.formats.contest import Contest
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.series import Series
from tournaments.formats.settings import Setting, plain_settings, settings_of
from tournaments.modes import mode_of
from tournaments.play.table_names import table_code
from tournaments.ratings.anchors import pools_of
from tournaments.site.contests import seeding, setup
from tournaments.site.contests.field_strength import known_ratings
from tournaments.site.games.rated import standard_clock
from tournaments.site.models import Tournament
from tournaments.times import find_zone, in_zone

_MILESTONE = ("milestone_percent", "milestone_against", "milestone_table", "milestone_points")
_EMPTY_MILESTONES = 2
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


def _field_name(setting: Setting) -> str:
    """A box is unticked by default, so the box of a setting that is on by default turns it off."""
    return f"no_{setting.name}" if setting.default is True else setting.name


def _field_for(setting: Setting, game: GameInfo) -> forms.Field:
    field: forms.Field
    if setting.plain_type is bool:
        choices = ("", setting.unset), ("yes", "Yes"), ("no", "No")
        field = yes_or_no(*choices) if setting.is_optional else forms.BooleanField(required=False)
    else:
        limits = {"min": setting.least, "max": setting.most}
        number = forms.IntegerField if setting.plain_type is int else forms.FloatField
        field = number(required=False, widget=forms.NumberInput(limits))
    field.label, field.help_text = setting.label, setting.hint.format_map(mode_of(game).words)
    return field


class SettingsForm(Form):
    """The form also has a field for each plain setting of the format that `kind` names."""

    name = text_like(Tournament, "given_name", autofocus=True)
    description = forms.CharField(required=False, strip=False, widget=forms.Textarea({"rows": 4}))
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in CONTESTS], required=False)
    # Both lists hold versions' ids. Ticking a version enters its bot.
    entrants = ListField(id_field())
    pinned = ListField(id_field())
    clock = forms.CharField(required=False)
    variant = forms.CharField(required=False)
    tables = ListField(TableField())
    # The zone is cleaned before the times that are read in it.
    time_zone = forms.CharField(required=False, widget=forms.TextInput({"list": "zones", "required": True}))
    deadline = TimeField(required=False)
    starts_at = TimeField(required=False)
    entries_per_author = count_up_to(setup.MOST_ENTRIES_PER_AUTHOR)
    against = ListField(id_field())
    milestones = MilestonesField()
    starting_points = ListField(forms.CharField())
    seeded_from = id_field(required=False)
    qualifiers = count_up_to(setup.MOST_ENTRANTS, least=0, required=False)
    # Unless this is ticked, the setting `target` is left empty.
    is_series = forms.BooleanField(required=False)
    # The clone of an assignment takes over what was submitted to it.
    keeps_submissions = forms.BooleanField(required=False)
    # These two fields are only for the estimate.
    hours = forms.FloatField(required=False, widget=forms.NumberInput({"min": 0, "step": "any"}))
    expected = count_up_to(Gauntlet.most_entrants, least=0, required=False)

    def __init__(self, data: QueryDict | None = None, *, game: GameInfo, **options: Any) -> None:
        super().__init__(data, game=game, **options)
        self.game = game
        variants = [("", "standard"), *((name, name) for name in game.variants)]
        self.fields["variant"].widget = forms.Select(choices=variants)
        if mode_of(game).has_many_rivals and len(game.table_sizes) > 1:
            sizes = [(size, size) for size in sorted(game.table_sizes)]
            self.fields["players"] = forms.TypedChoiceField(choices=sizes, coerce=int, required=False)
        self.format_type = CONTESTS.get(self.initial.get("kind") or self.data.get("kind", ""), RoundRobin)
        offered = [one for one in plain_settings(self.format_type).values() if one.suits(game)]
        self._settings = {_field_name(one): one for one in offered}
        self.fields |= {name: _field_for(one, game) for name, one in self._settings.items()}

    @property
    def setting_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._settings]

    @as_invalid()
    def clean_time_zone(self) -> str:
        """A time is read in the zone that stood beside it, even if someone has changed the zone since."""
        return find_zone(self.data.get("time_zone", self["time_zone"].data or "").strip() or "UTC").key

    def clean_deadline(self) -> datetime | None:
        return self._in_zone("deadline")

    def clean_starts_at(self) -> datetime | None:
        return self._in_zone("starts_at")

    @as_invalid()
    def _in_zone(self, name: str) -> datetime | None:
        moment: datetime | None = self.cleaned_data[name]
        # The page shows a time without its offset, so a time that no one has changed may be unclear.
        is_new = name in self.typed or "time_zone" in self.typed
        zone = self.cleaned_data.get("time_zone")
        return in_zone(moment, ZoneInfo(zone)) if moment and zone and is_new else moment

    def clean_entrants(self) -> list[Version]:
        return _versions(self.cleaned_data["entrants"])

    def clean_pinned(self) -> list[Version]:
        return _versions(self.cleaned_data["pinned"])

    def _field(self) -> list[Version]:
        ticked = self.cleaned_data["entrants"]
        return [*ticked, *(version for version in self.cleaned_data["pinned"] if version not in ticked)]

    def proposed_tables(self) -> list[Table]:
        values, game = self.cleaned_data, self.game
        source = seeding.find_source(game, values["seeded_from"])
        field = [*self._field(), *seeding.qualifiers(game, source, values["qualifiers"] or 0)]
        return pools_of(game)[0].tables_for(known_ratings(game, field, is_open=bool(values["deadline"])))

    @property
    def milestone_rows(self) -> list[tuple[str, ...]]:
        """The page shows the milestones that the form has, and some empty rows."""
        return [*(self["milestones"].value() or ()), *[("", "", "", "")] * _EMPTY_MILESTONES]

    def _format_values(self, format: Contest, names: Collection[str]) -> dict[str, Any]:
        """Returns the format's settings as the fields of these names give them."""
        typed, values = self.cleaned_data, dict[str, Any]()
        for name, setting in self._settings.items():
            if name in names:
                value = not typed[name] if setting.default is True else typed[name]
                values[setting.name] = setting.default if value is None else value
        if "target" in self._settings and not {"is_series", "target"}.isdisjoint(names):
            if typed["is_series"] and typed["target"] is None:
                raise UserError(f"Give the total that wins a series, such as {Series.target}.", "target")
            values["target"] = typed["target"] if typed["is_series"] else None
        if "against" in settings_of(type(format)) and not {"against", "milestones"}.isdisjoint(names):
            values |= {"against": typed["against"], "milestones": typed["milestones"]}
            # The other formats find their own tables, and so do milestones.
            if not (typed["tables"] or typed["milestones"]):
                typed, names = typed | {"tables": self.proposed_tables()}, {*names, "tables"}
        if "starting_points" in names:
            values["starting_points"] = typed["starting_points"]
        # The form shows tables as ticks, however they were named, and a table says its variant.
        if format.difficulties and "tables" in names:
            values |= {"tables": typed["tables"], "table_sizes": (), "variant": ""}
        elif not format.difficulties and "variant" in names:
            values["variant"] = typed["variant"]
        if "players" in names and typed["players"]:
            values["table_sizes"] = [typed["players"]]
        return values

    def applied_to(self, present: setup.Settings, names: Collection[str]) -> setup.Settings:
        """Only the fields of these names change the present settings."""
        typed, format = self.cleaned_data, cast(Contest, present.format)
        own = {name: typed[name] for name in setup.SCHEDULE if name in names}
        if "time_zone" in names:
            # The times stay as the page shows them, and are read in the new zone.
            own |= {name: typed[name] for name in ("deadline", "starts_at")}
        if "seeded_from" in names:
            with about("seeded_from"):
                own["seeded_from"] = seeding.find_source(self.game, typed["seeded_from"])
        # The other settings of a format are menus and ticks, or have refusals that name their fields.
        with about("milestones"):
            format = changed(format, self._format_values(format, names))
            format.validate()
        return replace(present, format=format, **own)

    def settings(self) -> setup.Settings:
        typed, field = self.cleaned_data, self._field()
        is_later = typed["deadline"] or typed["starts_at"]
        locked = {*typed["pinned"], *setup.locked_among(field)} if is_later else field
        settings = setup.Settings(
            name=typed["name"],
            description=typed["description"],
            format=self.format_type(game=self.game),
            entrants=[version for version in field if version in locked],
            bots=find_bots([version.bot_id for version in field if version not in locked]),
        )
        settings = self.applied_to(settings, self.fields)
        with about("qualifiers"):
            return setup.with_qualifiers(settings, typed["qualifiers"] or 0)


def _versions(ids: list[int]) -> list[Version]:
    found = {pk: version for pk, version in versions_by_id(ids).items() if not version.bot.is_draft}
    if len(found) < len(set(ids)):
        raise ValidationError("One of the bots that you ticked no longer exists. Choose the bots again.")
    return [found[pk] for pk in ids]


class EditForm(ChangeForm, SettingsForm):
    @classmethod
    def apply(cls, data: QueryDict, present: setup.Settings) -> setup.Settings:
        """Returns the present settings with the changes that were sent."""
        form = cls(data, initial=as_typed(present), game=present.format.game)
        form.require_valid()
        return form.applied_to(present, form.typed)


class RegradeForm(EditForm):
    @classmethod
    def apply_to_format(cls, data: QueryDict, present: Contest) -> Contest:
        settings = setup.Settings(format=present)
        form = cls(data, initial=as_typed(settings), game=present.game)
        form.require_valid()
        names = form.typed.keys() & {"milestones", "against", "starting_points"}
        return cast(Contest, form.applied_to(settings, names).format)


def as_typed(settings: setup.Settings) -> dict[str, object]:
    format, game = cast(Contest, settings.format), settings.format.game
    implied = {one.reference for one in format.milestones}
    typed = {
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
        "players": format.tables_played[0].players,
        "tables": [] if format.awaits_tables else [table_code(game, table) for table in format.difficulties],
        "entrants": [str(version.pk) for version in settings.entrants],
        "against": [str(pk) for pk in format.against if pk not in implied],
        "milestones": [
            (str(percent), str(against or ""), table_code(game, table) if table else "", _exactly(points))
            for percent, points, against, table in format.milestones
        ],
        "starting_points": list(format.starting_points),
        "seeded_from": str(settings.seeded_from.pk) if settings.seeded_from else "",
        "qualifiers": 0,
        "expected": 10,
    }
    for name, setting in plain_settings(type(format)).items():
        value = getattr(format, name)
        if setting.plain_type is bool and setting.is_optional:
            value = {True: "yes", False: "no", None: ""}[value]
        typed[_field_name(setting)] = not value if setting.default is True else value
    return typed | {
        "is_series": typed.get("target") is not None,
        "target": typed.get("target") or Series.target,
    }


def _exactly(number: float) -> str:
    return str(number).removesuffix(".0")


def initial_settings(game: GameInfo, kind: str, like: Tournament | None, seeds: int = 0) -> dict[str, Any]:
    """Returns an earlier tournament's settings, or the usual ones. `seeds` is the id of the seeds' source."""
    if like and like.is_contest and like.game == game.name:
        return as_typed(setup.settings_for_clone(like)) | {"keeps_submissions": like.is_assignment}
    format = (CONTESTS[kind] if kind in CONTESTS and CONTESTS[kind].suits(game) else RoundRobin).proposed(
        game
    )
    usual = setup.Settings(format=format, time_zone=settings.TIME_ZONE)
    more: dict[str, object] = {"tables": []}
    if format.is_seeded:
        source = seeding.sources(game).filter(pk=seeds).first()
        usual = replace(usual, seeded_from=source)
        more["qualifiers"] = min(_USUAL_QUALIFIERS, len(seeding.candidates(game, source)))
    elif "against" not in settings_of(type(format)):
        usual = replace(usual, entrants=[anchor_version(game)])
    elif expected := _bots_of_the_class():
        more["expected"] = min(expected, Gauntlet.most_entrants)
    return as_typed(usual) | more


def _bots_of_the_class() -> int:
    """Each team submits one bot, and so does each student who has no team."""
    students = Student.objects.enrolled()
    members = Membership.objects.current().filter(user__in=students.values("user"))
    return students.count() - members.count() + members.values("team").distinct().count()
