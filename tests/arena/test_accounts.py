from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from arena.accounts import links, people
from arena.accounts.models import Link, Usage
from arena.accounts.throttle import Rate, TooOften
from bots.errors import UserError

pytestmark = pytest.mark.django_db
PASSWORD = "seven brown cows"


def secret_of(kind, user=None):
    return links.make_link(kind, user).rstrip("/").rpartition("/")[2]


def test_the_founders_link_makes_one_organiser():
    secret = secret_of(Link.Kind.FOUNDER)
    link = links.find_link(secret)

    assert people.sign_up("ada", PASSWORD, link).is_staff
    with pytest.raises(UserError, match="has been used"):
        people.sign_up("eve", PASSWORD, link)
    assert people.find_user("eve") is None


def test_an_invitation_admits_many_until_it_expires():
    people.set_policy("invitation", False)
    secret = secret_of(Link.Kind.INVITATION)

    with pytest.raises(UserError, match="by invitation"):
        people.sign_up("eve", PASSWORD)
    assert not any(
        people.sign_up(name, PASSWORD, links.find_link(secret)).is_staff for name in ("ada", "bob")
    )
    Link.objects.update(expires_at=timezone.now())
    with pytest.raises(UserError, match="expired"):
        links.find_link(secret)


@pytest.mark.parametrize("name", ["ÄDA", "house", "a b", "", "a/b", "<b>", "x" * 41])
def test_names_that_would_confuse_are_refused(name):
    people.create_user("äda")

    with pytest.raises(UserError):
        people.create_user(name)


def test_names_that_differ_only_in_case_get_one_account_even_at_once(transactional_db, monkeypatch):
    names = ["Sam", "sam", "SAM"]
    all_found_it_free = Barrier(len(names))
    monkeypatch.setattr(people, "_set_password", lambda *_: all_found_it_free.wait(60))

    def sign_up(name):
        with closing(connection), suppress(UserError):
            return people.sign_up(name, PASSWORD).username

    with ThreadPoolExecutor(len(names)) as pool:
        admitted = list(filter(None, pool.map(sign_up, names)))

    assert [user.username for user in User.objects.all()] == admitted
    assert len(admitted) == 1


def test_a_class_behind_one_address_is_within_the_limits_and_a_flood_is_not():
    for _ in range(Rate.SIGN_UP.allowed):
        Rate.SIGN_UP.spend("192.0.2.1")

    assert Rate.SIGN_UP.allowed >= 200
    with pytest.raises(TooOften):
        Rate.SIGN_UP.spend("192.0.2.1")
    Usage.objects.update(resets_at=timezone.now() - timedelta(seconds=1))
    Rate.SIGN_UP.spend("192.0.2.1")
