"""The shop's checkout: takes an order, reserves the goods and charges for them."""
