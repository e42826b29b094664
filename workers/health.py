"""`python -m workers.health` succeeds if a worker on this host has lately told the database that it is up."""

import socket
import sys

from lab.service.measure import fleet
from lab.store.database import transaction

if __name__ == "__main__":
    with transaction() as session:
        hosts = {worker.name.partition("@")[2] for worker in fleet.live_workers(session)}
    sys.exit(0 if socket.gethostname() in hosts else "No worker on this host is up.")
