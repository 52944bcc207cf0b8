"""The command that imports a class list."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import click

from arena.cli import boot
from arena.cli.numbers import WholeRange
from arena.cli.terminal import json_option, plain, print_table, warn
from arena.course.columns import ColumnKind
from bots.errors import UserError

_MOST_SHOWN = 200


def _columns(_: click.Context, __: click.Parameter, pairs: Sequence[str]) -> dict[ColumnKind, str]:
    parts = [pair.partition("=") for pair in pairs]
    for name, equals, _heading in parts:
        if not equals or name not in list(ColumnKind):
            raise click.BadParameter(f"Give FIELD=HEADING, where FIELD is one of {', '.join(ColumnKind)}.")
    return {ColumnKind(name): heading for name, _equals, heading in parts}


_ROSTER_DETAILS = f"""
If any row has a problem, the command names the row and imports nothing.

The output shows up to {_MOST_SHOWN} people. With --json, "people" lists everyone, each with "name" (the
account), "full_name", "student_id", "section" and "team". The other members are the same as in the answer to
POST /students in the API.
"""


@click.command(epilog=_ROSTER_DETAILS)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=HEADING",
    callback=_columns,
    help="Say which column holds a field, if the guess is wrong. Give the column's heading, or its number "
    "from 1, or nothing to leave the field out. Repeat the option for each field. The fields are"
    f" {', '.join(ColumnKind)}.",
)
@click.option(
    "--sheet",
    type=WholeRange(1),
    help="Which sheet of an xlsx file to read. The first sheet is 1.",
)
@click.option(
    "--header-row",
    type=WholeRange(0),
    help="The number of the row that has the headings, or 0 if there are no headings.  [default: a guess]",
)
@click.option("--skip-unnumbered", is_flag=True, help="Leave out rows that have no student number.")
@click.option(
    "--team-group",
    "team_groups",
    multiple=True,
    metavar="NAME",
    help="Make this group a team. Repeat the option for each team. Other groups become sections. Team "
    "names are public.",
)
@click.option(
    "--groups-are-sections",
    is_flag=True,
    help="Read the groups in a Canvas group set or a Moodle grading worksheet as sections, not as teams.",
)
@click.option(
    "--own-sheet",
    is_flag=True,
    help="Read FILE as a sheet that you made, even if its headings look like an export from Canvas or "
    "another system.",
)
@click.option(
    "--drop-missing",
    is_flag=True,
    help="Mark students who are on the class list but not in FILE as having dropped the course.",
)
@click.option("--preview", is_flag=True, help="Show what would be imported, and change nothing.")
@click.option(
    "--links",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write password links to this new CSV file, for the students who have neither a password nor a "
    "link yet. Keep the file private.",
)
@boot.data_option
@json_option
def roster(
    file: Path,
    columns: dict[ColumnKind, str],
    sheet: int | None,
    header_row: int | None,
    skip_unnumbered: bool,
    team_groups: Sequence[str],
    groups_are_sections: bool,
    own_sheet: bool,
    drop_missing: bool,
    preview: bool,
    links: Path | None,
    data: Path | None,
    as_json: bool,
) -> None:
    """Import a class list, and make an account for each student.

    FILE is a CSV or xlsx file, of up to 10 MiB and 5,000 people. It can be an export from Canvas, Moodle,
    Blackboard or Brightspace, or a sheet of your own. The command guesses what each column holds, so try
    --preview first.

    \b
    Examples:
      arena roster class.csv --preview
      arena roster class.csv --column team=Project --links links.csv
    """
    if links and preview:
        raise click.UsageError("A preview makes no links. Give --links or --preview, not both.")
    boot.load_django(data)
    from django.db import transaction

    from arena.course import grids, importing
    from arena.course.planning import make_plan
    from arena.course.reading import Choices, read_people
    from arena.services.import_report import ImportOut

    with file.open("rb") as opened:
        found = grids.read_grids(opened.read(grids.LARGEST_FILE + 1))
    reading = read_people(
        found,
        Choices(sheet, header_row, columns, skip_unnumbered, team_groups, groups_are_sections, own_sheet),
    )
    boot.migrate()
    boot.note_an_unused_folder()
    with boot.database_in_reach(), transaction.atomic():
        plan = make_plan(reading, drop_missing) if preview else importing.import_people(reading, drop_missing)
        importing.require_sound(plan)
        if links:
            _write_links(links)
    report = ImportOut.of(plan)
    if as_json:
        click.echo(json.dumps(report.model_dump(mode="json")))
        return
    shown = sorted(report.people, key=lambda person: person.change == "unchanged")[:_MOST_SHOWN]
    print_table(
        ["Account", "Name", "Student number", "Section", "Team", ""],
        ([p.name, p.full_name, p.student_id, p.section, p.team, p.change] for p in shown),
        text_columns=range(6),
    )
    if more := len(report.people) - len(shown):
        click.echo(
            f"And {more:,} more people. New and changed people are shown first. --json lists everyone."
        )
    if report.new_teams:
        click.echo(plain(f"New teams, whose names are public: {', '.join(report.new_teams)}."))
    mapping = "; ".join(f"{name} = {heading}" for name, heading in report.columns.items())
    for line in (f"Read as {report.read_as}. Columns: {mapping}.", *report.notes):
        warn(line)
    counts = ", ".join(f"{count:,} {change}" for change, count in plan.counts.items())
    fate = "dropped" if drop_missing else "kept"
    missing = f" On the class list but not in the file: {len(plan.missing):,} {fate}."
    click.echo(f"{'Would import' if preview else 'Imported'}: {counts}.{missing if plan.missing else ''}")
    if not links and not preview and plan.counts["new"]:
        click.echo(
            "To let the new students log in, open Organise > Class list on the site. "
            "Or, for a file of password links, run this command again with --links FILE."
        )


def _write_links(path: Path) -> None:
    from arena.course import students

    if not students.without_password(including_linked=False).exists():
        warn(f"Everyone has a password or a link already, so {path} was not written.")
        return
    lines = students.password_links_csv(boot.address())
    try:
        # Only its owner may read the file, and it never replaces links that may not have been sent yet.
        with open(
            path,
            "x",
            encoding="utf-8-sig",
            newline="",
            opener=lambda name, flags: os.open(name, flags, 0o600),
        ) as file:
            file.writelines(lines)
    except OSError as error:
        raise UserError(
            f"{path} cannot be written: {error.strerror}. Choose another name. Nothing was imported."
        ) from None
