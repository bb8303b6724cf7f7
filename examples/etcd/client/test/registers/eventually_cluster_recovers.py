#!/usr/bin/python3
"""Once faults have ended, each member takes writes again."""

import time

from antithesis.assertions import always
from helper_etcd import MEMBERS, takes_writes

deadline = time.monotonic() + 60
while (stuck := [m for m in MEMBERS if not takes_writes(m)]) and time.monotonic() < deadline:
    time.sleep(0.1)
always(not stuck, "every member takes writes after the faults", {"stuck": stuck})
