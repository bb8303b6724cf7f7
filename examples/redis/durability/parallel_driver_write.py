#!/usr/bin/env python3
"""Writes new keys, and notes each one that Redis acknowledges."""

import time

from antithesis.assertions import sometimes
from antithesis.random import get_random
from helper_redis import call, remember

for _ in range(20):
    key = f"key:{get_random():x}"
    acknowledged = call("SET", key, "1") == "OK"
    if acknowledged:
        remember(key)
    sometimes(acknowledged, "a write is acknowledged", {"key": key})
    sometimes(not acknowledged, "a fault interrupts a write", {"key": key})
    time.sleep(0.02)
