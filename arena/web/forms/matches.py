from django import forms

from arena.web.forms.base import Form, ListField, VersionField, id_field
from bots.site.models import Version


class FilterForm(Form):
    """The fields of `Search`."""

    tournament = id_field(required=False)
    game = forms.CharField(required=False)
    bot = id_field(required=False)
    version = id_field(required=False)
    opponent = id_field(required=False)
    against = id_field(required=False)
    result = forms.CharField(required=False)
    fault = forms.CharField(required=False)
    counted = forms.BooleanField(required=False)


class SeatingForm(Form):
    seat = forms.IntegerField(required=False, min_value=0)
    # In order of seats, with or without the person's own.
    bot = ListField(VersionField())
    variant = forms.CharField(required=False)

    def seats(self, players: int | None = None) -> list[Version | None]:
        """With None where the person sits. If all `players` seats have a bot, the person replaces one."""
        bots, own = self.checked()["bot"], self.checked()["seat"] or 0
        return [*bots[:own], None, *bots[own + (len(bots) == players) :]]


class ActionForm(Form):
    action = forms.CharField()
    seen = forms.IntegerField(required=False)
