import pytest
from django.test import Client

from arena.accounts import people
from tests.clients import api_client
from tests.everything import one_of_everything
from tests.routes import USERS


@pytest.fixture
def clients(world):
    users = {name: world.user(name, organiser=name == "organiser") for name in USERS}
    people.set_assistant(users["assistant"], True)
    return {"visitor": Client()} | {name: api_client(user) for name, user in users.items()}


@pytest.fixture
def ids(world, clients):
    return one_of_everything(world)
