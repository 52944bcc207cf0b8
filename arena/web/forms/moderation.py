from django import forms

from arena.web.forms.base import ChangeForm, Form, yes_or_no


class NameForm(ChangeForm):
    """A new name, or else the button that hides the present one."""

    name = forms.CharField(required=False, widget=forms.TextInput({"autocomplete": "off", "required": True}))
    hide_name = forms.BooleanField(required=False)


class SuspendForm(Form):
    suspended = yes_or_no()


class EraseForm(Form):
    confirmation = forms.CharField(widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "off"}))


class EraseOwnForm(Form):
    password = forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"}))
