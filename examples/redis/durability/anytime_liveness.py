#!/usr/bin/env python3
"""In the middle of a timeline: once faults stop, Redis must answer again."""

import os
import subprocess
import sys
import time

from antithesis.assertions import always
from helper_redis import STATE, call

# Once for each timeline is enough: a quiet period takes time from the faults.
checked = STATE / "liveness-checked"
if checked.exists():
    sys.exit()
checked.touch()

deadline = time.monotonic() + 30
answered = False
while not answered and time.monotonic() < deadline:
    # Requests that overlap merge, so asking again makes the quiet last as long as the check.
    subprocess.run([os.environ["ANTITHESIS_STOP_FAULTS"], "1"], check=True)
    answered = call("PING", timeout=0.5) == "PONG"
    time.sleep(0.05)
always(answered, "Redis answers while faults are stopped", {})
