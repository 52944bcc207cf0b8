"""What a class list does to the site, and the marks that go back."""

import csv
import html
import json
import re

import pytest
from click.testing import CliRunner
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from arena.accounts import people
from arena.accounts.models import Policy
from arena.cli import boot, main
from arena.course import forming, gradebook, students, teams
from arena.course.columns import ColumnKind
from arena.course.gradebook import gradebook_csv
from arena.course.models import Student
from arena.course.planning import make_plan
from arena.services import moderation
from bots.errors import UserError
from bots.site.models import Author, Bot, CodePolicy
from tests.clients import api_client
from tests.course import CANVAS, import_list, read, sample, team_inviting
from tests.live import PASSWORD

OWN = "Name,Student number,Section,Team\nAda Lovelace,0012345,A,Owls\nBob Babbage,0012346,A,Owls\n"


def teams_by_number():
    return dict(students.listed().values_list("student_id", "team"))


@pytest.fixture
def organiser(db):
    client = Client()
    client.force_login(User.objects.create(username="teacher", is_staff=True))
    return client


def test_a_row_gets_an_account_of_its_own_whose_name_tells_nothing(db):
    squatters = [User.objects.create(username=name) for name in ("jnunez", "0012345", "ada.lovelace")]

    accounts = [student.user for student in import_list(CANVAS)]

    assert not set(accounts) & set(squatters)
    for account in accounts:
        assert re.fullmatch("[a-z]+-[a-z]+", account.username)
        assert not account.has_usable_password()


def test_importing_again_updates_and_doubles_no_one(db):
    before = [student.pk for student in import_list(OWN)]

    again = import_list("Name,ID,Section,Team\nAda King,0012345,B,Larks\nBob Babbage,12346,A,Owls")

    assert [student.pk for student in again] == before
    assert list(students.listed().values_list("student_id", "full_name", "section", "team")) == [
        ("0012346", "Bob Babbage", "A", "Owls"),
        ("0012345", "Ada King", "B", "Larks"),
    ]


def test_someone_whom_canvas_gives_a_number_later_is_the_same_person(db):
    martin = import_list(CANVAS)[2]

    assert import_list(CANVAS.replace("503,,", "503,0012347,"))[2].pk == martin.pk
    assert Student.objects.get(pk=martin.pk).student_id == "0012347"


@pytest.mark.parametrize("row", ["Cy,,A,", "Cy,0012347,A,Team 0012345"])
def test_one_bad_row_stops_all_of_it(db, row):
    with pytest.raises(UserError, match="Row 4:"):
        import_list(OWN + row)

    assert not User.objects.exists()
    assert not Author.objects.exclude(kind="house").exists()


def test_those_left_out_stay_unless_they_have_dropped_and_can_come_back(db):
    _, bob = import_list(OWN)
    only_ada = OWN.rsplit("Bob", 1)[0]

    import_list(only_ada)
    assert Student.objects.enrolled().count() == 2
    import_list(only_ada, drop_missing=True)
    assert teams_by_number() == {"0012345": "Owls", "0012346": ""}
    assert "Bob" not in "".join(gradebook_csv("Run", 10, {}))
    assert import_list(OWN)[1].pk == bob.pk
    assert Student.objects.enrolled().count() == 2


def test_a_team_keeps_its_bots_whichever_side_renames_it(db):
    import_list(OWN)
    bot = Bot.objects.create(author=Author.objects.teams().get(), name="Scorer")

    Author.objects.teams().update(name="Polite name")
    import_list(OWN)
    assert set(teams_by_number().values()) == {"Polite name"}
    import_list(OWN.replace("Owls", "Larks"))
    assert Bot.objects.get(pk=bot.pk).full_name == "Larks/Scorer"


def sheet_of(*names):
    """Each person has the same number every time, and None leaves one out."""
    return "Name,ID,Team\n" + "".join(
        f"P {n},s{n},{name}\n" for n, name in enumerate(names) if name is not None
    )


def notes_on(sheet):
    return " ".join(make_plan(read(sheet)).notes)


def give_bots():
    for team in Author.objects.teams():
        Bot.objects.create(author=team, name=f"of {team}")


