"""Every page route, tried by everyone."""

from copy import deepcopy

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from arena.accounts import people
from arena.accounts.models import Link
from arena.operations import package
from arena.web.forms.base import Form
from arena.web.urls import urlpatterns
from tests.clients import opened
from tests.everything import one_of_everything
from tests.live import PASSWORD
from tests.routes import undone
from tournaments.site.models import Job

ROLES = ("visitor", "other", "owner", "organiser", "assistant")
SECRETS = ("hush-source", "hush-log", "hush-fault")

# What each role gets: a status, or "login" for a redirect to the log-in page.
ANYONE = (200, 200, 200, 200, 200)
MEMBERS = ("login", 200, 200, 200, 200)
ORGANISERS = ("login", 403, 403, 200, 403)
STAFF = ("login", 403, 403, 200, 200)
READERS = (403, 403, 200, 200, 200)
OWNER_READS = ("login", 403, 200, 200, 200)
HIDDEN = (404, 404, 200, 200, 200)
MEMBERS_ACT = ("login", 302, 302, 302, 302)
MEMBERS_ARE_REFUSED = ("login", 400, 400, 400, 400)
OWNER_ACTS = ("login", 403, 302, 302, 403)
ORGANISERS_ACT = ("login", 403, 403, 302, 403)
STAFF_ACT = ("login", 403, 403, 302, 302)
ANYONE_ACTS = (302, 302, 302, 302, 302)
ONLY_OWNER = ("login", 404, 200, 404, 404)

NEWCOMER = {"name": "newcomer", "password": PASSWORD}
TERMS = {"name": "Cup", "entrants": ["{old}", "{version}"], "rounds": "1", "entries_per_author": "1"}

