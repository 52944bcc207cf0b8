from arena.web.forms.base import ChangeForm, Form, TimeField, id_field, text_like
from tournaments.site.models import Entrant


class EntryForm(Form):
    bot = id_field()


class DisqualifyForm(Form):
    entrant = id_field()
    reason = text_like(Entrant, "reason", required=False)


class ReasonForm(ChangeForm):
    reason = text_like(Entrant, "reason", required=False, autofocus=True)


class ExtensionForm(Form):
    deadline = TimeField()


class VersionChoiceForm(Form):
    version = id_field()
