"""Writes the parts of docs/ that come from the code. Run it with `make manual` and `make pictures`."""

from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
