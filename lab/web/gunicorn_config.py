"""gunicorn's settings: `gunicorn --config python:lab.web.gunicorn_config`."""

from lab.service.ops import health

wsgi_app = "lab.web.app:create_app()"
threads = 8
graceful_timeout = 3
control_socket_disable = True


def on_starting(_server: object) -> None:
    health.exit_unless_fit()
