"""The types of options that take a number. Their help and errors give the range in words."""

import math
from typing import Any

import click


def _in_words(least: float | None, most: float | None, is_open: bool) -> str:
    if is_open:
        return f"above {least:,}" + ("" if most is None else f", up to {most:,}")
    return f"{least:,} or more" if most is None else f"{least} to {most:,}"


class WholeRange(click.IntRange):
    name = "whole number"

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return "N"

    def _describe_range(self) -> str:
        return _in_words(self.min, self.max, self.min_open)


class NumberRange(click.FloatRange):
    """A range of floats that refuses `nan`, which Click's own range lets through."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number

    def _describe_range(self) -> str:
        return _in_words(self.min, self.max, self.min_open)


COUNT = WholeRange(1, 1_000_000)
