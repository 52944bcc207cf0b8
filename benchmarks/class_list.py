"""Times the import of 5,000 people in teams of three, through a running site's API.

Run `python -m benchmarks.class_list [--postgres]`. On SQLite, uploads and results wait while an import
writes.
"""

import io
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import openpyxl

from arena.course.grids import MOST_PEOPLE
from tests.live import QUIET, LiveSite
from tests.servers import Postgres
from tournaments.sheets import csv_lines

HEADER = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Team"]


def rows(team_size: int) -> list[list[str]]:
    return [
        [f"Family{n}, Given", str(n), f"{n:08}", f"user{n}", f"Lab {n // 60}", f"Team {n // team_size}"]
        for n in range(MOST_PEOPLE)
    ]


def workbook(team_size: int) -> bytes:
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (HEADER, *rows(team_size)):
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def main() -> None:
    sheet = {"file": "".join(csv_lines(HEADER, rows(3))).encode()}
    requests = {
        "preview": ("students", {"files": sheet, "data": {"preview": "true"}}),
        "import": ("students", {"files": sheet}),
        "password links": ("students/password-links.csv", {}),
        "again as xlsx, in other teams": ("students", {"files": {"file": workbook(4)}}),
    }
    with ExitStack() as stack:
        settings = QUIET.copy()
        if "--postgres" in sys.argv:
            settings["ARENA_DATABASE_URL"] = stack.enter_context(Postgres()).url
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        site = stack.enter_context(LiveSite(folder, "--workers", "0", settings=settings))
        client = site.client("teacher", organiser=True)
        for name, (route, options) in requests.items():
            began = time.perf_counter()
            client.post(route, **options).raise_for_status()
            print(f"{name}: {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    main()
