"""Class lists and teams, for tests."""

from pathlib import Path

from arena.accounts import people
from arena.course import forming
from arena.course.grids import read_grids
from arena.course.importing import import_people
from arena.course.reading import Choices, read_people

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (101),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,20.00,(read only)
"Lovelace, Ada",501,0012345,0012345,Lab A,18.00,90.00
"Núñez, José",502,0012346,jnunez,Lab B,,
"King, Martin, Jr.",503,,mking,Lab B,,
"Student, Test",599,,8d1b0c,Lab A and Lab B,,
"""


def sample(name):
    return (Path(__file__).parent / "arena/course/inputs" / name).read_bytes()


def read(file, **choices):
    return read_people(read_grids(file.encode() if isinstance(file, str) else file), Choices(**choices))


def import_list(file, drop_missing=False, **choices):
    """The students in it."""
    return [step.after for step in import_people(read(file, **choices), drop_missing).steps]


def enrol():
    return import_list("Name,Student number\nGrace Hopper,0099001")[0]


def team_inviting(guest, founder, name="Larks"):
    people.set_policy(team_size=3)
    team = forming.found(founder, name)
    forming.invite(team, guest.username)
    return team
