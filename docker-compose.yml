# docker compose up                     The link that sets the admin's password is in the log of `migrate`.
# docker compose up --scale worker=4    More workers.
name: jitlab

x-environment: &environment
  LAB_HOME: /var/lib/lab
  LAB_DATABASE_URL_FILE: /secrets/shared/lab_database_url
  LAB_BROKER_URL_FILE: /secrets/shared/lab_broker_url
  LAB_REPOSITORY: /checkout
  LAB_URL: ${LAB_URL:-http://localhost:${LAB_PORT:-8000}}
  # An empty setting keeps the lab's default.
  LAB_REQUIRE_SANDBOX: ${LAB_REQUIRE_SANDBOX:-}
  LAB_CASE_SECONDS: ${LAB_CASE_SECONDS:-}
  LAB_SUBJECT_MEGABYTES: ${LAB_SUBJECT_MEGABYTES:-}
  LAB_BUILD_MEGABYTES: ${LAB_BUILD_MEGABYTES:-}
  LAB_LEASE_SECONDS: ${LAB_LEASE_SECONDS:-}
  LAB_RETENTION_DAYS: ${LAB_RETENTION_DAYS:-}
  LAB_COUNTER: ${LAB_COUNTER:-}
  LAB_TIMING_SECONDS: ${LAB_TIMING_SECONDS:-}
  LAB_CHECKS: ${LAB_CHECKS:-}

x-image: &image
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-lab: &lab
  <<: *image
  environment: *environment
  volumes:
    - &shared-secrets shared-secrets:/secrets/shared:ro
    - &checkout .:/checkout:ro
  depends_on:
    migrate: {condition: service_completed_successfully}
  restart: unless-stopped

x-timing: &timing
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 30s

services:
  secrets:
    <<: *image
    command: [python, /opt/scripts/write_secrets.py, /secrets, "postgres:5432", "redis:6379"]
    network_mode: none
    volumes:
      - shared-secrets:/secrets/shared
      - web-secrets:/secrets/web

  postgres:
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: lab
      POSTGRES_PASSWORD_FILE: /secrets/shared/postgres_password
    volumes:
      - *shared-secrets
      - database:/var/lib/postgresql/data
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      <<: *timing
      # Over TCP, because the server that sets up a new database listens on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=lab]
    restart: unless-stopped

  redis:
    image: redis:7-bookworm
    # It keeps nothing on disk: messages only wake workers, and the sweeper sends lost ones again.
    command: [redis-server, /secrets/shared/redis.conf, --port, "6379", --save, ""]
    volumes:
      - *shared-secrets
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      <<: *timing
      test: [CMD-SHELL, "REDISCLI_AUTH=$$(cat /secrets/shared/redis_password) redis-cli -p 6379 ping | grep -q PONG"]
    restart: unless-stopped

  migrate:
    <<: *lab
    command: [lab, migrate]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    restart: "no"

  web:
    <<: *lab
    command: [gunicorn, "--config=python:lab.web.gunicorn_config", "--bind=0.0.0.0:8000", --workers=2]
    environment:
      <<: *environment
      LAB_SECRET_KEY_FILE: /secrets/web/lab_secret_key
      LAB_ANONYMOUS_READING: ${LAB_ANONYMOUS_READING:-true}
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1,::1}
    volumes:
      - *shared-secrets
      - *checkout
      - web-secrets:/secrets/web:ro
    ports:
      - ${LAB_BIND:-127.0.0.1}:${LAB_PORT:-8000}:8000
    healthcheck:
      <<: *timing
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8000/api/health"]

  worker:
    <<: *lab
    command: [celery, --app=workers, worker, --concurrency=2, --loglevel=INFO]
    healthcheck:
      <<: *timing
      interval: 30s
      test: [CMD, python, -m, workers.health]

  beat:
    <<: *lab
    command: [celery, --app=workers, beat, --loglevel=WARNING]
    environment:
      <<: *environment
      LAB_NOTIFY_URLS: ${LAB_NOTIFY_URLS:-}

volumes:
  database:
  shared-secrets:
  web-secrets:
