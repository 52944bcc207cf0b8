from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema
from pydantic import PlainSerializer

from arena.accounts import access, links, people, tokens
from arena.accounts.models import Link, Policy
from arena.api.common import Body, Json, Page, Paging, PublicRequest, Request, anyone, page
from bots.starter import starter_source
from engines.registry import all_games
from tournaments.job_kinds import JobKind
from tournaments.site.jobs import health, queue
from tournaments.site.jobs.health import Health
from tournaments.site.models import Job

router = Router(tags=["accounts and the site"])


class NewToken(Body):
    label: str


class NewUser(Body):
    name: str
    organiser: bool = False


class UserChange(Body):
    organiser: bool


class SitePolicy(Body):
    sign_up: Policy.SignUp
    private: bool


Moment = Annotated[datetime, PlainSerializer(datetime.isoformat)]


class WorkerOut(Schema):
    name: str = Field(alias="worker.name")
    alive: bool = Field(alias="is_alive")
    busy: bool = Field(alias="worker.is_busy")
    kinds: list[JobKind] = Field(alias="worker.kinds.split")
    games: list[str] = Field(alias="worker.games.split")
    seen_at: Moment = Field(alias="worker.seen_at")
    jobs_done: int = Field(alias="worker.jobs_done")
    plays_uploads: bool = Field(alias="worker.plays_uploads")
    self_test: dict[str, bool] = Field(alias="worker.checks")
    problem: str = Field(alias="worker.problem")


class FailedJobOut(Schema):
    job: int = Field(alias="pk")
    kind: JobKind
    game: str
    match: int | None = Field(alias="match_id")
    version: int | None = Field(alias="version_id")
    table: int | None = Field(alias="table_id")
    tournament: int | None = Field(alias="tournament_id")
    failures: int
    set_aside: bool = Field(alias="is_set_aside")
    error: str


class StatusOut(Schema):
    workers_alive: int
    workers: list[WorkerOut]
    queue: dict[str, int]
    running: int
    games_per_minute: int
    set_aside: int
    errors: list[FailedJobOut]


def _user_json(user: User) -> Json:
    return {"id": user.pk, "name": user.username, "organiser": user.is_staff}


def _link_json(request: Request, kind: Link.Kind, user: User | None = None) -> Json:
    return {"link": request.build_absolute_uri(links.make_link(kind, user))}


@router.get("/site", auth=anyone)
def get_site(request: PublicRequest) -> Json:
    """The games, and the limits in force."""
    policy = Policy.current()
    described = ("name", "title", "summary", "table_sizes", "variants", "anchor", "rules_version")
    return {
        "title": settings.ARENA_TITLE,
        "sign_up": policy.sign_up,
        "private": policy.is_private,
        "warning": health.warning(),
        "games": [
            {key: getattr(game, key) for key in described} | {"format": game.mode}
            for game in all_games().values()
        ],
        "limits": asdict(settings.ARENA_LIMITS) | asdict(settings.ARENA_UPLOAD_LIMITS),
    }


@router.put("/site/policy", response=SitePolicy)
def set_policy(request: Request, wanted: SitePolicy) -> SitePolicy:
    access.require_organiser(request.auth)
    people.set_policy(wanted.sign_up, wanted.private)
    return wanted


@router.get("/starters/{game}", auth=anyone)
def get_starter(request: PublicRequest, game: str) -> Json:
    return {"source": starter_source(access.game_or_404(game).name)}


@router.get("/status", response=StatusOut)
def get_status(request: Request) -> Health:
    """For a monitor, with an organiser's token: workers, queue depth, pace and errors."""
    access.require_organiser(request.auth)
    return health.status()


@router.post("/jobs/{int:id}/retry")
def retry_job(request: Request, id: int) -> Json:
    access.require_organiser(request.auth)
    return {"retried": queue.retry([get_object_or_404(Job, pk=id).pk])}


@router.get("/me")
def get_me(request: Request) -> Json:
    return _user_json(request.auth)


@router.get("/tokens", response=Page[Json])
def list_tokens(request: Request, paging: Query[Paging]) -> Json:
    tokens = request.auth.tokens.order_by("pk").values("id", "label", "created_at", "used_at")
    return page(map(dict, tokens[paging.window]), tokens.count())


@router.post("/tokens")
def create_token(request: Request, wanted: NewToken) -> Json:
    token, secret = tokens.make_token(request.auth, wanted.label)
    return {"id": token.pk, "label": token.label, "token": secret}


@router.delete("/tokens/{int:id}", response={204: None})
def revoke_token(request: Request, id: int) -> HttpResponse:
    get_object_or_404(request.auth.tokens, pk=id).delete()
    return HttpResponse(status=204)


@router.get("/users", response=Page[Json])
def list_users(request: Request, paging: Query[Paging]) -> Json:
    access.require_organiser(request.auth)
    return page(map(_user_json, User.objects.order_by("pk")[paging.window]), User.objects.count())


@router.post("/users")
def create_user(request: Request, wanted: NewUser) -> Json:
    """Answers with the one-time link that sets the account's password."""
    access.require_organiser(request.auth)
    user = people.create_user(wanted.name, is_organiser=wanted.organiser)
    return _user_json(user) | _link_json(request, Link.Kind.PASSWORD, user)


@router.patch("/users/{int:id}")
def change_user(request: Request, id: int, change: UserChange) -> Json:
    access.require_organiser(request.auth)
    user = get_object_or_404(User, pk=id)
    people.set_organiser(user, change.organiser)
    return _user_json(user)


@router.post("/users/{int:id}/password-link")
def create_password_link(request: Request, id: int) -> Json:
    access.require_organiser(request.auth)
    return _link_json(request, Link.Kind.PASSWORD, get_object_or_404(User, pk=id))


@router.get("/invitations", response=Page[Json])
def list_invitations(request: Request, paging: Query[Paging]) -> Json:
    access.require_organiser(request.auth)
    found = links.invitations().values("id", "created_at", "expires_at")
    return page(map(dict, found[paging.window]), found.count())


@router.post("/invitations")
def create_invitation(request: Request) -> Json:
    access.require_organiser(request.auth)
    return _link_json(request, Link.Kind.INVITATION)


@router.delete("/invitations/{int:id}", response={204: None})
def withdraw_invitation(request: Request, id: int) -> HttpResponse:
    access.require_organiser(request.auth)
    get_object_or_404(links.invitations(), pk=id).delete()
    return HttpResponse(status=204)
