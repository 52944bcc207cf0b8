"""Times pages on a site with 1,000 versions, first with 10,000 matches and then with 1,000,000.

Each figure is the fastest of 15 requests.
"""

import json
import sys
import tempfile
import time

from benchmarks import history

VERSIONS = 1000
SIZES = (10_000, 1_000_000)


def paths():
    from django.urls import reverse

    filters = [
        "",
        "?game=run",
        "?game=multistacks",
        "?fault=any",
        "?fault=memory",
        "?tournament={cup}",
        "?bot={anchor}",
    ]
    filters += [
        "?bot={anchor}&result=draw",
        "?bot={anchor}&fault=any",
        "?bot={anchor}&opponent={bot}",
        "?version={version}",
    ]
    lists = [f"{root}{query}" for query in filters for root in (reverse("matches"), "/api/v1/matches")]
    pages = [
        "/",
        reverse("leaderboard", args=["run"]),
        reverse("tournaments"),
        reverse("status"),
        "/tournaments/{cup}",
    ]
    pages += ["/bots/{bot}", "/bots/{anchor}", "/versions/{version}", "/matches/{match}"]
    api = ["ratings/run", "bots", "tournaments", "tournaments/{cup}", "versions/{version}/record", "status"]
    # A limit that both sizes of history can fill, so that equal amounts are compared.
    return [
        *pages,
        *(f"{path}{'&' if '?' in path else '?'}limit=10" if "api" in path else path for path in lists),
        *(f"/api/v1/{path}" for path in api),
    ]


def measure(matches):
    import django

    django.setup()
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from arena.accounts import tokens

    organiser, ids = history.fill(matches, VERSIONS)
    client = Client(
        SERVER_NAME="localhost", headers={"Authorization": f"Bearer {tokens.make_token(organiser, 'x')[1]}"}
    )
    client.force_login(organiser)
    figures = {}
    for path in paths():
        times = []
        for _ in range(15):
            with CaptureQueriesContext(connection) as queries:
                started = time.perf_counter()
                if (status := client.get(path.format(**ids)).status_code) != 200:
                    sys.exit(f"{path} answered {status}.")
                times.append(time.perf_counter() - started)
        figures[path] = min(times) * 1000, len(queries)
    print(json.dumps(figures))


def main():
    runs = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as data:
            runs.append(history.in_site(data, "benchmarks.pages", size))
    small, large = runs
    print(f"{'':66} ms at {SIZES[0]:,} and {SIZES[1]:,} matches; ratio; queries")
    for path, (before, queries) in small.items():
        after, later_queries = large[path]
        print(f"{path:66} {before:6.1f} {after:6.1f} {after / before:5.2f} {queries:3} {later_queries:3}")


if __name__ == "__main__":
    measure(int(sys.argv[1])) if sys.argv[1:] else main()
