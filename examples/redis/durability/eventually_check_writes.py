#!/usr/bin/env python3
"""After the faults: every write that Redis acknowledged must still be there."""

import time

from antithesis.assertions import always
from helper_redis import call, remembered

# Redis accepts connections while it is still loading its data.
while call("DBSIZE") is None:
    time.sleep(0.05)

keys = remembered()
lost = [key for key in keys if call("EXISTS", key, timeout=30) != "1"]
always(not lost, "acknowledged writes are never lost", {"written": len(keys), "lost": len(lost)})
