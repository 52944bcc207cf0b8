import pytest
from django.test import Client


@pytest.fixture
def browse(world):
    """A client for that account, which is made if it is missing, or with no name for a visitor."""

    def as_user(name=None, organiser=False):
        client = Client()
        if name:
            client.force_login(world.user(name, organiser))
        return client

    return as_user
