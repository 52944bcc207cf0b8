# docs/operators/running.md explains this file. The three secrets go in .env, and none has a default.
name: bot-arena

x-hardened: &hardened
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  # Docker's default keeps every line, until the disk is full.
  logging: { driver: local, options: { max-size: 10m, max-file: "5" } }

x-arena: &arena
  <<: *hardened
  build: .
  user: arena
  init: true
  # Further ARENA_* settings in .env reach every service.
  env_file: [{ path: .env, required: false }]
  environment:
    ARENA_SECRET_KEY: ${ARENA_SECRET_KEY:?Put ARENA_SECRET_KEY in .env, from openssl rand -hex 32}
    ARENA_DATABASE_URL: postgres://arena:${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env, from openssl rand -hex 32}@db:5432/arena
    ARENA_BROKER_URL: redis://:${REDIS_PASSWORD:?Put REDIS_PASSWORD in .env, from openssl rand -hex 32}@redis:6379/0
    ARENA_URL: ${ARENA_URL:-http://localhost:8000}
    # A site that is published on another address is reached by whatever name that address has.
    ARENA_ALLOWED_HOSTS: ${ARENA_ALLOWED_HOSTS:-${ARENA_LISTEN:+*}}
    ARENA_PROXIES: ${ARENA_PROXIES:-}
  depends_on:
    migrate: { condition: service_completed_successfully }

# A worker and the scheduler touch this file whenever they have reached the database.
x-alive: &alive
  test: [CMD-SHELL, 'find "$$ARENA_DATA/alive" -mmin -2 | grep -q .']
  interval: 15s
  start_period: 30s

services:
  db:
    <<: *hardened
    image: postgres:17-bookworm
    user: postgres
    environment:
      POSTGRES_USER: arena
      POSTGRES_DB: arena
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, arena]
      interval: 5s
      retries: 12

  # It only wakes workers, so it keeps nothing on disk.
  redis:
    <<: *hardened
    image: redis:7-bookworm
    user: redis
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s

  migrate:
    <<: *arena
    command: [arena, migrate]
    restart: "no"
    depends_on:
      db: { condition: service_healthy }

  site:
    <<: *arena
    command: [arena, serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["${ARENA_LISTEN:-127.0.0.1:8000}:8000"]
    volumes: ["backups:/data"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 30s

  scheduler:
    <<: *arena
    command: [arena, scheduler]
    healthcheck: *alive

  # One game at a time each: docker compose up --scale worker=8
  worker:
    <<: *arena
    command: [arena, worker]
    stop_grace_period: 40s
    healthcheck: *alive

volumes:
  database:
  backups:
