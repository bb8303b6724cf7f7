"""Places orders against the inventory program, which answers one request a line."""

import subprocess

from antithesis.assertions import unreachable

from .payments import Ledger

PRICE_IN_CENTS = 1250


class Checkout:
    def __init__(self, inventory: subprocess.Popen[str]) -> None:
        self.inventory = inventory
        self.ledger = Ledger()

    def ask(self, request: str) -> str:
        assert self.inventory.stdin and self.inventory.stdout
        print(request, file=self.inventory.stdin, flush=True)
        return self.inventory.stdout.readline().strip()

    def place(self, order: int, count: int) -> bool:
        answer = self.ask(f"reserve {count}")
        if answer == "reserved":
            if self.ledger.charge(order, count * PRICE_IN_CENTS):
                return True
            self.ask(f"release {count}")
        elif answer != "sold-out":
            unreachable("the inventory gives an unknown answer", {"answer": answer})
        return False

    def cancel(self, order: int, count: int) -> None:
        self.ledger.refund(order)
        self.ask(f"release {count}")
