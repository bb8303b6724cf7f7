#!/usr/bin/python3
"""Writes new keys through one member, and reads each back through the others."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from antithesis.assertions import always, sometimes
from antithesis.random import random_choice
from helper_etcd import MEMBERS, Unavailable, get, put


def write_then_read(writer):
    key = uuid.uuid4().hex
    try:
        put(writer, key, "written")
        # Time enough for a healthy member to catch up, so that it takes a fault to fail.
        time.sleep(0.1)
        for reader in (member for member in MEMBERS if member != writer):
            value = get(reader, key)
            print(f"wrote {key} through {writer}, and {reader} has {value}\n", end="")
            always(
                value == "written",
                "a read sees every acknowledged write",
                {"key": key, "written through": writer, "read through": reader, "value": value},
            )
    except Unavailable as error:
        print(f"no answer from {error}\n", end="")
        sometimes(True, "a fault interrupts a request")


# At a steady rate: a request that hangs must not keep the next from meeting a short fault.
with ThreadPoolExecutor(max_workers=10) as pool:
    requests = []
    for _ in range(20):
        requests.append(pool.submit(write_then_read, random_choice(MEMBERS)))
        time.sleep(0.1)
    for request in requests:
        request.result()
