"""Errors whose message is written for the user. Anything else that is raised is a fault of the lab."""


class LabError(Exception):
    """Bad input, or a request that cannot be met. The message names the cause."""


class NotFound(LabError):
    """The job, corpus or other thing that was named does not exist."""


class Conflict(LabError):
    """Someone else has changed the thing since the user looked at it."""
