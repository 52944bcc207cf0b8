"""The report of what importing a class list did or would do. The API and `arena roster` both give it."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from arena.course.planning import Plan, Step


class ImportedOut(BaseModel):
    id: int | None
    name: str = Field(
        description="The name of the student's account. In a preview, it is empty for a new account."
    )
    full_name: str
    student_id: str
    section: str
    team: str
    row: int
    change: Literal["new", "updated", "unchanged"]

    @classmethod
    def of(cls, step: Step) -> Self:
        student = step.after
        user = step.account or (student.user if student.pk else None)
        return cls(
            id=user.pk if user else None,
            name=user.username if user else "",
            full_name=student.full_name,
            student_id=student.student_id,
            section=student.section,
            team=step.team.name if step.team else "",
            row=step.person.row,
            change=step.change,
        )


class ImportOut(BaseModel):
    people: list[ImportedOut]
    read_as: str
    system: str = Field(
        description="Canvas, Moodle, Blackboard or Brightspace, or empty for any other sheet."
    )
    headings: list[str]
    columns: dict[str, str] = Field(description="The heading that each field was taken from.")
    missing: list[str] = Field(
        description="The student numbers of enrolled students who are not in the file."
    )
    new_teams: list[str] = Field(description="The names of the new teams. Everyone can see these names.")
    groups: list[str] = Field(
        description="The groups in the file. They are sections, unless chosen as teams."
    )
    notes: list[str]
    problems: list[str] = Field(
        description="The problems that stop the import. Only a preview lists them here."
    )

    @classmethod
    def of(cls, plan: Plan) -> Self:
        reading = plan.reading
        return cls(
            people=[ImportedOut.of(step) for step in plan.steps],
            read_as=reading.description,
            system=reading.system or "",
            headings=reading.header,
            columns={name: reading.header[at] for name, at in reading.columns.items()},
            missing=[student.student_id for student in plan.missing],
            new_teams=[team.name for team in plan.new_teams],
            groups=list(reading.groups),
            notes=plan.notes,
            problems=plan.problems,
        )
