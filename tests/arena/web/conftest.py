import pytest
from django.test import Client

from tests.assignments import Course


@pytest.fixture
def browse(world):
    """A client for that account, which is made if it is missing, or with no name for a visitor."""

    def as_user(name=None, organiser=False):
        client = Client()
        if name:
            client.force_login(world.user(name, organiser))
        return client

    return as_user


@pytest.fixture
def teacher(browse):
    return browse("teacher", organiser=True)


@pytest.fixture
def call(world):
    """The API, as that account."""

    def call(name, method, route, /, **body):
        send = getattr(world.api(name), method)
        return send(f"/api/v1{route}", body, content_type="application/json")

    return call


@pytest.fixture
def course(world):
    return Course(world)
