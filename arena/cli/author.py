"""The commands with which an author starts a bot, checks it, submits it, and finds out what went wrong."""

import json
import os
import sys
import time
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

import click

from arena.cli import remote
from arena.cli.debug import debug
from arena.cli.new import new
from arena.cli.options import Options, no_sandbox_option, seat_options
from arena.cli.references import Reference
from arena.cli.session import Session
from arena.cli.terminal import json_option, plain, warn
from arena.operations import environment
from bots import libraries
from bots.errors import UserError
from bots.intake import read_path
from bots.limits import UploadLimits
from bots.runtime import Runtime, own_runtime
from tournaments.play import check as checks
from tournaments.ratings.built_on import rank_rule

_POLL_SECONDS = 0.5
_POLLS_WITHOUT_ANSWER = 60


_CHECK_DETAILS = """
Parameters, as in mine.py@depth=3, are written into the copy that is checked. Your own files do not change.

\b
With --json, the members are:
  status    ready or rejected.
  game      The game that the bot plays.
  message   The result of the check, in words.
  fault     The bot's error, or null.
  log       What the bot printed.
  built_on  The house bot whose code makes up most of the bot, or null.
"""


@click.command(epilog=_CHECK_DETAILS)
@click.argument("bot")
@seat_options
def check(bot: str, **options: Any) -> None:
    """Check a bot as the site checks an upload.

    The check loads BOT and plays a few games with it. If the site would reject BOT, the command says why, and
    exits with status 1.

    \b
    Example:
      arena check mine.py
    """
    try:
        with Session([bot], Options(**options)) as session:
            folder = session.cache.add(session.bundle_with_values(session.references[0]))
            result = checks.check(folder, session.cache.add, session.launcher, session.limits)
        verdict: dict[str, Any] = {
            "status": "rejected" if result.fault else "ready",
            "game": session.game.name,
            "message": "\n".join([result.message, *session.notes]),
            "fault": result.fault and result.fault.as_json(),
            "log": result.log,
            "built_on": result.built_on or None,
        }
    except UserError as error:
        verdict = {"status": "rejected", "message": str(error), "log": ""}
        verdict |= dict.fromkeys(["game", "fault", "built_on"])
    _conclude(bot, verdict, options["as_json"])


def _conclude(name: str, verdict: dict[str, Any], as_json: bool) -> None:
    log = f"\nThe bot printed:\n{verdict['log'].rstrip()}" if verdict["log"].strip() else ""
    entries = "".join(f"\n{entry['text']}" for entry in verdict.get("tournaments", ()))
    label = verdict.get("built_on")
    rule = f"\nThe bot holds most of the code of {label}. {rank_rule(label)}" if label else ""
    text = f"{name} is {verdict['status']}. {verdict['message']}{rule}{log}{entries}"
    click.echo(json.dumps(verdict) if as_json else plain(text))
    sys.exit(0 if verdict["status"] == "ready" else 1)


_SUBMIT_DETAILS = """
Parameters, as in mine.py@depth=3, are written into the copy that is sent. To do that, the command loads the
bot on your machine. Without parameters, the bot does not run here.

With --json, the command prints the new version, as the site's API describes a version.
"""


@click.command(epilog=_SUBMIT_DETAILS)
@click.argument("bot")
@click.option(
    "--name",
    metavar="NAME",
    help="The bot's name on the site. If you already have a bot of this name, the upload becomes its next "
    "version.  [default: the name of the file or folder]",
)
@click.option(
    "--url",
    envvar="ARENA_URL",
    default=remote.DEFAULT_URL,
    metavar="ADDRESS",
    help=f"The site's address.  [default: $ARENA_URL, or {remote.DEFAULT_URL}]",
)
@remote.token_option
@no_sandbox_option
@json_option
def submit(bot: str, name: str | None, url: str, token: str | None, no_sandbox: bool, as_json: bool) -> None:
    """Upload a bot to a site.

    The command waits for the site's check, and says which tournaments BOT will play in. If the site rejects
    BOT, the command says why, and exits with status 1.

    You need an API token, which you make on your account page on the site.

    \b
    Example:
      arena submit mine.py --url https://arena.example --token YOUR_TOKEN
    """
    if not (token := token or os.environ.get("ARENA_TOKEN")):
        raise click.UsageError(
            "You need an API token. Make one on your account page on the site. "
            "Then give --token, or set ARENA_TOKEN."
        )
    site = url.rstrip("/") if "://" in url else f"http://{url.rstrip('/')}"
    reference = Reference.parse(bot)
    path = Path(reference.source)
    if reference.values:
        with Session([bot], Options(no_sandbox=no_sandbox)) as session:
            bundle = session.bundle_with_values(reference)
    else:
        # The site's own limits apply, and they may be higher than the standard ones.
        bundle = read_path(
            path, UploadLimits(*(10 * limit for limit in astuple(environment.upload_limits())))
        )
    for note in bundle.notes:
        warn(note)
    name = name or (path.resolve().name if path.is_dir() else path.stem)
    version = remote.call(
        site, token, "POST", "/bots", data={"name": name}, files={"file": ("bot.zip", bundle.pack())}
    )
    _warn_of_other_runtime(site, token)
    said, misses = "", 0
    while version["status"] == "pending":
        if (place := version["queue"]) and place["text"] != said:
            warn(f"{version['label']} is stored. {(said := place['text'])}")
        if place and place["state"] == "error":
            sys.exit(1)
        time.sleep(_POLL_SECONDS)
        try:
            version, misses = remote.call(site, token, "GET", f"/versions/{version['id']}"), 0
        except remote.Unreachable as error:
            if (misses := misses + 1) > _POLLS_WITHOUT_ANSWER:
                raise UserError(
                    f"{error}\nThe upload is stored. Look for the result of the check on the site later."
                ) from None
    _conclude(version["label"], version, as_json)


def _warn_of_other_runtime(site: str, token: str) -> None:
    """Warns if the site's versions differ. Call it after the upload, as a deadline may be close."""
    with suppress(UserError):
        about = remote.call(site, token, "GET", "/site")
        theirs, ours = Runtime(about["python"], about["numpy"]), own_runtime()
        if theirs.releases != ours.releases:
            warn(
                f"Warning: the site runs bots on {theirs}, and you have {ours}. "
                "What works here may not work there."
            )
        for library in libraries.offered():
            if (version := about.get("libraries", {}).get(library.name, library.version)) != library.version:
                warn(
                    f"Warning: the site has {library.name} {version}, and you have {library.version}. "
                    "A model that you saved may not load there."
                )


COMMANDS = [new, check, submit, debug]
