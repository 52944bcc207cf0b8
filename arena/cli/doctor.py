"""The command that tells an operator whether this machine, and the campus's servers, can carry a site."""

import json
import os
import sys
from contextlib import closing
from pathlib import Path

import click

from arena.cli import boot
from arena.cli.terminal import json_option, plain
from arena.operations import environment
from bots.sandbox.selftest import SelfTest, proven_launcher, self_test
from engines import compiled
from engines.registry import all_games, plugins

_DOCTOR_DETAILS = """
\b
With --json, the members are:
  passed    True if every test passed.
  checks    Each test's name, with true or false.
  problem   What went wrong, in words.
  games     The installed games.
  compiled  True if the engines are compiled.
"""


@click.command(epilog=_DOCTOR_DETAILS)
@click.option("--mail-to", metavar="ADDRESS", help="Also send a test mail to this address.")
@boot.data_option
@json_option
def doctor(mail_to: str | None, data: Path | None, as_json: bool) -> None:
    """Test whether this machine can run a site safely.

    The command tries each protection of the sandbox, and tries them again with each library in
    ARENA_LIBRARIES. If campus sign-on or e-mail is set up, it also tries those servers. It exits with status
    1 if any test fails.

    It also lists the installed games, and says whether the engines are compiled.

    \b
    Examples:
      arena doctor
      arena doctor --mail-to you@example.edu
    """
    url = environment.site_url()
    servers, notes = _try_servers(mail_to, data)
    launcher, result = proven_launcher(limits := environment.limits())
    is_confined = result.passed
    with closing(launcher):
        for library in limits.libraries if is_confined else ():
            tried = self_test(launcher, limits, libraries=[library.name])
            held = result.checks | {f"Every protection also holds with {library}": tried.passed}
            result = SelfTest(held, result.obstacle or tried.problem)
    checks = result.checks | {name: not problem for name, problem in servers.items()}
    problem = "\n".join(filter(None, [result.problem, *servers.values()]))
    passed = result.passed and all(checks.values())
    if as_json:
        report = {"passed": passed, "checks": checks, "problem": problem}
        click.echo(json.dumps(report | {"games": plugins().engines, "compiled": compiled.IS_COMPILED}))
    else:
        for heading, names in (("A bot in the sandbox:", result.checks), ("Mail and sign-on:", servers)):
            lines = [f"{'ok    ' if checks[name] else 'FAILED'}  {name}" for name in names]
            if lines:
                click.echo("\n".join([heading, *lines, ""]))
        folder = data.resolve() if data else environment.data_path()
        click.echo(f"The site's address: {url or 'ARENA_URL is not set'}")
        click.echo(plain(f"The data folder: {folder}{'' if folder.exists() else ' (it does not exist yet)'}"))
        click.echo(f"Games: {', '.join(all_games())}")
        click.echo(
            "The engines are compiled, so the games run at full speed."
            if compiled.IS_COMPILED
            else compiled.PLAIN_ADVICE
        )
        verdict = (
            "The sandbox works, so this machine can run bots that other people upload."
            if is_confined
            else "The sandbox does not work here, so a site on this machine plays house bots only."
        )
        click.echo(plain("\n".join(filter(None, [result.problem, verdict, *notes, *servers.values()]))))
    sys.exit(0 if passed else 1)


def _try_servers(mail_to: str | None, data: Path | None) -> tuple[dict[str, str], list[str]]:
    """Returns each check's problem, which is empty if it passed, and what the operator should compare."""
    is_set = any(
        value for name, value in os.environ.items() if name.startswith(("ARENA_OIDC_", "ARENA_EMAIL_"))
    )
    if not (is_set or mail_to):  # An author's machine then gets no data folder.
        return {}, []
    boot.load_django(data)
    from django.conf import settings

    from arena.accounts import provider
    from arena.course.addresses import is_address
    from arena.mail import outbox, sending

    problems, notes = {}, []
    if mail_to:
        outbox.require_mail()
        if not is_address(mail_to):
            raise click.BadParameter("Give an address such as you@example.edu.", param_hint="--mail-to")
    if settings.ARENA_PROVIDER:
        problems["The sign-on provider answers, and does not refuse the secret"] = provider.problem()
        notes.append(f"The provider must have this redirect address: {provider.return_address()}")
    if settings.ARENA_MAIL_SERVER:
        problems["The mail server takes mail from this site"] = sending.problem(mail_to)
        notes.append(f"Links in mail begin with {boot.address()}. To change that address, set ARENA_URL.")
    return problems, notes
