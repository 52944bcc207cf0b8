import pytest
from django.contrib.auth.models import User
from django.test import Client


def test_error_pages_say_what_to_do(db, monkeypatch, caplog):
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    assert "expired" in client.post("/login").text
    assert "the address" in client.get("/nowhere").text
    assert "ARENA_ALLOWED_HOSTS" in client.get("/", HTTP_HOST="example.invalid").text
    assert "Refused the host 'example.invalid'" in caplog.text
    monkeypatch.setattr("tournaments.site.workers.health.warning", lambda: 1 / 0)
    broken = client.get("/login")
    assert broken.status_code == 500
    assert "You did nothing wrong" in broken.text


@pytest.mark.parametrize(("url", "advice"), [("", "set ARENA_URL"), ("https://lab", "site at https://lab")])
def test_a_form_from_the_wrong_address_is_not_called_expired(db, settings, url, advice):
    settings.ARENA_URL = url

    refusal = Client(enforce_csrf_checks=True).post("/login", headers={"Origin": "https://testserver"})

    assert (refusal.status_code, advice in refusal.text, "expired" in refusal.text) == (403, True, False)


def test_a_wrong_query_is_our_fault_and_no_outage(db, monkeypatch):
    monkeypatch.setattr(
        "tournaments.site.workers.health.warning", lambda: list(User.objects.raw("SELECT nonsense"))
    )

    assert Client(raise_request_exception=False).get("/login").status_code == 500


@pytest.mark.parametrize("method", ["PUT", "DELETE", "OPTIONS"])
def test_a_method_that_no_page_takes_is_explained(browse, method):
    refusal = browse("ada").generic(method, "/logout")

    assert (refusal.status_code, refusal["Allow"]) == (405, "GET, HEAD, POST")
    assert "was changed" in refusal.text
    assert 'class="button" href="/"' in refusal.text
