"""A setting is taken as it is written, or refused by name."""

import re
import runpy
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from arena.cli import main
from bots.errors import UserError
from tests.live import QUIET, SplitSite


@pytest.fixture
def load(monkeypatch, tmp_path):
    def load(**variables):
        for name, value in {"DATA": str(tmp_path), **variables}.items():
            monkeypatch.setenv(f"ARENA_{name}", value)
        return runpy.run_path(str(Path(__file__).parents[2] / "arena" / "settings.py"))

    return load


@pytest.mark.parametrize(
    ("variables", "setting", "value"),
    [
        ({"SECRET_KEY": "$HOME"}, "SECRET_KEY", "$HOME"),
        ({"TITLE": "$100 Cup"}, "ARENA_TITLE", "$100 Cup"),
        ({"LADDER": " Off "}, "ARENA_LADDER", False),
        ({"LADDER": ""}, "ARENA_LADDER", True),
        ({"WELCOME": "yes"}, "ARENA_WELCOME", True),
        ({"URL": "http://arena.example", "PROXIES": ""}, "ARENA_PROXIES", 0),
        ({"URL": "https://arena.example", "PROXIES": ""}, "ARENA_PROXIES", 1),
        ({"URL": "https://arena.example", "PROXIES": "2"}, "ARENA_PROXIES", 2),
        ({"URL": "HTTPS://Arena.example/"}, "SESSION_COOKIE_SECURE", True),
    ],
)
def test_a_value_means_what_it_says(load, variables, setting, value):
    assert load(**variables)[setting] == value


def test_a_mail_server_is_read_from_its_address(load):
    read = load(EMAIL_URL="smtp+tls://me@example.edu:a%2Fb$@mail.example", EMAIL_FROM="Arène <a@example.edu>")

    wanted = {
        "host": "mail.example",
        "port": 587,
        "username": "me@example.edu",
        "password": "a/b$",
        "use_tls": True,
    }
    assert read["ARENA_MAIL_SERVER"].items() >= wanted.items()


def test_every_host_that_is_named_is_allowed(load):
    allowed = load(URL="http://[fd00::5]:8000", ALLOWED_HOSTS="lab, .club.example,")["ALLOWED_HOSTS"]

    assert set(allowed) >= {"[fd00::5]", "lab", ".club.example"}


@pytest.mark.parametrize(
    "variables",
    [
        *(
            {name: "arena.example"}
            for name in ("URL", "DATABASE_URL", "TIME_ZONE", "LOG_LEVEL", "MEMORY_MIB")
        ),
        {"LADDER": "ture"},
        {"WELCOME": "nope"},
        {"LADDER_PLACES": "0.5"},
        {"UPLOAD_FILES": "1.5"},
        {"PROXIES": "0", "URL": "https://arena.example"},
        {"URL": "https://arena.example:port"},
        {"ALLOWED_HOSTS": "lab,http://club.example"},
        {"ALLOWED_HOSTS": "lab:8000"},
        {"ALLOWED_HOSTS": "*.club.example"},
        {"ALLOWED_HOSTS": "$HOME"},
        {"URL": "http://my_host:8000"},
        {"DATABASE_URL": "sqlite://a.db"},
        {"EMAIL_FROM": "", "EMAIL_URL": "smtp://mail.example"},
        *({"EMAIL_FROM": sender, "EMAIL_URL": "smtp://mail"} for sender in ("arena", "a@b.example\nBcc: c")),
        *(
            {"EMAIL_URL": url, "EMAIL_FROM": "arena@example.edu"}
            for url in ("mail:25", "smtp://me:secret@mail", "smtp+tls://me:pa/ss@mail", "smtp://mail:99999")
        ),
        {"OIDC_CLIENT_SECRET": "", "OIDC_ISSUER": "https://id.example", "OIDC_CLIENT_ID": "arena"},
        {"OIDC_ISSUER": "http://id.example", "OIDC_CLIENT_ID": "arena", "OIDC_CLIENT_SECRET": "secret"},
        {"DATABASE_URL": "postgres://user:pa/ss@host/name"},
    ],
)
def test_a_value_that_would_not_work_is_refused_by_name(load, variables):
    with pytest.raises(UserError, match=f"^ARENA_{next(iter(variables))}[ :]"):
        load(**variables)


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("ARENA_LADER", ["ARENA_LADDER"]),
        ("ARENA_TIMEZONE", ["ARENA_TIME_ZONE"]),
        ("ARENA_MEMORY_MB", ["ARENA_MEMORY_MIB"]),
        ("ARENA_PROXY", ["ARENA_PROXIES"]),
        ("ARENA_DATABASE", ["ARENA_DATABASE_URL"]),
        *((f"ARENA_{word}", []) for word in ("TOKEN", "LISTEN", "SERVICE_HOST", "TEST_DATABASE_URL")),
    ],
)
def test_every_command_points_out_a_misspelt_name(name, meant):
    done = CliRunner().invoke(main, ["play", "--help"], env={name: "1"})

    assert (done.exit_code, re.findall(r"ARENA_\w+", done.stderr)[1:]) == (0, meant)


@pytest.mark.slow
def test_behind_a_proxy_each_client_has_its_own_limit_and_no_redirect_loops(tmp_path):
    site = SplitSite(tmp_path, 0, QUIET | {"ARENA_URL": "https://127.0.0.1", "ARENA_RATE_FACTOR": "0.001"})
    del site.roles["scheduler"]
    with site, httpx.Client(base_url=site.url, trust_env=False) as proxy:
        page = proxy.get("/login")
        token = page.cookies["csrftoken"]

        def guess_from(address):
            headers = {
                "X-Forwarded-For": address,
                "Cookie": f"csrftoken={token}",
                "Origin": "https://127.0.0.1",
            }
            form = {"csrfmiddlewaretoken": token, "name": "ada", "password": "wrong"}
            return proxy.post("/login", data=form, headers=headers).status_code

        statuses = [guess_from(f"::ffff:192.0.2.{number}") for number in (1, 2, 1)]
        unencrypted = proxy.get("/login", headers={"X-Forwarded-Proto": "http"})

    assert statuses == [400, 400, 429]
    assert site.output.count("had no X-Forwarded-For") == 1
    assert (page.status_code, page.headers["Strict-Transport-Security"]) == (200, "max-age=31536000")
    assert unencrypted.headers["Location"].startswith("https://")
