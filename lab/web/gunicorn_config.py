"""gunicorn's settings: `gunicorn --config python:lab.web.gunicorn_config`."""

wsgi_app = "lab.web.app:create_app()"
threads = 8
graceful_timeout = 3
control_socket_disable = True
