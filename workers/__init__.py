"""Celery's side of the lab: `celery -A workers worker` and `celery -A workers beat`."""