# The route with its arguments, the form to POST or None to GET, and the answers.
TABLE = [
    ("home", None, ANYONE),
    ("leaderboard run", None, ANYONE),
    ("rated-games run", None, ANYONE),
    ("rules run", None, ANYONE),
    ("rules multistacks", None, ANYONE),
    ("manual", None, ANYONE),
    ("manual authors/start", None, ANYONE),
    ("manual reference/settings", None, ANYONE),
    ("bots", None, ANYONE),
    ("bot {bot}", None, ANYONE),
    ("bot-tests {bot}", None, OWNER_READS),
    ("bot-comparisons {bot}", None, ANYONE),
    ("bot {drafts}", None, (404, 404, 404, 404, 404)),
    ("change-bot {bot}", {"is_published": "yes"}, OWNER_ACTS),
    ("version {version}", None, ANYONE),
    ("version {rejected}", None, ANYONE),
    ("version {draft}", None, HIDDEN),
    ("source {version}", None, READERS),
    ("source {draft}", None, HIDDEN),
    ("diff {version}", None, READERS),
    ("activate {old}", {}, OWNER_ACTS),
    ("test-version {version}", {}, OWNER_ACTS),
    ("compare {version}", {"other": "{old}"}, OWNER_ACTS),
    ("series {version}", {"other": "house:random", "target": "3"}, MEMBERS_ACT),
    ("series {draft}", {"other": "house:random", "target": "3"}, ("login", 404, 404, 404, 404)),
    ("analyse-losses {version}", {}, ("login", 403, 302, 302, 302)),
    *((f"{name} {{version}}", None, OWNER_READS) for name in ("mistakes", "positions")),
    ("mistakes {rejected}", None, ("login", 403, 404, 404, 404)),
    ("matches", None, ANYONE),
    *((f"{name} {{match}}", None, ANYONE) for name in ("match", "test-result", "replay-json", "replay-html")),
    *((f"{name} {{test}}", None, HIDDEN) for name in ("match", "test-result", "replay-json", "replay-html")),
    ("play-on {match}", None, MEMBERS),
    ("play-on {match}", {"version": "{version}"}, OWNER_ACTS),
    ("play-on {test}", None, ("login", 404, 200, 200, 200)),
    ("retry-verdict {test}", None, ("login", 404, 200, 200, 200)),
    ("editor run ?match={match}&index=0", None, ANYONE),
    ("editor run ?match={test}&index=0", None, HIDDEN),
    ("match-analysis {match}", None, ANYONE),
    ("match-analysis {test}", None, HIDDEN),
    ("analyse-match {match}", {}, ANYONE_ACTS),
    ("analyse-match {test}", {}, (404, 404, 302, 302, 302)),
    ("play run", None, MEMBERS),
    ("play run ?match={test}", None, ("login", 404, 200, 200, 200)),
    ("play run", {"bot": "house:random"}, MEMBERS_ACT),
    ("play run", {"bot": "{version}"}, MEMBERS_ACT),
    ("table {table}", None, ONLY_OWNER),
    ("table-state {table}", None, ONLY_OWNER),
    ("table-state {table}", {"action": "place cow a1"}, ONLY_OWNER),
    ("table-analysis {ended}", None, ONLY_OWNER),
    ("analyse-table {ended}", {}, ("login", 404, 302, 404, 404)),
    ("tournaments", None, ANYONE),
    ("new-tournament run", None, ORGANISERS),
    ("new-tournament run", TERMS, ORGANISERS_ACT),
    ("estimate run", TERMS, ORGANISERS),
    ("tournament {played}", None, ANYONE),
    ("tournament {open}", None, ANYONE),
    ("enter {open}", {"bot": "{bot}"}, OWNER_ACTS),
    ("withdraw {open}", {"bot": "{bot}"}, OWNER_ACTS),
    ("clone {played}", {}, ORGANISERS_ACT),
    ("disqualify {played}", {"entrant": "{entrant}"}, ORGANISERS_ACT),
    ("reason {assignment} {out}", None, STAFF),
    ("reason {assignment} {out}", {"reason": "Late."}, STAFF_ACT),
    ("reinstate {assignment} {out}", {}, ORGANISERS_ACT),
    ("control {open} cancel", {}, ORGANISERS_ACT),
    ("control {knockout} unrate", {}, ORGANISERS_ACT),
    ("control {comparison} cancel", {}, OWNER_ACTS),
    ("tournament-games {played}", None, ANYONE),
    ("tournament-replays {played}", None, ANYONE),
    *((f"{name} {{played}}", None, STAFF) for name in ("marks", "sources", "marks-page", "gradebook")),
    ("new-tournament multistacks ?kind=gauntlet", None, ORGANISERS),
    ("new-tournament multistacks ?kind=swiss", None, ORGANISERS),
    ("new-tournament run ?kind=knockout&seeds={played}", None, ORGANISERS),
    ("tie {knockout} 1", None, ANYONE),
    ("show {knockout}", None, ORGANISERS),
    ("show {played}", None, ("login", 403, 403, 404, 403)),
    ("scenes {knockout} 0", None, ORGANISERS),
    ("scenes {knockout} 1", {}, ORGANISERS),
    ("reveal-ties {knockout}", {}, ORGANISERS_ACT),
    ("new-tournament run ?like={assignment}", None, ORGANISERS),
    ("edit-tournament {assignment}", None, ORGANISERS),
    ("edit-tournament {played}", {"name": "Renamed"}, ORGANISERS_ACT),
    ("tournament {assignment}", None, ANYONE),
    ("tournament {extension}", None, HIDDEN),
    ("practise {assignment}", {"version": "{version}"}, OWNER_ACTS),
    ("extensions {assignment} ?author=owner", None, STAFF),
    ("extensions {assignment} ?author=owner", {"deadline": "2999-01-01T00:00"}, STAFF_ACT),
    ("take-back {assignment} {extension}", {}, STAFF_ACT),
    ("hand-in {assignment} ?author=owner", {"name": "No file"}, ("login", 403, 403, 400, 403)),
    ("submission {graded} {owner}", None, STAFF),
    ("submission {graded} {owner}", {"grade": "1", "reason": "Ill."}, STAFF_ACT),
    ("accept {graded} {owner}", {}, ("login", 403, 403, 400, 400)),
    ("choose-version {assignment} {owner}", {"version": "{old}"}, ORGANISERS_ACT),
    ("change-team {graded} {owner}", {"team": "Larks"}, ("login", 403, 403, 400, 403)),
    ("regrade {graded}", None, ORGANISERS),
    ("regrade {graded}", {}, ORGANISERS_ACT),
    ("reveal {bot}", {}, ORGANISERS_ACT),
    ("copying {played}", None, STAFF),
    ("copying {played}", {}, STAFF_ACT),
    ("similar-pair {played} {old} {version}", None, ("login", 403, 403, 404, 404)),
    ("write", None, ANYONE_ACTS),
    ("editor run", None, ANYONE),
    ("editor run ?version={version}", None, READERS),
    ("editor run", {"name": "Second", "source": "pass"}, (400, 302, 302, 302, 302)),
    ("test-draft run", {"source": "pass"}, (400, 200, 200, 200, 200)),
    ("upload", None, MEMBERS),
    ("upload", {"name": "No file"}, ("login", 400, 400, 400, 400)),
    ("upload-outlook ?name=bot", None, ANYONE),
    ("package", None, ANYONE),
    ("wheel {wheel}", None, ANYONE),
    ("login", None, ANYONE),
    ("logout", None, (302, 200, 200, 200, 200)),
    ("logout", {}, ANYONE_ACTS),
    ("sign-up", None, ANYONE),
    ("sign-up", NEWCOMER, ANYONE_ACTS),
    ("link {secret}", None, ANYONE),
    ("link {secret}", NEWCOMER, ANYONE_ACTS),
    # This site has neither sign-on nor mail.
    *((name, None, (404,) * 5) for name in ("sign-on", "signed-on", "finish-sign-on", "forgotten-password")),
    ("account", None, MEMBERS),
    ("unlink", {}, MEMBERS_ACT),
    ("add-address", {"address": "me@example.org"}, MEMBERS_ARE_REFUSED),
    ("confirm-address {secret}", {}, MEMBERS_ARE_REFUSED),
    ("remove-address", {}, MEMBERS_ACT),
    ("notices", {"grade": "on"}, MEMBERS_ACT),
    ("send-links", {}, ("login", 403, 403, 400, 403)),
    ("unlink-person {owner}", {}, ORGANISERS_ACT),
    ("retry-mail", {}, ORGANISERS_ACT),
    ("erased-accounts", None, ANYONE),
    ("password", {"old_password": "wrong"}, ("login", 400, 400, 400, 400)),
    ("tokens", {"label": "laptop"}, MEMBERS),
    ("revoke-token {token}", {}, ("login", 404, 302, 404, 404)),
    ("organise", None, ORGANISERS),
    ("organise", {"sign_up": "closed"}, ORGANISERS_ACT),
    ("invite", {}, ORGANISERS),
    ("withdraw-invitation {invitation}", {}, ORGANISERS_ACT),
    ("users", None, ORGANISERS),
    ("users", {"name": "pupil"}, ORGANISERS),
    ("appoint {owner}", {"organiser": "yes"}, ORGANISERS_ACT),
    ("appoint {owner}", {"assistant": "yes"}, ORGANISERS_ACT),
    ("password-link {owner}", {}, ORGANISERS),
    ("class-list", None, STAFF),
    ("class-upload", {}, ("login", 403, 403, 400, 403)),
    ("class-confirm", {}, ("login", 403, 403, 400, 403)),
    ("class-links", {}, ORGANISERS),
    ("student {student}", None, ORGANISERS),
    ("student {student}", {"dropped": "yes"}, ORGANISERS_ACT),
    ("student {student}", {"account": "other"}, ORGANISERS_ACT),
    ("correct-student {student}", {"email": "grace@example.edu"}, ORGANISERS_ACT),
    ("teams", None, STAFF),
    ("assign-team", {"account": "owner", "team": "Owls"}, ORGANISERS_ACT),
    ("team", None, MEMBERS),
    ("team", {"team": "Owls"}, ("login", 400, 302, 302, 302)),
    ("invite-to-team {team}", {"account": "assistant"}, ("login", 302, 404, 404, 404)),
    ("end-team-invitation {team} {owner}", {}, ("login", 302, 302, 404, 404)),
    ("join-team {team}", {}, ("login", 404, 302, 404, 404)),
    ("leave-team {team}", {}, ("login", 302, 404, 404, 404)),
    ("person {owner}", None, ORGANISERS),
    ("person {owner}", {"name": "renamed"}, ORGANISERS_ACT),
    ("suspend {owner}", {"suspended": "no"}, ORGANISERS_ACT),
    ("erase-person {owner}", {"confirmation": "someone else"}, ("login", 403, 403, 400, 403)),
    ("erase-own", None, MEMBERS),
    ("erase-own", {"password": "wrong"}, ("login", 400, 403, 400, 400)),
    ("moderate-team {team}", None, ORGANISERS),
    ("moderate-team {team}", {"hide_name": "yes"}, ORGANISERS_ACT),
    ("delete-bot {bot}", {}, ("login", 403, 400, 400, 403)),
    ("status", None, ORGANISERS),
    ("status", {}, ORGANISERS_ACT),
]


