import pytest

from tests.routes import HUSH, call


def test_publishing_opens_the_source_but_not_the_logs(clients, ids):
    clients["owner"].patch(f"/api/v1/bots/{ids['bot']}", {"published": True}, "application/json")

    assert HUSH in call(clients["visitor"], ids, "GET", "/versions/{id}/source.zip", ["version"], None)[1]
    assert HUSH not in call(clients["visitor"], ids, "GET", "/matches", [], None)[1]


@pytest.mark.parametrize(
    ("route", "body", "allowed"), [("/bots", "upload", 3), ("/tests", {"game": "run", "source": "x"}, 5)]
)
def test_uploads_and_test_games_are_limited_for_each_author(clients, settings, route, body, allowed):
    settings.ARENA_RATE_FACTOR = 0.02

    answers = [call(clients["owner"], {}, "POST", route, [], body) for _ in range(allowed + 1)]

    assert [status for status, _ in answers] == [200] * allowed + [429]
    assert "60 minutes" in answers[-1][1]
    assert call(clients["other"], {}, "POST", route, [], body)[0] == 200
