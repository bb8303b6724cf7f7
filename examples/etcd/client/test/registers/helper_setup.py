"""The client container's own process: it says when the cluster is ready, and then stays."""

import signal
import time

from antithesis.lifecycle import setup_complete
from helper_etcd import MEMBERS, hand_lead_to, takes_writes

# A fault does one thing to a leader and another to a follower, and no seed decides an election.
while not (hand_lead_to(MEMBERS[0]) and all(map(takes_writes, MEMBERS))):
    time.sleep(0.1)
setup_complete({"members": MEMBERS})
signal.pause()
