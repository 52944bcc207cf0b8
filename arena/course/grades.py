"""A tournament's grades, with a line for every student."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from django.contrib.auth.models import User

from arena.course import grading, sources
from arena.course.gradebook import gradebook_csv
from arena.course.grading import Graded
from arena.course.models import Student, SubmittedEntry
from arena.course.rule import Pick
from arena.course.submissions import Work, all_entries, works_of
from bots.errors import UserError
from bots.site.models import Author, Version
from tournaments.formats.milestones import opposition_title
from tournaments.sheets import csv_lines
from tournaments.site.contests.references import reference_names
from tournaments.site.models import Entrant, Tournament

FINAL = "final"


@dataclass(slots=True)
class GradeLine:
    """The grade of one student, or of an entry that gives no one a grade."""

    # Someone who is not on the class list has work and no `student`.
    work: Work | None
    student: Student | None
    author_name: str
    # The grade comes from this entry.
    graded: Graded | None
    grade: float | None
    status: str
    # What is submitted is built on this house bot, and waits for the staff to accept it.
    held_for: str = ""

    @property
    def is_final(self) -> bool:
        return self.status == FINAL

    @property
    def pick(self) -> Pick | None:
        """Returns what is submitted now. Of several entries, that is the best."""
        picks, entry = self.work.picks if self.work else [], self.graded and self.graded.entry.pk
        return max(picks, key=lambda one: (one.entry == entry, one.version is not None), default=None)

    @property
    def version_id(self) -> int | None:
        """Returns the version that the grade is for, or before the start the one that is submitted."""
        if self.graded and (self.graded.played_in.started_at or not self.pick):
            return self.graded.entry.version_id
        return self.pick.version if self.pick else None

    @property
    def shown_version(self) -> int | None:
        return self.pick.version if self.pick else self.version_id

    @property
    def label(self) -> str:
        """Returns everything that the line can be looked up by."""
        student = self.student
        return f"{student.full_name} {student.student_id} {self.author_name}" if student else self.author_name

    @property
    def awaits_grading(self) -> bool:
        """Tells whether a version that came under an extension is yet to replace the grade."""
        work = self.work
        return bool(work and work.row.is_frozen and work.row.set_grade is None and work.picks != work.graded)

    @property
    def note(self) -> str:
        work, graded = self.work, self.graded
        if work and work.row.set_grade is not None:
            return f"set by the staff: {work.row.reason}"
        if graded and graded.entry.is_disqualified:
            return f"disqualified {graded.entry.reason}".strip()
        if self.held_for:
            return f"built on {self.held_for}, and not accepted yet"
        if self.awaits_grading:
            return "a new version will be graded when the extension ends"
        if (graded and graded.has_no_version) or (self.pick and not self.pick.version):
            has_time = work and not work.row.is_frozen
            return "no working version yet" if has_time else "no working version came before the deadline"
        if graded and graded.played_in.is_extension:
            return "graded after the usual deadline, in separate games"
        return "" if graded or self.pick else "nothing is submitted"

    @property
    def is_in_doubt(self) -> bool:
        graded = self.graded
        return bool(graded and graded.card and graded.card.is_in_doubt and graded.played_in.is_over)


def _status_of(tournament: Tournament) -> str:
    if tournament.keeps_secrets:
        return "not final: some match-ups are sealed"
    is_final = tournament.status == Tournament.Status.FINISHED
    return FINAL if is_final else f"not final: the tournament is {tournament.status}"


def results_of(works: list[Work]) -> dict[int, Graded]:
    entries = [pick.entry or 0 for work in works for pick in (*work.graded, *work.picks)]
    return grading.graded_entries(Entrant.objects.filter(pk__in=entries))


def lines_of(
    contest: Tournament, works: list[Work], results: dict[int, Graded] | None = None
) -> list[GradeLine]:
    """Returns a line for each of these works. The caller may have loaded their entries' `results`."""
    results = results_of(works) if results is None else results
    users = [work.row.user_id for work in works]
    students = Student.objects.filter(pk__in=users).only("student_id", "full_name", "section", "has_dropped")
    listed = {student.pk: student for student in students}
    accounts = dict(User.objects.filter(pk__in=users).values_list("pk", "username"))
    authors = {pick.author for work in works for pick in work.picks} | {
        work.row.team_id or 0 for work in works
    }
    names = dict(Author.objects.filter(pk__in=authors).values_list("pk", "name"))
    held, status_of = grading.held_versions(contest), cache(_status_of)
    erased = set(Version.objects.filter(is_erased=True).values_list("pk", flat=True))

    def line(work: Work) -> GradeLine:
        row, first = work.row, work.picks[0] if work.picks else None
        author = None if row.is_alone else first.author if first else row.team_id
        if not row.is_frozen:
            grading.take_best(row, [results[pick.entry] for pick in work.picks if pick.entry], contest)
        waits = [f"not final: an extension is {extension.status}" for extension in work.extensions]
        waits += [status_of(results[pick.entry or 0].played_in) for pick in work.graded] or [
            status_of(contest)
        ]
        waits += ["not final: the staff have yet to accept it"] * row.is_held
        graded = results.get(row.entry_id or 0)
        if graded and graded.entry.version_id in erased and graded.lacks_games:
            waits.append("not final: the version was erased, so the staff must set the grade")
        status = next((one for one in waits if one != FINAL and row.set_grade is None), FINAL)
        # Someone who still has time is not shown a 0 for having submitted nothing that works.
        has_played = any(pick.version for pick in work.graded)
        grade = row.set_grade if work.extensions and not has_played else row.grade
        origins = (
            held[pick.version]
            for pick in work.picks
            if pick.version in held and not pick.is_disqualified and row.set_grade is None
        )
        name = names[author] if author else accounts[row.user_id]
        return GradeLine(work, listed.get(row.user_id), name, graded, grade, status, next(origins, ""))

    return [line(work) for work in works]


