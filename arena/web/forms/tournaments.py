from collections import Counter
from datetime import datetime
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError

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
from bots.site.models import Version
from bots.site.versions import anchor_version, find_bots, versions_by_id
from engines.protocol import GameInfo, Table
from tournaments.formats.round_robin import LARGEST_CROSS_PLAY_FIELD, RoundRobin
from tournaments.play.table_names import table_code
from tournaments.site.models import Entrant, Tournament
from tournaments.site.organising import setup
from tournaments.site.rated import standard_clock


class _TypedTimeField(forms.CharField):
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


class TermsForm(Form):
    name = text_like(Tournament, "name", autofocus=True)
    # Both hold versions' ids. Ticking one enters its bot.
    entrants = ListField(id_field())
    pinned = ListField(id_field())
    rounds = count_up_to(setup.MOST_ROUNDS)
    clock = forms.CharField(required=False)
    variant = VariantField(required=False)
    tables = ListField(TableField())
    cross_play = yes_or_no(f"With up to {LARGEST_CROSS_PLAY_FIELD} entrants")
    no_openings = forms.BooleanField(required=False)
    deadline = _TypedTimeField(required=False)
    starts_at = _TypedTimeField(required=False)
    time_zone = forms.CharField(required=False)
    entries_per_author = count_up_to(setup.MOST_ENTRIES_PER_AUTHOR)
    # Only for the estimate.
    expected = count_up_to(setup.MOST_ENTRANTS, least=0, required=False)

    def clean_entrants(self) -> list[Version]:
        return _versions(self.cleaned_data["entrants"])

    def clean_pinned(self) -> list[Version]:
        return _versions(self.cleaned_data["pinned"])

    def _field(self) -> list[Version]:
        ticked = self.checked()["entrants"]
        return [*ticked, *(version for version in self.checked()["pinned"] if version not in ticked)]

    def _pins(self) -> list[Version]:
        """Also those for which no later upload can be meant: the house's, and several of one bot."""
        values, field = self.checked(), self._field()
        if not (values["deadline"] or values["starts_at"]):
            return field
        counts = Counter(version.bot_id for version in field)
        return [one for one in field if one in values["pinned"] or one.bot.is_house or counts[one.bot_id] > 1]

    def proposed_tables(self, game: GameInfo) -> list[Table]:
        return setup.tables_for(game, self._field(), is_open=bool(self.checked()["deadline"]))

    def terms(self, game: GameInfo) -> setup.Terms:
        values = self.checked()
        format = RoundRobin(
            tables=values["tables"] or self.proposed_tables(game),
            game=game,
            openings=not values["no_openings"],
            **{name: values[name] for name in ("rounds", "variant", "cross_play")},
        )
        own, pins = ("name", "deadline", "starts_at", "entries_per_author", "clock"), self._pins()
        return setup.Terms(
            format=format,
            entrants=pins,
            bots=find_bots([version.bot_id for version in self._field() if version not in pins]),
            time_zone=values["time_zone"] or "UTC",
            **{name: values[name] for name in own},
        )


def _versions(ids: list[int]) -> list[Version]:
    found = {pk: version for pk, version in versions_by_id(ids).items() if not version.bot.is_draft}
    if len(found) < len(set(ids)):
        raise ValidationError("One of those entrants does not exist. Choose them again.")
    return [found[pk] for pk in ids]


class EstimateForm(TermsForm):
    name = forms.CharField(required=False)


def initial_terms(game: GameInfo, like: Tournament | None) -> dict[str, Any]:
    """Those of an earlier tournament, or else the usual ones."""
    model = like or Tournament(clock=standard_clock(), time_zone=settings.TIME_ZONE)
    again = setup.terms_of(like) if like else None
    tables = again.format.tables_played if again and isinstance(again.format, RoundRobin) else ()
    return {
        **{
            name: getattr(model, name)
            for name in ("rounds", "clock", "variant", "time_zone", "entries_per_author")
        },
        "name": again.name if again else "",
        "entrants": [str(version.pk) for version in (again.entrants if again else [anchor_version(game)])],
        "tables": [table_code(game, table) for table in tables],
        "cross_play": {True: "yes", False: "no", None: ""}[model.cross_play],
        "no_openings": not model.openings,
        "expected": 10,
    }


class EntryForm(Form):
    bot = id_field()


class DisqualifyForm(Form):
    entrant = id_field()
    reason = text_like(Entrant, "reason", required=False)
