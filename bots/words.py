"""Wording that messages share."""


def counted(number: int, noun: str) -> str:
    """As in "1 game" and "1,200 games"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
