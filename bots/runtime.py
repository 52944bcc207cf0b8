"""The Python and the NumPy that bots run on here."""

import sys
from typing import NamedTuple


class Runtime(NamedTuple):
    python: str
    numpy: str

    def __str__(self) -> str:
        return f"Python {self.python} and NumPy {self.numpy}"

    @property
    def releases(self) -> list[list[int]]:
        """The first two numbers of each. The third only mends bugs."""
        return [[int(number) for number in version.split(".")[:2]] for version in self]


def own_runtime() -> Runtime:
    import numpy

    return Runtime("{}.{}.{}".format(*sys.version_info), numpy.__version__)