@pytest.mark.parametrize(
    ("names", "drop_missing", "bots"),
    [
        ("BBCCD", False, ["B/of A", "C/of B", "D/of C"]),
        ("BBAAC", False, ["B/of A", "A/of B", "C/of C"]),
        ("BCAAC", False, ["A (former)/of A", "A/of B", "C/of C"]),
        ("CBBBA", False, ["A (former)/of A", "B/of B", "A/of C"]),
        ([None] * 4 + ["A"], False, ["A/of A", "B/of B", "C/of C"]),
        ([None] * 5 + ["A"], True, ["A (former)/of A", "B/of B", "C/of C"]),
        (["B", None, "A", "A", "C"], True, ["B/of A", "A/of B", "C/of C"]),
    ],
)
def test_bots_stay_with_their_people_whatever_the_teams_are_called(db, names, drop_missing, bots):
    import_list(sheet_of(*"AABBC"))
    give_bots()

    for _ in range(2):
        import_list(sheet_of(*names), drop_missing)

        assert [bot.full_name for bot in Bot.objects.filter(name__startswith="of ").order_by("name")] == bots
        assert all(teams_by_number()[f"s{n}"] == name for n, name in enumerate(names) if name)


def test_renumbering_many_teams_does_not_bury_the_other_notes(db):
    import_list(sheet_of(*range(30)))

    assert "10 more" in notes_on(sheet_of(*range(1, 31)))


def test_a_team_that_was_dropped_by_mistake_comes_back_to_its_bots(db):
    import_list(sheet_of("A", "B"))
    give_bots()
    import_list(sheet_of("A"), drop_missing=True)

    assert teams.team_of(import_list(sheet_of("A", "B"))[1].user).bots.get().name == "of B"


def test_the_preview_notes_what_would_give_something_away(db):
    import_list(OWN)
    give_bots()

    assert "row 4, a student joins" in notes_on(OWN + "Cy,9,A,Owls")
    assert "real name in row 4" in notes_on(OWN + "Grace B. Hopper,9,A,hopper_grace")
    assert "Zed Other gets" in notes_on(OWN.replace("Ada Lovelace", "Zed Other"))
    assert notes_on(OWN.replace("Lovelace", "King Lovelace")) == ""


@pytest.mark.parametrize("name", ["0012345-0012346", "Team_0012345", "(0012345)", "T12345", "001 2345"])
def test_no_spelling_of_a_student_number_passes_as_a_teams_name(db, name):
    import_list(OWN)

    with pytest.raises(UserError, match="student number"):
        import_list(sheet_of(name))


def test_an_empty_cell_ends_only_a_membership_that_an_import_made(db):
    _, late = import_list(sheet_of("A", ""))
    teams.assign(late.user, "A")
    assert "row 3, but students whom" in notes_on(sheet_of("A", ""))

    import_list(sheet_of("", ""))

    assert teams_by_number() == {"s0": "", "s1": "A"}


def test_the_hidden_name_of_a_team_that_formed_itself_stays_hidden(db):
    people.set_policy(team_size=3)
    team = forming.found(import_list(sheet_of(""))[0].user, "Rude")
    moderation.hide_team_name(team)

    for names in (["Rude"], ["Rude", "Rude"]):
        import_list(sheet_of(*names))
        assert set(teams_by_number().values()) == {f"Team-{team.pk}"}
    import_list(sheet_of(None, None, "Rude"))
    assert teams_by_number()["s2"] == "Unnamed team"


def test_the_preview_makes_teams_of_the_groups_that_are_ticked_and_ticks_them_again(organiser):
    def preview():
        file = SimpleUploadedFile("class.csv", b"Name,ID,Groups\nAda,7,Owls\nBob,8,Quiet room")
        return organiser.post("/organise/class/upload", {"file": file})

    first, tick = preview(), {"team_groups": "Owls"}
    assert first.context["plan"].new_teams == []
    corrected = organiser.post("/organise/class/confirm", form_on(first) | tick)
    organiser.post("/organise/class/confirm", form_on(corrected) | tick)

    assert teams_by_number() == {"7": "Owls", "8": ""}
    assert preview().context["ticked"] == {"Owls"}


def test_the_first_import_closes_sign_up_and_publishing_and_its_preview_says_so(db):
    assert "closes open sign-up and stops students from publishing" in notes_on(OWN)
    assert Policy.current().sign_up == "open"

    import_list(OWN)
    assert (Policy.current().sign_up, CodePolicy.current().publishing) == ("closed", False)

    people.set_policy(sign_up="open", publishing=True)
    import_list(OWN)
    assert (Policy.current().sign_up, CodePolicy.current().publishing) == ("open", True)


