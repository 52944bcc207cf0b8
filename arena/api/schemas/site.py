from datetime import datetime

from django.contrib.auth.models import User
from ninja import Field

from arena.accounts.models import Policy
from arena.api.schemas import Moment, Schema
from bots.limits import Clock
from engines.protocol import GameInfo, Mode
from tournaments.job_kinds import JobKind
from tournaments.modes import mode_of
from tournaments.play.table_names import table_pair
from tournaments.site.models import Job


class GameOut(Schema):
    """A game that the site offers."""

    name: str
    """The name by which the API and bots know the game, such as `run`."""
    title: str
    summary: str
    format: Mode = Field(alias="mode")
    """`duel` is a two-player game, `coop` a co-op game, and `free_for_all` a free-for-all."""
    table_sizes: list[int]
    """How many players the game can have."""
    variants: list[str]
    anchor: str
    """The house bot whose fixed rating sets the scale of the game's ratings."""
    rules_version: int
    tables: list[tuple[int, int | str]]
    """In co-op, the difficulties that a tournament can be played at, each as players and stacks."""

    @staticmethod
    def resolve_tables(game: GameInfo) -> list[tuple[int, int | str]]:
        return [table_pair(game, table) for table in mode_of(game).difficulties(game.tables)]


class LimitsOut(Schema):
    """The limits for one bot in one game, and for one upload."""

    clock: Clock
    """The standard clock."""
    sleep_seconds: float
    """How long a bot may sleep or wait in one game."""
    load_seconds: float
    """The CPU time that a bot has for its imports and its `__init__`."""
    memory_bytes: int
    log_bytes: int
    """How much of what a bot prints in one game is kept."""
    upload_bytes: int
    """The largest file that can be uploaded."""
    unpacked_bytes: int
    """The most that a zip may hold when it is unpacked."""
    files: int
    """The most files that a zip may hold."""


class PolicyOut(Schema):
    sign_up: Policy.SignUp
    """Who may make an account: anyone, only people with an invitation link, or no one."""
    private: bool
    """Whether people need an account to see anything."""
    native_code: bool
    """Whether bots may run compiled code of their own. If not, the site is for Python only."""
    publishing: bool
    """Whether authors may publish their bots' source."""
    team_size: int
    """The largest team that people may form by themselves. With 0 they cannot form teams."""
    passwords: bool
    """Whether people other than organisers may log in with a password."""


class SiteOut(PolicyOut):
    title: str
    python: str
    """The version of Python that bots run on."""
    numpy: str
    """The version of NumPy that bots run on."""
    libraries: dict[str, str]
    """The other libraries that bots can import: the version of each, by its name."""
    sign_on: bool = Field(description="Whether people can log in with a campus account.")
    mail: bool = Field(description="Whether the site sends mail.")
    warning: str
    """The warning that every page shows, as when no worker is running. It is empty while all is well."""
    games: list[GameOut]
    limits: LimitsOut


class UserOut(Schema):
    id: int
    name: str = Field(alias="username")
    organiser: bool = Field(alias="is_staff")
    assistant: bool
    suspended: bool

    @staticmethod
    def resolve_suspended(user: User) -> bool:
        return not user.is_active

    @staticmethod
    def resolve_assistant(user: User) -> bool:
        return hasattr(user, "assistant")


class LinkOut(Schema):
    link: str


class NewUserOut(LinkOut):
    id: int
    name: str
    organiser: bool


class InvitationOut(Schema):
    id: int
    created_at: datetime
    expires_at: datetime


class TokenOut(Schema):
    id: int
    label: str
    created_at: datetime
    used_at: datetime | None
    """When the token was last used, or null if it never was."""


class NewTokenOut(Schema):
    id: int
    label: str
    token: str
    """The secret text to send as `Authorization: Bearer TOKEN`."""


class WorkerOut(Schema):
    """A process that checks uploads and plays games."""

    name: str = Field(alias="worker.name")
    alive: bool = Field(alias="is_alive")
    busy: bool = Field(alias="worker.is_busy")
    kinds: list[JobKind] = Field(alias="worker.kinds.split")
    """The kinds of job that the worker takes. `match` plays a game, `turn` plays a bot's turn in a person's
    game, and `fit` updates the ratings.
    """
    games: list[str] = Field(alias="worker.games.split")
    """The games that are installed on the worker."""
    libraries: list[str] = Field(alias="worker.libraries.split")
    """The libraries for bots that are installed on the worker."""
    seen_at: Moment = Field(alias="worker.seen_at")
    """When the worker last reported that it was alive."""
    jobs_done: int = Field(alias="worker.jobs_done")
    plays_uploads: bool = Field(alias="worker.plays_uploads")
    """Whether the worker runs uploaded bots. If not, it runs only house bots."""
    compiled: bool = Field(alias="worker.is_compiled")
    """Whether the worker has the compiled engines, which are faster."""
    self_test: dict[str, bool] = Field(alias="worker.checks")
    """Each of the sandbox's tests, and whether it passed."""
    problem: str = Field(alias="worker.problem")
    """What is wrong with the worker, or an empty string."""


class FailedJobOut(Schema):
    """A job that failed because of the site, and not because of a bot."""

    job: int = Field(alias="pk")
    """The job's id."""
    kind: JobKind
    game: str
    match: int | None
    """The id of the job's game, if it has one. It is null for a sealed game too."""
    version: int | None = Field(alias="version_id")
    table: int | None = Field(alias="human_game_id")
    """The id of the game that a person is playing, if the job belongs to one."""
    tournament: int | None = Field(alias="tournament_id")
    failures: int
    """How often the job has failed."""
    set_aside: bool = Field(alias="is_set_aside")
    """Whether the site has given up on the job. `POST /jobs/{id}/retry` tries it again."""
    error: str

    @staticmethod
    def resolve_match(job: Job) -> int | None:
        return job.match_id if job.match_id and job.match_id > 0 else None


class MailOut(Schema):
    waiting: int
    """How many mails are waiting to be sent."""
    refused: int
    """How many notices and password resets the mail server has refused."""
    problem: str
    """Why no mail can be sent. It is empty while mail goes out."""


class StatusOut(Schema):
    workers_alive: int
    scheduler_alive: bool
    workers: list[WorkerOut]
    queue: dict[str, int]
    """How many jobs are waiting, by how urgent they are."""
    running: int
    """How many jobs the workers are doing now."""
    games_per_minute: int
    """How many games finished in the last minute."""
    set_aside: int
    """How many jobs the site has given up on, after 5 failures each."""
    errors: list[FailedJobOut]
    game_problems: list[str]
    """Why a game cannot be played, for each such game."""
    library_problems: list[str]
    """Why bots cannot import a library, for each such library."""
    mail: MailOut | None
