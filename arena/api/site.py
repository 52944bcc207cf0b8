from dataclasses import asdict, fields

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import StrictInt

from arena.accounts import links, people, tokens
from arena.accounts.models import ApiToken, Link, Policy
from arena.api.common import Body, NameChange, anyone, paged
from arena.api.schemas import Schema
from arena.api.schemas.site import (
    InvitationOut,
    LinkOut,
    NewTokenOut,
    NewUserOut,
    PolicyOut,
    SiteOut,
    StatusOut,
    TokenOut,
    UserOut,
)
from arena.mail import outbox
from arena.operations.address import site_address
from arena.services import access, erasing, moderation
from arena.services.access import Request, Role, requires
from bots.site.models import CodePolicy
from bots.starter import starter_source
from engines.registry import all_games
from tournaments.play.replays import Json
from tournaments.site import queue
from tournaments.site.models import Job
from tournaments.site.workers import health

router = Router(tags=["accounts and the site"])


class NewToken(Body):
    label: str
    """A name that reminds you what the token is for, such as `laptop`."""


class NewUser(Body):
    name: str
    """The account's public name. A name that an organiser has removed cannot be used again."""
    organiser: bool = False
    """Makes the person an organiser."""


class UserChange(NameChange):
    """Send only the members that you want to change."""

    suspended: bool | None = None
    """Logs the person out and stops them from logging in. Their old tokens and password links stay invalid
    afterwards. Their bots, entries and grades stay.
    """
    organiser: bool | None = None
    """Whether the person is an organiser."""
    assistant: bool | None = None
    """Whether the person is an assistant."""
    unlink_sign_on: bool = False
    """Removes the link to the person's campus account, and logs the person out."""


class PolicyChange(Body):
    """A member that you leave out keeps its value."""

    sign_up: Policy.SignUp | None = None
    """Who may make an account: anyone, only people with an invitation link, or no one."""
    private: bool | None = None
    """Whether people need an account to see anything."""
    native_code: bool | None = None
    """Whether bots may run compiled code of their own. If not, the site is for Python only."""
    publishing: bool | None = None
    """Whether authors may publish their bots' source."""
    team_size: StrictInt | None = None
    """The largest team that people may form by themselves, up to 50. With 0 they cannot form teams."""
    passwords: bool | None = None
    """Whether people other than organisers may log in with a password."""


class MentionOut(Schema):
    """A text, written by the staff, that still holds a name of the erased person."""

    what: str
    """Which text it is."""
    url: str
    """The page on which the staff can edit the text."""


class ErasedOut(Schema):
    mentions: list[MentionOut]


def _policy() -> Json:
    policy, code = Policy.current(), CodePolicy.current()
    return {
        "sign_up": policy.sign_up,
        "private": policy.is_private,
        "native_code": code.native_code,
        "publishing": code.publishing,
        "team_size": policy.team_size,
        "passwords": policy.allows_passwords,
    }


@router.get("/site", response=SiteOut, auth=anyone)
def get_site(request: HttpRequest) -> Json:
    """Get the site's games, limits and access settings.

    For anyone. The answer also says which Python and which libraries bots run on.
    """
    return {
        "title": settings.ARENA_TITLE,
        **_policy(),
        **health.runtime()._asdict(),
        "libraries": {library.name: library.version for library in health.libraries_for_bots()},
        "sign_on": bool(settings.ARENA_PROVIDER),
        "mail": bool(settings.ARENA_MAIL_SERVER),
        "warning": health.warning(),
        "games": list(all_games().values()),
        "limits": asdict(settings.ARENA_LIMITS) | asdict(settings.ARENA_UPLOAD_LIMITS),
    }


@router.put("/site/policy", response=PolicyOut)
@requires(Role.ORGANISER)
def set_policy(request: Request, wanted: PolicyChange) -> Json:
    """Change the site's access settings.

    For organisers.
    """
    people.set_policy(**wanted.model_dump())
    return _policy()


@router.get("/starters/{game}", auth=anyone)
def get_starter(request: HttpRequest, game: str) -> Json:
    """Get a game's starter bot.

    For anyone. The answer is `{"source": "..."}`, with the Python code of a simple bot to start from.
    """
    return {"source": starter_source(access.game_or_404(game))}


@router.get("/status", response=StatusOut)
@requires(Role.ORGANISER)
def get_status(request: Request) -> Json:
    """Get the state of the workers, the queue and the mail.

    For organisers. A monitor should raise an alert if `workers_alive` is 0, `scheduler_alive` is false,
    `set_aside` is above 0 or `mail.problem` is not empty. If all four are fine and the queue does not move,
    the broker is down.
    """
    status = health.status()
    return {field.name: getattr(status, field.name) for field in fields(status)} | {"mail": outbox.health()}