def grade_lines(tournament: Tournament) -> list[GradeLine]:
    """Lists the enrolled students by section and name, and then by author whatever else was submitted."""
    entries = all_entries(tournament)
    results = grading.graded_entries(entries.exclude(bot__author__kind=Author.Kind.HOUSE))
    works = works_of(tournament)
    enrolled, others = [], dict[tuple[object, ...], GradeLine]()
    for line in lines_of(tournament, works, results):
        if line.student and not line.student.has_dropped:
            enrolled.append(line)
        elif line.work and (line.work.picks or line.work.extensions or line.work.row.set_grade is not None):
            line.student = None
            # The members of a team share a line, since nothing on it would tell them apart.
            others.setdefault((line.author_name, line.version_id, line.grade), line)
    shown = {(line.author_name, line.version_id, line.grade) for line in enrolled}
    rest = [line for key, line in others.items() if key not in shown]
    counted = {line.graded.entry.pk for line in (*enrolled, *rest) if line.graded}
    current = {pick.entry for work in works for pick in work.graded}
    replaced = set(SubmittedEntry.objects.filter(entry__in=entries).values_list("entry", flat=True)) - current
    spare = entries.filter(pk__in=results.keys() - counted - replaced).values_list("pk", "bot__author__name")
    for entry, author in spare:
        graded = results[entry]
        rest.append(GradeLine(None, None, author, graded, graded.grade, _status_of(graded.played_in)))
    return [*sorted(enrolled, key=_by_section), *sorted(rest, key=lambda line: line.author_name.casefold())]


def _by_section(line: GradeLine) -> tuple[str, ...]:
    student = line.student
    return (student.section.casefold(), student.full_name.casefold(), student.student_id) if student else ()


def milestone_titles(tournament: Tournament, with_hidden: bool) -> list[str]:
    """Returns titles such as "80% against house:greedy"."""
    format, names = tournament.format, reference_names(tournament, with_hidden)
    return [
        f"{one.percent}% {opposition_title(format.game, one.opposition, names.__getitem__)}"
        for one in format.milestones
    ]


def grades_csv(tournament: Tournament) -> Iterator[str]:
    """Writes the grades. The columns for students and for milestones appear only if there are any."""
    lines, copies, format = grade_lines(tournament), sources.lookalikes(tournament), tournament.format
    accounts = dict(Student.objects.values_list("user", "user__username"))
    uploads = Version.objects.filter(pk__in={line.version_id for line in lines})
    versions = {
        row[0]: row[1:] for row in uploads.values_list("pk", "bot__name", "number", "created_at", "built_on")
    }
    unready = Entrant.objects.filter(
        pk__in=[line.graded.entry.pk for line in lines if line.graded and not line.version_id]
    )
    bots = dict(unready.values_list("pk", "bot__name"))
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
            cells["account"] = accounts[student.pk]
        if graded := line.graded:
            cells |= {"bot": bots.get(graded.entry.pk, ""), **_figure_cells(graded, figures)}
        if version := line.version_id:
            cells["bot"], cells["version"], sent_at, cells["built_on"] = versions[version]
            cells["uploaded"] = sent_at.isoformat(timespec="seconds")
            cells["same_as"] = ", ".join(copies.get(version, []))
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


def _figure_cells(graded: Graded, figures: list[str]) -> dict[str, object]:
    cells: dict[str, object] = {}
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
        return (
            f"{tournament.name} is {tournament.status}, so its grades are not final. Wait until it finishes."
        )
    if tournament.keeps_secrets:
        return "Some match-ups are still sealed, and the grades would give them away. Reveal them first."
    return ""


def gradebook(tournament: Tournament) -> Iterator[str]:
    """Writes the gradebook. A grade that is not final is left empty, since the file cannot say so."""
    if obstacle := gradebook_obstacle(tournament):
        raise UserError(obstacle)
    grades = {
        line.student.pk: line.grade for line in grade_lines(tournament) if line.student and line.is_final
    }
    return gradebook_csv(tournament.name, grading.full_grade(tournament), grades)
