"""A tournament's grades, with a line for every student on the class list."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from arena.accounts.models import Student
from arena.course.gradebook import gradebook_csv
from bots.errors import UserError
from bots.site.models import Author
from tournaments.formats.milestones import opposition_title
from tournaments.sheets import csv_lines
from tournaments.site.contests import grading
from tournaments.site.contests.credit import credited_authors
from tournaments.site.contests.grading import Graded
from tournaments.site.contests.references import reference_names
from tournaments.site.models import Tournament


@dataclass(frozen=True, slots=True)
class GradeLine:
    """The grade of a student, or of an entry that gives no student their grade."""

    student: Student | None
    # A student who is in no team and has no entry has no author.
    author: Author | None
    # This is None if nothing was submitted.
    graded: Graded | None
    grade: float | None
    is_final: bool
    status: str
    # A late entry is waiting for its extension to end.
    has_late_entry: bool

    @property
    def author_name(self) -> str:
        return self.author.name if self.author else self.student.user.username if self.student else ""

    @property
    def note(self) -> str:
        if self.graded:
            return self.graded.note
        return "its entry plays once its extension ends" if self.has_late_entry else "nothing was handed in"

    @property
    def is_in_doubt(self) -> bool:
        card = self.graded and self.graded.card
        return bool(card and card.is_in_doubt and self.graded and self.graded.played_in.is_over)


def grade_lines(tournament: Tournament) -> list[GradeLine]:
    """Lists the students by section and name, each with their best entry, and then the other entries."""
    entries = defaultdict[int, list[Graded]](list)
    for graded in grading.graded_entries(tournament):
        entries[graded.entry.bot.author_id].append(graded)
    awaited = grading.awaited_extensions(tournament)
    entered = set(tournament.extensions().exclude(entrants=None).values_list("pk", flat=True))

    def line(student: Student | None, author: Author | None, graded: Graded | None) -> GradeLine:
        played_in, extension = (
            graded.played_in if graded else tournament,
            awaited.get(author.pk if author else 0),
        )
        grade = graded.grade if graded else 0.0 if tournament.started_at and not extension else None
        status = grading.finality(played_in, extension)
        has_late_entry = extension is not None and extension.pk in entered
        return GradeLine(student, author, graded, grade, status == grading.FINAL, status, has_late_entry)

    credited, lines = credited_authors(tournament), []
    for student in sorted(Student.objects.enrolled().select_related("user"), key=_by_section):
        author = credited.get(student.pk)
        own = entries.get(author.pk, []) if author else []
        lines.append(line(student, author, max(own, key=lambda one: one.grade or 0, default=None)))
    counted = {one.graded.entry.pk for one in lines if one.graded}
    others = (graded for own in entries.values() for graded in own if graded.entry.pk not in counted)
    return [*lines, *(line(None, graded.entry.bot.author, graded) for graded in others)]


def _by_section(student: Student) -> tuple[str, str, str]:
    return student.section.casefold(), student.full_name.casefold(), student.student_id


def milestone_titles(tournament: Tournament, with_hidden: bool) -> list[str]:
    """Returns titles such as "80% against house:greedy"."""
    format, names = tournament.format, reference_names(tournament, with_hidden)
    return [
        f"{one.percent}% {opposition_title(format.game, one.opposition, names.__getitem__)}"
        for one in format.milestones
    ]


def grades_csv(tournament: Tournament) -> Iterator[str]:
    """Writes the grades. The columns for students and for milestones appear only if there are any."""
    lines, copies, format = grade_lines(tournament), grading.lookalikes(tournament), tournament.format
    figures = ["rank", "games", *format.mode.row_columns, "faults", "rating", "low", "high"]
    has_students = any(line.student for line in lines)
    header = [
        *("author", "bot", "version", "uploaded", *figures, "same_as", "note", "status"),
        *(["section", "student_id", "full_name", "account"] if has_students else []),
        *(["mark", "out_of"] if has_students or format.milestones else []),
        *(["in_doubt"] if format.milestones else []),
    ]
    titles, out_of = milestone_titles(tournament, with_hidden=True), grading.full_grade(tournament)

    def row(line: GradeLine) -> list[object]:
        cells: dict[str, object] = {
            "author": line.author_name,
            "note": line.note,
            "status": line.status,
            "mark": "" if line.grade is None else f"{line.grade:g}",
            "out_of": f"{out_of:g}",
            "in_doubt": "yes" if line.is_in_doubt else "",
        }
        if student := line.student:
            cells |= {name: getattr(student, name) for name in ("section", "student_id", "full_name")}
            cells["account"] = student.user.username
        if graded := line.graded:
            cells |= _entry_cells(graded, figures)
            cells["same_as"] = ", ".join(copies.get(graded.entry.version_id or 0, []))
        judged = graded.milestones if graded else []
        more = [
            cell
            for milestone, score, judgement in judged
            for cell in (
                round(100 * score.share, 1),
                score.games,
                f"{milestone.points * judgement.reached:g}",
            )
        ]
        scores = more or [""] * 3 * len(titles)
        return [*(cells.get(name, "") for name in header), *scores, cells.get("built_on", "")]

    by_milestone = [f"{title}: {part}" for title in titles for part in ("score", "games", "points")]
    return csv_lines([*header, *by_milestone, "built_on"], map(row, lines))


def _entry_cells(graded: Graded, figures: list[str]) -> dict[str, object]:
    cells: dict[str, object] = {"bot": graded.entry.bot.name}
    if version := graded.entry.version:
        cells |= {"version": version.number, "uploaded": version.created_at.isoformat(timespec="seconds")}
        cells["built_on"] = version.built_on
    # An extension has only one entrant, so a rank or a rating there would mislead.
    left_out = ("rank", "rating", "low", "high") if graded.played_in.is_extension else ()
    for figure in figures if graded.row else ():
        value = "" if figure in left_out else getattr(graded.row, figure)
        cells[figure] = round(value, 1) if isinstance(value, float) else value
    return cells


def gradebook_obstacle(tournament: Tournament) -> str:
    if not Student.objects.exists():
        return "This site has no class list. Import one first."
    if tournament.status != Tournament.Status.FINISHED:
        return f"The tournament is {tournament.status}, so its marks are not final. Wait until it finishes."
    if tournament.keeps_secrets:
        return "Some ties are sealed, so the marks are too. Reveal them first."
    return ""


def gradebook(tournament: Tournament) -> Iterator[str]:
    """Writes the gradebook. A grade that is not final is left empty, since the file cannot say so."""
    if obstacle := gradebook_obstacle(tournament):
        raise UserError(obstacle)
    grades = {
        line.student.pk: line.grade for line in grade_lines(tournament) if line.student and line.is_final
    }
    return gradebook_csv(tournament.name, grading.full_grade(tournament), grades)