@pytest.mark.parametrize("has_sis_rights", [True, False])
@pytest.mark.parametrize("groups_first", [False, True])
def test_canvass_groups_join_up_with_its_gradebook(db, has_sis_rights, groups_first):
    groups = sample("canvas_groups.csv").decode()
    if not has_sis_rights:
        groups = re.sub(r"(?<=,700\d),\w*|,user_id", "", groups)

    for file in [sample("canvas_gradebook.csv"), groups][:: -1 if groups_first else 1]:
        import_list(file)

    assert list(students.listed().values_list("full_name", "student_id", "team")) == [
        ("Orla Quill", "S0045001", "Owls"),
        ("Tomás Brindle", "S0045002", "Owls"),
        ("Nadia Vex", "7003", "Wrens"),
    ]
    assert gradebook_lines()[::2] == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Run",
        '"Quill, Orla",7001,S0045001,oquill,Lab A,',
        '"Vex, Nadia",7003,,nvex,Lab B,',
    ]


@pytest.mark.parametrize(
    ("first", "one", "other"),
    [
        ("canvas_gradebook.csv", "S0045001", "S0045002"),
        ("canvas_gradebook.csv", "7001", "7002"),
        ("moodle_participants_de.csv", "0045001", "0045002"),
        ("blackboard_ok.csv", "oquill", "tbrindle"),
    ],
)
def test_swapped_identifiers_are_refused(db, first, one, other):
    import_list(text := sample(first).decode())

    with pytest.raises(UserError, match=r"Row \d: The .* Orla Quill"):
        import_list(re.sub(f"{one}|{other}", lambda found: other if found[0] == one else one, text))


def test_numbers_that_are_swapped_in_a_sheet_of_names_are_refused(db):
    import_list(OWN)

    with pytest.raises(UserError, match="number belongs to Bob Babbage, but the name belongs to Ada"):
        import_list("Name,ID\nAda Lovelace,0012346\nBob Babbage,0012345")


def test_a_shared_word_of_a_name_or_a_placeholder_gives_no_one_anothers_account(db):
    import_list("Name,ID,Username,Email\nJohn Smith,1001,jsmith,n/a")

    with pytest.raises(UserError, match="the name and the log-in are different"):
        import_list("Name,ID,Username\nJane Smith,1001,jsmith7")
    import_list("Name,ID,Email\nJo Smith,1003,n/a")

    assert Student.objects.count() == 2


def test_numbers_that_the_site_has_swapped_can_be_corrected(organiser):
    ada, bob = import_list("Name,ID\nAda Lovelace,0012346\nBob Babbage,0012345")

    def renumber(student, number):
        return organiser.post(f"/organise/class/{student.pk}/details", {"student_id": number}).status_code

    steps = [(ada, "0012345"), (ada, "spare"), (bob, "0012346"), (ada, "0012345")]
    assert [renumber(*step) for step in steps] == [400, 302, 302, 302]
    assert [student.pk for student in import_list(OWN)] == [ada.pk, bob.pk]


def test_a_sheet_with_moodles_headings_neither_makes_teams_nor_replaces_canvass_cells(db):
    import_list(sample("canvas_gradebook.csv"))
    before = set(gradebook_lines())

    import_list(
        "First name,Last name,ID number,Email address,Group\nOrla,Quill,S0045001,o@example.edu,Quiet room"
    )

    assert (set(gradebook_lines()), set(teams_by_number().values())) == (before, {""})


def test_a_sheet_can_be_said_to_be_the_teachers_own(db):
    import_list(sample("moodle_participants.csv"))
    import_list(
        "First name,Last name,ID number,Email address\nNadia,Vex,3,private@example.org", own_sheet=True
    )

    assert [student.full_name for student in gradebook.left_out()] == ["Nadia Vex"]


def test_a_narrower_export_updates_the_keys_of_the_gradebook(db):
    import_list(sample("moodle_participants_de.csv"))
    import_list("Vorname,Nachname,ID-Nummer,E-Mail-Adresse\nOrla,Quill,0045001,new@example.edu")

    assert gradebook_lines()[1] == "Orla,Quill,0045001,new@example.edu,Gruppe A,"


def test_choosing_one_group_breaks_up_no_other_team(db):
    sheet = "Name,ID,Groups\nAda,7,Owls\nBob,8,Larks"
    import_list(sheet, team_groups=["Owls"])
    import_list(sheet, team_groups=["Larks"])

    assert teams_by_number() == {"7": "Owls", "8": "Larks"}


