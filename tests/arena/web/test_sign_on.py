"""The campus sign-on, against a real provider."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from django.contrib.auth.models import User
from django.test import Client

from arena.accounts import links, people, provider
from arena.accounts.models import Link
from arena.course import students
from arena.course.models import Student
from arena.operations import campus
from arena.services import erasing, moderation
from tests.campus import Provider
from tests.course import import_list
from tests.live import PASSWORD, free_port

CLASS = (
    "Name,Student number,Email,Username\nAda Lovelace,007,Ada.Strasse@example.edu,alove\nBob Kahn,008,,bkahn"
)
ADA = {"email": "ada.strasse@example.edu", "email_verified": True}
DISCOVERY, KEYS = "/.well-known/openid-configuration", "/.well-known/jwks.json"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with closing(Provider(tmp_path_factory.mktemp("provider"))) as running:
        yield running


@pytest.fixture
def idp(running, db, settings, monkeypatch):
    monkeypatch.setattr(provider, "_is_slow", threading.Event())
    running.control(instead={}, token_seconds=3600)
    settings.ARENA_PROVIDER = campus.Provider(running.issuer, *running.register("http://testserver"))
    return running


@pytest.fixture
def ada(idp):
    return import_list(CLASS)[0].user


def way_back(idp, client, subject="ada", query="", **claims):
    idp.control(claims={subject: claims})
    return idp.answer(client.get(f"/sign-on{query}")["Location"], subject)


def sign_on(idp, subject="ada", client=None, query="", **claims):
    """The browser, and the site's answer when it came back."""
    client = client or Client()
    return client, client.get(way_back(idp, client, subject, query, **claims))


def who(client):
    return User.objects.filter(pk=client.session.get("_auth_user_id")).first()


def signed_on(idp, subject="ada", **claims):
    return who(sign_on(idp, subject, **claims)[0])


def with_password(name="sam", **options):
    client = Client()
    client.force_login(people.create_user(name, PASSWORD, **options))
    return client


def test_a_site_without_a_provider_offers_no_sign_on(db, client):
    assert "/sign-on" not in client.get("/login").text
    assert [client.get(path).status_code for path in ("/sign-on", "/sign-on/back")] == [404, 404]


def test_a_student_is_matched_once_by_address_and_then_by_subject(idp, ada):
    people.set_policy(private=True)
    client, answer = sign_on(idp, query="?next=/bots", **ADA)

    assert (who(client), answer["Location"]) == (ada, "/bots")
    assert signed_on(idp, email="married@example.edu", email_verified=True) == ada
    assert signed_on(idp, "next-owner-of-the-address", **ADA) is None
    assert sign_on(idp, query="?next=//elsewhere.example", **ADA)[1]["Location"] == "/"
    assert "campus account is still" in client.post("/logout", follow=True).text


@pytest.mark.parametrize(
    ("claims", "is_matched"),
    [
        ({"email_verified": "true"}, True),
        ({"xms_edov": True}, True),
        ({"xms_edov": "1"}, True),
        ({}, False),
        ({"email_verified": False}, False),
        ({"email_verified": "false"}, False),
        ({"xms_edov": "0"}, False),
        ({"email_verified": True, "email": "ada.straße@example.edu"}, False),
        ({"email_verified": True, "email": "ada.\u017ftrasse@example.edu"}, False),
        ({"email_verified": True, "email": ""}, False),
        ({"email_verified": True, "email": "007"}, False),
        ({"email_verified": True, "email": "\0"}, False),
    ],
)
def test_only_the_very_address_matches_and_only_if_the_provider_vouches_for_it(idp, ada, claims, is_matched):
    client, answer = sign_on(idp, **{"email": ADA["email"]} | claims)

    assert (who(client), answer.status_code) == ((ada, 302) if is_matched else (None, 400))


def test_the_operator_names_the_claim_and_its_column(idp, ada, settings):
    settings.ARENA_PROVIDER = replace(settings.ARENA_PROVIDER, claim="preferred_username", column="login")

    assert signed_on(idp, "one", preferred_username="007", **ADA) is None
    bob = signed_on(idp, "bob", preferred_username="BKahn", email="bob@example.edu", email_verified=True)
    assert (bob.student.full_name, bob.email) == ("Bob Kahn", "bob@example.edu")


def test_a_claim_that_the_token_lacks_is_asked_for(idp, ada):
    idp.misbehave("/userinfo/", json.dumps({"sub": "ada", **ADA}))

    assert signed_on(idp, "someone-else") is None
    assert signed_on(idp) == ada


def test_an_address_that_two_students_share_or_that_someone_added_takes_over_nothing(idp, ada):
    User.objects.create(username="mallory", email="carol@example.edu")
    Student.objects.update(email=ADA["email"])
    people.set_policy("open")

    assert "Several students" in sign_on(idp, **ADA)[1].text
    assert signed_on(idp, "carol", email="carol@example.edu", email_verified=True) is None


