import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from arena.accounts import links, people, tokens
from arena.accounts.models import Link
from arena.accounts.throttle import Rate
from arena.operations.address import ADDRESS_FILE
from arena.services import erasing
from tests.course import enrol
from tests.live import PASSWORD

pytestmark = pytest.mark.django_db


@pytest.fixture
def ada():
    return people.create_user("Ada", PASSWORD)


def log_in(client, name="ada", password=PASSWORD, path="/login", **headers):
    return client.post(path, {"name": name, "password": password}, **headers)


def is_logged_in(client):
    return client.get("/account").status_code == 200


def shown_secret(response):
    return re.search(r'id="secret">([^<]+)', response.text)[1]


def test_a_name_logs_in_whatever_its_case(client, ada):
    assert log_in(client, " ADA ").url == "/"
    assert is_logged_in(client)
    client.post("/logout")
    assert not is_logged_in(client)


def test_a_name_is_found_in_any_case_outside_ascii_too():
    for stored, typed in (("Zoë", "ZOË"), ("Straße", "STRASSE"), ("Gross", "groß"), ("a_b", "A_B")):
        assert people.create_user(stored) == people.find_user(typed)
    assert not any(map(people.find_user, ("Zoe", "gr_ss", "Zoë\0", "\ud800", "a" * 10**5)))


def test_alike_names_that_exist_already_each_reach_their_own_account():
    for name in ("Sam", "sam", "SAM"):
        User.objects.create_user(name, password=f"{name} {PASSWORD}")

    for name in ("Sam", "sam", "SAM"):
        log_in(client := Client(), name, f"{name} {PASSWORD}")
        assert client.get("/account").context["user"].username == name


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/bots", "/bots"), ("//example.invalid/", "/"), ("https://example.invalid/", "/"), ("bots", "/")],
)
def test_log_in_leads_only_to_this_site(client, ada, wanted, reached):
    assert log_in(client, path=f"/login?next={wanted}").url == reached


def test_guesses_are_limited_by_account_and_address(client, ada):
    for attempt in range(Rate.LOG_IN_BY_NAME.allowed):
        assert log_in(client, "ada" + " " * attempt, "wrong").status_code == 400
    refused = log_in(client)
    assert refused.status_code == 429
    assert int(refused["Retry-After"]) > 0
    assert 'value="ada"' in refused.text
    assert log_in(client, REMOTE_ADDR="10.0.0.2").status_code == 302


def test_guesses_at_many_names_are_limited_by_address(client, settings):
    settings.ARENA_RATE_FACTOR = 0.01
    assert [log_in(client, f"name{n}").status_code for n in range(4)] == [400, 400, 400, 429]


def test_right_log_ins_are_not_counted(ada, settings):
    settings.ARENA_RATE_FACTOR = 0.01
    assert {log_in(Client()).status_code for _ in range(5)} == {302}


def test_sign_ups_are_limited_by_address(settings):
    settings.ARENA_RATE_FACTOR = 0.01
    answers = [log_in(Client(), f"pupil{n}", path="/sign-up").status_code for n in range(4)]
    assert answers == [302, 302, 302, 429]


def test_a_refused_sign_up_keeps_the_name_and_never_shows_the_password(client, ada):
    refused = log_in(client, "aDa", path="/sign-up")
    assert refused.status_code == 400
    assert "is taken" in refused.text
    assert 'value="aDa"' in refused.text
    assert PASSWORD not in refused.text


def test_the_founders_link_makes_one_organiser_and_keeps_its_secret(client):
    link = links.make_link(Link.Kind.FOUNDER)
    page = client.get(link)
    assert page["Referrer-Policy"] == "same-origin"
    assert link.rsplit("/", 1)[1] not in page.text
    assert log_in(client, "boss", path=link).url == "/organise"
    assert User.objects.get().is_staff
    assert log_in(Client(), "usurper", path=link).status_code == 400


def test_an_organiser_invites_a_class_and_resets_a_password(client, ada):
    client.force_login(people.create_user("boss", is_organiser=True))
    client.post("/organise", {"sign_up": "invitation"})
    assert log_in(Client(), "pupil", path="/sign-up").status_code == 400
    assert (
        log_in(Client(), "pupil", path=shown_secret(client.post("/organise/invitations"))).status_code == 302
    )

    link = shown_secret(client.post(f"/organise/users/{ada.pk}/link"))
    assert Client().post(link, {"password": "short"}).status_code == 400
    assert Client().post(link, {"password": "another-way-round"}).status_code == 302
    assert log_in(Client(), password="another-way-round").status_code == 302
    assert Client().get(link).status_code == 400


def set_by_link(client, link):
    return client.post(link, {"password": "another-way-round"}, follow=True)


def set_on_the_account_page(client, link):
    new = dict.fromkeys(["new_password1", "new_password2"], "another-way-round")
    return client.post("/account/password", {"old_password": PASSWORD, **new}, follow=True)