def test_brightspaces_usernames_stand_in_for_missing_numbers(db):
    import_list(re.sub(r"#\d+", "#", sample("brightspace.csv").decode()))

    assert gradebook_lines()[:2] == ["Username,Run Points Grade,End-of-Line Indicator", "#oquill,,#"]


def gradebook_lines(name="Run", grades=None):
    return "".join(gradebook_csv(name, 10, grades or {})).splitlines()


@pytest.mark.parametrize("export", ["moodle_participants.csv", "blackboard_ok.csv", "brightspace.csv"])
def test_a_student_from_the_teachers_own_sheet_is_left_out_of_the_gradebook(db, export):
    import_list(sample(export))
    import_list(sample("late_own_sheet.csv"))

    assert len(gradebook_lines()) == 3 and "0045003" not in "".join(gradebook_lines())
    assert [student.full_name for student in gradebook.left_out()] == ["Nadia Vex"]


def test_no_key_of_moodles_is_left_empty(db):
    import_list("First name,Last name,ID number,Email address\nA,B,,a@example.edu\nC,D,,c@example.edu")

    assert gradebook_lines()[:2] == ["First name,Last name,Email address,Run", "A,B,a@example.edu,"]


def test_grades_go_back_in_brightspaces_import_format(db):
    orla, _ = import_list(sample("brightspace.csv"))

    assert gradebook_lines(grades={orla.pk: 7.5}) == [
        "OrgDefinedId,Username,Run Points Grade,End-of-Line Indicator",
        "#0045001,#oquill,7.5,#",
        "#0045002,#tbrindle,,#",
    ]


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("Final Score (2026)", "Final-Score 2026"),
        ("Lab (part 2)", "Lab (part 2)"),
        ("Section", "Section (arena)"),
    ],
)
def test_the_heading_is_one_that_canvas_keeps(db, name, heading):
    import_list(CANVAS)

    assert gradebook_lines(name)[0].endswith(f",Section,{heading}")


def test_the_list_neither_joins_nor_breaks_up_a_team_that_formed_itself(db):
    ada, bob = import_list(OWN.replace("Owls", ""))
    team_inviting(bob.user, ada.user, "Owls")

    import_list("Name,ID,Team\nAda Lovelace,0012345,\nBob Babbage,0012346,owls\nCy,3,house\nDi,4,A/B")

    assert teams_by_number() == {"0012345": "Owls", "0012346": "owls (team)", "3": "house (team)", "4": "A-B"}


def test_a_row_goes_to_an_existing_account_only_on_purpose(db):
    ada, bob = User.objects.create(username="ada"), User.objects.create(username="bob")
    sheet = "Name,ID,Team,Account\nAda Lovelace,1,Owls,ADA\n"
    assert import_list(sheet)[0].user != ada

    import_list(sheet + "Bob Babbage,2,Owls,bob", columns={ColumnKind.ACCOUNT: "Account"})

    assert list(User.objects.order_by("pk")) == [ada, bob]
    assert (ada.student.student_id, teams.team_of(ada).name, teams.team_of(bob).name) == ("1", "Owls", "Owls")
    with pytest.raises(UserError, match=r"bob .*Bob Babbage"):
        students.attach(ada.student, bob)


def test_the_queries_do_not_grow_with_each_row(db, django_assert_max_num_queries):
    sheet = "Name,ID,Team\n" + "".join(f"Person {n},{n:07},Team {n // 3}\n" for n in range(300))

    with django_assert_max_num_queries(120):
        import_list(sheet)
        import_list(sheet.replace("Team 1", "Group 1"))
        assert len(list(students.password_links_csv(""))) == 301


def test_marks_go_back_in_canvass_own_columns_after_a_sheet_has_set_the_teams(db):
    ada, jose, _ = import_list(CANVAS)
    import_list("Name,ID,Team\nAda Lovelace,0012345,Owls\n=Late Comer,0012399,Owls")

    assert "".join(gradebook_csv("Run", 10.0, {ada.pk: 7.5, jose.pk: 0})).splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Run",
        "    Points Possible,,,,,10",
        '"Lovelace, Ada",501,0012345,0012345,Lab A,7.5',
        '"Núñez, José",502,0012346,jnunez,Lab B,0',
        '"King, Martin, Jr.",503,,mking,Lab B,',
    ]