@pytest.mark.parametrize(
    ("policy", "is_invited", "gets_in"),
    [
        ("open", False, True),
        ("invitation", True, True),
        ("invitation", False, False),
        ("closed", True, False),
    ],
)
def test_a_newcomer_is_treated_as_the_policy_says(idp, policy, is_invited, gets_in):
    people.set_policy(policy, passwords=False)
    secret = links.make_link(Link.Kind.INVITATION).rpartition("/")[2]
    client, answer = sign_on(idp, query=f"?invitation={secret}" if is_invited else "", **ADA)
    client.post("/sign-on/finish", {"name": "owl"})

    assert answer.status_code == (302 if gets_in else 400)
    assert [user.username for user in User.objects.all()] == ["owl"] * gets_in
    assert signed_on(idp) == who(client) == User.objects.first()


def test_someone_who_signed_on_before_the_list_was_imported_keeps_one_account(idp):
    client, _ = sign_on(idp, **ADA)
    client.post("/sign-on/finish", {"name": "owl"})
    import_list(CLASS)

    assert signed_on(idp, **ADA).student.full_name == "Ada Lovelace"
    assert (who(client).student.student_id, User.objects.count()) == ("007", 2)


def test_suspended_dropped_and_erased_people_stay_out(idp, ada):
    people.set_policy("open")
    people.create_user("teacher", is_organiser=True)
    students.set_dropped([ada.pk], True)
    assert "dropped" in sign_on(idp, **ADA)[1].text
    students.set_dropped([ada.pk], False)

    for _ in ("before the first sign-on", "after it"):
        moderation.set_suspended(ada, True)
        assert "suspended" in sign_on(idp, **ADA)[1].text
        moderation.set_suspended(ada, False)
        assert signed_on(idp, **ADA) == ada

    erasing.erase_person(ada)
    client, answer = sign_on(idp, **ADA)
    client.post("/sign-on/finish", {"name": "again"})
    assert "erased" in answer.text
    assert who(client) is None


def test_a_person_with_a_password_links_their_sign_on_and_can_unlink_it(idp):
    people.set_policy("closed")
    client, _ = sign_on(idp, client=with_password(), **ADA)

    assert ADA["email"] in client.get("/sign-on/finish").text
    assert client.post("/sign-on/finish", {"password": "guess"}).status_code == 400
    assert signed_on(idp) is None
    client.post("/sign-on/finish", {"password": PASSWORD})
    assert signed_on(idp).username == "sam"

    other, _ = sign_on(idp, client=with_password("kim"))
    assert other.post("/sign-on/finish", {"password": PASSWORD}).status_code == 400
    client.post("/account/unlink")
    assert signed_on(idp) is None


def test_linking_brings_an_unused_row_of_the_class_list_and_never_a_used_one(idp, ada):
    client, _ = sign_on(idp, client=with_password(), **ADA)
    people.change_password(ada, PASSWORD)
    assert client.post("/sign-on/finish", {"password": PASSWORD}).status_code == 400

    User.objects.filter(pk=ada.pk).update(password="!")
    client.post("/sign-on/finish", {"password": PASSWORD})
    assert Student.objects.get(student_id="007").user.username == "sam"


def test_an_organiser_unlinks_a_sign_on_and_the_row_is_matched_afresh(idp, ada):
    client, _ = sign_on(idp, **ADA)
    assert client.post("/account/unlink").status_code == 400
    people.change_password(ada, PASSWORD)

    with_password("teacher", is_organiser=True).post(f"/organise/users/{ada.pk}/unlink")

    assert (who(client), Client().post("/login", {"name": "007", "password": PASSWORD}).status_code) == (
        None,
        400,
    )
    assert signed_on(idp, "her-new-campus-account", **ADA) == ada


def test_a_student_who_is_moved_to_another_account_signs_on_to_that_one(idp, ada):
    sign_on(idp, **ADA)

    moved = students.attach(ada.student, people.create_user("mine"))

    idp.misbehave("/userinfo/", status=503)
    assert signed_on(idp) == moved


def test_someone_without_a_password_erases_their_account_by_its_name(idp):
    client, _ = sign_on(idp)
    client.post("/sign-on/finish", {"name": "owl"})

    assert client.post("/account/erase", {"confirmation": "lark"}).status_code == 400
    client.post("/account/erase", {"confirmation": "owl"})
    assert not User.objects.exists()


