"""What the pages say of the workers."""

import pytest


@pytest.mark.parametrize(("is_compiled", "badge"), [(True, "compiled"), (False, "plain Python")])
def test_the_status_page_says_whether_a_worker_is_compiled_and_if_not_how(
    world, browse, monkeypatch, is_compiled, badge
):
    monkeypatch.setattr("tournaments.site.workers.worker.IS_COMPILED", is_compiled)
    world.worker.beat()

    page = browse("teacher", organiser=True).get("/organise/status").text

    assert (f">{badge}<" in page, "apt install gcc" in page) == (True, not is_compiled)


def test_banners_tell_of_no_worker_and_of_no_sandbox(db, client, settings):
    assert "sandbox is off" not in client.get("/").text
    settings.ARENA_NO_SANDBOX = True
    page = client.get("/").text
    assert "sandbox is off" in page
    assert "no worker is running" in page