def test_marks_go_back_to_blackboard_without_its_other_columns(db):
    (ada,) = import_list(
        "Last Name,First Name,Username,Student ID,Last Access,Essay |17\nL,Ada,al,007,today,3"
    )

    assert "".join(gradebook_csv("Run", 10, {ada.pk: 5})).splitlines() == [
        "Last Name,First Name,Username,Student ID,Run",
        "L,Ada,al,007,5",
    ]


def form_on(page):
    """What a browser would send from the preview, with the button that imports."""
    sent = re.findall(r'<(?:input|button)[^>]* name="(\w+)" value="([^"]*)"', page.text)
    for name, options in re.findall(r'<select name="(\w+)">(.*?)</select>', page.text, re.DOTALL):
        sent += [(name, value) for value in re.findall(r'value="(\w*)" selected', options)]
    return {name: html.unescape(value) for name, value in sent if name != "team_groups"}


def test_the_page_imports_only_what_its_preview_has_shown(organiser):
    file = SimpleUploadedFile("class.csv", b"Name,ID,Project\n<b>Ada</b>,007,Owls")
    preview = organiser.post("/organise/class/upload", {"file": file})
    assert "&lt;b&gt;Ada" in preview.text

    corrected = organiser.post("/organise/class/confirm", form_on(preview) | {"team": "3"})
    assert "imported yet" in corrected.text
    assert not Student.objects.exists()

    done = organiser.post("/organise/class/confirm", form_on(corrected), follow=True)
    assert "imported: 1 new" in done.text
    assert teams_by_number() == {"007": "Owls"}


@pytest.mark.parametrize(
    "name", ["canvas_groups.csv", "moodle_worksheet.csv", "moodle_participants_de.csv", "brightspace.csv"]
)
def test_a_preview_that_is_confirmed_as_it_came_imports(organiser, name):
    preview = organiser.post("/organise/class/upload", {"file": SimpleUploadedFile(name, sample(name))})

    assert organiser.post("/organise/class/confirm", form_on(preview)).status_code == 302


def test_a_second_download_of_links_leaves_the_first_working(organiser):
    def download(**form):
        text = organiser.post("/organise/class/links", form).getvalue().decode("utf-8-sig")
        return {row["full_name"]: row["link"] for row in csv.DictReader(text.splitlines())}

    import_list(OWN)
    first = download()
    import_list("Name,ID\n=Late Comer,9")

    assert list(download()) == ["'=Late Comer"]
    assert Client().post(first["Ada Lovelace"], {"password": PASSWORD}).status_code == 302
    assert set(download(renew="yes")) == {"Bob Babbage", "'=Late Comer"}
    assert Client().get(first["Bob Babbage"]).status_code == 400


def test_the_api_previews_and_imports(db):
    client = api_client(people.create_user("teacher", is_organiser=True))

    def send(**choices):
        return client.post("/api/v1/students", {"file": SimpleUploadedFile("a.csv", OWN.encode())} | choices)

    assert send(preview=True).json()["columns"]["student_id"] == "Student number"
    assert client.get("/api/v1/students").json()["count"] == 0
    assert "JSON object such as" in send(columns='{"tema": 1}').json()["detail"]
    ada = send(columns='{"team": ""}').json()["people"][0]
    changed = client.patch(f"/api/v1/students/{ada['id']}", {"dropped": True}, "application/json").json()
    assert (changed["name"], changed["team"], changed["dropped"]) == (ada["name"], "", True)


def test_the_command_imports_and_writes_the_links_or_does_neither(db, tmp_path, monkeypatch):
    # The test's own database stands in for a data folder, which takes seconds to make.
    monkeypatch.setattr(boot, "load_django", lambda data: None)
    monkeypatch.setattr(boot, "migrate", lambda: None)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class.csv").write_text(OWN)

    refused = CliRunner().invoke(main, "roster class.csv --links class.csv")
    assert (refused.exit_code, Student.objects.count()) == (1, 0)
    assert "Would import: 2 new" in CliRunner().invoke(main, "roster class.csv --preview").stdout
    done = CliRunner().invoke(main, "roster class.csv --links links.csv --column section= --json")

    ada, _ = json.loads(done.stdout)["people"]
    assert ada.items() >= {"full_name": "Ada Lovelace", "student_id": "0012345", "team": "Owls"}.items()
    assert f"{ada['name']},Ada Lovelace,0012345,,Owls,,,http" in (tmp_path / "links.csv").read_text("utf-8")
