"""`python -m workers` is `celery -A workers`, but never imports from the current folder when run with -P."""

import sys

from workers.celery import app

app.start(sys.argv[1:])
