"""Writes the parts of docs/ that come from the code: `make manual` the reference, `make pictures` the images."""

from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
