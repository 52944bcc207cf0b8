"""Writes docs/reference/ from the commands, the settings and the API: python -m manual.reference"""

import os
import tempfile
from importlib import import_module

import django

from manual import DOCS

PAGES = ("commands", "settings", "routes")


def text_of(page: str) -> str:
    # The API can be imported only after Django has been set up.
    return import_module(f"manual.reference_{page}").page()


def main() -> None:
    with tempfile.TemporaryDirectory() as data:
        os.environ.update(DJANGO_SETTINGS_MODULE="arena.settings", ARENA_DATA=data)
        django.setup()
        for page in PAGES:
            (DOCS / "reference" / f"{page}.md").write_text(text_of(page), encoding="utf-8")


if __name__ == "__main__":
    main()
