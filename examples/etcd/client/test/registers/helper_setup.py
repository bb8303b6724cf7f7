"""The client container's own process: it says when the cluster is ready, and then stays."""

import signal
import time

from antithesis.lifecycle import setup_complete
from helper_etcd import MEMBERS, takes_writes

while not all(map(takes_writes, MEMBERS)):
    time.sleep(0.1)
setup_complete({"members": MEMBERS})
signal.pause()
