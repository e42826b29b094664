"""`python -m workers.health` succeeds if a worker on this host has lately told the database that it is up."""

import socket
import sys

from lab.errors import LabError
from lab.service.ops.health import workers_up

if __name__ == "__main__":
    try:
        hosts = {name.partition("@")[2] for name in workers_up()}
    except LabError as error:
        sys.exit(str(error))
    sys.exit(0 if socket.gethostname() in hosts else "No worker on this host is up.")