@pytest.mark.parametrize("set_password", [set_by_link, set_on_the_account_page])
def test_a_new_password_ends_every_other_way_in_and_lifts_the_lock(client, ada, set_password, settings):
    settings.ARENA_RATE_FACTOR = 0.1
    other = Client()
    log_in(client), log_in(other)
    older = tokens.make_token(ada, "lost laptop")[1]
    link = links.make_link(Link.Kind.PASSWORD, ada)
    newer = tokens.make_token(ada, "made by whoever found it")[1]
    guesses = [log_in(Client(), password="wrong", REMOTE_ADDR="10.0.0.2").status_code for _ in range(3)]
    assert guesses == [400, 400, 429]

    page = set_password(client, link)

    assert "2 API tokens" in page.text
    assert (tokens.user_of_token(older), tokens.user_of_token(newer)) == (None, None)
    assert (is_logged_in(client), is_logged_in(other)) == (True, False)
    assert Client().post(link, {"password": "a-thiefs-way-round"}).status_code == 400
    assert log_in(Client(), password="another-way-round", REMOTE_ADDR="10.0.0.2").status_code == 302


def test_a_link_spares_only_the_token_that_came_with_it(client):
    newcomer = people.create_user("newcomer")
    link = links.make_link(Link.Kind.PASSWORD, newcomer)
    (stored, handed_over), (_, further) = (tokens.make_token(newcomer, label) for label in "ab")
    Link.objects.update(token=stored)

    set_by_link(client, link)

    assert (tokens.user_of_token(handed_over), tokens.user_of_token(further)) == (newcomer, None)


@pytest.mark.parametrize(
    ("configured", "printed", "asked", "linked"),
    [
        ("https://arena.example", "http://lab.example:80", "127.0.0.1:8000", "https://arena.example"),
        ("", "http://lab.example:8000", "127.0.0.1:8000", "http://lab.example:8000"),
        ("", "http://lab.example:8000", "club.example", "http://club.example"),
        ("", "http://127.0.0.1:8000", "localhost:9000", "http://localhost:9000"),
    ],
)
def test_links_lead_to_where_others_reach_the_site(
    client, settings, tmp_path, configured, printed, asked, linked
):
    settings.ARENA_URL, settings.ARENA_DATA, settings.ALLOWED_HOSTS = configured, tmp_path, ["*"]
    (tmp_path / ADDRESS_FILE).write_text(printed)
    boss, student = people.create_user("boss", is_organiser=True), enrol()
    client.force_login(boss)
    headers = {"Host": asked, "Authorization": f"Bearer {tokens.make_token(boss, 'test')[1]}"}

    for path in (
        "/organise/class/links",
        "/organise/invitations",
        f"/organise/users/{student.pk}/link",
        "/api/v1/invitations",
        f"/api/v1/users/{student.pk}/password-link",
        "/api/v1/students/password-links.csv?renew=true",
    ):
        text = client.post(path, headers=headers).getvalue().decode()
        assert set(re.findall(r"(https?://[^/]+)/link/", text)) == {linked}, path


def test_a_browser_learns_which_of_its_drafts_accounts_are_erased(client, ada):
    people.set_policy(private=True)
    bob = people.create_user("bob")
    gone = [people.browser_key(bob), str(bob.pk), f"{ada.pk}-1"]
    erasing.erase_person(bob)

    answer = client.get("/erased-accounts", {"key": [people.browser_key(ada), ada.pk, "junk", *gone]})

    assert answer.json() == {"erased": gone}


def test_a_token_is_shown_once_and_can_be_revoked(client, ada):
    log_in(client)
    token = shown_secret(client.post("/account/tokens", {"label": "laptop"}))
    assert tokens.user_of_token(token) == ada
    assert token not in client.get("/account").text
    client.post(f"/account/tokens/{ada.tokens.get().pk}/revoke")
    assert tokens.user_of_token(token) is None


def test_the_log_in_form_says_why_and_signing_up_goes_on_to_that_page(db, client):
    form = client.get("/play/run?with=3&players=2", follow=True).text
    way_on = "/sign-up?next=/play/run%3Fwith%3D3%26players%3D2"

    assert "to play against the bots" in form
    assert f'href="{way_on}"' in form
    assert "to play against the bots" in client.post(way_on, {"name": "ada"}).text
    assert (
        client.post(way_on, {"name": "ada", "password": PASSWORD})["Location"] == "/play/run?with=3&players=2"
    )


def test_a_private_site_says_that_it_is_and_how_to_get_in(db, client):
    people.set_policy("invitation", private=True)

    form = client.get("/", follow=True).text

    assert "is private" in form
    assert "invitation" in form
    assert client.get("/login?next=http://elsewhere.example/%00").status_code == 200


def test_the_address_for_logging_out_asks_first(browse):
    ada = browse("ada")

    assert "as ada" in ada.get("/logout").text
    assert ada.get("/account").status_code == 200
    ada.post("/logout")
    assert ada.get("/account").status_code == 302
