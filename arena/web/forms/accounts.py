from django import forms

from arena.accounts.models import ApiToken, Policy
from arena.accounts.people import LARGEST_TEAM, LONGEST_NAME
from arena.web.forms.base import ChangeForm, Form, count_up_to, id_field, text_like, yes_or_no

_USER_NAME = {"autocomplete": "username", "autocapitalize": "off", "autofocus": True}


def _password(**attributes: object) -> forms.CharField:
    return forms.CharField(strip=False, widget=forms.PasswordInput(attributes))


def _either(**labels: str) -> forms.TypedChoiceField:
    """Radio buttons for `yes` and `no`. None if neither is chosen."""
    return forms.TypedChoiceField(
        widget=forms.RadioSelect,
        choices=labels.items(),
        coerce="yes".__eq__,
        empty_value=None,
        required=False,
    )


class LogInForm(Form):
    name = forms.CharField(widget=forms.TextInput(_USER_NAME))
    password = _password(autocomplete="current-password")


class SetPasswordForm(Form):
    password = _password(autocomplete="new-password", minlength=8)


class SignUpForm(SetPasswordForm):
    name = forms.CharField(widget=forms.TextInput(_USER_NAME | {"maxlength": LONGEST_NAME}))


class TokenForm(Form):
    label = text_like(ApiToken, "label", placeholder="My laptop")


class PolicyForm(ChangeForm):
    sign_up = forms.ChoiceField(
        label="Sign-up",
        widget=forms.RadioSelect,
        choices=[
            (Policy.SignUp.OPEN, "Open to anyone who reaches the site"),
            (Policy.SignUp.INVITATION, "By invitation link"),
            (Policy.SignUp.CLOSED, "Closed: organisers make the accounts"),
        ],
    )
    private = forms.BooleanField(required=False)
    # None while an upgraded site's organiser has not decided.
    native_code = _either(no="Python only", yes="Also machine code that they bring, such as compiled C")
    publishing = _either(yes="Authors may publish them", no="Publishing is forbidden")
    team_size = count_up_to(LARGEST_TEAM, least=0, required=False)


class NewUserForm(Form):
    name = forms.CharField(widget=forms.TextInput({"maxlength": LONGEST_NAME, "autocomplete": "off"}))


class AppointForm(Form):
    organiser = yes_or_no()
    assistant = yes_or_no()


class RetryForm(Form):
    job = id_field(required=False)


class FindForm(Form):
    q = forms.CharField(required=False, max_length=200, widget=forms.SearchInput)

    @property
    def wanted(self) -> str:
        """Empty if it is nonsense."""
        return str(self.cleaned_data["q"]) if self.is_valid() else ""
