"""`python -m workers` is `celery -A workers`, but never imports from the current folder when run with -P."""

import sys
import warnings

from celery.exceptions import SecurityWarning

from workers.celery import app

# It tells root to use --uid, which `lab serve` and `lab compare` do not have.
warnings.simplefilter("ignore", SecurityWarning)
app.start(sys.argv[1:])
