"""A real site whose database server is stopped."""

from tests.live import PASSWORD, QUIET, SplitSite
from tests.servers import Postgres


def test_with_postgres_down_everything_answers_503_and_then_goes_on(needs, tmp_path):
    needs("postgres")
    with Postgres() as postgres:
        site = SplitSite(tmp_path, 0, QUIET | {"ARENA_DATABASE_URL": postgres.url})
        del site.roles["scheduler"]
        with site:
            form = {"name": "bob", "password": PASSWORD}
            ada, browser = site.client("ada"), site.fill_in("/sign-up", **form)
            assert "sessionid" in browser.cookies
            form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]

            postgres.stop()
            pages = {
                "a visitor's page": site.browser().get("/"),
                "the session": browser.get("/"),
                "the page for 404": browser.get("/no/such/page"),
                "a form": browser.post("/login", data=form),
                "the check for a repeated form": browser.post("/login", data=form | {"once": "1"}),
                "a fragment": browser.get("/", headers={"HX-Request": "true"}),
            }
            routes = {"public": site.client().get("/bots"), "token": ada.post("/tokens", json={"label": "a"})}
            style = browser.get("/static/arena/arena.css")
            postgres.start()

            for name, answer in (pages | routes).items():
                assert (answer.status_code, answer.headers.get("Retry-After")) == (503, "60"), name
                assert "database" in (answer.json()["detail"] if name in routes else answer.text), name
            assert style.status_code == 200
            assert "bob" in browser.get("/").text
            assert "Traceback" not in site.output
