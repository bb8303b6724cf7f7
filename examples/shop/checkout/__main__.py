"""A day in the shop: `python -m checkout` places orders and cancels a few."""

import subprocess

from antithesis import random

from .orders import Checkout

with subprocess.Popen("inventory", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
    checkout = Checkout(run)
    for order in range(200):
        count = random.random_choice([1, 2, 5])
        if checkout.place(order, count) and order % 4 == 0:
            checkout.cancel(order, count)
    print(f"{len(checkout.ledger.charges)} orders paid")
