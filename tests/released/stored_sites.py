"""Records a whole site as the release leaves it, what the release says of it, and how it goes on with it."""

from tests.live import rename_the_machine
from tests.released import questions, storage
from tests.released.driving import Site, await_idle
from tests.released.filling import fill
from tests.released.records import as_json


def record(folder, database):
    left, copy = folder / "left", folder / "copy"
    left.mkdir()
    rename_the_machine(folder, "recorder")
    with storage.empty_database(database) as settings:
        keys = fill(left, settings | {"PYTHONPATH": str(folder)})
        files = storage.pack(left, settings)
    with storage.unpacked(files, copy) as settings, Site(copy, settings) as site:
        visitors = questions.Visitors(site, keys)
        stock = questions.take_stock(visitors)
        opening = visitors.ask(questions.opening_questions(stock))
        pages = visitors.visit(questions.page_questions(stock))
        visitors.resume_the_paused()
        with site.worker():
            await_idle(visitors.teacher)
        closing = visitors.ask(questions.closing_questions(stock))
    said = {
        "opening": opening,
        "pages": [page for page, status in pages.items() if status == 200],
        "replay pages": questions.replay_questions(stock),
        "closing": closing,
    }
    return files | {"keys.json": as_json(keys), "said.json.xz": as_json(said)}
