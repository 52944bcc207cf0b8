"""The commands that run or administer the site."""

import json
import os
import signal
import threading
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from arena.cli import boot
from arena.cli.boot import data_option
from arena.cli.numbers import WholeRange
from arena.cli.roster import roster
from arena.cli.terminal import json_option, plain, warn
from bots.errors import UserError
from bots.words import counted
from tournaments.job_kinds import JobKind, task_name
from tournaments.play.cores import usable_cores

_host_option = click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    show_default=True,
    help="The address to listen on. With 127.0.0.1, only this machine can reach the site. Give 0.0.0.0 to "
    "let other machines reach it.",
)
_port_option = click.option(
    "--port",
    default=8000,
    show_default=True,
    type=WholeRange(1, 65535),
    help="The port to listen on.",
)


@click.command()
@_host_option
@_port_option
@data_option
@click.option(
    "--workers",
    type=WholeRange(0, 256),
    help="How many workers to start. Each worker plays one game at a time.  [default: one for each CPU core]",
)
@click.option(
    "--no-sandbox",
    is_flag=True,
    help="Run uploaded bots without the sandbox, so that they can do anything that you can. Use this only "
    "for your own bots. You cannot combine this with a public --host.",
)
def up(host: str, port: int, data: Path | None, workers: int | None, no_sandbox: bool) -> None:
    """Run the whole site on this machine.

    The command prepares the database, and starts the web server, the scheduler and the workers. It prints the
    site's address. On a new site it also prints a link that makes you the first organiser.

    Press Ctrl-C to stop the site. At the next start, the site carries on where it stopped.

    \b
    Examples:
      arena up
      arena up --host 0.0.0.0 --port 8080 --data my-course
    """
    from arena.cli import supervisor

    supervisor.run(host, port, data, usable_cores() if workers is None else workers, no_sandbox)


_USER_DETAILS = """
The link works once, within 7 days. If the account must use the campus sign-on, the link logs the person in
once instead.

Setting a new password ends all of the account's API tokens. But if the account had no password before, the
token that is printed here keeps working.

With --json, the members are "name", "organiser", "assistant", "link" and "token".
"""


@click.command(epilog=_USER_DETAILS)
@click.argument("name")
@click.option("--organiser", is_flag=True, help="Make the account an organiser.")
@click.option(
    "--assistant", is_flag=True, help="Make the account an assistant, who can see all code, logs and grades."
)
@data_option
@json_option
def user(name: str, organiser: bool, assistant: bool, data: Path | None, as_json: bool) -> None:
    """Make an account, or help someone back into theirs.

    The command makes the account NAME if it does not exist. It prints a link that sets the password, and a
    new API token. For a student on the class list, NAME may also be the student number or the e-mail address.

    \b
    Examples:
      arena user ada
      arena user grace --organiser
    """
    if organiser and assistant:
        raise click.UsageError("Give --organiser or --assistant, not both.")
    boot.load_django(data)
    boot.migrate()
    boot.note_an_unused_folder()
    from django.db import transaction

    from arena.accounts import links, people, tokens
    from arena.accounts.models import Link
    from arena.services import logging_in

    known = people.find_user(name) or next(iter(logging_in.listed_as(name)), None)
    account = known or people.create_user(name)
    if organiser:
        people.set_organiser(account, True)
    if assistant:
        people.set_assistant(account, True)
    assistant = hasattr(account, "assistant")
    with transaction.atomic():
        link = boot.address() + links.make_link(Link.Kind.PASSWORD, account)
        stored, token = tokens.make_token(account, "made by arena user")
        if not account.has_usable_password():
            Link.objects.filter(user=account).update(token=stored)
    if as_json:
        roles = {"organiser": account.is_staff, "assistant": assistant}
        click.echo(json.dumps({"name": account.username, **roles, "link": link, "token": token}))
    else:
        role = "an organiser" if account.is_staff else "an assistant" if assistant else "an author"
        click.echo(f"{plain(account.username)} is {role}.{'' if known else ' The account is new.'}")
        use = "Set the password" if people.may_use_password(account) else "Log in without the campus sign-on"
        click.echo(f"{use} (this link works once): {link}\nAPI token: {token}")
        if account.has_usable_password():
            click.echo("Setting a new password ends all of the account's API tokens, including this token.")


@click.command()
@data_option
def migrate(data: Path | None) -> None:
    """Prepare the database, or update it after an upgrade.

    The command also installs the games and their house bots. You need it only if you run serve, scheduler and
    worker separately, because arena up does this step by itself.

    Run it with the same settings as the site. If it is interrupted, run it again: nothing is lost.

    \b
    Example:
      arena migrate
    """
    boot.load_django(data)
    boot.prepare()
    click.echo(boot.founder_notice(boot.address()) or "The database is up to date.")