@pytest.fixture
def ids(world):
    people.set_assistant(world.user("assistant"), True)
    return one_of_everything(world) | {"wheel": package.wheel_name()}


def address(route, ids):
    route, _, query = route.format(**ids).partition(" ?")
    name, *arguments = route.split()
    return reverse(name, args=arguments) + (f"?{query}" if query else "")


def ask(client, route, form, ids):
    """The answer and its text. Whatever the request changed is undone."""
    cookies = deepcopy(client.cookies)
    with undone():
        if form is None:
            response = client.get(address(route, ids))
        else:
            values = {name: [value] if isinstance(value, str) else value for name, value in form.items()}
            filled = {name: [text.format(**ids) for text in texts] for name, texts in values.items()}
            response = client.post(address(route, ids), filled)
        assert response["Cache-Control"] == "no-store", route
        text = opened(response.getvalue())
    client.cookies = cookies
    is_sent_to_log_in = response.get("Location", "").startswith(reverse("login"))
    return "login" if is_sent_to_log_in else response.status_code, text


def test_the_table_has_every_route():
    assert {route.split()[0] for route, _, _ in TABLE} == {pattern.name for pattern in urlpatterns}


def test_each_role_gets_what_is_theirs_and_no_secret_of_another(browse, ids):
    wrong, seen = [], {role: set() for role in ROLES}
    clients = {role: browse(role != "visitor" and role, role == "organiser") for role in ROLES}
    for route, form, answers in TABLE:
        for role, expected in zip(ROLES, answers, strict=True):
            answer, text = ask(clients[role], route, form, ids)
            seen[role] |= {(route, secret) for secret in SECRETS if secret in text}
            if answer != expected:
                wrong.append((route, form, role, answer))
    assert wrong == []
    assert seen["visitor"] == seen["other"] == set()
    for role in ("owner", "organiser", "assistant"):
        assert seen[role] >= {
            ("version {version}", "hush-source"),
            ("diff {version}", "hush-source"),
            ("version {rejected}", "hush-fault"),
            ("match {match}", "hush-log"),
            ("match {match}", "hush-fault"),
        }

    # Publishing opens the source, and still no log or fault.
    browse("owner").post(address("change-bot {bot}", ids), {"is_published": "yes"})
    public = "".join(ask(clients["visitor"], route, None, ids)[1] for route, form, _ in TABLE if form is None)
    assert [secret for secret in SECRETS if secret in public] == ["hush-source"]


