#!/usr/bin/python3
"""Writes new keys through one member, and reads each back through another."""

import time
import uuid

from antithesis.assertions import always, sometimes
from antithesis.random import random_choice
from helper_etcd import MEMBERS, Unavailable, get, put

for _ in range(5):
    key = uuid.uuid4().hex
    writer = random_choice(MEMBERS)
    reader = random_choice([member for member in MEMBERS if member != writer])
    try:
        put(writer, key, "written")
        # Time enough for a healthy member to catch up, so that it takes a fault to fail.
        time.sleep(0.1)
        value = get(reader, key)
    except Unavailable as error:
        print(f"no answer from {error}")
        sometimes(True, "a fault interrupts a request")
        continue
    print(f"wrote {key} through {writer}, and {reader} has {value}")
    always(
        value == "written",
        "a read sees every acknowledged write",
        {"key": key, "written through": writer, "read through": reader, "value": value},
    )
