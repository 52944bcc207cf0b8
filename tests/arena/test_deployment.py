"""The compose file. No container runs: its commands, environment and health checks run as processes."""

import json
import os
import re
import secrets
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.live import QUIET, answer, await_status, free_port, upload, wait_for
from tests.proxy import tls_proxy
from tests.servers import Postgres, Redis
from tests.sources import bot_source

CHECKOUT = Path(__file__).parents[2]
SECRETS = {
    name: secrets.token_hex(32) for name in ("ARENA_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD")
}
PATH = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}


@pytest.fixture
def compose(needs, tmp_path):
    """Runs `docker-compose config` with these variables, in a folder that has no .env."""

    def config(**variables):
        command = [
            needs("docker-compose"),
            "-f",
            CHECKOUT / "docker-compose.yml",
            "--project-directory",
            tmp_path,
        ]
        return subprocess.run(
            [*command, "config", "--format", "json"], env=PATH | variables, capture_output=True, text=True
        )

    return config


@pytest.mark.parametrize("name", SECRETS)
def test_no_secret_has_a_default(compose, name):
    done = compose(**{other: value for other, value in SECRETS.items() if other != name})

    assert done.returncode != 0
    assert name in done.stderr


def test_no_service_has_root_a_capability_or_the_hosts_files(compose):
    services = json.loads(compose(**SECRETS).stdout)["services"]

    assert services.keys() == {"db", "redis", "migrate", "site", "scheduler", "worker"}
    for name, service in services.items():
        assert service["user"] not in ("root", "0")
        assert service["cap_drop"] == ["ALL"]
        assert not service.keys() & {"cap_add", "privileged", "container_name"}
        assert all(volume["type"] == "volume" for volume in service.get("volumes", []))
        assert "healthcheck" in service or name == "migrate"
        assert service["logging"]["options"].keys() == {"max-size", "max-file"}
    assert not services["worker"].keys() & {"ports", "volumes"}


@pytest.mark.slow
@pytest.mark.parametrize(("variables", "status"), [({}, "400"), ({"ARENA_LISTEN": "0.0.0.0:8000"}, "404")])
def test_a_site_that_listens_on_another_address_answers_to_its_name(compose, tmp_path, variables, status):
    settings = json.loads(compose(**SECRETS, **variables).stdout)["services"]["site"]["environment"]
    settings |= {
        "ARENA_DATA": str(tmp_path),
        "ARENA_DATABASE_URL": "",
        "DJANGO_SETTINGS_MODULE": "arena.settings",
    }
    ask = (
        "from django.test import Client; print(Client().get('/api/v1/no', HTTP_HOST='lab:8000').status_code)"
    )
    command = [sys.executable, "-c", f"import django; django.setup(); {ask}"]

    assert (
        subprocess.run(command, env=PATH | settings, capture_output=True, text=True).stdout.strip() == status
    )


@pytest.mark.slow
def test_the_deployment_check_is_clean(tmp_path):
    settings = {
        "ARENA_URL": "https://arena.example",
        "ARENA_DATA": str(tmp_path),
        "DJANGO_SETTINGS_MODULE": "arena.settings",
    }
    command = [sys.executable, CHECKOUT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]

    assert "no issues" in subprocess.run(command, env=PATH | settings, capture_output=True, text=True).stdout


@pytest.mark.slow
def test_the_files_own_commands_serve_a_tournament_behind_a_tls_proxy(compose, needs, sandbox, tmp_path):
    needs("nginx", "openssl", "postgres", "redis-server")
    inside, outside = free_port(), free_port()
    url = f"https://127.0.0.1:{outside}"
    services = json.loads(compose(**SECRETS, ARENA_URL=url).stdout)["services"]
    with ExitStack() as stack:
        database = services["db"]["environment"]
        postgres = stack.enter_context(
            Postgres(*(database[f"POSTGRES_{key}"] for key in ("USER", "PASSWORD", "DB")))
        )
        redis = stack.enter_context(Redis(*services["redis"]["command"][1:]))
        moves = {"@db": "@127.0.0.1", "@redis": "@127.0.0.1", "0.0.0.0": "127.0.0.1", "$$": "$"}
        moves |= {"5432": str(postgres.port), "6379": str(redis.port), "8000": str(inside)}

        def here(text):
            """With the containers' addresses replaced by this machine's."""
            return re.sub(
                r"@db|@redis|0\.0\.0\.0|\$\$|\b(5432|6379|8000)\b", lambda found: moves[found[0]], text
            )

        def options(name):
            variables = {key: here(value) for key, value in services[name]["environment"].items()}
            return {"env": PATH | QUIET | variables | {"ARENA_DATA": str(tmp_path / name)}, "cwd": tmp_path}

        def start(command, **how):
            process = stack.enter_context(subprocess.Popen(command, **how))
            stack.callback(process.terminate)
            return process

        def is_healthy(name):
            kind, *command = map(here, services[name]["healthcheck"]["test"])
            return (
                subprocess.run(
                    command, shell=kind == "CMD-SHELL", capture_output=True, **options(name)
                ).returncode
                == 0
            )

        assert not any(map(is_healthy, ("site", "scheduler", "worker")))
        migrated = subprocess.run(
            services["migrate"]["command"], capture_output=True, text=True, **options("migrate")
        )
        running = {
            name: start([*map(here, services[name]["command"])], **options(name))
            for name in ("site", "scheduler", "worker")
        }
        wait_for(lambda: all(map(is_healthy, services.keys() - {"migrate"})), "every health check")
        trusting = stack.enter_context(tls_proxy(tmp_path, inside, outside))
        client = stack.enter_context(
            httpx.Client(base_url=f"{url}/api/v1", verify=trusting, trust_env=False, timeout=60)
        )

        link = re.search(r"https://\S+", migrated.stdout)[0]
        client.get(link)
        form = {
            "csrfmiddlewaretoken": client.cookies["csrftoken"],
            "name": "ada",
            "password": "seven brown cows",
        }
        joined = client.post(link, data=form, headers={"Origin": url})
        assert joined.status_code == 302, joined.text
        (session,) = (c for c in joined.headers.get_list("set-cookie") if c.startswith("sessionid="))
        assert "Secure" in session
        assert joined.headers["Strict-Transport-Security"] == "max-age=31536000"

        account = json.loads(
            subprocess.run(["arena", "user", "ada", "--json"], capture_output=True, **options("site")).stdout
        )
        client.headers["Authorization"] = f"Bearer {account['token']}"
        entrants = [upload(client, "mine", bot_source())["id"], "house:random"]
        cup = answer(client.post("/tournaments", json={"name": "Cup", "game": "run", "entrants": entrants}))
        assert await_status(client, f"/tournaments/{cup['id']}", "finished")["games_done"] == 2
        running["worker"].terminate()
        assert running["worker"].wait(60) == 0
        assert answer(client.get("/status"))["workers"] == []