def test_a_get_changes_nothing_and_a_private_site_shows_visitors_only_its_doors(browse, ids):
    organiser, jobs = browse("organiser", organiser=True), Job.objects.count()
    for route, _, _ in TABLE:
        status = organiser.get(address(route, ids)).status_code
        assert status < 500 and status != 405, route
    assert Job.objects.count() == jobs
    assert Link.objects.count() == 1

    people.set_policy("invitation", private=True)
    answers = {route.split()[0]: ask(browse(), route, None, ids)[0] for route, _, _ in TABLE}
    doors = {
        "login",
        "sign-up",
        "link",
        "erased-accounts",
        "sign-on",
        "signed-on",
        "finish-sign-on",
        "forgotten-password",
    }
    assert {name for name, answer in answers.items() if answer != "login"} == doors
    assert browse("other").get("/").status_code == 200


def test_an_address_with_its_end_cut_off_leads_to_a_page(browse, ids):
    client = browse("owner")
    User.objects.filter(username="owner").update(is_staff=True)
    paths = [address(route, ids).partition("?")[0] for route, _, _ in TABLE]
    cut = {path[:end] for path in paths for end, char in enumerate(path) if end and char == "/"} - set(paths)

    assert [path for path in sorted(cut) if client.get(f"{path}/", follow=True).status_code != 200] == []
    assert client.get("/bots/?q=Mine")["Location"] == "/bots?q=Mine"
    for path in ("/nowhere", "/nowhere/", "/%2Felsewhere.example/"):
        assert client.get(path).status_code == 404


def forms_below(form):
    return [form, *(found for child in form.__subclasses__() for found in forms_below(child))]


@pytest.mark.slow
@pytest.mark.parametrize("junk", ["", "\0", "-1", "9" * 30, "²"])
def test_junk_in_any_field_of_any_form_is_answered_without_a_crash(browse, ids, junk):
    owner = browse("owner")
    User.objects.filter(username="owner").update(is_staff=True)
    names = {name for form in forms_below(Form) for name in form.base_fields}

    for route, form, _ in TABLE:
        if form is not None and route != "logout":
            assert ask(owner, route, dict.fromkeys(names, junk), ids)[0] != 500, route
    assert owner.get("/matches", dict.fromkeys(names, junk)).status_code in (200, 400, 404)
