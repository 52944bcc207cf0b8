"""Writes docs/reference/settings.md. A test holds these names and defaults to the real settings."""

from typing import NamedTuple

from manual.lines import item, wrapped


class Setting(NamedTuple):
    name: str
    # The default is written as an operator would set it. If it is empty, the meaning says what happens.
    default: str
    meaning: str


_INTRODUCTION = """\
# Settings

Every setting is an environment variable. Set it before you start the site:

```text
ARENA_TITLE="AI 101" ARENA_TIME_ZONE=Europe/London arena up
```

A value is taken exactly as you write it, and an empty value means the default. If a value cannot be read, the
command stops and says why. If a name is slightly misspelt, the command warns you.

With Docker Compose, put the settings in the file `.env`. Compose itself expands a `$` there, so put single
quotes round any value that has a `$`."""

_NOTES = {
    "Limits for bots": (
        "Give the site and every worker the same limits. A worker whose clock or limits for a bot differ "
        "takes no work. The commands that play on your own machine read these settings too."
    )
}

GROUPS = {
    "Where the data is": [
        Setting(
            "ARENA_DATA",
            "./arena-data",
            "The folder that holds the site's data. The option `--data` does the same. Keep the folder on "
            "a local disk.",
        ),
        Setting(
            "ARENA_DATABASE_URL",
            "",
            "The database, as in `postgres://user:password@host/name`. In the password, write `/` as "
            "`%2F`. Without this setting, the site uses SQLite in the data folder.",
        ),
        Setting(
            "ARENA_BROKER_URL",
            "",
            "The Redis server that wakes the workers, as in `redis://:password@host:6379/0`. Without this "
            "setting, the site uses files in the data folder.",
        ),
        Setting(
            "ARENA_SECRET_KEY",
            "",
            "The secret that signs log-in sessions. Without this setting, the site makes a key and keeps "
            "it in the data folder.",
        ),
    ],
    "How people reach the site": [
        Setting(
            "ARENA_URL",
            "",
            "The site's public address, as in `https://arena.example`. Every link that is printed or "
            "mailed begins with this address. Without it, a link that is made in a browser uses that "
            "browser's address, and a command uses the address that `arena up` printed. An `https` "
            "address turns on secure cookies and HSTS for a year. A request that reaches the proxy "
            "by plain HTTP is then redirected. `arena submit` "
            "and `arena debug` read this setting too, to find the site.",
        ),
        Setting(
            "ARENA_ALLOWED_HOSTS",
            "",
            "More host names that the site answers to, separated by commas. The site always answers to "
            "`localhost` and to the host in `ARENA_URL`. A name that begins with a dot also allows its "
            "subdomains. Without this setting, `arena up --host 0.0.0.0` allows any name.",
        ),
        Setting(
            "ARENA_PROXIES",
            "0",
            "How many proxies stand in front of the site. An `https` address in `ARENA_URL` raises the "
            "default to 1.",
        ),
        Setting(
            "ARENA_RATE_FACTOR",
            "1",
            "Multiplies every rate limit. With 2, people may log in, upload and so on twice as often.",
        ),
    ],
    "What the site offers": [
        Setting(
            "ARENA_TITLE",
            "Bot arena",
            "The site's name, on its pages and in its mail.",
        ),
        Setting(
            "ARENA_TIME_ZONE",
            "UTC",
            "The time zone that the form for a new tournament proposes, as in `Europe/London`. If you point "
            "at a time such as “2 hours ago”, the exact time is shown in this zone too.",
        ),
        Setting(
            "ARENA_GAMES",
            "",
            "The games that the site offers, in order, as in `nim,run`. A game that you leave out counts "
            "as removed. Without this setting, the site offers every installed game except those from "
            "[OpenSpiel](../game-makers/openspiel.md). Give the workers the same value.",
        ),
        Setting(
            "ARENA_LIBRARIES",
            "",
            "The [libraries](../operators/libraries.md) that bots may import besides NumPy, as in "
            "`onnxruntime,scikit-learn`. Give the workers the same value. The commands that play on your "
            "own machine read this setting too.",
        ),
        Setting(
            "ARENA_WELCOME",
            "true",
            "Whether a new site starts with a tournament of house bots for each game.",
        ),
    ],
    "Limits for bots": [
        Setting(
            "ARENA_CLOCK",
            "5+0.05",
            "The standard clock. The default gives a bot 5 CPU seconds a game, plus 0.05 for each action. "
            "Only games on the standard clock count towards ratings, so the ratings are worked out again "
            "if you change it. House bots have no time limit.",
        ),
        Setting(
            "ARENA_SLEEP_SECONDS",
            "10",
            "How many seconds a bot may spend in a game sleeping or waiting, which uses no CPU time.",
        ),
        Setting(
            "ARENA_LOAD_SECONDS",
            "5",
            "How many CPU seconds a bot may take to load.",
        ),
        Setting(
            "ARENA_MEMORY_MIB",
            "512",
            "How much memory a bot may use, in MiB.",
        ),
        Setting(
            "ARENA_LOG_KIB",
            "64",
            "How much of what a bot prints in one game is kept, in KiB.",
        ),
        Setting(
            "ARENA_UPLOAD_MIB",
            "20",
            "The largest upload, in MiB.",
        ),
        Setting(
            "ARENA_UNPACKED_MIB",
            "100",
            "The largest size of a zip file's contents once unpacked, in MiB.",
        ),
        Setting(
            "ARENA_UPLOAD_FILES",
            "1000",
            "The most files in one upload.",
        ),
    ],
    "Leaderboard games": [
        Setting(
            "ARENA_LADDER",
            "true",
            "Whether the site plays leaderboard games, which are the rated games outside tournaments.",
        ),
        Setting(
            "ARENA_LADDER_PLACES",
            "5",
            "How many bots an author may have on each game's leaderboard. Organisers have no limit.",
        ),
        Setting(
            "ARENA_PLACEMENTS_PER_DAY",
            "10",
            "How many of an author's versions may get their first rated games in 24 hours. Further "
            "versions wait.",
        ),
    ],
    "Campus sign-on and e-mail": [
        Setting(
            "ARENA_OIDC_ISSUER",
            "",
            "The address of your OpenID Connect provider, as in `https://login.example.edu`. To turn "
            "[campus sign-on](../operators/campus.md) on, set this and the next two settings.",
        ),
        Setting(
            "ARENA_OIDC_CLIENT_ID",
            "",
            "The client ID that the provider gave you for this site.",
        ),
        Setting(
            "ARENA_OIDC_CLIENT_SECRET",
            "",
            "The secret that belongs to that client ID.",
        ),
        Setting(
            "ARENA_OIDC_CLAIM",
            "email",
            "The claim, or detail from the provider, by which the site finds a student on the class list. "
            "Choose only a claim that people cannot change themselves.",
        ),
        Setting(
            "ARENA_OIDC_COLUMN",
            "email",
            "The column of the class list that holds the claim's value: `email`, `login` or `student_id`.",
        ),
        Setting(
            "ARENA_EMAIL_URL",
            "",
            "The mail server, as in `smtp+tls://user:password@mail.example.edu:587`. Begin the address "
            "with `smtp+tls://` for STARTTLS (port 587), `smtp+ssl://` for TLS from the start (port 465), "
            "or `smtp://` for no encryption (port 25). In the password, write `/` as `%2F` and `#` as "
            "`%23`. To turn e-mail on, set this and the next setting.",
        ),
        Setting(
            "ARENA_EMAIL_FROM",
            "",
            "The sender of the site's mail, as in `Bot arena <arena@example.edu>`.",
        ),
    ],
    "Logs and workers": [
        Setting(
            "ARENA_LOG_DAYS",
            "90",
            "After this many days, the site deletes bots' logs, and the editor's drafts with their test "
            "games. With 0, it never does. The logs of graded games are always kept, and so are all other "
            "results, replays and analyses.",
        ),
        Setting(
            "ARENA_LOG_LEVEL",
            "INFO",
            "How much the site writes to standard error: `DEBUG`, `INFO`, `WARNING` or `ERROR`. Under "
            "`arena up` the default is `WARNING`. A line about a game includes `match=ID`.",
        ),
        Setting(
            "ARENA_LEASE_SECONDS",
            "30",
            "If a worker gives no sign of life for this many seconds, its games go to other workers.",
        ),
    ],
}

# The site itself reads none of these.
_OTHERS = [
    Setting("ARENA_TOKEN", "", "Your API token, for `arena submit` and `arena debug`."),
    Setting(
        "ARENA_LISTEN",
        "127.0.0.1:8000",
        "Only for Docker Compose: the address and port that the site listens on. If you set this, set "
        "`ARENA_URL` too. The site then answers to any host name, unless `ARENA_ALLOWED_HOSTS` lists some.",
    ),
]


def page() -> str:
    blocks = [_INTRODUCTION]
    for title, settings in (GROUPS | {"Other variables": _OTHERS}).items():
        blocks += [f"## {title}", wrapped(_NOTES.get(title, "")), "\n".join(map(_item, settings))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _item(setting: Setting) -> str:
    default = f" (default: `{setting.default}`)" if setting.default else ""
    return item(f"`{setting.name}`{default}: {setting.meaning}")
