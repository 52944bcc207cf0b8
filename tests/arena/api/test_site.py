import platform

import numpy
from django.test import Client

from arena.accounts.models import ApiToken
from tournaments.site.models import Worker


def test_a_new_site_is_for_python_only_and_a_policy_keeps_what_is_left_out(clients):
    def change(**members):
        return clients["organiser"].put("/api/v1/site/policy", members, "application/json").json()

    closed = change(sign_up="closed")
    assert closed.items() >= {"sign_up": "closed", "private": False, "native_code": False}.items()
    assert change(native_code=True) == closed | {"native_code": True}
    assert change(sign_up="open", private=False)["native_code"] is True


def test_the_site_says_what_its_workers_run_bots_on(clients):
    def runtime():
        site = clients["visitor"].get("/api/v1/site").json()
        return site["python"], site["numpy"]

    assert runtime() == (platform.python_version(), numpy.__version__)
    Worker.objects.update(python="3.99.1", numpy="2.0.2")
    assert runtime() == ("3.99.1", "2.0.2")
    assert "Python 3.99.1 and NumPy 2.0.2" in clients["visitor"].get("/rules/run").text


def test_tokens_are_stored_hashed_and_can_be_revoked(clients):
    made = clients["owner"].post("/api/v1/tokens", {"label": "laptop"}, "application/json").json()
    client = Client(headers={"Authorization": f"Bearer {made['token']}"})

    assert client.get("/api/v1/me").json()["name"] == "owner"
    assert made["token"][6:] not in str(list(ApiToken.objects.values()))
    client.delete(f"/api/v1/tokens/{made['id']}")
    assert client.get("/api/v1/me").status_code == client.get("/api/v1/ratings/run").status_code == 401


def test_an_organiser_appoints_an_assistant_and_another_change_leaves_that_alone(world, clients):
    def is_assistant_after(**change):
        path = f"/api/v1/users/{world.user('other').pk}"
        return clients["organiser"].patch(path, change, "application/json").json()["assistant"]

    assert is_assistant_after(assistant=True)
    assert is_assistant_after(suspended=False)
    assert not is_assistant_after(assistant=False)
