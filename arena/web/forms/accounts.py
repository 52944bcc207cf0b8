from typing import Any

from django import forms
from django.contrib.auth.forms import PasswordChangeForm, PasswordResetForm
from django.contrib.auth.models import User
from django.http import QueryDict

from arena.accounts.models import ApiToken, Policy
from arena.accounts.people import LARGEST_TEAM, LONGEST_NAME
from arena.course import addresses
from arena.mail import outbox
from arena.web.forms.base import ChangeForm, Form
from arena.web.forms.fields import count_up_to, password_field, text_like, yes_or_no

_USER_NAME = {"autocomplete": "username", "autocapitalize": "off", "autofocus": True}


class LogInForm(Form):
    name = forms.CharField(widget=forms.TextInput(_USER_NAME))
    password = password_field()


class SetPasswordForm(Form):
    password = password_field("new-password", minlength=8)


class SignUpForm(SetPasswordForm):
    name = forms.CharField(widget=forms.TextInput(_USER_NAME | {"maxlength": LONGEST_NAME}))


class ChangePasswordForm(Form, PasswordChangeForm):
    old_password = password_field()
    new_password1 = password_field("new-password", minlength=8)

    def __init__(self, data: QueryDict | None = None, user: User | None = None, **options: Any) -> None:
        super().__init__(data, user=user, **options)

    def validate_password_for_user(self, user: User, password_field_name: str = "") -> None:
        """Django would show what is wrong with the new password at the field that repeats it."""
        super().validate_password_for_user(user, "new_password1")


class OwnPasswordForm(Form):
    """Someone who has no password leaves the field out."""

    password = password_field(required=False)


class AddressForm(OwnPasswordForm):
    address = forms.EmailField(
        max_length=addresses.LONGEST, widget=forms.EmailInput({"autocomplete": "email"})
    )


class ForgottenPasswordForm(Form, PasswordResetForm):
    def save(self, *_: Any, **__: Any) -> None:
        """Django would send the mail during the request, and the delay would tell who is known."""
        outbox.ask_for_reset(self.cleaned_data["email"])


class NoticesForm(ChangeForm):
    reminder = forms.BooleanField(required=False)
    extension = forms.BooleanField(required=False)
    grade = forms.BooleanField(required=False)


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
    passwords = yes_or_no(
        ("yes", "Everyone may use a password, or their campus account"),
        ("no", "Only organisers may use a password"),
        widget=forms.RadioSelect,
    )
    # The value is None while an upgraded site's organiser has not decided.
    native_code = yes_or_no(
        ("no", "Python only"),
        ("yes", "Python, and compiled code that a bot brings, such as C"),
        widget=forms.RadioSelect,
    )
    publishing = yes_or_no(
        ("yes", "Authors may publish their code"),
        ("no", "Publishing is forbidden"),
        widget=forms.RadioSelect,
    )
    team_size = count_up_to(LARGEST_TEAM, least=0, required=False)


class NewUserForm(Form):
    name = forms.CharField(widget=forms.TextInput({"maxlength": LONGEST_NAME, "autocomplete": "off"}))


class FindForm(Form):
    q = forms.CharField(required=False, max_length=200, widget=forms.SearchInput)

    @property
    def wanted(self) -> str:
        """The text to find is empty if what was sent is nonsense."""
        return str(self.cleaned_data["q"]) if self.is_valid() else ""
