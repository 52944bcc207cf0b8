"""The kinds of job, which the commands and Celery must know before Django is loaded."""

from enum import StrEnum


class JobKind(StrEnum):
    CHECK = "check"  # The job checks a version that has just been uploaded.
    MATCH = "match"
    TURN = "turn"  # The job plays a bot's turn in a person's game.
    FIT = "fit"  # The job fits one game's ratings.
    ANALYSIS = "analysis"  # The job analyses a game that is over.
    COPYING = "copying"  # The job compares the sources of a tournament's entries.


def task_name(kind: str) -> str:
    """Returns the name of this kind's Celery task, which is also the name of its queue."""
    return f"arena.{kind}"
