from pay import is_free


def fee(total):
    """What shipping costs. See ADR-8."""
    return 0 if is_free(total) else 4
