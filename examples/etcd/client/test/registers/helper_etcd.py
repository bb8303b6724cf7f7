"""etcd's JSON gateway. Each call raises Unavailable if the member does not answer in time."""

import json
import os
from base64 import b64decode, b64encode
from http.client import HTTPConnection, HTTPException

MEMBERS = ["etcd1", "etcd2", "etcd3"]
SERIALIZABLE = os.environ.get("READS") == "serializable"


class Unavailable(Exception):
    pass


def call(member, method, request):
    connection = HTTPConnection(member, 2379, timeout=0.3)
    try:
        connection.request("POST", f"/v3/{method}", json.dumps(request))
        response = connection.getresponse()
        if response.status != 200:
            raise Unavailable(f"{member}: {response.read().decode()}")
        return json.load(response)
    except (OSError, HTTPException) as error:
        raise Unavailable(f"{member}: {error}") from error
    finally:
        connection.close()


def encoded(value):
    return b64encode(str(value).encode()).decode()


def put(member, key, value):
    call(member, "kv/put", {"key": encoded(key), "value": encoded(value)})


def get(member, key):
    reply = call(member, "kv/range", {"key": encoded(key), "serializable": SERIALIZABLE})
    return b64decode(reply["kvs"][0]["value"]).decode() if "kvs" in reply else None


def takes_writes(member):
    try:
        put(member, "probe", "")
    except Unavailable:
        return False
    return True


def hand_lead_to(member):
    """Gives whether it leads already."""
    try:
        statuses = {each: call(each, "maintenance/status", {}) for each in MEMBERS}
        names = {status["header"]["member_id"]: each for each, status in statuses.items()}
        leader = names.get(statuses[member].get("leader"))
        if leader not in (member, None):
            request = {"targetID": statuses[member]["header"]["member_id"]}
            call(leader, "maintenance/transfer-leadership", request)
    except Unavailable:
        return False
    return leader == member
