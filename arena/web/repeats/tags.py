"""This tag replaces Django's `{% csrf_token %}`, so that no form can be left without a `once` field."""

import secrets

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html
from django.utils.safestring import SafeString

from arena.web.repeats import FIELD

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> SafeString:
    token, once = CsrfTokenNode().render(context), secrets.token_hex(16)
    return format_html('{}<input type="hidden" name="{}" value="{}">', token, FIELD, once)
