"""Tells whether the build compiled the hot modules. It compiles all of them or none."""

from engines import _numbered

IS_COMPILED = not _numbered.__file__.endswith(".py")
PLAIN_ADVICE = (
    "The engines and analysts run as plain Python, so bots search more slowly and analyses are shallower. "
    "To compile them, install gcc or clang and Python's headers (on Debian: apt install gcc python3-dev), "
    "and then install the arena again from its source, with make compile or pip install."
)
