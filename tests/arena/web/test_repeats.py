"""A page's form is done once, however often it is sent."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.test import Client

from arena.accounts import links, people
from arena.accounts.models import ApiToken, Link, SentForm, Session
from arena.operations.receipts import RECEIVED_AT
from arena.web.repeats.middleware import PATIENCE
from bots.site.models import Version
from tests.course import enrol
from tests.live import PASSWORD
from tests.played import in_hours
from tests.sources import bot_source


def browser_of(name=None, organiser=False):
    client = Client(enforce_csrf_checks=True)
    if name:
        client.force_login(people.create_user(name, PASSWORD, organiser))
    return client


def form_on(client, page, **values):
    """With the hidden fields of the page's first form."""
    text = client.get(page).text
    hidden = {
        name: re.search(rf'name="{name}" value="(\w+)"', text)[1] for name in ("csrfmiddlewaretoken", "once")
    }
    return hidden | values


def twin_of(client):
    """The same browser, had it not got the next answer."""
    twin = Client(enforce_csrf_checks=True)
    twin.cookies = deepcopy(client.cookies)
    return twin


def grow_older(by):
    SentForm.objects.update(claimed_at=F("claimed_at") - by)


@pytest.mark.parametrize("got_the_first_answer", [False, True])
@pytest.mark.parametrize("door", ["sign-up", "login", "password link"])
def test_either_answer_leaves_the_browser_logged_in(db, door, got_the_first_answer):
    path = f"/{door}"
    if door != "sign-up":
        ada = people.create_user("ada", PASSWORD)
        path = path if door == "login" else links.make_link(Link.Kind.PASSWORD, ada)
    client = browser_of()
    form = form_on(client, path, name="ada", password=PASSWORD)
    assert 'name="name"' in client.get(path).text
    again = client if got_the_first_answer else twin_of(client)

    answers = [browser.post(path, form) for browser in (client, again)]

    assert answers[0]["Location"] == answers[1]["Location"]
    assert again.get("/account").status_code == 200


@pytest.mark.parametrize("action", ["/logout", "/account/erase", "/account/password"])
def test_a_repeat_whose_session_the_first_has_ended_is_told_that_it_is_done(db, action):
    client, new = browser_of("ada"), dict.fromkeys(["new_password1", "new_password2"], "another-way-round")
    form, twin = form_on(client, "/account", password=PASSWORD, old_password=PASSWORD, **new), twin_of(client)

    assert [browser.post(action, form).status_code for browser in (client, twin)] == [302, 409]


def test_a_repeat_logs_in_no_one_whom_the_log_in_page_would_refuse(db):
    client = browser_of()
    form, twin = form_on(client, "/sign-up", name="ada", password=PASSWORD), twin_of(client)
    client.post("/sign-up", form)
    client.post("/logout", form_on(client, "/account"))

    after_log_out, elsewhere = client.post("/sign-up", form), browser_of().post("/sign-up", form)
    people.change_password(User.objects.get(), "another-way-round")
    old_password = twin.post("/sign-up", form)

    assert [answer.status_code for answer in (after_log_out, elsewhere, old_password)] == [403, 403, 400]
    assert not Session.objects.exists()


def test_a_repeat_leads_where_the_first_led(world):
    client = browser_of("ada")
    form = form_on(client, "/write/run", name="Mine", source=bot_source())

    first = client.post("/write/run", form)
    again = client.post("/write/run", form)
    in_place = client.post("/write/run", form, headers={"HX-Request": "true"})

    address = Version.objects.get(bot__name="Mine").get_absolute_url()
    assert first["Location"] == again["Location"] == in_place["HX-Redirect"] == address


