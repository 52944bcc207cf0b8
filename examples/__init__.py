"""Worked examples, run from a checkout as `python -m examples.NAME`."""
