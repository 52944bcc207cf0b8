from datetime import datetime

import pytest

from tests.routes import CUP


@pytest.mark.parametrize("offset", ["+23:59", "-23:59", "+16:00"])
def test_a_deadline_may_have_any_offset(clients, offset):
    deadline = f"2099-01-02T00:00{offset}"

    made = clients["organiser"].post("/api/v1/tournaments", CUP | {"deadline": deadline}, "application/json")

    assert datetime.fromisoformat(made.json()["deadline"]) == datetime.fromisoformat(deadline)


@pytest.mark.parametrize(
    "slip",
    [
        {"round": 5},
        {"entrants": [True, "house:random"]},
        {"deadline": "2030-01-01"},
        {"name": "x" * 3_000_000},
        {"time_zone": "Europe/" + "../Europe/" * 10 + "Berlin"},
        {"time_zone": "a/" * 5000 + "b"},
        {"time_zone": "./" * 40 + "UTC"},
    ],
)
def test_a_slip_starts_no_tournament(clients, slip):
    response = clients["organiser"].post("/api/v1/tournaments", CUP | slip, "application/json")

    assert response.status_code in (400, 413, 422)
    assert response.json()["detail"]
    assert clients["visitor"].get("/api/v1/tournaments").json()["count"] == 0
