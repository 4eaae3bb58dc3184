"""The networks that facts add up to: building, writing and comparing them."""
