"""Asking the site that runs in the test's own process."""

import io
import zipfile

from django.test import Client

from arena.accounts import tokens


def api_client(user):
    return Client(headers={"Authorization": f"Bearer {tokens.make_token(user, 'test')[1]}"})


def opened(content):
    """The bytes as text. A zip gives the names and the contents of its files."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content.decode(errors="replace")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return "".join(name + opened(archive.read(name)) for name in archive.namelist())