@click.command()
@_host_option
@_port_option
@data_option
def serve(host: str, port: int, data: Path | None) -> None:
    """Run only the web server, for the pages and the API.

    Run arena migrate first. The site also needs arena scheduler, and at least one arena worker.

    \b
    Example:
      arena serve --port 8000
    """
    boot.load_django(data)
    from arena.operations import server

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        server.serve(host, port)
    except OSError as error:
        raise UserError(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from None


_WORKER_DETAILS = """
\b
These are the kinds of job:
  check     Check an upload.
  match     Play a game between bots.
  turn      Play a bot's turn in a person's game.
  fit       Update the ratings of one game.
  analysis  Find the mistakes in a finished game.
  copying   Compare the code of a tournament's entries.

With one worker that takes only check and turn, people never wait for a long game to end. Make sure that some
worker takes each kind. Each kind has its own Celery task and queue, both named arena.KIND.
"""


@click.command(epilog=_WORKER_DETAILS)
@click.option(
    "--kind",
    "kinds",
    type=click.Choice([kind.value for kind in JobKind]),
    multiple=True,
    metavar="KIND",
    help="Take only jobs of this kind. Repeat the option for several kinds.  [default: every kind]",
)
@data_option
def worker(kinds: Sequence[str], data: Path | None) -> None:
    """Run only one worker, which plays games and checks uploads.

    A worker does one job at a time, so start one worker for each CPU core.

    \b
    Examples:
      arena worker
      arena worker --kind check --kind turn
    """
    boot.load_django(data)
    from arena.celery import app

    if hasattr(os, "nice"):
        os.nice(5)  # Pages get the CPU first. Bots lose nothing, since their clocks count CPU time.
    # Celery warns against running as root because of pickled messages. Ours are JSON, and carry nothing.
    os.environ["C_FORCE_ROOT"] = "1"
    warnings.filterwarnings("ignore", "(?s).*superuser privileges")
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(
        ["--quiet", "worker", "--pool=solo", "--queues", ",".join(map(task_name, kinds or JobKind)), *quiet]
    )


@click.command()
@data_option
def scheduler(data: Path | None) -> None:
    """Run only the scheduler, which gives the workers their jobs.

    The scheduler starts tournaments at their deadlines, updates standings, plans leaderboard games and sends
    mail. If a worker stops, the scheduler hands its jobs to other workers. A site needs one scheduler.

    \b
    Example:
      arena scheduler
    """
    boot.load_django(data)
    from arena.celery import wake_a_worker
    from arena.mail.sending import Sender
    from tournaments.site.workers.scheduler import Scheduler

    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    Scheduler(wake_a_worker).run(stopping, (Sender().step, 0.5))


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Overwrite FILE if it exists.")
@data_option
def backup(file: Path, replace: bool, data: Path | None) -> None:
    """Save the whole site in one zip file.

    You can do this while the site is running. Keep FILE private: it holds everyone's code, grades and
    password hashes. It does not hold the site's secret key, or who is logged in.

    \b
    Example:
      arena backup site.zip
    """
    if file.exists() and not replace:
        raise UserError(f"{file} is already there. Choose another name, or add --replace.")
    boot.load_django(data)
    from arena.operations.backup import database_in_words, write_backup

    try:
        with boot.database_in_reach():
            rows = write_backup(file)
    except OSError as error:
        raise UserError(f"{file} cannot be written: {error.strerror}. Choose another place.") from None
    click.echo(plain(f"Saved the site in {database_in_words()} to {file}. {_contents(rows)}"))
    if not rows["auth.user"]:
        warn("Warning: this site has no accounts. Check that ARENA_DATA or --data names your site.")


def _contents(rows: Mapping[str, int]) -> str:
    accounts, games = counted(rows["auth.user"], "account"), counted(rows["tournaments.match"], "game")
    return f"The backup has {accounts} and {games}, played or waiting."


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_option
def restore(file: Path, data: Path | None) -> None:
    """Load a backup into a new site.

    FILE is a zip file that arena backup wrote, in this release or an earlier one. The new site must be
    stopped, and must have no accounts. It may use SQLite or PostgreSQL, whatever the old site used.

    \b
    Example:
      arena restore site.zip --data restored
    """
    from arena.operations.backup import database_in_words, opened_backup, restore_backup

    with opened_backup(file) as (archive, manifest):
        boot.load_django(data)
        from tournaments.site import install, queue
        from tournaments.site.models import Job

        with boot.sole_use("Restore into a new folder, with --data."), boot.database_in_reach():
            rows = restore_backup(archive, manifest)
            boot.migrate()
            install.install_games()
            queue.release(Job.objects.all())
    click.echo(plain(f"Restored the site into {database_in_words()}. {_contents(rows)}"))
    click.echo("Everyone must log in again. Passwords and tokens still work.")


COMMANDS = [up, user, roster, migrate, serve, worker, scheduler, backup, restore]
