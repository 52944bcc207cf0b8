from django import forms

from arena.web.forms.base import ChangeForm, Form
from arena.web.forms.fields import (
    AS_TYPED,
    TableField,
    VersionField,
    count_up_to,
    id_field,
    text_like,
    yes_or_no,
)
from bots.site.models import Bot
from tournaments.formats.comparison import LEAST_GAIN, MOST_GAIN
from tournaments.formats.series import HIGHEST_TARGET


class UploadForm(Form):
    name = text_like(Bot, "name", list="own-names", autocomplete="off")
    file = forms.FileField(
        allow_empty_file=True, error_messages={"required": "Choose a .py file or a zip to upload."}
    )
    is_hidden = forms.BooleanField(required=False)


class TestForm(Form):
    other = VersionField(required=False)
    table = TableField(required=False)
    position = forms.CharField(required=False, widget=forms.TextInput(AS_TYPED | {"spellcheck": "false"}))


class PlayOnForm(Form):
    version = id_field()
    other = VersionField(required=False)


class DraftForm(TestForm):
    # The intake of uploads says what is wrong with an empty source.
    source = forms.CharField(required=False, strip=False)


class EditorForm(DraftForm):
    name = text_like(Bot, "name", autocomplete="off")
    is_hidden = forms.BooleanField(required=False)


class TryOutForm(TestForm):
    """On a version's page, one form starts either a test or a comparison."""

    gain = count_up_to(MOST_GAIN, LEAST_GAIN, required=False)


class ComparisonForm(TryOutForm):
    other = VersionField(label="Opponent")


class SeriesForm(Form):
    other = VersionField(label="Opponent")
    target = count_up_to(HIGHEST_TARGET)


class BotSettingsForm(ChangeForm):
    name = text_like(Bot, "name", required=False, autocomplete="off")
    summary = text_like(Bot, "summary", required=False)
    hide_name = forms.BooleanField(required=False)
    is_name_locked = yes_or_no()
    is_published = yes_or_no()
    is_retired = yes_or_no()
    has_ladder_place = yes_or_no()
