"""Charges and refunds, through a gateway that sometimes times out."""

from antithesis import random
from antithesis.assertions import always, reachable, sometimes

MAX_ATTEMPTS = 3


class Ledger:
    def __init__(self) -> None:
        self.charges: dict[int, int] = {}

    def charge(self, order: int, cents: int) -> bool:
        always(order not in self.charges, "an order is charged only once", {"order": order})
        for attempt in range(1, MAX_ATTEMPTS + 1):
            if gateway_answers():
                sometimes(attempt > 1, "a charge succeeds on a retry", {"attempt": attempt})
                self.charges[order] = cents
                return True
        return False

    def refund(self, order: int) -> None:
        reachable("an order is refunded", {"order": order})
        del self.charges[order]


def gateway_answers() -> bool:
    return bool(random.get_random() % 3)
