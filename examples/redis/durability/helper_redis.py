"""Just enough of a Redis client, and a ledger of the writes that Redis acknowledged."""

import os
import socket
from pathlib import Path

PORT = 6390
# Shared by the commands of one timeline. On the platform, each timeline has its own /tmp.
STATE = Path(os.environ.get("ASSERTCAT_DATA_DIR", "/tmp"))
LEDGER = STATE / "acknowledged"


def call(*words: str, timeout: float = 1) -> str | None:
    """Redis's one-line answer, or None if there was none or it was an error."""
    try:
        with socket.create_connection(("127.0.0.1", PORT), timeout) as connection:
            connection.sendall(" ".join(words).encode() + b"\r\n")
            answer = connection.makefile().readline()
    except OSError:
        return None
    return answer[1:].strip() if answer.endswith("\n") and answer[0] in "+:" else None


def remember(key: str) -> None:
    with LEDGER.open("a") as ledger:
        ledger.write(key + "\n")


def remembered() -> list[str]:
    return LEDGER.read_text().split() if LEDGER.exists() else []