def test_with_passwords_off_only_organisers_and_fresh_links_get_in_without_the_provider(idp, ada, settings):
    def logs_in(name):
        return Client().post("/login", {"name": name, "password": PASSWORD}).status_code == 302

    teacher, sam = with_password("teacher", is_organiser=True), with_password()
    old_link = links.make_link(Link.Kind.PASSWORD, ada)
    teacher.post("/organise", {"passwords": "no", "sign_up": "open"})

    assert (logs_in("teacher"), logs_in("sam"), signed_on(idp, **ADA)) == (True, False, ada)
    assert Client().post("/sign-up", {"name": "new", "password": PASSWORD}).status_code == 400
    assert Client().get(old_link).status_code == teacher.post("/organise/class/links").status_code == 400
    assert "New password" not in sam.get("/account").text

    client, link = Client(), links.make_link(Link.Kind.PASSWORD, ada)
    client.post(link)
    assert (who(client), Client().post(link).status_code) == (ada, 400)

    settings.ARENA_PROVIDER = None
    assert logs_in("sam")
    assert teacher.post("/organise", {"passwords": "no"}).status_code == 400


def assert_explained(answer, caplog, status, on_page, in_log):
    (line,) = [record.getMessage() for record in caplog.records if record.name.startswith("arena")]
    assert (answer.status_code, who(answer.client)) == (status, None)
    assert on_page in answer.text
    assert in_log in line and "\n" not in line


def test_a_provider_that_is_down_is_explained(idp, settings, client, caplog):
    settings.ARENA_PROVIDER = replace(settings.ARENA_PROVIDER, issuer=f"http://127.0.0.1:{free_port()}")

    assert_explained(client.get("/sign-on"), caplog, 502, "cannot be reached", "refused")


@pytest.mark.parametrize(
    ("path", "instead", "status", "on_page", "in_log"),
    [
        ("/token/", ("", 503), 502, "cannot be reached", "503"),
        ("/token/", ('{"access_token": "a"}',), 502, "cannot accept", "userinfo"),
        ("/token/", ('{"error": "invalid_grant"}', 400), 400, "used already", "invalid_grant"),
        ("/token/", ('{"error": ["odd"]}', 400), 400, "cannot accept", "odd"),
        (KEYS, ("<html>",), 502, "cannot accept", "JSON"),
        (DISCOVERY, ("[]",), 502, "cannot accept", "list"),
        (DISCOVERY, ('{"issuer": "https://id.example/{tenantid}"}',), 400, "another address", "tenantid"),
    ],
)
def test_a_bad_answer_is_explained(idp, ada, client, caplog, path, instead, status, on_page, in_log):
    back = way_back(idp, client, **ADA)
    idp.misbehave(path, *instead)

    assert_explained(client.get(back), caplog, status, on_page, in_log)


def test_a_wrong_secret_is_explained_and_is_not_logged(idp, ada, settings, caplog):
    assert provider.problem() == ""
    settings.ARENA_PROVIDER = replace(settings.ARENA_PROVIDER, client_secret="hush-wrong")

    assert_explained(sign_on(idp, **ADA)[1], caplog, 400, "secret", "invalid_client")
    assert "hush" not in caplog.text
    assert "ARENA_OIDC_CLIENT_SECRET" in provider.problem()


def test_a_state_works_once_and_only_in_its_own_browser(idp, ada, client, caplog):
    back = way_back(idp, client, **ADA)

    assert_explained(Client().get(back), caplog, 400, "another browser", "mismatching_state")
    assert [client.get(back).status_code for _ in range(2)] == [302, 400]


def test_what_an_address_says_of_an_error_reaches_only_the_log(idp, client, caplog):
    answer = client.get("/sign-on/back", {"error": "access_denied", "error_description": "Ring 555\nnow"})

    assert_explained(answer, caplog, 400, "cancelled", "Ring 555")
    assert "Ring 555" not in answer.text


def test_an_expired_token_is_explained(idp, ada, caplog):
    idp.control(token_seconds=-300)

    assert_explained(sign_on(idp, **ADA)[1], caplog, 400, "clock", "expired")


def test_new_keys_are_taken_at_once_and_a_key_that_is_not_published_is_explained(idp, ada, caplog):
    assert signed_on(idp, **ADA) == ada
    old_keys = idp.http.get(f"/realm{KEYS}").text
    idp.control(new_key=True)
    assert signed_on(idp, **ADA) == ada

    idp.misbehave(KEYS, old_keys)
    assert_explained(sign_on(idp)[1], caplog, 400, "could not verify the signature", "invalid_key_id")


def test_a_slow_provider_is_explained_and_then_holds_only_one_request(
    idp, client, caplog, monkeypatch, settings
):
    working = settings.ARENA_PROVIDER
    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor() as pool:
        settings.ARENA_PROVIDER = replace(working, issuer=f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setattr(provider, "TIMEOUT_SECONDS", 0.2)
        assert_explained(client.get("/sign-on"), caplog, 504, "too long", "timed out")
        silent.accept()[0].close()

        monkeypatch.setattr(provider, "TIMEOUT_SECONDS", 60)
        pool.submit(provider.problem)
        with silent.accept()[0]:
            settings.ARENA_PROVIDER = working
            assert client.get("/sign-on").status_code == 504
    assert client.get("/sign-on").status_code == 302
