"""The kinds of job, which the commands and Celery must know before Django is loaded."""

from enum import StrEnum


class JobKind(StrEnum):
    CHECK = "check"  # Of a version that has just been uploaded.
    MATCH = "match"
    TURN = "turn"  # A bot's, at a table where a person plays.
    FIT = "fit"  # Of one game's ratings.
    ANALYSIS = "analysis"  # Of a game that is over.
    COPYING = "copying"  # A comparison of the sources of a tournament's entries.


def task_name(kind: str) -> str:
    """Of its Celery task, and of the queue that carries it."""
    return f"arena.{kind}"
