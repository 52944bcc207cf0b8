from django import forms

from arena.web.forms.base import Form
from arena.web.forms.fields import ListField, VersionField, id_field
from bots.faults import FaultKind, kind_in_words
from bots.site.models import Version
from tournaments.site.games.search import ANY_FAULT
from tournaments.site.models import WinDrawLoss

_RESULTS = {"": "Any", **{result: result for result in WinDrawLoss.values}}
_FAULTS = {"": "All games", ANY_FAULT: "any error", **{kind.value: kind_in_words(kind) for kind in FaultKind}}


class FilterForm(Form):
    """The form has the fields of `Search`."""

    tournament = id_field(required=False)
    game = forms.CharField(required=False)
    bot = id_field(required=False)
    version = id_field(required=False)
    opponent = id_field(required=False)
    against = id_field(required=False)
    result = forms.ChoiceField(choices=_RESULTS, required=False)
    fault = forms.ChoiceField(choices=_FAULTS, required=False)
    counted = forms.BooleanField(required=False)


class SeatingForm(Form):
    seat = forms.IntegerField(required=False, min_value=0)
    # The bots are in the order of their seats, with or without one for the person's own seat.
    bot = ListField(VersionField())
    variant = forms.CharField(required=False)

    def seats(self, players: int | None = None) -> list[Version | None]:
        """The person's seat holds None. If all `players` seats have a bot, the person replaces one."""
        bots, own = self.cleaned_data["bot"], self.cleaned_data["seat"] or 0
        return [*bots[:own], None, *bots[own + (len(bots) == players) :]]


class ActionForm(Form):
    action = forms.CharField()
    seen = forms.IntegerField(required=False)
