def is_free(total):
    """Shipping is free from 50."""
    return total >= 50


def limit():
    """The largest refund. See ADR-9."""
    return 5