@pytest.mark.parametrize(
    ("page", "action", "values", "model"),
    [
        ("/account", "/account/tokens", {"label": "laptop"}, ApiToken),
        ("/organise", "/organise/invitations", {}, Link),
        ("/organise/users", "/organise/users", {"name": "pupil"}, Link),
        ("/organise/users", "/organise/users/{pk}/link", {}, Link),
        ("/organise/class", "/organise/class/links", {"renew": "yes"}, Link),
    ],
)
def test_a_secret_is_made_once_shown_once_and_not_stored(db, page, action, values, model):
    client, action = browser_of("teacher", organiser=True), action.format(pk=enrol().pk)
    form = form_on(client, page, **values)
    first = client.post(action, form).getvalue()
    made = list(model.objects.values_list("digest"))
    secret = re.search(rb"(?:/link/|arena_)([\w-]{30,})", first)[1]

    again = client.post(action, form)

    assert again.status_code == 409
    assert secret.decode() not in again.text + str(SentForm.objects.values().get())
    assert client.get(action).status_code == 200
    assert list(model.objects.values_list("digest")) == made


def test_a_new_page_a_change_or_a_script_sends_anew(db):
    client = browser_of("ada")
    form = form_on(client, "/account", label="laptop")
    scripted = {name: value for name, value in form.items() if name != "once"}

    for sent in (
        form,
        form_on(client, "/account", label="laptop"),
        form | {"label": "desk"},
        scripted,
        scripted,
    ):
        client.post("/account/tokens", sent)

    assert ApiToken.objects.count() == 5


def test_a_refused_form_can_be_sent_again_as_it_is(db):
    client = browser_of()
    form = form_on(client, "/sign-up", name="ada", password=PASSWORD)
    people.set_policy("closed")
    assert client.post("/sign-up", form).status_code == 400

    people.set_policy("open")

    assert client.post("/sign-up", form).status_code == 302


def test_a_row_is_dropped_once_its_session_has_ended(db):
    client = browser_of("ada")
    for days in (15, 13, 0):
        client.post("/account/tokens", form_on(client, "/account", label="laptop"))
        grow_older(timedelta(days=days))

    assert SentForm.objects.count() == 2


def test_a_form_whose_server_was_stopped_is_not_done_again(db):
    client = browser_of("ada")
    form = form_on(client, "/account", label="laptop")
    client.post("/account/tokens", form)
    SentForm.objects.update(is_answered=False)
    grow_older(PATIENCE)

    assert client.post("/account/tokens", form).status_code == 409
    assert ApiToken.objects.count() == 1


def test_twins_that_arrive_together_are_done_once(transactional_db):
    client = browser_of()
    form = form_on(client, "/sign-up", name="ada", password=PASSWORD)
    twins = [twin_of(client) for _ in range(4)]
    together = Barrier(len(twins))

    def send(twin):
        together.wait()
        try:
            return twin.post("/sign-up", form).status_code, twin.get("/account").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(twins)) as pool:
        assert set(pool.map(send, twins)) == {(302, 200)}
    assert User.objects.count() == 1


@pytest.mark.parametrize(("seconds", "versions"), [((-1, 1), 1), ((-1, -2), 1), ((1, -1), 2)])
def test_a_double_click_across_a_deadline_is_in_time_whichever_is_handled_first(world, seconds, versions):
    deadline = in_hours(1)
    world.tournament(deadline=deadline)
    client = browser_of("ada")
    form = form_on(client, "/upload", name="Mine")

    for offset in seconds:
        file = SimpleUploadedFile("bot.py", bot_source().encode())
        client.post("/upload", form | {"file": file}, **{RECEIVED_AT: deadline + timedelta(seconds=offset)})

    own = Version.objects.filter(bot__name="Mine")
    assert (own.count(), own.filter(created_at__lt=deadline).count()) == (versions, 1)


def test_another_file_under_the_same_name_is_another_upload(world):
    client = browser_of("ada")
    form = form_on(client, "/upload", name="Mine")

    for comment in ("# one", "# two", "# two"):
        client.post(
            "/upload", form | {"file": SimpleUploadedFile("bot.py", (bot_source() + comment).encode())}
        )

    assert Version.objects.filter(bot__name="Mine").count() == 2


@pytest.mark.parametrize("address", ["/leaderboards/run/games.csv", "/rules/run", "/logout"])
def test_a_visitor_who_changes_nothing_leaves_nothing_stored(world, address):
    client = browser_of()

    assert client.post(address, form_on(client, "/login")).status_code < 400
    assert not SentForm.objects.exists()
