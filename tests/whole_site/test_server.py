"""The web server, and the command that starts it."""

import socket

import pytest


def test_every_answer_carries_the_content_security_policy(site):
    for path in ("/", "/api/v1/docs", "/nowhere"):
        policy = site.browser().get(path).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


def test_an_answer_to_head_has_no_body_to_spoil_the_next_on_its_connection(site):
    paths = ["/", "/nowhere", "/api/v1/site", "/api/v1/ratings/run/games.csv", "/static/arena/arena.css"]
    requests = [f"HEAD {path} HTTP/1.1\r\nHost: localhost\r\n\r\n" for path in paths]
    for request in requests:
        with socket.create_connection(("127.0.0.1", site.port), 60) as connection:
            last = "GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
            connection.sendall((request + last).encode())
            _, rest = connection.makefile("rb").read().split(b"\r\n\r\n", 1)

        # An answer of unknown length closes its connection.
        assert rest.startswith(b"HTTP/1.1 200") or (rest == b"" and "games.csv" in request), request


@pytest.mark.slow
def test_a_second_start_and_an_open_site_without_a_sandbox_are_refused(site):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]

    assert "is in use" in site.run("up", "--port", site.port).stderr
    assert "already running from this data folder" in site.run("up", "--port", port).stderr
    assert (
        "other machines must not reach"
        in site.run("up", "--port", port, "--host", "0.0.0.0", "--no-sandbox").stderr
    )
