from typing import Literal

from ninja import Field

from arena.api.schemas import Moment, Schema
from arena.course.models import Student
from bots.site.models import Author


class LinkMailOut(Schema):
    """The mail that holds a student's password link."""

    status: Literal["waiting", "sent", "refused"]
    since: Moment
    """Since when the mail has had this status."""
    problem: str
    """Why the mail was refused, or why it is still waiting."""


class UnreachableOut(Schema):
    id: int
    """The id of the student's account."""
    problem: str
    """Why the student cannot be mailed."""


class SentLinksOut(Schema):
    queued: int
    """How many mails will be sent."""
    refused: list[UnreachableOut]
    """The students who have no e-mail address that can be used."""


class StudentOut(Schema):
    id: int = Field(alias="pk")
    """The id of the student's account."""
    name: str = Field(alias="user.username")
    """The account's public name."""
    full_name: str
    student_id: str
    """The student number."""
    section: str
    team: str
    email: str
    dropped: bool = Field(alias="has_dropped")
    """Whether the student has dropped the course."""
    has_password: bool
    signs_on: bool
    """Whether the student's account is linked to a campus account."""
    link_mail: LinkMailOut | None
    """The mail with the student's password link. It is null once the link has been used or has expired."""

    @staticmethod
    def resolve_has_password(student: Student) -> bool:
        return student.user.has_usable_password()


class InvitedOut(Schema):
    """An account that has been invited to a team."""

    id: int = Field(alias="user.pk")
    name: str = Field(alias="user.username")


class MemberOut(InvitedOut):
    """An account that is in a team."""

    joined_at: Moment


class TeamOut(Schema):
    id: int
    name: str
    assigned: bool
    """Whether an organiser or the class list made the team. The members cannot change such a team."""
    members: list[MemberOut]
    invited: list[InvitedOut] = Field(alias="invitations")

    @staticmethod
    def resolve_assigned(team: Author) -> bool:
        return bool(team.listed_as)


class OwnTeamOut(Schema):
    team: TeamOut | None
    """The person's team, or null."""
    invited_by: list[TeamOut]
    """The teams that have invited the person."""
