"""A tournament's marks, with a line for every student on the class list."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from arena.accounts.models import Student
from arena.course.gradebook import gradebook_csv
from bots.errors import UserError
from bots.site.models import Author
from tournaments.formats.gauntlet import Gauntlet
from tournaments.sheets import csv_lines
from tournaments.site.models import Tournament
from tournaments.site.organising import marking
from tournaments.site.organising.credit import credited_authors
from tournaments.site.organising.marking import Marked
from tournaments.site.organising.references import reference_names


@dataclass(frozen=True, slots=True)
class MarkLine:
    """A student's, or that of an entry which gives no student their mark."""

    student: Student | None
    # None for a student who is in no team and has no entry.
    author: Author | None
    # None if nothing was handed in.
    marked: Marked | None
    mark: float | None
    is_final: bool
    status: str
    # Whether an entry waits for its extension to end.
    has_late_entry: bool

    @property
    def author_name(self) -> str:
        return self.author.name if self.author else self.student.user.username if self.student else ""

    @property
    def note(self) -> str:
        if self.marked:
            return self.marked.note
        return "its entry plays once its extension ends" if self.has_late_entry else "nothing was handed in"

    @property
    def is_in_doubt(self) -> bool:
        card = self.marked and self.marked.card
        return bool(card and card.is_in_doubt and self.marked and self.marked.place.is_over)


def mark_lines(tournament: Tournament) -> list[MarkLine]:
    """Students by section and name, each with their best entry. Other entries follow, by author."""
    entries = defaultdict[int, list[Marked]](list)
    for marked in marking.marked_entries(tournament):
        entries[marked.entry.bot.author_id].append(marked)
    awaited = marking.awaited_extensions(tournament)
    entered = set(tournament.extensions().exclude(entrants=None).values_list("pk", flat=True))

    def line(student: Student | None, author: Author | None, marked: Marked | None) -> MarkLine:
        place, extension = marked.place if marked else tournament, awaited.get(author.pk if author else 0)
        mark = marked.mark if marked else 0.0 if tournament.started_at and not extension else None
        status = marking.finality(place, extension)
        has_late_entry = extension is not None and extension.pk in entered
        return MarkLine(student, author, marked, mark, status == marking.FINAL, status, has_late_entry)

    credited, lines = credited_authors(tournament), []
    for student in sorted(Student.objects.enrolled().select_related("user"), key=_by_section):
        author = credited.get(student.pk)
        own = entries.get(author.pk, []) if author else []
        lines.append(line(student, author, max(own, key=lambda one: one.mark or 0, default=None)))
    counted = {one.marked.entry.pk for one in lines if one.marked}
    others = (marked for own in entries.values() for marked in own if marked.entry.pk not in counted)
    return [*lines, *(line(None, marked.entry.bot.author, marked) for marked in others)]


def _by_section(student: Student) -> tuple[str, str, str]:
    return student.section.casefold(), student.full_name.casefold(), student.student_id


def milestone_titles(tournament: Tournament, with_hidden: bool) -> list[str]:
    """As in "80% against house:greedy"."""
    if not isinstance(format := tournament.format, Gauntlet):
        return []
    names = reference_names(tournament, with_hidden)
    return [
        f"{one.percent}% {one.matchup.title(format.game, names.__getitem__)}" for one in format.milestones
    ]


def marks_csv(tournament: Tournament) -> Iterator[str]:
    """The columns of a class list or of milestones come only with those."""
    lines, copies, format = mark_lines(tournament), marking.lookalikes(tournament), tournament.format
    counts = (
        ["wins", "cards_left"] if format.game.is_coop else ["points", "wins", "draws", "losses", "margin"]
    )
    figures = ["rank", "games", *counts, "faults", "rating", "low", "high"]
    has_students = any(line.student for line in lines)
    header = [
        *("author", "bot", "version", "uploaded", *figures, "same_as", "note", "status"),
        *(["section", "student_id", "full_name", "account"] if has_students else []),
        *(["mark", "out_of"] if has_students or tournament.is_assignment else []),
        *(["in_doubt"] if tournament.is_assignment else []),
    ]
    titles, out_of = milestone_titles(tournament, with_hidden=True), marking.full_marks(tournament)

    def row(line: MarkLine) -> list[object]:
        cells: dict[str, object] = {
            "author": line.author_name,
            "note": line.note,
            "status": line.status,
            "mark": "" if line.mark is None else f"{line.mark:g}",
            "out_of": f"{out_of:g}",
            "in_doubt": "yes" if line.is_in_doubt else "",
        }
        if student := line.student:
            cells |= {name: getattr(student, name) for name in ("section", "student_id", "full_name")}
            cells["account"] = student.user.username
        if marked := line.marked:
            cells |= _entry_cells(marked, figures)
            cells["same_as"] = ", ".join(copies.get(marked.entry.version_id or 0, []))
        judged = marked.milestones if marked else []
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


def _entry_cells(marked: Marked, figures: list[str]) -> dict[str, object]:
    cells: dict[str, object] = {"bot": marked.entry.bot.name}
    if version := marked.entry.version:
        cells |= {"version": version.number, "uploaded": version.created_at.isoformat(timespec="seconds")}
        cells["built_on"] = version.built_on
    # An extension is a field of one, where these would mislead.
    left_out = ("rank", "rating", "low", "high") if marked.place.is_extension else ()
    for figure in figures if marked.row else ():
        value = "" if figure in left_out else getattr(marked.row, figure)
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
    """A mark that is not final is left empty, since the file has no place to say so."""
    if obstacle := gradebook_obstacle(tournament):
        raise UserError(obstacle)
    marks = {line.student.pk: line.mark for line in mark_lines(tournament) if line.student and line.is_final}
    return gradebook_csv(tournament.name, marking.full_marks(tournament), marks)
