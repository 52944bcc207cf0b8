"""A string with numbers that compiled code reads without a lookup."""


class Numbered(str):
    __slots__ = ("_code", "_flips", "_serial")
    _serial: int  # Its place among all that were made of its class.
    _code: int  # What an action does, in its engine's own terms.
    _flips: int  # The bits that an action changes.
