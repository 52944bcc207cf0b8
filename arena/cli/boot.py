"""Gets the site ready for a command."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from arena.cli.terminal import warn
from bots.errors import UserError

# This variable tells a process that `arena up` started it and holds its standard input open.
SUPERVISED = "_ARENA_SUPERVISED"

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="The folder that holds the site's data.  [default: $ARENA_DATA, or ./arena-data]",
)


def load_django(data: Path | None) -> None:
    if data:
        os.environ["ARENA_DATA"] = str(data.resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "arena.settings"
    if os.environ.pop(SUPERVISED, ""):
        # On Windows, a thread that reads standard input itself can deadlock an import of NumPy.
        lifeline = os.dup(0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        threading.Thread(target=_exit_with_supervisor, args=[lifeline], daemon=True).start()
    import django

    django.setup()


def _exit_with_supervisor(lifeline: int) -> None:
    os.read(lifeline, 1)
    os._exit(0)  # Exiting at once loses nothing, since unfinished work is in the database.


@contextmanager
def _locked(name: str, wait: bool) -> Iterator[None]:
    """Holds a lock on the data folder. Without `wait`, raises `BlockingIOError` if the lock is taken."""
    from django.conf import settings

    with open(settings.ARENA_DATA / f"{name}.lock", "w") as file:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield


@contextmanager
def sole_use(advice: str) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(_locked("up", wait=False))
        except BlockingIOError:
            raise UserError(
                f"A site is already running from this data folder, at {address()}. {advice}"
            ) from None
        yield


@contextmanager
def database_in_reach() -> Iterator[None]:
    from django.db import OperationalError

    from bots.site import disk

    try:
        yield
    except OperationalError as error:
        advice = disk.cause_of(error) or "Check ARENA_DATABASE_URL and the data folder."
        raise UserError(f"The database cannot be used: {error}\n{advice}") from None


def migrate() -> None:
    from django.core.management import call_command

    with _locked("migrate", wait=True), database_in_reach():
        call_command("migrate", verbosity=0, interactive=False)


def note_an_unused_folder() -> None:
    from arena.operations.backup import database_in_words
    from tournaments.site.models import SiteGame

    if not SiteGame.objects.exists():
        warn(
            f"Warning: no site has run from {database_in_words()} yet, so this command prepares a new site. "
            "If you have a site already, set its ARENA_DATA or ARENA_DATABASE_URL, and run this again."
        )


def prepare() -> None:
    from django.conf import settings

    from arena.mail import notices
    from tournaments.site import install
    from tournaments.site.contests import setup

    migrate()
    install.install_games()
    if settings.ARENA_MAIL_SERVER:  # Events are mailed from now on, even before the scheduler is up.
        notices.follow_settings()
    if settings.ARENA_WELCOME:
        setup.welcome()


def address() -> str:
    from arena.operations.address import site_address

    return site_address()


def founder_notice(site_address: str) -> str:
    from arena.accounts import links
    from arena.accounts.models import Link

    if links.has_organiser():
        return ""
    link = site_address + links.make_link(Link.Kind.FOUNDER)
    return f"Become the first organiser (this link works once): {link}"
