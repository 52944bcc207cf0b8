import pytest

from tests.live import LiveSite


@pytest.fixture(scope="package")
def site(tmp_path_factory, sandbox):
    """Other tests have used it, so each takes accounts of its own and leaves no work running."""
    with LiveSite(tmp_path_factory.mktemp("site"), "--workers", "1") as site:
        yield site
    assert "Traceback" not in site.output