@router.post("/jobs/{int:id}/retry")
@requires(Role.ORGANISER)
def retry_job(request: Request, id: int) -> Json:
    """Try a failed job again.

    For organisers. The site gives up on a job after 5 failures, and this route puts the job back in the
    queue. `id` is the `job` of an item of `errors` in `GET /status`. The answer is `{"retried": 1}`, or
    `{"retried": 0}` if the site had not given up on the job.
    """
    return {"retried": queue.retry([get_object_or_404(Job, pk=id).pk])}


@router.get("/me", response=UserOut)
def get_me(request: Request) -> User:
    """Get your own account.

    For any account.
    """
    return request.user


@router.get("/tokens", response=list[TokenOut])
@paged
def list_tokens(request: Request) -> QuerySet[ApiToken]:
    """List your tokens.

    For any account. The list does not hold the tokens' secret texts.
    """
    return request.user.tokens.order_by("pk")


@router.post("/tokens", response=NewTokenOut)
def create_token(request: Request, wanted: NewToken) -> NewTokenOut:
    """Make a token.

    For any account. Keep the answer's `token`, because the site never shows it again. An account can have up
    to 50 tokens.
    """
    token, secret = tokens.make_token(request.user, wanted.label)
    return NewTokenOut(id=token.pk, label=token.label, token=secret)


@router.delete("/tokens/{int:id}", response={204: None})
def revoke_token(request: Request, id: int) -> HttpResponse:
    """Revoke one of your tokens.

    For the token's account. The token stops working at once.
    """
    get_object_or_404(request.user.tokens, pk=id).delete()
    return HttpResponse(status=204)


@router.get("/users", response=list[UserOut])
@requires(Role.ORGANISER)
@paged
def list_users(request: Request) -> QuerySet[User]:
    """List all accounts.

    For organisers.
    """
    return User.objects.select_related("assistant").order_by("pk")


@router.post("/users", response=NewUserOut)
@requires(Role.ORGANISER)
def create_user(request: Request, wanted: NewUser) -> NewUserOut:
    """Make an account for someone.

    For organisers. Give the person the answer's `link`, with which they choose their password.
    """
    user = people.create_user(wanted.name, is_organiser=wanted.organiser)
    link = links.make_address(request, Link.Kind.PASSWORD, user)
    return NewUserOut(id=user.pk, name=user.username, organiser=user.is_staff, link=link)


@router.patch("/users/{int:id}", response=UserOut)
@requires(Role.ORGANISER)
def change_user(request: Request, id: int, change: UserChange) -> User:
    """Rename or suspend a person, or change their role.

    For organisers. The last organiser cannot be suspended.
    """
    user = get_object_or_404(User, pk=id)
    with transaction.atomic():
        if change.organiser is not None:
            people.set_organiser(user, change.organiser)
        if change.assistant is not None:
            people.set_assistant(user, change.assistant)
        if change.suspended is not None:
            moderation.set_suspended(user, change.suspended)
        if change.unlink_sign_on:
            moderation.unlink_sign_on(user)
        if change.hide_name:
            moderation.hide_person_name(user)
        elif change.name is not None:
            moderation.rename_person(user, change.name)
    return user


@router.delete("/users/{int:id}", response={200: ErasedOut, 204: None})
def erase_user(request: Request, id: int) -> HttpResponse | Status[Json]:
    """Erase a person.

    Organisers may erase anyone but the last organiser. Other people may erase themselves, unless they are on
    the class list. The account, its submissions and the source of its own bots are deleted, and finished
    games stay under a neutral name. You cannot undo this.

    The status is 204. If texts that the staff wrote still hold one of the person's names, the status is 200
    and the answer lists those texts.
    """
    mentions = erasing.erase_person(access.erasable_person(request.user, id))
    listed = [{"what": what, "url": site_address(request) + path} for what, path in mentions]
    return Status(200, {"mentions": listed}) if listed else HttpResponse(status=204)


@router.post("/users/{int:id}/password-link", response=LinkOut)
@requires(Role.ORGANISER)
def create_password_link(request: Request, id: int) -> LinkOut:
    """Make a link with which a person chooses a new password.

    For organisers. The link works once, within 7 days.
    """
    return LinkOut(link=links.make_address(request, Link.Kind.PASSWORD, get_object_or_404(User, pk=id)))


@router.get("/invitations", response=list[InvitationOut])
@requires(Role.ORGANISER)
@paged
def list_invitations(request: Request) -> QuerySet[Link]:
    """List the invitations to sign up.

    For organisers. The list does not hold the links themselves.
    """
    return links.invitations()


@router.post("/invitations", response=LinkOut)
@requires(Role.ORGANISER)
def create_invitation(request: Request) -> LinkOut:
    """Make an invitation to sign up.

    For organisers. A whole class can sign up with the same link, for 30 days.
    """
    return LinkOut(link=links.make_address(request, Link.Kind.INVITATION))


@router.delete("/invitations/{int:id}", response={204: None})
@requires(Role.ORGANISER)
def withdraw_invitation(request: Request, id: int) -> HttpResponse:
    """Withdraw an invitation to sign up.

    For organisers. The invitation's link stops working.
    """
    get_object_or_404(links.invitations(), pk=id).delete()
    return HttpResponse(status=204)
