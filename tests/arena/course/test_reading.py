"""Class lists as systems export them and as people keep them."""

import io

import openpyxl
import pytest

from arena.course.columns import ColumnKind
from arena.course.workbooks import read_sheets
from bots.errors import UserError
from tests.bots.uploads import zipped
from tests.course import CANVAS, read, sample


def people_in(file, **choices):
    reading = read(file, **choices)
    assert reading.problems == []
    return [(one.student_id, one.full_name, one.section, one.team) for one in reading.people]


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_canvas_has_its_names_turned_and_its_own_rows_left_out():
    assert people_in(CANVAS) == [
        ("0012345", "Ada Lovelace", "Lab A", None),
        ("0012346", "José Núñez", "Lab B", None),
        ("503", "Martin King, Jr.", "Lab B", None),
    ]
    assert "row 7 (Canvas" in " ".join(read(CANVAS).notes)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("LastName,FirstName,ID,SIS User ID,SIS Login ID,Section\nNúñez,José,5,007,jn,", "007"),
        ("LastName,FirstName,ID,Section\nPoints Possible,,,\nNúñez,José,5,\nStudent,Test,6,", "5"),
        ('SIS User ID,ID,Student\n,,Points Possible\n007,5,"Núñez, José"', "007"),
        ('Student,ID,Section\nPoints Possible,,\n"Núñez, José",5,\n"Student, Test",6,', "5"),
        ("First name,Last name,ID number,Email address,Groups\nJosé,Núñez,007,jn@example.edu,", "007"),
        (
            "First name,Last name,ID number,Email address,Groups\nJosé,Núñez,,jn@example.edu,",
            "jn@example.edu",
        ),
        ('"Last Name"\t"First Name"\t"Username"\t"Student ID"\nNúñez\tJosé\tjn\t007', "007"),
        ("AI 101, autumn\n\nSurname;Name;Student no.\nNúñez;José;007\n;;\n", "007"),
        ('Name,Student #\nJosé Núñez,"=""007"""\nName,Student #\nJosé Núñez,"=""007"""', "007"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_each_layout_gives_the_name_and_the_number(text, number, encoding):
    assert [person[:2] for person in people_in(text.encode(encoding))] == [(number, "José Núñez")]


def moodle(*groups):
    rows = (f'P,Q,s{number},,"{cell}"\n' for number, cell in enumerate(groups))
    return "First name,Last name,ID number,Email address,Groups\n" + "".join(rows)


def test_groups_are_sections_whatever_they_are_called():
    found = people_in(moodle("Lab A, Team 3", "Lab A, Team 3", "Default group"))

    assert [person[2:] for person in found] == [("Lab A, Team 3", None), ("Lab A, Team 3", None), ("", None)]


def test_the_groups_that_are_chosen_are_teams():
    found = people_in(moodle("Lab A, Owls", "Lab B"), team_groups=["owls"])

    assert [person[2:] for person in found] == [("Lab A", "Owls"), ("Lab B", "")]


@pytest.mark.parametrize(
    ("groups", "chosen", "cause"),
    [
        ("Owls, Larks", ["Owls", "Larks"], "both Owls and Larks"),
        ("x" * 61, ["x" * 61], "Shorten it to 60"),
        ("Owls", ["Olws"], "called “Olws”"),
    ],
)
def test_a_choice_of_teams_that_cannot_be_followed_is_refused(groups, chosen, cause):
    assert cause in read(moodle(groups), team_groups=chosen).problems[0]


def test_an_export_of_groups_can_be_said_to_hold_no_teams():
    assert {team for *_, team in people_in(sample("canvas_groups.csv"), groups_are_sections=True)} == {None}


@pytest.mark.parametrize(
    ("file", "numbers", "teams"),
    [
        ("canvas_groups.csv", ["S0045001", "S0045002", "7003"], ["Owls", "Owls", "Wrens"]),
        (
            "moodle_worksheet.csv",
            ["oquill@example.edu", "tbrindle@example.edu", "nvex@example.edu"],
            ["", "", "Owls"],
        ),
        ("moodle_participants_de.csv", ["0045001", "0045002"], [None, None]),
        ("brightspace.csv", ["0045001", "0045002"], [None, None]),
    ],
)
def test_each_systems_export_gives_its_numbers_and_teams(file, numbers, teams):
    found = people_in(sample(file))

    assert [(number, team) for number, *_, team in found] == list(zip(numbers, teams, strict=True))
    assert [name for _, name, *_ in found[:2]] == ["Orla Quill", "Tomás Brindle"]


def test_small_groups_make_no_teams():
    assert {team for *_, team in people_in(sample("moodle_groups_small.csv"))} == {None}


def test_moodles_french_headings_are_known():
    text = "Prénom,Nom de famille,Numéro d\u2019identification,Adresse de courriel,Groupes\n"
    text += "José,Núñez,007,j@example.edu,TD 1"

    assert (read(text).system, people_in(text)) == ("Moodle", [("007", "José Núñez", "TD 1", None)])


def test_a_formula_without_a_stored_value_is_refused_by_its_cell_unless_its_column_is_not_read():
    file = sample("uncached_formula_team.xlsx")

    assert "cell C2" in read(file).problems[0]
    assert len(people_in(file, columns={ColumnKind.TEAM: ""})) == 3


def test_a_formatted_cell_far_away_adds_no_cells():
    book = openpyxl.Workbook()
    book.active.append(["Student ID", "Name"])
    book.active.append(["7", "Ada_x000D_\nKing"])
    book.active["CZ14000"].number_format = "0.00"

    assert sum(map(len, read_sheets(saved(book), 15_000, 100)[0][1])) == 4
    assert people_in(saved(book)) == [("7", "Ada King", None, None)]


@pytest.mark.parametrize("cell", ["-", "N/A", "TBD", "none", "?"])
def test_a_placeholder_is_no_team(cell):
    reading = read(f"Name,ID,Team\nAda,7,{cell}\nBob,8,Nonet")

    assert [person.team for person in reading.people] == ["", "Nonet"]
    assert "row 2." in reading.notes[0]


def test_a_sheet_that_only_begins_like_canvass_is_read_as_it_is():
    assert people_in('Student,ID,Section,Team\n"Martin King, Jr.",002,A,Red')[0][1] == "Martin King, Jr."


@pytest.mark.parametrize("heading", ["Your student number", "Matriculation No."])
def test_a_heading_that_speaks_of_a_student_number_comes_before_a_bare_id(heading):
    assert people_in(f"ID,Name,{heading}\n1,Ada,007")[0][0] == "007"


@pytest.mark.parametrize(
    ("data", "note"),
    [(b"ID,Name\n1,A\n2,B\n3,C", "run 1, 2, 3"), ("ID,Name\n7,José Núñez".encode("cp1252"), "the accents")],
)
def test_a_doubtful_reading_is_noted(data, note):
    assert note in " ".join(read(data).notes)


def test_a_workbook_is_read_as_it_is_shown():
    book = openpyxl.Workbook()
    book.active.append(["Notes for the term"])
    sheet = book.create_sheet("Class")
    sheet.append(["Student ID", "Name", "Team"])
    for row, (number, shown) in enumerate([(123, "0000000"), (45, '"S"00\\-00'), (6789.0, "General")], 2):
        sheet.append([number, f"Person {row}", {2: "Owls", 4: 7}.get(row)])
        sheet.cell(row, 1).number_format = shown
    sheet.merge_cells("C2:C3")

    assert [(number, team) for number, _, _, team in people_in(saved(book))] == [
        ("0000123", "Owls"),
        ("S00-45", "Owls"),
        ("6789", "7"),
    ]


def test_guesses_can_be_corrected():
    columns = {ColumnKind.STUDENT_ID: "Matrikel", ColumnKind.TEAM: "3", ColumnKind.FULL_NAME: "who"}

    assert "student numbers" in read("Who,Matrikel,Class\nAda,7,X").problems[0]
    assert people_in("Who,Matrikel,Class\nAda,7,X", columns=columns) == [("7", "Ada", None, "X")]
    assert people_in(
        "Ada,7", header_row=0, columns={ColumnKind.FULL_NAME: "1", ColumnKind.STUDENT_ID: "2"}
    ) == [("7", "Ada", None, None)]
    assert len(people_in("Name,ID\nAda,7\nThe teacher,", skip_unnumbered=True)) == 1


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Bob,,A", "student number is missing"),
        (",8,A", "name is empty"),
        ("Bob,S7,A", "in row 2 too"),
        ("Bob,2.02412E+11,A", "rounded"),
        ("Bob,8,#N/A", "formula"),
        ("Babbage, Bob,8,A", "more cells"),
        ("Bob\x1b[2J,8,A", "control character"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(row, cause):
    (problem,) = read(f"Name,Student ID,Groups\nAda,s7,A\n\n{row}").problems

    assert problem.startswith("Row 4: ")
    assert cause in problem


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\n\n", "empty"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        (sample("strict.xlsx"), "Strict Open XML.*Save it as"),
        (zipped({"content.xml": ""}), "OpenDocument"),
        (b'Name,ID\n"Ada,7\nBob,8', "Row 2 .*CSV"),
        (b"Name,ID\n" + b"Ada,7\n" * 20_000, "up to 5,000"),
    ],
    ids=["empty", "damaged", "xls", "strict", "ods", "quotes", "long"],
)
def test_a_file_that_cannot_be_read_says_why(data, cause):
    with pytest.raises(UserError, match=cause):
        read(data)
