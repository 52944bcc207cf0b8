from django import forms

from arena.web.forms.base import ChangeForm, Form
from arena.web.forms.fields import TimeField, id_field
from tournaments.site.contests.entries import LONGEST_REASON


class DisqualifyForm(Form):
    entrant = id_field()
    reason = forms.CharField(required=False, max_length=LONGEST_REASON)


class ReasonForm(ChangeForm):
    reason = forms.CharField(
        required=False, max_length=LONGEST_REASON, widget=forms.TextInput({"autofocus": True})
    )


class AuthorForm(Form):
    author = forms.CharField(widget=forms.TextInput({"list": "authors", "autocomplete": "off"}))


class ExtensionForm(Form):
    deadline = TimeField()


class VersionChoiceForm(Form):
    version = id_field()
    with_team = forms.BooleanField(required=False)


class GradeForm(Form):
    grade = forms.FloatField(required=False, widget=forms.NumberInput({"min": 0, "step": "any"}))
    reason = forms.CharField(required=False, max_length=LONGEST_REASON)
